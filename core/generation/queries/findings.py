"""Say why a query has no answer."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from ...rdf.literals import well_formed
from ...rdf.paths import TYPE, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, datatype, is_iri, is_literal, local_name
from ...rdf.vocabulary import OWL, RDF, RDFS, SH
from ...sparql.query_text import with_terms_shortened, with_variables_hidden
from ...text.fuzzy import closest
from .tree import QueryTriple, Select, walk
from .tree_reader import UNNAMED

_OF_RDF = "type value first rest nil List Property Statement subject predicate object Bag Seq Alt"
_OF_RDFS = "label comment seeAlso isDefinedBy member subClassOf subPropertyOf domain range Class Resource Datatype"
_STANDARD = {*(RDF[name] for name in _OF_RDF.split()), *(RDFS[name] for name in _OF_RDFS.split())}
_SIMILARITY = 0.8


class QueryFinding(NamedTuple):
    reason: str  # follows the query's name
    axioms: tuple[str, ...] = ()
    terms: tuple[Term, ...] = ()  # those that the input does not declare


def vocabulary_of(node: Any) -> Iterator[Term]:
    """The classes and properties that some patterns use."""
    for pattern in (part for part in walk(node) if isinstance(part, QueryTriple)):
        yield from (step.predicate for step in steps_in(pattern.path) if is_iri(step.predicate))
        if next(steps_in(pattern.path)) == TYPE and is_iri(pattern.object):
            yield pattern.object


def undeclared(terms: Iterable[Term], known: Collection[Term]) -> list[Term]:
    return [t for t in dict.fromkeys(terms) if not (t in known or t in _STANDARD or t in OWL or t in SH)]


def undeclared_finding(terms: list[Term], known: Collection[Term], prefixes: Prefixes) -> QueryFinding:
    """With the nearest name in any namespace, since a wrong prefix is as common as a wrong letter."""
    by_name = {local_name(term).casefold(): term for term in sorted({*known, *_STANDARD})}

    def named(term: Term) -> str:
        near = closest(local_name(term).casefold(), by_name, _SIMILARITY)
        return prefixes.shorten(term) + (f" (did you mean {prefixes.shorten(by_name[near[0]])}?)" if near else "")

    return QueryFinding(f"uses {' and '.join(map(named, terms))}, which the input does not declare", terms=tuple(terms))


def ill_formed_finding(query: Select, prefixes: Prefixes) -> QueryFinding | None:
    literals = (node for node in walk(query) if isinstance(node, str) and is_literal(node))
    if term := next((term for term in literals if not well_formed(term)), None):
        return QueryFinding(f"uses {prefixes.shorten(term)}, which is not a valid {prefixes.shorten(datatype(term))}")
    return None


def shortened(sparql: str, prefixes: Prefixes) -> str:
    """A part of a query with prefixed names, and with [] for its blank nodes."""
    return with_variables_hidden(with_terms_shortened(sparql, prefixes.shorten), UNNAMED[1:])


def predicates_read(queries: Iterable[Select]) -> set[Term] | None:
    """None if a query may read any predicate."""
    paths = (part.path for query in queries for part in walk(query) if isinstance(part, QueryTriple))
    found = {step.predicate for path in paths for step in steps_in(path)}
    return found if all(map(is_iri, found)) else None
