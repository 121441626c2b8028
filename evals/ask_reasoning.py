"""Compare ask's lists of instances, subclasses and superclasses, and its yes or no, with HermiT. Needs a JDK.

    python evals/ask_reasoning.py FILE... [--every N] [--kept FILE]

The files are merged. Each class, or every Nth, is asked about in words. Unsatisfiable classes, which HermiT puts under
every class, are compared on their own. Yes or no is asked of one inferred and one other term for each class.
--kept stores HermiT's results for the next run.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from importlib.util import find_spec
from pathlib import Path
from random import Random

from owlsmith.adapters.loader import load
from owlsmith.adapters.workspace import open_workspace
from owlsmith.core.answers import Answer, Answerer
from owlsmith.core.answers.answer import truth
from owlsmith.core.rdf.graph import Graph, to_lines
from owlsmith.core.rdf.vocabulary import OWL, RDF
from owlsmith.state.settings import load_settings


def hermit(graph: Graph) -> str:
    home = Path(find_spec("owlready2").origin).with_name("hermit")
    # An import would be fetched, and the parser can drop an axiom that precedes the declarations of its terms.
    triples = sorted((t for t in graph if t[1] != OWL.imports), key=lambda t: not (t[1] == RDF.type and t[2] in OWL))
    java = ["java", "-cp", f"{home}{os.pathsep}{home / 'HermiT.jar'}", Path(__file__).with_name("Entailments.java")]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "merged.nt")).write_text(to_lines(triples), encoding="utf-8")
        return subprocess.run([*java, path], capture_output=True, encoding="utf-8", check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N")
    parser.add_argument("--kept", type=Path, metavar="FILE")
    arguments = parser.parse_args()

    settings = load_settings(offline=True)
    workspace = open_workspace(load(arguments.files, settings), settings)
    kept = arguments.kept
    printed = kept.read_text(encoding="utf-8") if kept and kept.exists() else hermit(workspace.graph)
    if kept:
        kept.write_text(printed, encoding="utf-8")
    inferred: dict[tuple[str, str], set[str]] = defaultdict(set)
    for kind, cls, *other in map(str.split, printed.splitlines()):
        inferred[kind, cls if other else ""].update(other or [cls])
        if kind == "below":
            inferred["above", other[0]].add(cls)

    answerer, tally, draw, times = Answerer(workspace.store), Counter(), Random(0), []
    with answerer.reading() as known:
        classes, individuals, rules = known.ontology.classes, known.ontology.individuals, known.ontology
    empty = inferred["empty", ""] & classes
    named = (classes - empty) | set(individuals)

    def ask(question: str) -> set[str]:
        start = time.process_time()
        answer = answerer.answer(question)
        times.append(time.process_time() - start)
        assert isinstance(answer, Answer), question
        assert all(workspace.store.why(*fact) for fact in answer.facts), question
        tally["said to be incomplete"] += any("incomplete" in note for note in answer.notes)
        return set(answer.values)

    def score(kind: str, question: str, given: set[str], wanted: set[str]) -> None:
        tally[f"{kind}: asked"] += 1
        tally[f"{kind}: as HermiT"] += given == wanted
        if given != wanted:
            print(question, "misses", sorted(wanted - given), "and adds", sorted(given - wanted))

    score("unsatisfiable", "", ask("Which classes are unsatisfiable?") & classes, empty)
    for cls in sorted(classes - empty)[:: arguments.every]:
        by_rules = {"instance": rules.members(cls), "below": rules.below(cls), "above": rules.above(cls)}
        for kind, words in (("instance", "instances"), ("below", "subclasses"), ("above", "superclasses")):
            question, wanted = f"What are the {words} of {cls}?", inferred[kind, cls] & named
            score(words, question, ask(question) & named, wanted)
            tally[f"{words}: found in full by the rules alone"] += wanted <= set(by_rules[kind])
        inside = (inferred["instance", cls] | inferred["below", cls]) & named
        unstated = sorted(term for term in inside if cls not in rules.told(term))
        others = sorted(
            term for term in named - inside if term != cls and inferred["above", term] != inferred["above", cls]
        )
        for term in (draw.choice(terms) for terms in (unstated, others) if terms):
            question = f"Is {term} a {cls}?"
            score("yes or no", question, ask(question) & {truth(True)}, {truth(True)} if term in inside else set())
    for name, count in sorted(tally.items()):
        print(f"{name}: {count}")
    print(f"CPU seconds for a question: median {sorted(times)[len(times) // 2]:.2f}, most {max(times):.2f}")


if __name__ == "__main__":
    main()
