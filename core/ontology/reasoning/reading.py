"""Read the logical axioms of a graph (OWL 2 Mapping to RDF Graphs, tables 16 to 18, and SWRL's RDF syntax).

Declarations are not needed, as data seldom has them. Annotations and SHACL say nothing to a reasoner.
"""

from collections.abc import Iterator
from typing import Any

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank, is_iri, is_literal, local_name
from ...rdf.traversal import reachable
from ...rdf.vocabulary import OWL, RDF, RDFS, is_built_in
from .axioms import NOTHING, THING, Axiom, inverse
from .expressions import DEFINING, ExpressionDecoder, UnreadError
from .verdict import SWRL

ANNOTATIONS = frozenset((RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy))
_Statement = tuple[str, tuple[Any, ...]]
_CHARACTERISTICS = {
    OWL.FunctionalProperty: "functional",
    OWL.TransitiveProperty: "transitive",
    OWL.ReflexiveProperty: "reflexive",
    OWL.IrreflexiveProperty: "irreflexive",
    OWL.AsymmetricProperty: "asymmetric",
}
_PROPERTY_KINDS = (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, RDF.Property)
_HEADERS = (OWL.Ontology, OWL.Axiom, OWL.Annotation)
_EMPTY = (OWL.bottomObjectProperty, OWL.bottomDataProperty)


def read_axioms(graph: Graph) -> list[Axiom]:
    reader = _Reader(graph)
    axioms: list[Axiom] = []
    for triple in graph:
        if triple[1] in ANNOTATIONS:
            continue
        try:
            axioms += [Axiom(kind, parts, triple) for kind, parts in reader.statements(triple)]
        except UnreadError as error:
            axioms.append(Axiom("unread", (str(error), *_named_in(graph, triple)), triple))
    return axioms


