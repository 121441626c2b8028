"""Decides which offered SHACL shapes a store can start to enforce: those that its closure already meets."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_blank
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, SH
from ..shapes.syntax import TARGETS, references, shape_name, shapes_in
from ..shapes.targets import Targets
from ..shapes.wellformed import usable
from .contents import Contents
from .facts import Refused, blank_labels
from .write_validation import violations_in_words

# An offer may add constraints to an adopted shape, but none of these.
_LOOSENING = (SH.deactivated, SH.severity, SH.ignoredProperties, SH.flags)
_MIGRATE = "To change a shape, first withdraw it, or migrate the store."


class Adoption(NamedTuple):
    """Shapes go by their IRI as a term. One that is a blank node goes by a description, such as its target."""

    accepted: list[str]
    rejected: dict[str, list[str]]  # with the reasons
    left_out: list[str]  # ill-formed parts, which are not enforced


def enforceable(offered: Graph, adopted: Graph, prefixes: Prefixes) -> tuple[Graph, list[str]]:
    """The offered shapes in the form that is stored, and what had to go.

    Queries declare their prefixes, so no later file changes their meaning. Blank nodes are named after the shape
    that holds them, so a shape that is offered twice is the same triples.
    """
    if not len(offered):
        return offered, []
    adopted_only = {subject for subject in adopted.all_subjects() if not offered.about(subject)}
    repaired, left_out = usable(
        Graph([*offered, *(triple for triple in adopted if triple[0] in adopted_only)]), prefixes
    )
    own = Graph(triple for triple in repaired if triple[0] not in adopted_only)
    held = {o for _, _, o in own if is_blank(o)}
    labels: dict[Term, Term] = {}
    for owner in sorted(own.all_subjects(), key=held.__contains__):
        if owner not in labels:
            for blank, label in blank_labels(_description(own, owner)).items():
                labels.setdefault(blank, blank if blank in adopted_only else label)
    named = Graph((labels.get(s, s), p, labels.get(o, o)) for s, p, o in own)
    return named, [f"{part.name}: {part.reason}" for part in left_out]


def check_adoption(given: Graph, declared: Mapping[str, str], contents: Contents) -> tuple[Adoption, list[Triple]]:
    """The verdict on each shape, and the triples that the store's shapes gain."""
    adopted, prefixes = contents.schema.shapes, Prefixes({**contents.prefixes.namespaces, **declared})
    offered, left_out = enforceable(given, adopted, prefixes)
    shapes = [shape for shape in dict.fromkeys((*shapes_in(offered), *shapes_in(adopted))) if offered.about(shape)]
    inner = {used for shape in shapes for _, _, used in references(offered, shape)}
    targeted = Targets(offered).shapes
    parts = {shape: shape_parts(offered, [shape]) for shape in shapes if shape in targeted or shape not in inner}
    loosened = {s: p for p in _LOOSENING for s, o in offered.pairs(p) if adopted.about(s) and (s, p, o) not in adopted}
    reasons = {
        shape: [f"{prefixes.shorten(p)} would loosen the adopted {shape_name(adopted, s, prefixes)}. {_MIGRATE}"]
        for shape, part in parts.items()
        for s, p in loosened.items()
        if s in part
    }
    kept = Graph(triple for triple in _without(offered, parts, reasons) if triple[0] not in loosened)
    while len(kept) and (faults := _faults(merged := Graph([*adopted, *kept]), contents, prefixes)):
        standing = {shape: part for shape, part in parts.items() if shape not in reasons}
        blamed = {shape: faults[shape] for shape in standing if shape in faults}
        # Otherwise the offer adds to something that an adopted shape uses, and has made that one fail.
        for shape, found in () if blamed else faults.items():
            uses = shape_parts(merged, [shape])
            blamed |= {root: found for root, part in standing.items() if not uses.isdisjoint(part)}
        reasons |= blamed or {shape: [line for found in faults.values() for line in found] for shape in standing}
        kept = _without(kept, parts, reasons) if blamed else Graph()

    def name(shape: Term) -> str:
        return shape_name(offered, shape, prefixes) if is_blank(shape) else shape

    rejected: dict[str, list[str]] = {}
    for shape, found in reasons.items():
        rejected[name(shape)] = Refused([*rejected.get(name(shape), ()), *found]).problems
    return Adoption([name(shape) for shape in parts if shape not in reasons], rejected, left_out), list(kept)


def _faults(merged: Graph, contents: Contents, prefixes: Prefixes) -> dict[Term, list[str]]:
    """The shapes that the closure violates, and those that merging has made ill-formed."""
    from ..shapes.validator import Validator  # loads pySHACL, which a reader never needs

    validator = Validator(merged, prefixes=prefixes)
    results = validator.by_shape(contents.closure).items()
    faults = {shape: lines for shape, found in results if (lines := list(violations_in_words(found, prefixes)))}
    for part in validator.left_out:
        if contents.schema.shapes.about(part.shape) and part not in contents.schema.validator().left_out:
            faults.setdefault(part.shape, []).append(f"With the adopted {part.name}, {part.reason}. {_MIGRATE}")
    return faults


def _without(offered: Graph, parts: Mapping[Term, set[Term]], rejected: Mapping[Term, object]) -> Graph:
    """A rejected shape that an accepted one refers to keeps its constraints, and loses its targets."""
    needed = {node for shape, part in parts.items() if shape not in rejected for node in part}
    dropped = {node for shape in rejected for node in parts[shape]} - needed

    def is_target(s: Term, p: Term, o: Term) -> bool:
        return s in rejected and (p in TARGETS or (p == RDF.type and o not in SH))

    return Graph(triple for triple in offered if triple[0] not in dropped and not is_target(*triple))


def shape_parts(shapes: Graph, starts: Iterable[Term]) -> set[Term]:
    """The shapes that these use, and the blank nodes that spell them."""
    return set(
        reachable(starts, lambda node: (*_blanks(shapes, node), *(used for *_, used in references(shapes, node))))
    )


def without_shapes(shapes: Graph, gone: list[Term]) -> Graph:
    """Without these shapes, and the blank nodes that only they use."""
    theirs = {*gone, *filter(is_blank, shape_parts(shapes, gone))}
    rest = Graph(triple for triple in shapes if triple[0] not in gone)
    needed = shape_parts(rest, (node for node in rest.all_subjects() if node not in theirs))
    return Graph(triple for triple in rest if triple[0] in needed)


def _description(graph: Graph, owner: Term) -> list[Triple]:
    """The triples of a node and of the blank nodes below it, in an order that does not depend on their labels."""
    return [triple for node in reachable([owner], partial(_blanks, graph)) for triple in _by_predicate(graph, node)]


def _blanks(graph: Graph, node: Term) -> Iterator[Term]:
    return (o for _, _, o in _by_predicate(graph, node) if is_blank(o))


def _by_predicate(graph: Graph, node: Term) -> list[Triple]:
    return sorted(graph.triples(node), key=lambda triple: triple[1])
