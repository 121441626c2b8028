"""New nodes, with readable IRIs."""

from collections.abc import Collection, Sequence

from ...rdf.paths import TYPE
from ...rdf.terms import Term, iri
from ...rdf.vocabulary import RDF, RDFS, is_built_in
from ...shapes.model import IRI, Shape, conjuncts
from ..inheritance import with_ancestors
from ..values import ValueSpec, addresses, witnesses
from ..values.phrases import slug
from .clash import GaveUp
from .evaluate import term_fits
from .solver import Solver
from .value_options import Need
from .working_graph import Node

MOST_NODES = 100_000
NODE_LIMIT = f"{MOST_NODES:,} nodes"
_MOST_PROPERTIES_OF_A_CODE = 3


def iri_stem(name: str) -> str:
    """What comes before the number in the IRI of a node that is called so."""
    return slug(name, any_script=True)[:60].strip("-") or "node"


def new_node(
    solver: Solver,
    base: str,
    classes: Sequence[Term],
    shapes: Sequence[Shape],
    unit: Term,
    noun: str = "",
    known_as: Sequence[Term] | None = None,
) -> Term:
    """Make a node of these classes. Its name already suits the shapes that will apply to it.

    `known_as` gives the IRIs that it may have in the world, in place of those that are usual for its classes.
    """
    working, contract = solver.working, solver.contract
    if len(working.nodes) >= MOST_NODES:
        raise GaveUp("the scenario is full", solver.cause, limit=NODE_LIMIT)
    name = noun or solver.hints.name(classes[0] if classes else unit)
    stem = iri_stem(name)
    above = with_ancestors(contract.taxonomy, classes)
    need = Need(tuple(conjuncts((*shapes, *(shape for kind in above for shape in contract.by_class.get(kind, ()))))))

    def usable(term: Term) -> bool:
        return not (term in solver.hints.terms or term in working.nodes or any(working.links.get(term, {}).values()))

    ordinal = len(working.numbered[stem]) + 1
    node = f"_:{stem}-{ordinal}"
    if IRI in need.kinds:
        while not usable(node := iri(f"{base}{stem}-{ordinal}")):
            ordinal += 1
        known = filter(usable, known_addresses(solver, classes, noun) if known_as is None else known_as)
        node = next((term for term in known if all(term_fits(term, part) for part in need.parts)), node)
        if need.among is not None:
            node = next((term for term in need.among if term not in working.nodes), node)
        elif not all(term_fits(node, part) for part in need.parts):
            spec = ValueSpec(
                unit, "iri", min_length=need.min_length, max_length=need.max_length, patterns=need.patterns, name=name
            )
            node = next(filter(usable, witnesses(spec, solver.rng)), node)
    if need.among is not None and node in need.among:
        solver.admit(node, unit)
    else:
        working.put(working.nodes, node, Node("new", len(working.nodes), unit, noun, ordinal))
    while len(working.numbered[stem]) < ordinal:
        working.push(working.numbered[stem], node)
    for cls in classes:
        solver.link(node, TYPE, cls)
    return node


def known_addresses(solver: Solver, classes: Sequence[Term], noun: str) -> Collection[Term]:
    """What people would call a node, if it stands for a web page or a well-known code."""
    hints = solver.hints
    above = [cls for cls in with_ancestors(solver.contract.taxonomy, classes) if not is_built_in(cls)]
    known = addresses(hints.meanings.class_names(above, noun))
    is_special = above and noun.endswith(f" {hints.name(above[0]).partition(' of ')[0]}")
    if is_special and known == addresses(hints.meanings.class_names(above)):
        return ()  # a unit for humidity is not just any unit
    return known if known and (noun or not _is_described(solver, classes[0])) else ()


def _is_described(solver: Solver, cls: Term) -> bool:
    """A class with properties of its own is more than a code, as a timetable's Frequency is."""
    shapes = conjuncts(solver.contract.by_class.get(cls, ()))
    if sum(len(shape.properties) for shape in shapes) > _MOST_PROPERTIES_OF_A_CODE:
        return True
    # A class in a list is most often part of a union that is a domain.
    return any(any(solver.hints.graph.subjects(predicate, cls)) for predicate in (RDFS.domain, RDF.first))
