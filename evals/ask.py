"""Score the ask graph's answers against the gold queries of the CK25 benchmark.

    python evals/ask.py FOLDER [--model M] [--only N | --ids 1,5,9] [--offline] [--out FILE.jsonl]

FOLDER holds questions.yml and graphs/*.ttl of the CK25 corporate knowledge graph. The graph sees only the question.
An answer is the set of its values, and the truth is the set of all values in the gold query's rows, or its yes or no.
It is right if the sets are equal. F1 compares the sets, and is 0 for a question that was not answered.
--only N takes N questions, evenly spaced, since the file runs from easy to hard.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Hashable
from pathlib import Path

import yaml
from ck25 import comparable

from owlsmith.core.answers.answer import truth
from owlsmith.core.graph.sparql import select
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.terms import iri
from owlsmith.core.store import Store
from owlsmith.graphs.asking import build_ask
from owlsmith.state.settings import load_settings


def gold(store: Store, query: str) -> set[Hashable]:
    results = select(store, query, max_rows=10**6)
    if results.boolean is not None:
        return {comparable(truth(results.boolean))}
    return {comparable(term) for row in results for term in row.values()}


def f1(given: set[Hashable], wanted: set[Hashable]) -> float:
    return 2 * len(given & wanted) / (len(given) + len(wanted)) if given else 0.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--only", type=int, metavar="N")
    parser.add_argument("--ids", type=lambda ids: {*map(int, ids.split(","))})
    parser.add_argument("--offline", action="store_true")
    parser.add_argument("--out", type=Path, help="where to write each whole answer")
    arguments = parser.parse_args()

    paths, store = sorted((arguments.folder / "graphs").glob("*.ttl")), Store()
    for path in paths:
        store.add_dataset(parse_quads(path.read_bytes(), path.name), iri(path.absolute().as_uri()))
    questions = yaml.safe_load((arguments.folder / "questions.yml").read_text(encoding="utf-8"))["questions"]
    questions = [question for question in questions if not arguments.ids or question["id"] in arguments.ids]
    count = min(arguments.only or len(questions), len(questions))
    questions = [questions[(2 * at + 1) * len(questions) // (2 * count)] for at in range(count)]

    choices = {"runtime": {"traces": "none"}, "ask": {"max_rows": 100_000}}
    graph = build_ask(load_settings(model=arguments.model, offline=arguments.offline or None, **choices))
    tally, scores, records = Counter(), [], []
    for question in questions:
        asked = question["question"]["en"]
        output = graph.invoke({"ontologies": paths, "question": asked, "use_cache": False})
        if output["error"]:
            sys.exit(f"error: {output['error']}")
        given = {comparable(value["term"]) for value in output["values"]} if output["answered"] else set()
        scores.append(score := f1(given, gold(store, question["query"]["sparql"])))
        verdict = "right" if score == 1 else "wrong" if not score else "partly"
        verdict = verdict if output["answered"] else "none"
        tally.update({(output["tier"], verdict): 1, **{name: output["usage"][name] for name in ("calls", "tokens")}})
        print(f"{question['id']:>3}  {output['tier']:<5}  {verdict:<6}  {score:.2f}  {asked[:90]}", flush=True)
        records.append(json.dumps({"id": question["id"], "question": asked, "f1": score, **output}))
        if arguments.out:
            arguments.out.write_text("\n".join(records) + "\n", encoding="utf-8")
    for tier in ("graph", "model"):
        print(f"{tier}: {', '.join(f'{tally[tier, verdict]} {verdict}' for verdict in ('right', 'partly', 'wrong'))}")
    print(f"{tally['none', 'none']} of {count} not answered. Mean F1 {sum(scores) / count:.3f}.")
    print(f"{tally['calls']} model calls, {tally['tokens']:,} tokens.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
