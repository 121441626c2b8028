"""Measure `generate --queries`: how many queries the data answers, and how many removals change a result.

    python evals/queries.py FOLDER... [--without-queries] [--list] [--keep FOLDER]

Each folder has ontology.* and queries/*.rq. The queries run in pyoxigraph, on the data and the ontology together. One
triple pattern, filter or conjunct of a filter is removed at a time from each answered SELECT query. A removal cannot
change a result if the ontology makes the other patterns imply the removed one, and those are counted apart.
"""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyoxigraph as ox

from owlsmith.core.generation.queries import tree
from owlsmith.core.generation.queries.tree import Exists, Filter, Group, Operation, QueryTriple, Select, UnionPattern
from owlsmith.core.generation.queries.tree_reader import read_tree
from owlsmith.core.ontology import Ontology
from owlsmith.core.rdf.graph import to_lines
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.paths import TYPE, Step
from owlsmith.core.rdf.traversal import reachable
from owlsmith.core.rdf.vocabulary import OWL, RDFS
from owlsmith.graphs import generate


def removals(group: Group) -> Iterator[tuple[object, Group]]:
    """Each pattern or filter of a group, at any depth, and the group without it."""
    for at, part in enumerate(group):
        found: list[tuple[object, tuple]] = []
        match part:
            case Filter(Operation("&&", tests)):
                found = [(test, tuple(Filter(other) for other in tests if other != test)) for test in tests]
            case QueryTriple() | Filter() | tree.ValuesBlock():
                found = [(part, ())]
            case tree.OptionalPattern(inner) | tree.Minus(inner):
                found = [(gone, (type(part)(rest),)) for gone, rest in removals(inner)]
            case UnionPattern(branches):
                for n, branch in enumerate(branches):
                    found += [(g, (UnionPattern((*branches[:n], r, *branches[n + 1 :])),)) for g, r in removals(branch)]
            case Select():
                found = [(gone, (rest,)) for gone, rest in query_removals(part)]
        if (
            isinstance(part, Filter)
            and isinstance(part.test, Operation)
            and isinstance(inner := part.test.arguments[0], Exists)
        ):
            found += [(g, (Filter(replace(part.test, arguments=(Exists(r),))),)) for g, r in removals(inner.group)]
        yield from ((gone, (*group[:at], *rest, *group[at + 1 :])) for gone, rest in found)


def query_removals(query: Select) -> Iterator[tuple[object, Select]]:
    yield from ((gone, replace(query, where=rest)) for gone, rest in removals(query.where))
    yield from ((test, replace(query, having=tuple(t for t in query.having if t != test))) for test in query.having)


def is_implied(gone: object, rest: Select, ontology: Ontology) -> bool:
    """A type that a domain or range gives and no subclass could stand for, or a required value that nothing reads."""
    if not (isinstance(gone, QueryTriple) and isinstance(gone.path, Step)):
        return False
    graph, classes = ontology.graph, []
    for other in (part for part in tree.walk(rest) if isinstance(part, QueryTriple) and isinstance(part.path, Step)):
        predicate = other.path.predicate  # pyright: ignore[reportAttributeAccessIssue]
        if other.subject == gone.subject:
            classes += [other.object] if other.path == TYPE else ontology.domains(predicate)
        if other.object == gone.subject:
            classes += ontology.ranges(predicate)
    if gone.path == TYPE:
        return gone.object in classes and not graph.subjects(RDFS.subClassOf, gone.object)
    above = reachable(classes, lambda cls: graph.objects(cls, RDFS.subClassOf))
    is_required = any(
        gone.path.predicate in graph.objects(node, OWL.onProperty)
        and (OWL.someValuesFrom in graph.about(node) or _at_least_one(graph.about(node)))
        for node in above
    )
    return is_required and tree.is_variable(gone.object) and gone.object not in tree.variables(rest)


def _at_least_one(restriction: dict) -> bool:
    counts = (OWL.cardinality, OWL.minCardinality, OWL.qualifiedCardinality, OWL.minQualifiedCardinality)
    return any(not number.startswith('"0"') for key in counts for number in restriction.get(key, ()))


def result(store: ox.Store, query: Select) -> Counter:
    found = store.query(tree.query_text(query))
    if isinstance(found, ox.QueryBoolean):
        return Counter([("true",)] if found else [])
    return Counter(tuple(term and term.value for term in row) for row in found)  # pyright: ignore


def measure(folder: Path, with_queries: bool, listed: bool, keep: Path | None) -> str:
    source = next(folder.glob("ontology.*"))
    request = {"queries": [folder / "queries"]} if with_queries else {"richness": "rich"}
    started = time.process_time() + sum(os.times()[2:4])
    data = generate.invoke({"ontologies": [source], **request}, context={"offline": True})["data"]
    seconds = time.process_time() + sum(os.times()[2:4]) - started
    if keep:
        (keep / f"{folder.name}.ttl").write_text(data, encoding="utf-8")
    ontology, store, tally = parse(source.read_bytes(), source.name).graph, ox.Store(), Counter[str]()
    store.load(to_lines(ontology), ox.RdfFormat.N_TRIPLES, lenient=True)
    store.load(data, ox.RdfFormat.TURTLE, lenient=True)
    files, model = sorted(folder.glob("queries/*.rq")), Ontology(ontology)
    for file in files:
        rows = result(store, query := read_tree(file.read_text(encoding="utf-8"), {}))
        if not any(value not in (None, "0", "") for row in rows for value in row):
            continue
        tally["answered"] += 1
        for gone, rest in () if query.is_ask else query_removals(query):
            kind = "changed" if result(store, rest) != rows else "implied" if is_implied(gone, rest, model) else "same"
            tally[kind] += 1
            if listed and kind == "same":
                print(f"  {file.stem} is the same without {tree.written(gone)}", file=sys.stderr)  # pyright: ignore
    possible = tally["changed"] + tally["same"]
    changed = f"{tally['changed']} of {possible} ({tally['changed'] / max(possible, 1):.0%})"
    cells = (folder.name, f"{tally['answered']} of {len(files)}", changed, tally["implied"], f"{seconds:.0f}")
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--without-queries", action="store_true", help="measure --richness rich instead")
    parser.add_argument("--list", action="store_true", help="name each removal that changes nothing")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write each set's data there")
    options = parser.parse_args()
    print("| Set | Answered | Removals that change the result | Implied | CPU seconds |\n|---|---|---|---|---|")
    for each in options.folders:
        print(measure(each, not options.without_queries, options.list, options.keep), flush=True)
