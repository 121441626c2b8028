"""Read class expressions, data ranges and roles from triples (OWL 2 Mapping to RDF Graphs, tables 11 to 13)."""

from collections.abc import Iterator

from ...rdf.graph import Graph
from ...rdf.literals import is_datatype
from ...rdf.terms import Term, is_blank, is_literal, local_name, text
from ...rdf.vocabulary import OWL, RDF, RDFS
from ..manchester import COUNTS
from .axioms import NOTHING, THING, Expression, Role, inverse
from .data_ranges import ANY_LITERAL, is_applicable

DEFINING = (OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.oneOf, OWL.onProperty)
_COUNTS = {predicate: ("min", "max") if word == "exactly" else (word,) for predicate, word in COUNTS.items()}
_UNIVERSAL = (OWL.topObjectProperty, OWL.topDataProperty)
_MOST_DEPTH = 60


class UnreadError(Exception):
    """An expression is ill-formed, or outside what the reasoner takes. The message says which, as a noun phrase."""


class ExpressionDecoder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._datatypes = {*graph.subjects(RDF.type, RDFS.Datatype), *graph.subjects(RDF.type, OWL.DataRange)}

    def is_data_range(self, node: Term) -> bool:
        return is_datatype(node) or node in self._datatypes or OWL.onDatatype in self._graph.about(node)

    def role(self, node: Term) -> Role:
        if node in _UNIVERSAL:
            raise UnreadError("the universal property")
        if not is_blank(node) and not is_literal(node):
            return node
        if (named := self._graph.value(node, OWL.inverseOf)) and not is_blank(named):
            return inverse(named)
        raise UnreadError("an ill-formed property expression")

    def members(self, head: Term) -> list[Term]:
        members = self._graph.items(head)
        if not members and head != RDF.nil:
            raise UnreadError("an ill-formed list")
        return members

    def read(self, node: Term, depth: int = 0) -> Expression:
        if is_literal(node) or depth > _MOST_DEPTH:
            raise UnreadError("an ill-formed class expression")
        if is_blank(node):
            # A blank node that nothing defines is a class like any other, of which nothing more is known.
            return self.definition(node, depth) or node
        if not self.is_data_range(node):
            return THING if node == RDFS.Resource else node
        if not is_datatype(node):
            if defined := self.definition(node, depth):
                return defined
            if same := self._graph.value(node, OWL.equivalentClass):
                return self.read(same, depth + 1)
        return ("data", node, ())

    def definition(self, node: Term, depth: int = 0) -> Expression | None:
        """What a node's own triples define it as, even if it has a name."""
        found = list(self._definitions(node, depth + 1))
        return ("and", *found) if len(found) > 1 else next(iter(found), None)

    def _definitions(self, node: Term, depth: int) -> Iterator[Expression]:
        about = self._graph.about(node)
        for operator, word, empty in ((OWL.intersectionOf, "and", THING), (OWL.unionOf, "or", NOTHING)):
            for head in about.get(operator, ()):
                operands = [self.read(member, depth) for member in self.members(head)]
                yield (word, *operands) if len(operands) > 1 else next(iter(operands), empty)
        for operator in (OWL.complementOf, OWL.datatypeComplementOf):
            for operand in about.get(operator, ()):
                yield ("not", self.read(operand, depth))
        for head in about.get(OWL.oneOf, ()):
            yield _enumeration(self.members(head))
        for base in about.get(OWL.onDatatype, ()):
            facets = [f for head in about.get(OWL.withRestrictions, ()) for f in self.members(head)]
            limits = tuple(
                (p, o) for facet in facets for _, p, o in self._graph.triples(facet) if is_literal(o) and p not in RDFS
            )
            yield _restricted(self.read(base, depth), limits)
        if OWL.onProperties in about:
            raise UnreadError("a restriction on several properties")
        for prop in about.get(OWL.onProperty, ()):
            yield from self._restrictions(node, self.role(prop), depth)

    def _restrictions(self, node: Term, role: Role, depth: int) -> Iterator[Expression]:
        about = self._graph.about(node)
        qualifier = self._graph.value(node, OWL.onClass) or self._graph.value(node, OWL.onDataRange)
        counts = [(word, o) for p, words in _COUNTS.items() for o in about.get(p, ()) for word in words]
        anything = ANY_LITERAL if (role, RDF.type, OWL.DatatypeProperty) in self._graph else THING
        for word, count in counts:
            if not (number := text(count).strip().removeprefix("+")).isdecimal():
                raise UnreadError("a cardinality that is not a number")
            yield _counted(word, role, self.read(qualifier, depth) if qualifier else anything, int(number))
        # Authors write "some X" beside "min 0" in one restriction to mean "optional, of type X".
        if not any(word == "min" and text(count) == "0" for word, count in counts):
            for filler in about.get(OWL.someValuesFrom, ()):
                yield ("some", role, self.read(filler, depth))
        for filler in about.get(OWL.allValuesFrom, ()):
            yield ("only", role, self.read(filler, depth))
        for value in about.get(OWL.hasValue, ()):
            yield ("some", role, _enumeration([value]))
        if any(text(flag) in ("true", "1") for flag in about.get(OWL.hasSelf, ())):
            yield ("self", role)


def _counted(word: str, role: Role, filler: Expression, number: int) -> Expression:
    if word == "min" and number <= 1:
        return ("some", role, filler) if number else THING
    return (word, role, filler, number)


def _enumeration(members: list[Term]) -> Expression:
    if not members:
        return NOTHING
    if len({is_literal(member) for member in members}) > 1:
        raise UnreadError("an enumeration of both individuals and literals")
    return ("values" if is_literal(members[0]) else "one", *members)


def _restricted(base: Expression, facets: tuple[tuple[Term, Term], ...]) -> Expression:
    for facet, limit in facets:
        if not is_applicable(facet, limit):
            raise UnreadError(f"the facet {local_name(facet)} {text(limit)}")
    if base[0] == "data":
        return ("data", base[1], base[2] + facets)
    return ("and", base, ("data", RDFS.Literal, facets))
