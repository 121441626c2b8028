"""Change one constraint of a profile at a time, and count the changes that `diff` finds with a witness.

    python evals/diff.py DATA dcat-ap spdx3 [--changes 100] [--seed 0]

Each folder under DATA holds a shapes.ttl. The changes are made with rdflib, and each new version is written with other
blank nodes and in another order. A witness counts if a full run of plain pySHACL accepts it under one version only.
"""

import argparse
import logging
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import pyshacl
from rdflib import RDF, RDFS, SH, XSD, BNode, Graph, Literal, URIRef
from rdflib.collection import Collection
from rdflib.term import Node

from owlsmith.adapters.diff import diff
from owlsmith.state.settings import load_settings

CHANGED = (SH.minCount, SH.maxCount, SH.datatype, SH["class"], SH.nodeKind, SH.pattern, SH.hasValue, SH.node)
CHANGED += (SH["in"], SH["or"], SH["not"])
DATATYPES = (XSD.string, XSD.integer, XSD.decimal, XSD.date, XSD.boolean, XSD.anyURI)
KINDS = (SH.IRI, SH.Literal, SH.BlankNode, SH.BlankNodeOrIRI, SH.IRIOrLiteral)
ADDED = {
    SH.minCount: Literal(1),
    SH.maxCount: Literal(1),
    SH.maxLength: Literal(12),
    SH.pattern: Literal("^[a-z0-9]"),
    SH.nodeKind: SH.IRI,
    SH.datatype: XSD.string,
}


def shuffled(graph: Graph, rng: Random) -> str:
    """N-Triples with new blank node labels, and the members of each list in another order."""
    copy = Graph() + graph
    for head in sorted(head for key in (SH["in"], SH["or"]) for head in copy.objects(None, key)):
        cells = [cell for cell in copy.transitive_objects(head, RDF.rest) if cell != RDF.nil]
        members = rng.sample([copy.value(cell, RDF.first) for cell in cells], len(cells))
        for cell, member in zip(cells, members, strict=True):
            copy.set((cell, RDF.first, member))
    blanks = sorted({node for triple in copy for node in triple if isinstance(node, BNode)})
    names = dict(zip(blanks, (BNode(f"n{n}") for n in rng.sample(range(len(blanks)), len(blanks))), strict=True))
    renamed = Graph()
    for triple in copy:
        renamed.add(tuple(names.get(node, node) for node in triple))
    lines = sorted(renamed.serialize(format="nt").split("\n"))
    return "\n".join(rng.sample(lines, len(lines)))


def read(path: Path) -> Graph:
    """With blank nodes numbered in the order of the file, so that a seed always gives the same changes."""
    triples: list[tuple[Node, ...]] = []

    class Recorder(Graph):
        def add(self, triple):  # noqa: ANN001, ANN202
            triples.append(triple)

    Recorder().parse(path)
    names: dict[Node, Node] = {}
    graph = Graph()
    for triple in triples:
        graph.add(tuple(names.setdefault(n, BNode(f"b{len(names):06}")) if isinstance(n, BNode) else n for n in triple))
    return graph


def changes(graph: Graph, rng: Random) -> Iterator[tuple[str, Graph]]:
    """Versions with one constraint removed, given another value, or added, each as likely as the others."""
    constraints = sorted((s, p, o) for p in CHANGED for s, o in graph.subject_objects(p))
    properties, classes = sorted(graph.subjects(SH.path)), sorted(set(graph.objects(None, SH["class"])))
    while True:
        new, how = Graph() + graph, rng.choice(("remove", "change", "add"))
        shape, parameter, value = rng.choice(constraints)
        if how == "add":
            shape, (parameter, value) = rng.choice(properties), rng.choice(list(ADDED.items()))
            if (shape, parameter, None) in graph:
                continue
            new.add((shape, parameter, value))
        elif how == "remove":
            new.remove((shape, parameter, value))
        elif parameter in (SH["in"], SH["or"]):
            members = Collection(new, value)
            if len(members) < 2:
                continue
            kept = rng.sample(list(members), len(members) - 1)
            members.clear()
            new.remove((shape, parameter, value))
            new.add((shape, parameter, Collection(new, BNode("changed"), kept).uri))
        else:
            options = {
                SH.datatype: DATATYPES,
                SH.nodeKind: KINDS,
                SH["class"]: classes,
                SH.hasValue: classes,
                SH.pattern: [Literal("^[0-9]"), Literal(f"^(?=.{{1,8}}$)(?:{value})"), Literal(f"{value}|^none$")],
                SH.minCount: [Literal(2), Literal(3)],
                SH.maxCount: [Literal(0), Literal(2), Literal(5)],
            }.get(parameter, ())
            if not (options := [option for option in options if option != value]):
                continue
            new.remove((shape, parameter, value))
            new.add((shape, parameter, value := rng.choice(options)))
        if not is_redundant(graph, new, shape, parameter):
            said = "" if isinstance(value, BNode) else str(value).rpartition("#")[2]
            yield f"{how} {parameter.fragment} {said} on {graph.value(shape, SH.path) or shape}", new


