"""Tell which constraints of two shapes graphs say the same, whatever their shapes are called and however they recurse.

All start out alike, and are split by what they say until no more can be (partition refinement).
"""

from collections.abc import Hashable, Iterator
from hashlib import sha256

from ...rdf.graph import Graph
from ...rdf.paths import SELF
from ...rdf.terms import Term, is_blank, is_iri, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import OWL, RDF, SH
from ...shapes.components import allowed_predicates, sibling_shapes
from ...shapes.syntax import parameters_of, shapes_in
from ...sparql.query_text import normalised
from ..counterexamples.constraints import Constraint
from .normal_form import NodeDemand, NodeDemands, ShapesNormalForm

QUALIFIED = (SH.qualifiedMinCount, SH.qualifiedMaxCount)
_QUERIES = (SH.select, SH.ask, SH.construct)
_VALIDATORS = (SH.validator, SH.nodeValidator, SH.propertyValidator)
_UNORDERED = {OWL.unionOf, OWL.intersectionOf, OWL.oneOf, OWL.members, OWL.distinctMembers, OWL.disjointUnionOf}
_UNORDERED |= {OWL.hasKey, OWL.withRestrictions, SH["in"], SH["or"], SH["and"], SH.xone, SH.alternativePath}
_DEPTH = 30


class Signatures:
    def __init__(self, *forms: ShapesNormalForm) -> None:
        starts = [form.of_shape(shape) for form in forms for shape in shapes_in(form.index.shapes)]
        nodes = reachable(starts, _parts)
        self._fixed: dict[tuple[ShapesNormalForm, Constraint], Hashable] = {}
        self._groups = dict.fromkeys(nodes, 0)
        count = 0
        while count != (count := len(set(self._groups.values()))):
            numbers: dict[Hashable, int] = {}
            self._groups = {node: numbers.setdefault(self._signature(node), len(numbers)) for node in nodes}
        self._present = {(node.form, group) for node, group in self._groups.items()}

    def are_same(self, one: NodeDemands, other: NodeDemands) -> bool:
        """Known only for single shapes and what they lead to."""
        return one in self._groups and self._groups[one] == self._groups.get(other)

    def group(self, node: NodeDemands) -> int:
        return self._groups[node]

    def occurs_in(self, node: NodeDemands, form: ShapesNormalForm) -> bool:
        return (form, self._groups[node]) in self._present

    def key(self, form: ShapesNormalForm, demand: NodeDemand) -> Hashable:
        """Equal for demands that say the same."""
        constraint = demand.constraint
        if (form, constraint) not in self._fixed:
            self._fixed[form, constraint] = _argument(form, constraint, demand.path == SELF)
        members = [self._groups[member] for member in form.members(constraint)] if _nests(constraint) else []
        inner = tuple(sorted(members if constraint.parameter == SH.xone else set(members)))
        rivals = frozenset(self._groups[shape] for shape in siblings(form, constraint))
        return demand.path, self._fixed[form, constraint], inner, rivals

    def _signature(self, node: NodeDemands) -> Hashable:
        own = frozenset(self.key(node.form, demand) for demand in node.demands)
        return self._groups[node], own, frozenset((path, self._groups[node.values(path)]) for path in node.of_values)


def _nests(constraint: Constraint) -> bool:
    return constraint.parameter in (SH["or"], SH.xone, SH["not"], SH.memberShape, *QUALIFIED)


def siblings(form: ShapesNormalForm, constraint: Constraint) -> list[NodeDemands]:
    """The shapes that a value must not meet if it is to count for a qualified constraint."""
    is_qualified = constraint.parameter in QUALIFIED
    return [*map(form.of_shape, sibling_shapes(form.index.shapes, constraint.shape))] if is_qualified else []


def _parts(node: NodeDemands) -> Iterator[NodeDemands]:
    yield from map(node.values, node.of_values)
    for demand in node.demands:
        if _nests(demand.constraint):
            yield from (*node.form.members(demand.constraint), *siblings(node.form, demand.constraint))


def _argument(form: ShapesNormalForm, constraint: Constraint, on_the_node: bool) -> Hashable:
    """What a constraint says, apart from the shapes that it refers to."""
    shapes, (shape, parameter, value, component) = form.index.shapes, constraint
    if component not in SH:
        values = {key: shapes.objects(shape, key) for key in parameters_of(shapes, component)}
        queries = (shapes.about(one) for role in _VALIDATORS for one in shapes.objects(component, role))
        return (
            frozenset((key, fingerprint(shapes, one, key)) for key, found in values.items() for one in found),
            frozenset(normalised(text(query)) for about in queries for key in _QUERIES for query in about.get(key, ())),
        )
    if parameter == SH.hasValue and on_the_node:
        return SH["in"], frozenset([value])
    if parameter in (SH["in"], SH.languageIn):
        return parameter, frozenset(shapes.items(value))
    if parameter == SH.pattern:
        return parameter, value, shapes.value(shape, SH.flags)
    if parameter == SH.closed:
        return parameter, allowed(form, constraint)
    if parameter == SH.sparql:
        return parameter, normalised(text(shapes.value(value, SH.select) or '""'))
    return parameter if _nests(constraint) and parameter not in QUALIFIED else (parameter, value)


def allowed(form: ShapesNormalForm, closed: Constraint) -> frozenset[Term]:
    return frozenset(filter(is_iri, allowed_predicates(form.index.shapes, closed.shape)))


def fingerprint(graph: Graph, node: Term, predicate: Term | None = None, above: tuple[Term, ...] = ()) -> str:
    """The same for two values of a predicate that differ only in their blank nodes and in an order of no meaning."""
    if predicate in _QUERIES:
        return str(normalised(text(node)))
    if not is_blank(node):
        return node
    if node in above or len(above) > _DEPTH:
        return "_:"
    if RDF.first in graph.about(node):
        parts = [fingerprint(graph, member, None, (*above, node)) for member in graph.items(node)]
        parts = sorted(parts) if predicate in _UNORDERED else parts
    else:
        said = (triple for triple in graph.triples(node) if triple[1] != RDF.type or triple[2] not in _IMPLIED_TYPES)
        parts = sorted(f"{p} {fingerprint(graph, o, p, (*above, node))}" for _, p, o in said)
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()


_IMPLIED_TYPES = (OWL.Class, OWL.Restriction, SH.NodeShape, SH.PropertyShape)
