"""Measure how like a real sample the data is that `recipe --sample` and `generate` make from it.

    python evals/likeness.py FOLDER... [--triples 100000]

Each FOLDER holds ontology.* and sample.ttl. The files are read with pyoxigraph, and no code of owlsmith takes part in
the scoring. Every figure runs from 0 (best) to 1, and only the sample's own classes count as types.

    classes, properties   total variation distance between the shares of classes, and of (class, property) pairs
    unseen links          the share of links whose (class, property, class) the sample never has
    values                mean Kolmogorov-Smirnov distance, over the properties with 30 or more numbers or dates
    copied                the share of the sample's rare node IRIs and texts (8 or more characters) that recur

Exits 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path
from statistics import fmean

from pyoxigraph import Literal, NamedNode, Quad, parse

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
TYPE = NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
NUMERIC = re.compile(r"#(?:decimal|double|float|long|int|short|\w*[iI]nteger)$")
TARGETS = {"classes": 0.10, "properties": 0.10, "unseen links": 0.02, "values": 0.10, "copied": 0.01}


def read(path: Path) -> list[Quad]:
    return list(set(parse(path=path, base_iri="https://example.org/base/", lenient=True)))


def magnitude(value: Literal) -> float | None:
    try:
        if value.datatype.value.endswith(("#date", "#dateTime")):
            return date.fromisoformat(value.value[:10]).toordinal()
        return float(value.value) if NUMERIC.search(value.datatype.value) else None
    except ValueError:
        return None


class DataProfile:
    def __init__(self, quads: list[Quad], classes: set) -> None:
        types = defaultdict(list)
        for quad in quads:
            if quad.predicate == TYPE and quad.object in classes:
                types[quad.subject].append(quad.object)
        facts = [(quad.subject, quad.predicate, quad.object) for quad in quads if quad.predicate != TYPE]
        self.classes = Counter(cls for some in types.values() for cls in some)
        self.properties = Counter((cls, p) for s, p, _ in facts for cls in types.get(s, ()))
        self.links = [{(a, p, b) for a in types[s] for b in types[o]} for s, p, o in facts if s in types and o in types]
        self.magnitudes = defaultdict(list)
        for _, p, o in facts:
            if isinstance(o, Literal) and (number := magnitude(o)) is not None:
                self.magnitudes[p].append(number)


def total_variation(one: Counter, other: Counter) -> float:
    return 1 - sum(min(count / one.total(), other[key] / (other.total() or 1)) for key, count in one.items())


def kolmogorov_smirnov(one: list[float], other: list[float]) -> float:
    one, other = sorted(one), sorted(other)
    gaps = (abs(bisect(one, x) / len(one) - bisect(other, x) / (len(other) or 1)) for x in {*one, *other})
    return max(gaps)


def spellings(quads: list[Quad]) -> set[str]:
    return {term.value for quad in quads for term in quad.triple}


def rare_terms(sample: list[Quad], ontology: list[Quad]) -> set[str]:
    owners = Counter(value for value, _ in {(quad.object.value, quad.subject) for quad in sample})
    literals = (quad.object for quad in sample if isinstance(quad.object, Literal))
    texts = {one.value for one in literals if one.datatype.value.endswith("tring") and len(one.value) >= 8}
    nodes = {quad.subject.value for quad in sample if isinstance(quad.subject, NamedNode)}
    return {one for one in texts | nodes if owners[one] < 5 and re.search(r"[^\W\d_]", one)} - spellings(ontology)


def score(sample: list[Quad], ontology: list[Quad], data: list[Quad]) -> dict[str, float]:
    classes = {quad.object for quad in sample if quad.predicate == TYPE}
    real, made = DataProfile(sample, classes), DataProfile(data, classes)
    seen, rare = set().union(*real.links), rare_terms(sample, ontology)
    compared = [(values, made.magnitudes[p]) for p, values in real.magnitudes.items() if len(values) >= 30]
    return {
        "classes": total_variation(real.classes, made.classes),
        "properties": total_variation(real.properties, made.properties),
        "unseen links": fmean([seen.isdisjoint(link) for link in made.links] or [bool(real.links)]),
        "values": fmean([kolmogorov_smirnov(*pair) for pair in compared] or [0]),
        "copied": len(rare & spellings(data)) / (len(rare) or 1),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--triples", default="100000")
    options, missed = parser.parse_args(), False
    print(f"| Sample | {' | '.join(TARGETS)} |\n|{'---|' * (len(TARGETS) + 1)}")
    for folder in options.folders:
        ontology, sample = next(folder.glob("ontology.*")), folder / "sample.ttl"
        with tempfile.TemporaryDirectory() as scratch:
            recipe, data = Path(scratch, "recipe.yaml"), Path(scratch, "data.nt")
            for arguments in (
                ["recipe", "--sample", sample, "-o", recipe],
                ["generate", "--recipe", recipe, "--triples", options.triples, "-o", data],
            ):
                subprocess.run([OWLSMITH, *arguments, ontology, "--offline", "--quiet"], check=True)
            figures = score(read(sample), read(ontology), read(data))
        print(f"| {folder.name} | {' | '.join(f'{figure:.3f}' for figure in figures.values())} |", flush=True)
        missed |= any(figures[name] > most for name, most in TARGETS.items())
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
