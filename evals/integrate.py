"""Integration with no model, as whole processes: quality and coherence on each task, speed against LogMap, and growth.

python evals/integrate.py DATA [--logmap logmap-matcher-4.0.jar] [--runs 3] [--only PART] [--out FOLDER]

DATA/TASK holds source.*, target.* and reference.rdf. DATA/conference holds ontologies/ and references/.
Coherence is judged by HermiT, which needs Java. The exit code is 1 if it refutes a merge that was reported coherent.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

from hermit import hermit
from matching import synthetic
from policies import as_file

from owlsmith.core.alignment.alignment_format import Reference, read_alignment, score
from owlsmith.core.rdf.vocabulary import OWL, RDFS

Files = tuple[Path, Path, Path]


def tasks(data: Path) -> Iterator[tuple[str, dict[str, Files]]]:
    for folder in sorted(path for path in data.iterdir() if path.is_dir()):
        if (folder / "references").is_dir():
            references, named = sorted((folder / "references").iterdir()), folder / "ontologies"
            yield folder.name, {r.stem: (*(named / f"{n}.owl" for n in r.stem.split("-")), r) for r in references}
        else:
            yield (
                folder.name,
                {folder.name: tuple(next(folder.glob(f"{n}.*")) for n in ("source", "target", "reference"))},
            )


def timed(*command: object, folder: Path | None = None) -> tuple[float, float]:
    """Seconds, and the most megabytes that one of its processes held."""
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        environment, quiet = os.environ | {"OWLSMITH_HOME": home}, subprocess.DEVNULL
        process = subprocess.Popen([*map(str, command)], env=environment, cwd=folder, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed.")
        return time.perf_counter() - start, usage.ru_maxrss / 1024


def integrate(source: Path, target: Path, out: Path) -> tuple[float, float]:
    return timed(Path(sys.executable).with_name("owlsmith"), "integrate", source, target, "-o", out, "--offline")


def quality(data: Path, out: Path) -> bool:
    """Whether HermiT agrees with every merge that was reported coherent."""
    print("| Task | Precision | Recall | F1 | Removed in conflicts | By the reasoner | Seconds | Reported | HermiT |")
    print("|---|---|---|---|---|---|---|---|---|")
    agrees = True
    for name, pairs in tasks(data):
        found, wanted, reports, seconds = [], Reference([], []), [], []
        for pair, (source, target, reference) in pairs.items():
            seconds.append(integrate(source, target, out / pair)[0])
            found += read_alignment((out / pair / "alignment.rdf").read_bytes(), pair).pairs
            for whole, part in zip(wanted, read_alignment(reference.read_bytes(), pair), strict=True):
                whole += part
            reports.append(json.loads((out / pair / "report.json").read_text()))
        conflicts = [conflict for report in reports for conflict in report["conflicts"]]
        reported = [report["coherence"]["status"] for report in reports]
        judged = [hermit(out / pair / "merged.ttl") for pair in pairs]
        both = zip(reported, judged, strict=True)
        agrees &= all(ours != "coherent" or theirs in ("coherent", "no verdict") for ours, theirs in both)
        figures = [
            "{precision:.3f} | {recall:.3f} | {f1:.3f}".format(**score(found, wanted)) if wanted.pairs else "| |"
        ]
        figures += [len(conflicts)]
        figures += [sum(bool(conflict["axioms"]) for conflict in conflicts), f"{median(seconds):.0f}"]
        figures += [
            ", ".join(f"{n} {word}" for word, n in Counter(verdicts).items()) for verdicts in (reported, judged)
        ]
        print("|", " | ".join(map(str, (name, *figures))), "|", flush=True)
    return agrees


def speed(folder: Path, jar: Path, runs: int, out: Path) -> None:
    source, target = (next(folder.resolve().glob(f"{side}.*")) for side in ("source", "target"))
    java = ("java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-jar", jar.resolve(), "MATCHER")
    ours, theirs = [], []
    for _ in range(runs):
        theirs.append(timed(*java, source.as_uri(), target.as_uri(), f"{out.resolve()}/", "false", folder=out))
        ours.append(integrate(source, target, out / "speed"))
    (mine, memory), (other, its_memory) = ((median(s for s, _ in m), max(mb for _, mb in m)) for m in (ours, theirs))
    print(f"\n{folder.name}, median of {runs}: owlsmith {mine:.1f} s and {memory:.0f} MB,", end=" ")
    print(f"LogMap {other:.1f} s and {its_memory:.0f} MB. Ratio {mine / other:.2f}.")


def obo_style(side: str, classes: int, width: int) -> str:
    """A tree in which each class has `width` children, and every other class is part of an earlier one.

    One disjointness axiom at the top leaves the reasoner no class to skip.
    """
    draw = random.Random(0)
    lines = [
        f"@prefix : <http://example.org/{side}#> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> .",
        ":partOf a owl:ObjectProperty, owl:TransitiveProperty . :Other a owl:Class ; owl:disjointWith :C0 .",
    ]
    for number in range(classes):
        label = " ".join("".join(draw.choice("bdfgklmnprtvz") + draw.choice("aiou") for _ in "123") for _ in "12")
        parents = [f":C{(number - 1) // width}"] if number else ["owl:Thing"]
        if number % 2 and width > 1:
            parents.append(
                f"[ a owl:Restriction ; owl:onProperty :partOf ; owl:someValuesFrom :C{draw.randrange(number)} ]"
            )
        lines.append(f':C{number} a owl:Class ; rdfs:label "{label}" ; rdfs:subClassOf {", ".join(parents)} .')
    return "\n".join(lines)


def growth(out: Path) -> None:
    def run(title: str, texts: Iterable[str]) -> float:
        files = [out / "source.ttl", out / "target.ttl"]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        taken, memory = integrate(*files, out / "growth")
        status = json.loads((out / "growth" / "report.json").read_text())["coherence"]["status"]
        print(f"{title}: {taken:.1f} s, {memory:.0f} MB, {status}.", flush=True)
        return taken

    def reworded(classes: int) -> list[str]:
        return [as_file(ontology, side)["content"] for ontology, side in zip(synthetic(classes), "st", strict=False)]

    small, large = (run(f"{n:,} reworded classes a side", reworded(n)) for n in (3000, 30_000))
    print(f"Ten times the classes take {large / small:.1f} times as long.")
    small, large = (run(f"{n:,} OBO-style classes a side", (obo_style(s, n, 4) for s in "st")) for n in (2000, 20_000))
    print(f"Ten times the classes take {large / small:.1f} times as long.")
    run("Two chains 5,000 deep", (obo_style(side, 5000, 1) for side in "st"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--logmap", type=Path, help="LogMap's jar, with its java-dependencies beside it")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=("quality", "speed", "growth"))
    parser.add_argument("--out", type=Path, help="keep the results here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = given.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        agrees = quality(given.data, out) if given.only in (None, "quality") else True
        if given.logmap and given.only in (None, "speed"):
            speed(given.data / "anatomy", given.logmap, given.runs, out)
        if given.only in (None, "growth"):
            growth(out)
    sys.exit(0 if agrees else 1)


if __name__ == "__main__":
    main()
