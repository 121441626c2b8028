"""The five relations that a match can have, as tables, SSSOM, the Alignment format and OWL write them.

They are read as SKOS reads them: `a broadMatch b` says that b is the broader one.
"""

import re
from typing import Literal, NamedTuple

from ..ontology.declarations import Kind
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import OWL, RDFS, SKOS

Relation = Literal["equivalent", "broadMatch", "narrowMatch", "closeMatch", "relatedMatch"]

EXACT: Relation = "equivalent"
BROAD: Relation = "broadMatch"
NARROW: Relation = "narrowMatch"
CLOSE: Relation = "closeMatch"
RELATED: Relation = "relatedMatch"

# From this confidence on, a match becomes an OWL axiom without a person's decision.
VERY_LIKELY = 0.9


class Spellings(NamedTuple):
    predicate: Term  # in SKOS
    sign: str  # in the Alignment format
    inverse: Relation
    words: str  # between the source's name and the target's


MATCH_RELATIONS: dict[str, Spellings] = {
    EXACT: Spellings(SKOS.exactMatch, "=", EXACT, "is the same as"),
    BROAD: Spellings(SKOS.broadMatch, "<", NARROW, "is narrower than"),
    NARROW: Spellings(SKOS.narrowMatch, ">", BROAD, "is broader than"),
    CLOSE: Spellings(SKOS.closeMatch, "~", CLOSE, "is close to"),
    RELATED: Spellings(SKOS.relatedMatch, "relatedMatch", RELATED, "is related to"),
}

_NAMES: dict[Relation, tuple[str, ...]] = {
    EXACT: ("equivalent", "exact", "exactmatch", "equivalentclass", "equivalentproperty", "sameas", "="),
    BROAD: ("broad", "broadmatch", "subclassof", "subpropertyof", "narrowerthan", "<"),
    NARROW: ("narrow", "narrowmatch", "superclassof", "broaderthan", ">"),
    CLOSE: ("close", "closematch", "~"),
    RELATED: ("related", "relatedmatch"),
}
_BY_NAME: dict[str, Relation] = {name: relation for relation, names in _NAMES.items() for name in names}


def relation_named(name: str) -> Relation | None:
    """The relation that a word, a sign, a CURIE or an IRI stands for.

    >>> relation_named("skos:broadMatch"), relation_named("<"), relation_named("Close match")
    ('broadMatch', 'broadMatch', 'closeMatch')
    """
    plain = re.sub(r"[\s_'-]", "", name).casefold()
    return _BY_NAME.get(plain) or _BY_NAME.get(re.split(r"[:#/]", plain.strip("<>"))[-1])


def inverse(relation: str) -> Relation:
    return MATCH_RELATIONS[relation].inverse


def upward_links(one: Term, relation: str, other: Term) -> list[tuple[Term, Term]]:
    """The (narrower, broader) links that a match adds to the merged hierarchy."""
    return [link for link, way in (((one, other), BROAD), ((other, one), NARROW)) if relation in (EXACT, way)]


def axiom_of(one: Term, relation: str, other: Term, kinds: tuple[Kind, Kind]) -> Triple:
    """The triple that states a match: in OWL between two classes or two properties of one kind, and else in SKOS."""
    if kinds == ("individual", "individual") and relation == EXACT:
        return one, OWL.sameAs, other
    are_classes = kinds == ("class", "class")
    are_properties = all(kind.endswith("property") for kind in kinds) and (kinds[0] == kinds[1] or "property" in kinds)
    if relation in (CLOSE, RELATED) or not (are_classes or are_properties):
        return one, MATCH_RELATIONS[relation].predicate, other
    if relation == EXACT:
        return one, OWL.equivalentClass if are_classes else OWL.equivalentProperty, other
    narrower, broader = (one, other) if relation == BROAD else (other, one)
    return narrower, RDFS.subClassOf if are_classes else RDFS.subPropertyOf, broader


def unconfirmed_link(one: Term, relation: str, other: Term) -> Triple:
    """The triple for a match that is only probable. No reasoner draws from it, and it does not chain."""
    return one, MATCH_RELATIONS[CLOSE if relation == EXACT else relation].predicate, other
