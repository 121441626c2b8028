"""Time `generate` on OBO-style ontologies of two sizes, and on a very deep subclass chain.

    python evals/generate_scale.py [--small 2000] [--large 20000] [--only NAME ...] [--keep FOLDER]

Each ontology is a class tree in which half of the classes are `partOf some` another class, and `partOf` is transitive.
They differ in how parents and wholes are drawn. Times are CPU seconds of the whole process, with an empty cache.
Exits 1 if a run fails or misses a class, or if the time grows more than 1.5 times as fast as the number of classes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

OWLSMITH = str(Path(sys.executable).with_name("owlsmith"))
HEADER = """@prefix : <http://example.org/obo/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:partOf a owl:ObjectProperty, owl:TransitiveProperty .
"""
NOUNS = ("cell", "tissue", "duct", "lobe", "nerve", "vessel", "layer", "gland", "tract", "nucleus", "fibre")
CHAIN = 5000

# From a random stream, a class's number and the number of classes, to the number of another class.
Draw = Callable[[Random, int, int], int]
PARENTS: dict[str, Draw] = {"random": lambda rng, n, _: rng.randrange(n), "balanced": lambda _, n, __: (n - 1) // 4}
WHOLES: dict[str, Draw] = {
    "earlier": lambda rng, n, _: rng.randrange(n),
    "any": lambda rng, _, size: rng.randrange(size),  # with cycles
    "near": lambda rng, n, _: max(n - rng.randint(1, 5), 0),  # in long chains
}


class Cost(NamedTuple):
    code: int
    seconds: float
    megabytes: float


def obo_style(size: int, parent: Draw, whole: Draw) -> str:
    rng, lines = Random(0), [HEADER]
    for n in range(size):
        supers = [f":X_{parent(rng, n, size):07}"] if n else []
        if n % 2:
            filler = f":X_{whole(rng, n, size):07}"
            supers.append(f"[ a owl:Restriction; owl:onProperty :partOf; owl:someValuesFrom {filler} ]")
        said = "".join(f"; rdfs:subClassOf {expression}" for expression in supers)
        lines.append(f':X_{n:07} a owl:Class; rdfs:label "{rng.choice(NOUNS)} {n}"{said} .')
    return "\n".join(lines)


def measured(arguments: list[object], folder: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=folder) as home:
        command = [OWLSMITH, *map(str, arguments), "--offline"]
        process = subprocess.Popen(command, env=os.environ | {"OWLSMITH_HOME": home}, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(process.returncode, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def generated(name: str, size: int, folder: Path) -> tuple[Cost, dict]:
    parents, wholes = name.split("-")
    source, data, report = (folder / f"{name}-{size}{ending}" for ending in (".ttl", "-data.ttl", ".json"))
    source.write_text(obo_style(size, PARENTS[parents], WHOLES[wholes]), encoding="utf-8")
    cost = measured(["generate", source, "-o", data, "--report", report, "--quiet"], folder)
    return cost, {} if cost.code else json.loads(report.read_text(encoding="utf-8"))


def growth(name: str, small: int, large: int, folder: Path) -> bool:
    """Print a row of the table, and say whether it is within the bound."""
    (before, first), (after, second) = (generated(name, size, folder) for size in (small, large))
    whole = all(report and not report["classes"]["missing"] for report in (first, second))
    ratio = after.seconds / before.seconds
    cells = [name, f"{before.seconds:.1f}", f"{after.seconds:.1f}", f"{ratio:.1f}", f"{after.megabytes:.0f}"]
    print("|", " | ".join([*cells, f"{second.get('triples', 0):,}", "yes" if whole else "no"]), "|", flush=True)
    return whole and ratio <= 1.5 * large / small


def chain(folder: Path) -> None:
    source, data = folder / "chain.ttl", folder / "one.ttl"
    links = (f":C{n + 1} a owl:Class; rdfs:subClassOf :C{n} ." for n in range(CHAIN))
    source.write_text("\n".join((HEADER, *links)), encoding="utf-8")
    data.write_text(f"{HEADER}:x a :C{CHAIN} .", encoding="utf-8")
    print(f"\nA subclass chain {CHAIN:,} deep:", flush=True)
    for arguments in (
        ["generate", source, "-o", folder / "chain-data.ttl", "--quiet"],
        ["shapes", source, "-o", folder / "chain-shapes.ttl"],
        ["validate", data, "--ontology", source],
    ):
        cost = measured([*arguments], folder)
        print(f"{arguments[0]}: exit {cost.code}, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)


def main() -> int:
    names = [f"{parents}-{wholes}" for parents in PARENTS for wholes in WHOLES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--small", type=int, default=2000)
    parser.add_argument("--large", type=int, default=20_000)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--keep", type=Path, help="an existing folder in which to leave the inputs and outputs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        print(f"| Parents-wholes | {args.small:,}: s | {args.large:,}: s | Ratio | MB | Triples | Every class |")
        print("|---" * 7 + "|", flush=True)
        within = [growth(name, args.small, args.large, folder) for name in args.only]
        chain(folder)
    return int(not all(within))


if __name__ == "__main__":
    sys.exit(main())
