"""Which shapes apply to a node (SHACL 2.1.3), asked from the node's side so that one node costs little."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import partial
from itertools import chain

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.path_search import walk
from ..rdf.paths import Chain, Repeat, Step
from ..rdf.terms import Term, Triple, local_name, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDF, RDFS, SH
from .data_view import View
from .set_view import SetView
from .syntax import TARGETS, TRUE, parameters_of, shapes_in, target_query
from .time_limits import TimeLimits

_FEW = 200
_INSTANCES = Chain(
    (Repeat(Step(RDFS.subClassOf, inverse=True), optional=True, many=True), Step(RDF.type, inverse=True))
)


def instances(data: Graph, classes: Iterable[Term]) -> Collection[Term]:
    return walk(data, dict.fromkeys(classes), _INSTANCES)


def sparql_target(shapes: Graph, target: Term) -> tuple[str, dict[str, Term]]:
    """The query of a usable value of sh:target, and the variables that its parameters bind."""
    holder = target_query(shapes, target) or target
    given = {local_name(key): value for key in parameters_of(shapes, holder) for value in shapes.objects(target, key)}
    return text(shapes.value(holder, SH.select) or '""'), given


class Targets:
    """The targets of all shapes, or only of some."""

    def __init__(self, shapes: Graph, only: Collection[Term] | None = None) -> None:
        metaclasses = {RDFS.Class, OWL.Class, *shapes.subjects(RDFS.subClassOf, RDFS.Class)}
        declared = [(shape, kind, target) for kind in (*TARGETS, SH.target) for shape, target in shapes.pairs(kind)]
        implicit = [
            (shape, SH.targetClass, shape)
            for shape in (shapes_in(shapes) if only is None else only)
            if not metaclasses.isdisjoint(shapes.objects(shape, RDF.type))
        ]
        wanted = (entry for entry in declared + implicit if only is None or entry[0] in only)
        self._index = Graph(entry for entry in wanted if (entry[0], SH.deactivated, TRUE) not in shapes)
        self._shapes = shapes
        self.has_queries = SH.target in self._index.all_predicates()
        self._incoming = list(dict.fromkeys(link for _, link in self._index.pairs(SH.targetObjectsOf)))

    @property
    def shapes(self) -> Collection[Term]:
        """The active shapes that have a target."""
        return self._index.all_subjects()

    def of(self, shape: Term) -> list[tuple[Term, Term]]:
        """The kind and value of each of a shape's targets, an implicit one included."""
        return [(kind, target) for _, kind, target in self._index.triples(shape)]

    def find(
        self, view: View, focus: Collection[Term] | None = None, limits: TimeLimits | None = None
    ) -> dict[Term, list[Term]]:
        """Each targeted node, among the focus if one is given, with its shapes."""
        selected = self.selected(view, limits or TimeLimits(), focus) if self.has_queries else {}
        nodes = self.candidates(view, selected) if focus is None else dict.fromkeys(focus)
        found = ((node, self.shapes_of(view, node, selected.get(node, ()))) for node in nodes)
        return {node: shapes for node, shapes in found if shapes}

    def candidates(self, view: View, selected: Iterable[Term]) -> Collection[Term]:
        """The nodes that may be targeted, in the order in which they are checked."""
        objects = (node for link in self._incoming for _, node in view.data.pairs(link))
        named = (node for _, node in self._index.pairs(SH.targetNode))
        return dict.fromkeys(chain(view.data.all_subjects(), objects, named, selected))

    def by_shape(
        self, view: SetView, selected: Mapping[Term, list[Term]], untyped: Set[Term] = frozenset()
    ) -> dict[Term, Set[Term]]:
        """Each shape that targets any node, with its nodes.

        `selected` is what the method of that name gives. No node of `untyped` is targeted for having an rdf:type.
        """
        users, parts = self._index.subjects, defaultdict(list)
        for cls in view.classes:
            if shapes := users(SH.targetClass, cls):
                nodes = view.without_borrowed(view.instances(cls) - untyped if untyped else view.instances(cls))
                for shape in shapes:
                    parts[shape].append(nodes)
        for kind in (SH.targetSubjectsOf, SH.targetObjectsOf):
            for shape, link in self._index.pairs(kind):
                if view.has_predicate(link):
                    nodes = view.relation(Step(link, inverse=kind == SH.targetObjectsOf)).nodes
                    is_by_type = (kind, link) == (SH.targetSubjectsOf, RDF.type)
                    parts[shape].append(view.without_borrowed(nodes - untyped if is_by_type else nodes))
        named = chain(self._index.pairs(SH.targetNode), ((s, node) for node in selected for s in selected[node]))
        for shape, nodes in grouped(named).items():
            parts[shape].append(set(nodes))
        return {shape: sets[0] if len(sets) == 1 else set().union(*sets) for shape, sets in parts.items()}

    def selected(self, view: View, limits: TimeLimits, focus: Collection[Term] | None = None) -> dict[Term, list[Term]]:
        """Each node that a SPARQL-based target selects (SHACL Advanced Features, 3), with its shapes."""
        from ..sparql.algebra import (  # loads rdflib's SPARQL parser, which takes a while
            QueryError,
            is_pattern,
            solutions,
        )

        found = defaultdict(list)
        for shape, target in self._index.pairs(SH.target):
            query, given = sparql_target(self._shapes, target)
            try:
                # Asking about each of a few nodes is quicker than listing all, and for a mere pattern it is the same.
                is_local = focus is not None and len(focus) <= _FEW and is_pattern(query)
                asked = [given | {"this": node} for node in focus or ()] if is_local else [given]
                rows = [
                    row for one in asked for row in limits.query(shape, query, partial(solutions, query, view, one))
                ]
            except QueryError as error:
                raise InputError(f"the target of {limits.name(shape)} could not be evaluated: {error}.") from error
            for node in sorted({row["this"] for row in rows if "this" in row and not view.is_borrowed(row["this"])}):
                found[node].append(shape)
        return found

    def gained(self, added: Iterable[Triple], memberships: Iterable[tuple[Term, Term]]) -> Iterator[tuple[Term, Term]]:
        """The shapes and nodes that new triples, and new memberships of classes, bring together."""
        shapes = self._index.subjects
        yield from ((shape, node) for node, cls in memberships for shape in shapes(SH.targetClass, cls))
        for s, p, o in added:
            yield from ((shape, s) for shape in shapes(SH.targetSubjectsOf, p))
            yield from ((shape, o) for shape in shapes(SH.targetObjectsOf, p))

    def nodes_of(self, data: Graph, shape: Term) -> Iterator[Term]:
        """The nodes that one shape's Core targets give, in data that has no background."""
        targets = self._index.objects
        yield from targets(shape, SH.targetNode)
        yield from instances(data, targets(shape, SH.targetClass))
        yield from (s for link in targets(shape, SH.targetSubjectsOf) for s, _ in data.pairs(link))
        yield from (o for link in targets(shape, SH.targetObjectsOf) for _, o in data.pairs(link))

    def shapes_of(self, view: View, node: Term, selecting: Iterable[Term]) -> list[Term]:
        """The shapes that target a node, given those whose queries select it."""
        reasons = [(SH.targetNode, node)]
        if not view.is_borrowed(node):
            reasons += ((SH.targetClass, up) for cls in view.objects(node, RDF.type) for up in view.ancestors(cls))
            reasons += ((SH.targetSubjectsOf, link) for link in view.predicates(node))
            reasons += ((SH.targetObjectsOf, link) for link in self._incoming if view.subjects(link, node))
        declared = (shape for kind, target in reasons for shape in self._index.subjects(kind, target))
        return list(dict.fromkeys((*declared, *selecting)))