def _named_in(graph: Graph, triple: Triple) -> list[Term]:
    """The terms that must be in use for an axiom to matter: the subject of a one-way axiom, or else any that it has."""
    s, p, o = triple
    if is_iri(s) and p in (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, OWL.hasKey):
        return [s]
    reached = reachable([s, o], lambda node: (value for _, _, value in graph.triples(node) if is_blank(node)))
    return [term for term in reached if is_iri(term) and not is_built_in(term)]


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._expressions = graph, ExpressionDecoder(graph)
        links, values, notes, plain = (set(graph.subjects(RDF.type, kind)) for kind in _PROPERTY_KINDS)
        self._declared = links | values
        self._annotations = notes - self._declared
        ranged = {p for p, o in graph.pairs(RDFS.range) if self._expressions.is_data_range(o)}
        self._data_properties = (values | ranged) - links
        self._object_properties = links - values
        self._headers = {s for kind in _HEADERS for s in graph.subjects(RDF.type, kind)}
        classes = (s for kind in (OWL.Class, RDFS.Class) for s in graph.subjects(RDF.type, kind))
        self._vocabulary = {*classes, *self._declared, *notes, *plain}

    def statements(self, triple: Triple) -> Iterator[_Statement]:
        s, p, o = triple
        if p == RDF.type:
            yield from self._typing(s, o)
        elif p in OWL or p in RDFS:
            if s not in self._annotations and not (is_built_in(s) and s not in (THING, NOTHING)):
                yield from self._class_axioms(s, p, o)
                yield from self._property_axioms(s, p, o)
            if p in (OWL.sameAs, OWL.differentFrom) and not is_literal(o):
                yield "same" if p == OWL.sameAs else "different", (s, o)
        elif not (is_built_in(p) or p in SWRL) and self._is_assertion(s, p, o):
            yield "link", triple

    def _is_assertion(self, s: Term, p: Term, o: Term) -> bool:
        if p in self._annotations or s in self._headers or (s in self._vocabulary and p not in self._declared):
            return False
        # A value of the wrong kind is a fault for the shapes to report. OWL reads it as an annotation.
        return p not in (self._object_properties if is_literal(o) else self._data_properties)

    def _typing(self, s: Term, o: Term) -> Iterator[_Statement]:
        graph, expressions = self._graph, self._expressions
        if o in _CHARACTERISTICS:
            yield _CHARACTERISTICS[o], (expressions.role(s),)
        elif o == OWL.InverseFunctionalProperty:
            role = expressions.role(s)
            yield ("key", (THING, role)) if s in self._data_properties else ("functional", (inverse(role),))
        elif o == OWL.SymmetricProperty:
            yield "subproperty", (expressions.role(s), inverse(expressions.role(s)))
        elif o in (OWL.AllDisjointClasses, OWL.AllDisjointProperties, OWL.AllDifferent):
            for head in (*graph.objects(s, OWL.members), *graph.objects(s, OWL.distinctMembers)):
                members = list(dict.fromkeys(expressions.members(head)))
                if len(members) < 2:
                    continue
                if o == OWL.AllDisjointClasses:
                    yield "disjoint", tuple(map(expressions.read, members))
                elif o == OWL.AllDisjointProperties:
                    yield "disjoint properties", tuple(map(expressions.role, members))
                else:
                    yield "different", tuple(members)
        elif o == OWL.NegativePropertyAssertion:
            source, prop = self._one(s, OWL.sourceIndividual), self._one(s, OWL.assertionProperty)
            yield "no link", (source, expressions.role(prop), self._one(s, OWL.targetIndividual, OWL.targetValue))
        elif o == SWRL.Imp:
            if not any(local_name(p) == "isRuleEnabled" and v.startswith('"false"') for _, p, v in graph.triples(s)):
                parts = (expressions.members(graph.value(s, part) or RDF.nil) for part in (SWRL.body, SWRL.head))
                yield "rule", tuple(tuple(map(self._atom, atoms)) for atoms in parts)
        elif o in (THING, OWL.NamedIndividual):
            yield "type", (s, THING)
        elif (o == NOTHING or not (is_built_in(o) or o in SWRL or is_literal(o))) and s not in self._headers:
            yield "type", (s, expressions.read(o))

    def _class_axioms(self, s: Term, p: Term, o: Term) -> Iterator[_Statement]:
        expressions = self._expressions
        read = expressions.read
        if p in (RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith):
            if not (expressions.is_data_range(s) or expressions.is_data_range(o)):
                kind = {RDFS.subClassOf: "subclass", OWL.equivalentClass: "equivalent"}.get(p, "disjoint")
                yield kind, (read(s), read(o))
        elif p == OWL.disjointUnionOf:
            members = [read(member) for member in expressions.members(o)]
            yield "equivalent", (read(s), ("or", *members) if len(members) > 1 else next(iter(members), NOTHING))
            if len(members) > 1:
                yield "disjoint", tuple(members)
        elif p == OWL.hasKey:
            yield "key", (read(s), *map(expressions.role, expressions.members(o)))
        elif p in DEFINING and is_iri(s) and not expressions.is_data_range(s) and (meant := expressions.definition(s)):
            yield "equivalent", (s, meant)

    def _property_axioms(self, s: Term, p: Term, o: Term) -> Iterator[_Statement]:
        expressions = self._expressions
        role = expressions.role
        if p in (RDFS.domain, RDFS.range):
            yield "domain" if p == RDFS.domain else "range", (role(s), expressions.read(o))
        elif p in (RDFS.subPropertyOf, OWL.equivalentProperty):
            if o in _EMPTY:
                yield "domain", (role(s), NOTHING)
            elif not is_built_in(o) and o not in self._annotations:
                yield "subproperty", (role(s), role(o))
                if p == OWL.equivalentProperty:
                    yield "subproperty", (role(o), role(s))
        elif p == OWL.inverseOf and is_iri(s):
            yield "subproperty", (s, inverse(role(o)))
            yield "subproperty", (role(o), inverse(s))
        elif p == OWL.propertyDisjointWith:
            yield "disjoint properties", (role(s), role(o))
        elif p == OWL.propertyChainAxiom and (steps := [role(step) for step in expressions.members(o)]):
            yield "chain" if len(steps) > 1 else "subproperty", (*steps, role(s))

    def _atom(self, node: Term) -> tuple[Any, ...]:
        graph, expressions = self._graph, self._expressions
        if name := graph.value(node, SWRL.builtin):
            return ("built-in", name, *map(self._argument, expressions.members(self._one(node, SWRL.arguments))))
        first = self._argument(self._one(node, SWRL.argument1))
        if cls := graph.value(node, SWRL.classPredicate) or graph.value(node, SWRL.dataRange):
            return ("type", first, expressions.read(cls))
        second = self._argument(self._one(node, SWRL.argument2))
        prop = graph.value(node, SWRL.propertyPredicate)
        if prop == OWL.sameAs or (node, RDF.type, SWRL.SameIndividualAtom) in graph:
            return ("same", first, second)
        if prop == OWL.differentFrom or (node, RDF.type, SWRL.DifferentIndividualsAtom) in graph:
            return ("different", first, second)
        return ("link", first, expressions.role(self._one(node, SWRL.propertyPredicate)), second)

    def _argument(self, term: Term) -> str:
        return f"?{term}" if (term, RDF.type, SWRL.Variable) in self._graph else term

    def _one(self, node: Term, *predicates: Term) -> Term:
        for predicate in predicates:
            if value := self._graph.value(node, predicate):
                return value
        raise UnreadError(f"a statement with no {local_name(predicates[0])}")
