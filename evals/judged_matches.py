"""Score the matches of the integrate graph under simulated judges, which get one question for each term.

python evals/judged_matches.py FOLDER... [--judges none,perfect] [--local M]

A folder has source.*, target.* and reference.rdf, or ontologies/NAME.owl and references/NAME-NAME.rdf, whose pairs
are pooled. With --local, that real model is a further row.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from judges import Judge, Oracle
from matching import ontology_at

from owlsmith.core.alignment.relations import EXACT, MATCH_RELATIONS
from owlsmith.graphs import build_integrate
from owlsmith.state.settings import Settings

JUDGES: dict[str, dict[str, Any] | None] = {
    "none": None,
    "perfect": {"error": 0.0},
    "10%": {"error": 0.1},
    "25%": {"error": 0.25},
    "coin": {"habit": "coin"},
    "first": {"habit": "first"},
    "yes": {"habit": "yes"},
}
Cell = tuple[str, str, str]


def pairs_in(folder: Path) -> Iterator[tuple[Path, Path, Path]]:
    if (reference := folder / "reference.rdf").exists():
        yield next(folder.glob("source.*")), next(folder.glob("target.*")), reference
    for reference in sorted(folder.glob("references/*.rdf")):
        source, target = (folder / "ontologies" / f"{name}.owl" for name in reference.stem.split("-"))
        yield source, target, reference


def cells_of(reference: Path) -> Iterator[Cell]:
    for cell in ElementTree.parse(reference).iterfind(".//{*}Cell"):
        one, other = (f"<{iri}>" for end in (1, 2) for iri in cell.findall(f"{{*}}entity{end}")[0].attrib.values())
        yield one, other, cell.findtext("{*}relation", "=").strip()


def counts(result: dict[str, Any], reference: set[Cell]) -> Counter[str]:
    rows = [(f"<{row['subject_id']}>", f"<{row['object_id']}>", row["relation"]) for row in result["matches"]]
    same = {
        (one, other, "=") for one, other, relation in rows if relation == EXACT and (one, other, "?") not in reference
    }
    links = {(one, other, MATCH_RELATIONS[relation].sign) for one, other, relation in rows if relation != EXACT}
    signs = Counter(sign for *_, sign in reference)
    return Counter(
        right=len(same & reference),
        found=len(same),
        wanted=signs["="],
        links=len(links),
        right_links=len(links & reference),
        wanted_links=sum(signs[sign] for sign in "<>~"),
        calls=result["report"]["usage"]["calls"],
        tokens=result["report"]["tokens"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--judges", default=",".join(JUDGES))
    parser.add_argument("--local")
    given = parser.parse_args()
    print("| Task | Judge (SIMULATED) | Precision | Recall | F1 | Other links | Of the reference's | Calls | Tokens |")
    print(f"|{'---|' * 9}")
    with tempfile.TemporaryDirectory() as home:
        graph = build_integrate(
            Settings(home=Path(home), offline=True, integrate={"cache": False, "investigations": 0})
        )
        for folder in given.folders:
            totals: dict[str, Counter[str]] = {}
            for source, target, path in pairs_in(folder):
                cells = [*cells_of(path)]
                same, links = [cell[:2] for cell in cells if cell[2] == "="], [c for c in cells if c[2] in "<>~"]
                oracle = Oracle(ontology_at(source), ontology_at(target), same, links)
                rows: dict[str, dict[str, Any]] = {
                    name: {"api": Judge(oracle=oracle, **ways)} if (ways := JUDGES[name]) else {}
                    for name in given.judges.split(",")
                }
                for name, models in (
                    rows | ({f"{given.local} (real)": {"local": given.local}} if given.local else {})
                ).items():
                    result = graph.invoke(
                        {"source": str(source), "target": str(target), "tasks": ["match"]}, context=models
                    )
                    totals.setdefault(name, Counter()).update(counts(result, {*cells}))
            for name, n in totals.items():
                rates = n["right"] / max(n["found"], 1), n["right"] / max(n["wanted"], 1)
                scores = (f"{rate:.3f}" for rate in (*rates, 2 * n["right"] / max(n["found"] + n["wanted"], 1)))
                others = n["links"], f"{n['right_links']}/{n['wanted_links']}", n["calls"], f"{n['tokens']:,}"
                print(f"| {' | '.join(map(str, (folder.name, name, *scores, *others)))} |", flush=True)


if __name__ == "__main__":
    main()