def is_redundant(old: Graph, new: Graph, shape: Node, parameter: Node) -> bool:
    """Whether the edit is sure to change nothing, so that no witness can exist.

    Either both values of an sh:nodeKind let through all that the other constraints on the same values do, or another
    property shape for the same class has the same constraint on the same path.
    """
    if parameter == SH.nodeKind:
        before, after = (possible_kinds(graph, shape) for graph in (old, new))
        return before == after
    edited = {*old.objects(shape, parameter)} ^ {*new.objects(shape, parameter)}
    return all(any((twin, parameter, value) in old for twin in twins(old, shape)) for value in edited)


def twins(graph: Graph, shape: Node) -> list[Node]:
    owners = [above for owner in graph.subjects(SH.property, shape) for above in superclasses(graph, owner)]
    targets = [cls for owner in owners for cls in graph.objects(owner, SH.targetClass)]
    owners += [owner for cls in targets for owner in graph.subjects(SH.targetClass, cls)]
    others = (other for owner in owners for other in graph.objects(owner, SH.property) if other != shape)
    return [other for other in others if graph.value(other, SH.path) == graph.value(shape, SH.path)]


def superclasses(graph: Graph, cls: Node) -> list[Node]:
    return list(graph.transitive_objects(cls, RDFS.subClassOf))


def possible_kinds(graph: Graph, shape: Node) -> set[str]:
    kinds, same = {"IRI", "BlankNode", "Literal"}, [shape, *twins(graph, shape)]
    classes = [cls for one in same for cls in graph.objects(one, SH["class"])]
    kinds -= {"Literal"} if classes or (shape, SH.path, None) not in graph else set()
    for one in (*same, *(above for cls in (shape, *classes) for above in superclasses(graph, cls))):
        kinds &= {kind for kind in kinds if all(kind in str(named) for named in graph.objects(one, SH.nodeKind))}
        kinds &= {"Literal"} if (one, SH.datatype, None) in graph else kinds
        for head in graph.objects(one, SH["in"]):
            kinds &= {"IRI" if isinstance(member, URIRef) else "Literal" for member in graph.items(head)}
    return kinds


def measure(folder: Path, count: int, seed: int) -> str:
    rng, old, settings = Random(seed), read(folder / "shapes.ttl"), load_settings(offline=True)
    tally: Counter[str] = Counter()
    seconds = 0.0
    for _ in range(3):
        same = diff(folder / "shapes.ttl", {"name": "new.nt", "content": shuffled(old, rng)}, settings=settings)
        tally["shuffled"] += len(same.changes) + len(same.undecided) + len(same.no_effect) + len(same.terms)
    for _, (edit, new) in zip(range(count), changes(old, rng), strict=False):
        version = {"name": "new.nt", "content": shuffled(new, rng)}
        start = time.process_time()
        found = diff(folder / "shapes.ttl", version, settings=settings)
        seconds += time.process_time() - start
        shown = []
        for change in found.changes:
            data = Graph().parse(data=change.turtle, format="turtle")
            valid = [pyshacl.validate(data, shacl_graph=Graph() + shapes)[0] for shapes in (old, new)]
            shown.append(valid == [change.kind == "tightened", change.kind == "loosened"])
            tally["triples"] += len(data)
        outcome = "found" if any(shown) else "undecided" if found.undecided else "no effect"
        tally.update({outcome: 1, "witnesses": len(shown), "unconfirmed": shown.count(False)})
        tally["also undecided"] += outcome == "found" and bool(found.undecided)
        if outcome != "found" or not all(shown):
            print(f"{outcome}, {shown.count(False)} not confirmed: {edit}", flush=True)
    cells = [folder.name, count, f"{tally['found']} ({tally['found'] / count:.0%})"]
    cells += [tally[key] for key in ("undecided", "no effect", "also undecided", "unconfirmed", "shuffled")]
    cells += [f"{tally['triples'] / max(tally['witnesses'], 1):.1f}", f"{seconds / count:.1f} s"]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--changes", type=int, default=100, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    rows = [measure(arguments.data / name, arguments.changes, arguments.seed) for name in arguments.names]
    print(
        "| Profile | Changes | Found | Only undecided | Said to have no effect | Found, with more undecided "
        "| Witnesses not confirmed | Reported when shuffled | Mean triples | CPU a diff |\n" + "|---" * 10 + "|"
    )
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
