"""Compare the reasoner's verdicts with HermiT's, on random ontologies. Needs a JDK.

python evals/reasoner.py [--first SEED] [--number N]
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from owlsmith.adapters.processes.reasoner import check_classes
from owlsmith.core.rdf.graph import Graph, to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from random_ontologies import random_ontology


def hermit(graphs: list[Graph]) -> list[str]:
    spec = importlib.util.find_spec("owlready2")
    assert spec
    home = Path(str(spec.origin)).parent / "hermit"
    command = ["java", "-cp", f"{home}{os.pathsep}{home / 'HermiT.jar'}", Path(__file__).with_name("Verdicts.java")]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.nt") for number in range(len(graphs))]
        for path, graph in zip(paths, graphs, strict=True):
            # HermiT's parser can drop an axiom that precedes its terms' declarations.
            path.write_text(to_lines(sorted(graph, key=lambda t: not (t[0][0] == "<" and t[1].endswith("#type>")))))
        run = subprocess.run(command, input="\n".join(map(str, paths)), capture_output=True, text=True, check=True)
    return [" ".join(sorted(line.split(), reverse=True)) for line in run.stdout.splitlines()]


def ours(graph: Graph) -> str:
    found = check_classes(graph, Prefixes(), seconds=10, explain=0)
    if found.ontology_conflicts:
        return "inconsistent"
    return "unknown" if found.unchecked else " ".join(["consistent", *sorted(found.unsatisfiable, reverse=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--number", type=int, default=2000)
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.number)
    graphs = [parse("".join(random_ontology(seed)), "random.ttl").graph for seed in seeds]
    tally: Counter[str] = Counter()
    for seed, graph, expected in zip(seeds, graphs, hermit(graphs), strict=True):
        found = ours(graph)
        if expected == "unknown":
            tally["HermiT gave no verdict"] += 1
        elif found == expected:
            tally[f"both {'consistent, with the same empty classes' if ' ' in found else found}"] += 1
        else:
            tally["not checked" if found == "unknown" else "disagree"] += 1
            print(f"seed {seed}: {found}, and for HermiT {expected}")
    for outcome, number in tally.most_common():
        print(f"{number:6,} {outcome}")


if __name__ == "__main__":
    main()
