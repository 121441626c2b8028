"""OWL class expressions and data ranges as shapes."""

import re

from ...ontology.class_hierarchy import EVERYTHING
from ...ontology.inferred_hierarchy import Reasoner, listed, step_of
from ...ontology.manchester import COUNTS
from ...rdf.graph import Graph
from ...rdf.literals import is_datatype
from ...rdf.paths import Path, Repeat, Step
from ...rdf.patterns import PatternError, compile_pattern, from_facet
from ...rdf.terms import Term, is_iri, is_literal, text
from ...rdf.vocabulary import OWL, RDF, RDFS, XSD
from ..model import LITERAL, Limit, Property, Qualified, Shape
from .datatypes import datatype_shape, schema_org_datatypes

MOST_NESTING = 60
CONSTRUCTORS = (
    OWL.onProperty,
    OWL.intersectionOf,
    OWL.unionOf,
    OWL.disjointUnionOf,
    OWL.complementOf,
    OWL.datatypeComplementOf,
    OWL.oneOf,
    OWL.onDatatype,
)


class UnreadableError(Exception):
    """An expression is incomplete, circular, or uses something that shapes cannot say."""


class ExpressionShapes:
    def __init__(self, graph: Graph, reasoner: Reasoner) -> None:
        self.graph = graph
        self.transitive = set(graph.subjects(RDF.type, OWL.TransitiveProperty)) if reasoner == "owl" else set()
        self.schema_org = schema_org_datatypes(graph)
        self._shapes: dict[tuple[Term, bool], Shape] = {}
        self._open: set[Term] = set()

    def is_datatype(self, node: Term) -> bool:
        return is_datatype(node) or node in self.schema_org or (node, RDF.type, RDFS.Datatype) in self.graph

    def takes_literals(self, predicate: Term) -> bool:
        kinds = self.graph.objects(predicate, RDF.type)
        return OWL.DatatypeProperty in kinds and OWL.ObjectProperty not in kinds

    def shape(self, node: Term, data: bool = False) -> Shape:
        """The shape of an expression. With `data`, a name of unknown kind is a datatype."""
        if (node, data) not in self._shapes:
            if is_literal(node):
                raise UnreadableError(f"{node} is a literal where a class should be")
            if node in self._open or len(self._open) > MOST_NESTING:
                raise UnreadableError(f"it contains itself, or is nested more than {MOST_NESTING} deep")
            self._open.add(node)
            try:
                self._shapes[node, data] = self._named(node, data) if is_iri(node) else self.body(node, data)
            finally:
                self._open.remove(node)
        return self._shapes[node, data]

    def _named(self, node: Term, data: bool) -> Shape:
        if node in EVERYTHING:
            return Shape()
        if node == OWL.Nothing:
            return Shape(among=())
        if node in self.schema_org:
            return self.schema_org[node]
        if not (self.is_datatype(node) or (data and not self._is_class(node))):
            return Shape(classes=(node,))
        if not is_datatype(node):
            if any(constructor in self.graph.about(node) for constructor in CONSTRUCTORS):
                return self.body(node, True)
            if definition := self.graph.value(node, OWL.equivalentClass):
                return self.shape(definition, True)
        return datatype_shape(node)

    def _is_class(self, node: Term) -> bool:
        kinds = self.graph.objects(node, RDF.type)
        return OWL.Class in kinds or RDFS.Class in kinds

    def body(self, node: Term, data: bool = False) -> Shape:
        """What a node's own constructors say. Older ontologies put them on named classes."""
        graph, about = self.graph, self.graph.about(node)
        if not any(constructor in about for constructor in CONSTRUCTORS):
            raise UnreadableError("a restriction has no owl:onProperty, or an expression is empty")
        shape = Shape()
        shape.all_of = tuple(self.shape(member, data) for member in listed(graph, node, OWL.intersectionOf))
        heads = (*graph.objects(node, OWL.unionOf), *graph.objects(node, OWL.disjointUnionOf))
        shape.any_of = tuple(tuple(self.shape(member, data) for member in graph.items(head)) for head in heads)
        shape.none_of = tuple(self.shape(other, data) for other in graph.objects(node, OWL.complementOf))
        for other in graph.objects(node, OWL.datatypeComplementOf):
            shape.kinds = frozenset({LITERAL})
            shape.none_of += (self.shape(other, True),)
        if OWL.oneOf in about:
            shape.among = tuple(dict.fromkeys(listed(graph, node, OWL.oneOf)))
            shape.by_value = any(map(is_literal, shape.among))
        for base in graph.objects(node, OWL.onDatatype):
            shape.all_of += (self.shape(base, True),)
            for facet in listed(graph, node, OWL.withRestrictions):
                for name, values in graph.about(facet).items():
                    for value in values:
                        _add_facet(shape, name, value)
        for expression in graph.objects(node, OWL.onProperty):
            step = step_of(graph, expression)
            if step is None:
                raise UnreadableError("its owl:onProperty is neither a property nor the inverse of one")
            shape.all_of += (self._restriction(node, step),)
            if any(text(value) in ("true", "1") for value in graph.objects(node, OWL.hasSelf)):
                shape.loops += (step,)
        return shape

    def _restriction(self, node: Term, step: Step) -> Shape:
        """One restriction node may carry several keys, and all of them count."""
        graph = self.graph

        def fillers(*keys: Term) -> tuple[Shape, ...]:
            data = self.takes_literals(step.predicate)
            return tuple(
                self.shape(v, data or key == OWL.onDataRange) for key in keys for v in graph.objects(node, key)
            )

        counts = [(word, _count(value)) for key, word in COUNTS.items() for value in graph.objects(node, key)]
        least = max((n for word, n in counts if word != "max"), default=0)
        most = min((n for word, n in counts if word != "min"), default=None)
        shape, counted = Shape(), Property(step)
        if on := fillers(OWL.onClass, OWL.onDataRange):
            counted.qualified = (Qualified(_all(on), least, most),)
        else:
            counted.least, counted.most = least, most

        some, only = fillers(OWL.someValuesFrom), fillers(OWL.allValuesFrom)
        if some and not least and ("min", 0) in counts:
            # Authors write "some X" beside "min 0" for a property that is optional, but typed.
            counted.each = some[0] if len(some) == 1 else Shape(any_of=(some,))
            if len(some) > 1:
                present = Property(step, qualified=tuple(Qualified(filler, 1) for filler in some))
                shape.any_of = ((Shape(properties=(present,)), Shape(properties=(Property(step, most=0),))),)
            some = ()
        path: Path = Repeat(step, optional=False, many=True) if step.predicate in self.transitive else step
        reached = counted if path == step and not (only and counted.each) else Property(path)
        reached.has_values = tuple(sorted(graph.objects(node, OWL.hasValue)))
        reached.qualified += tuple(Qualified(filler, 1) for filler in some)
        if only:
            reached.each = _all(only)
        shape.properties = (counted, reached) if counts and reached is not counted else (reached,)
        return shape


