"""What may replace a term without saying anything false, by the place that it has in a triple."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from ...rdf.terms import Term, is_address
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, RDFS, SKOS, is_built_in
from ..mapping_sets import MappingStatement
from ..relations import BROAD, CLOSE, EXACT, NARROW, RELATED

Place = Literal[
    "class",  # the object of rdf:type
    "link",  # the predicate of a triple whose object is an IRI or a blank node
    "attribute",  # the predicate of a triple whose object is a literal
    "value",  # an object, which stays true when it is made broader
    "subject",
    "operand",  # the object of an axiom, a list cell or a SKOS link, which takes exactly one term of the same meaning
]

_UPWARD = {RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range, RDF.value, RDFS.seeAlso}
_UPWARD |= {SKOS.broaderTransitive, SKOS.broadMatch}
# The entity types of SSSOM that cannot stand in a place.
_PROPERTIES = ("owl object property", "owl data property", "owl annotation property", "rdf property")
_CLASSES, _INDIVIDUAL = ("owl class", "rdfs class"), "owl named individual"
_NO_PROPERTIES = (*_CLASSES, "skos concept", _INDIVIDUAL)
_MISFITS: dict[Place, tuple[str, ...]] = {
    "class": (*_PROPERTIES, "skos concept", _INDIVIDUAL),
    "link": (*_NO_PROPERTIES, "owl data property"),
    "attribute": (*_NO_PROPERTIES, "owl object property"),
}

NO_MAPPING = "no mapping"
# Why a row is not used. A term is reported with the first reason that one of its rows has.
REASONS = {
    "undeclared": "its match has a prefix that the curie_map does not declare",
    "unlikely": "its match is below --min-confidence",
    CLOSE: "only a close match, which --allow close would use",
    RELATED: "only a related match, which --allow related would use",
    "misfit": "its match is another kind of term",
    "exact only": "only a broader match, and this place needs an exact one",
    NARROW: "only a narrower match",
    "rejected": "its match is rejected",
    "unknown": "its mapping has a predicate that allows no replacement",
}


class Replacement(NamedTuple):
    terms: tuple[Term, ...]  # the term itself, if it stays
    how: str  # the relation that was used, or else why the term stays


def place_of_object(predicate: Term) -> Place:
    if predicate == RDF.type:
        return "class"
    return "operand" if predicate not in _UPWARD and (is_built_in(predicate) or predicate in SKOS) else "value"


def is_undeclared(term: Term) -> bool:
    """Whether a mapping's term is no IRI, as a CURIE whose prefix is unknown is not."""
    scheme, _, rest = term[1:-1].partition(":")
    is_iri = rest.startswith("//") or scheme in ("urn", "tag", "mailto", "tel", "did", "info", "file")
    return not (is_iri and is_address(term[1:-1]))


class Replacements:
    """`rows` have their destination as object. `allowed` are the looser relations that count as exact."""

    def __init__(self, rows: Sequence[MappingStatement], min_confidence: float, allowed: Collection[str] = ()) -> None:
        self._least, self._allowed = min_confidence, allowed
        surest_first = sorted(rows, key=lambda row: -(1.0 if row.confidence is None else row.confidence))
        self.rows = grouped((row.subject, row) for row in surest_first)
        self._rejected = {(row.subject, row.relation, row.object) for row in rows if row.negated}

    def of(self, term: Term, place: Place) -> Replacement:
        """Every match of the best relation that the term has a usable row for."""
        judged = [(row, self._objection(row, place)) for row in self.rows.get(term, ())]
        for relation in (EXACT, BROAD, CLOSE, RELATED):
            terms = [*dict.fromkeys(row.object for row, why in judged if not why and row.relation == relation)]
            if terms:
                return Replacement(tuple(terms[:1] if place == "operand" else terms), relation)
        objections = {why for _, why in judged}
        return Replacement((term,), next((said for why, said in REASONS.items() if why in objections), NO_MAPPING))

    def _objection(self, row: MappingStatement, place: Place) -> str:
        is_loose = row.relation in (CLOSE, RELATED)
        denials = (row.relation, EXACT) if row.relation in self._allowed else (row.relation,)
        if any((row.subject, relation, row.object) in self._rejected for relation in denials):
            return "rejected"
        if row.relation is None:
            return "unknown"
        if row.relation == NARROW or (is_loose and row.relation not in self._allowed):
            return row.relation
        if row.object_type in _MISFITS.get(place, ()):
            return "misfit"
        # One individual is no broader case of another, whatever contains what.
        if row.relation == BROAD and (place in ("subject", "operand") or row.subject_type == _INDIVIDUAL):
            return "exact only"
        if row.confidence is not None and row.confidence < self._least:
            return "unlikely"
        return "undeclared" if is_undeclared(row.object) else ""
