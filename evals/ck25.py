"""Run the gold queries of the CK25 benchmark on a store.

    python evals/ck25.py FOLDER [--compare]

FOLDER holds questions.yml and graphs/*.ttl of the CK25 corporate knowledge graph. A query passes when it runs and,
if it is a SELECT, gives rows. --compare also runs it in rdflib on the same closure and compares the values.
"""

import argparse
import re
import sys
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import rdflib
import yaml

from owlsmith.core.errors import InputError
from owlsmith.core.graph.results import Results
from owlsmith.core.graph.sparql import select
from owlsmith.core.rdf.literals import parse
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.terms import Term, iri
from owlsmith.core.sparql.rdflib_bridge import to_node, to_term
from owlsmith.core.store import Store


def comparable(term: Term) -> Hashable:
    """Engines divide to different precisions."""
    value = parse(term)
    return f"{float(value.point):.9g}" if value and value.space == "number" else term


def bag(rows: Iterable[dict[str, Term]]) -> Counter:
    return Counter(frozenset((name, comparable(term)) for name, term in row.items()) for row in rows)


def agrees(store: Store, oracle: rdflib.Graph, query: str) -> bool:
    """Without LIMIT and OFFSET, under which engines may break ties differently. rdflib has no cast to xsd:int."""
    query = re.sub(r"(?i)(\s+(LIMIT|OFFSET)\s+\d+)+\s*$", "", query)
    ours, theirs = select(store, query, max_rows=10**7), oracle.query(query.replace("xsd:int(", "xsd:integer("))
    if ours.boolean is not None:
        return ours.boolean == theirs.askAnswer
    return bag(ours) == bag({str(name): to_term(node) for name, node in row.items()} for row in theirs.bindings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--compare", action="store_true")
    arguments = parser.parse_args()
    store, oracle = Store(), rdflib.Graph()
    for path in sorted((arguments.folder / "graphs").glob("*.ttl")):
        store.add_dataset(parse_quads(path.read_bytes(), path.name), iri(path.absolute().as_uri()))
    for s, p, o in store.closure if arguments.compare else ():
        oracle.add((to_node(s), to_node(p), to_node(o)))
    questions = yaml.safe_load((arguments.folder / "questions.yml").read_text(encoding="utf-8"))["questions"]
    passed, agreed, seconds = 0, 0, 0.0
    for question in questions:
        query, start = question["query"]["sparql"], time.perf_counter()
        try:
            results: Results = select(store, query)
        except InputError as error:
            print(f"{question['id']:>3}  {error}")
            continue
        seconds += (took := time.perf_counter() - start)
        passed += bool(results.rows) or results.boolean is not None
        agreed += (same := arguments.compare and agrees(store, oracle, query))
        outcome = f"{len(results.rows)} rows" if results.boolean is None else str(results.boolean)
        print(
            f"{question['id']:>3}  {outcome:>10}  {took:5.2f} s{'  differs' if arguments.compare and not same else ''}"
        )
    print(f"{passed} of {len(questions)} pass, on {len(store.closure):,} triples, in {seconds:.1f} s.")
    if arguments.compare:
        print(f"{agreed} agree with rdflib.")
    return int(passed < len(questions))


if __name__ == "__main__":
    sys.exit(main())