def _all(shapes: tuple[Shape, ...]) -> Shape:
    return shapes[0] if len(shapes) == 1 else Shape(all_of=shapes)


def _count(value: Term) -> int:
    if not re.fullmatch(r"\s*\+?[0-9]{1,18}\s*", text(value)):
        raise UnreadableError(f"{value} is not a count")
    return int(text(value))


def _add_facet(shape: Shape, name: Term, value: Term) -> None:
    if not is_literal(value):
        return
    if name in (XSD.minInclusive, XSD.minExclusive):
        shape.lows += (Limit(value, name == XSD.minInclusive),)
    elif name in (XSD.maxInclusive, XSD.maxExclusive):
        shape.highs += (Limit(value, name == XSD.maxInclusive),)
    elif name in (XSD.minLength, XSD.maxLength, XSD.length):
        shape.min_length = _count(value) if name != XSD.maxLength else shape.min_length
        shape.max_length = _count(value) if name != XSD.minLength else shape.max_length
    elif name == RDF.langRange:
        shape.languages = (text(value),)
    elif name == XSD.pattern:
        try:
            shape.patterns += ((from_facet(text(value)), ""),)
            compile_pattern(*shape.patterns[-1])
        except PatternError as error:
            raise UnreadableError(f"{value} is not a regular expression") from error
    elif name in (XSD.totalDigits, XSD.fractionDigits) and (digits := _count(value)) < 1000:
        total = rf"^[+-]?0*(\.?[0-9]){{0,{digits}}}(\.0*)?$"
        shape.patterns += ((total if name == XSD.totalDigits else rf"^[^.]*(\.[0-9]{{0,{digits}}}0*)?$", ""),)
