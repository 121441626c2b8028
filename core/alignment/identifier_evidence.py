"""Evidence for matches from shared IRIs, cross-references and background ontologies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from ..rdf.terms import Term, text
from ..rdf.traversal import grouped
from .entities import Entity, EntitySet, Pair
from .lexical_evidence import MOST_NAMESAKES
from .phrases import SETTLING, Phrase, Side, can_match, family, phrases_of

# UBERON:0000948, .../UBERON_0000948 and ...#UBERON_0000948 are one identifier.
_CODED = re.compile(r"(?:^([A-Za-z][\w.]*):|(?:^|[/#])([A-Z]{2}\w*)_)([A-Za-z]?\d{3,})$")
_ADDRESS = re.compile(r"^https?://(?:www\.)?|/$")
_BACKGROUND_TRUST = 0.9
# The weight of one entity naming the other, and no third.
DIRECT = 11
# The weight of both naming one third thing, which no other pair does.
LINKED = 10


def identifier(reference: str) -> str:
    if coded := _CODED.search(reference):
        return f"{coded[1] or coded[2]}:{coded[3]}".upper()
    return _ADDRESS.sub("", reference).replace("wikidata.org/wiki/", "wikidata.org/entity/")


def same_identifiers(source: Side, target: Side, background: Sequence[EntitySet]) -> Iterator[tuple[Pair, float, str]]:
    """Pairs with a weight in log-odds and the evidence in words."""
    yield from (((iri, iri), 15, "same IRI") for iri in source.phrases if iri in target.phrases)
    sides = [list(side.ontology.entities.values()) for side in (source, target)]
    if not background and not any(entity.xrefs for entities in sides for entity in entities):
        return
    own, other_own = (grouped((identifier(text(e.iri)), e.iri) for e in entities) for entities in sides)
    cited, other_cited = (grouped((i, e.iri) for e in entities for i in _cited(e)) for entities in sides)
    for left, right, weight, wording in (
        (own, other_cited, DIRECT, "one refers to the other as"),
        (cited, other_own, DIRECT, "one refers to the other as"),
        (cited, other_cited, LINKED, "both refer to"),
    ):
        for key, iris in left.items():
            if 0 < (count := len(iris) * len(others := right.get(key, ()))) <= MOST_NAMESAKES:
                yield from ((pair, weight / count**0.5, f"{wording} {key}") for pair in product(iris, others))
    for ontology in background:
        for mediator in ontology.entities.values():
            keys = [identifier(text(mediator.iri)), *_cited(mediator)]
            iris, others = (
                dict.fromkeys(iri for key in keys for index in indexes for iri in index.get(key, ()))
                for indexes in ((own, cited), (other_own, other_cited))
            )
            if 0 < (count := len(iris) * len(others)) <= MOST_NAMESAKES:
                evidence = f"both are linked to '{mediator.label}' in {ontology.name}"
                yield from ((pair, LINKED / count**0.5, evidence) for pair in product(iris, others))


def add_background_names(sides: Sequence[Side], background: EntitySet) -> list[list[Phrase]]:
    """Give each entity the names of the one background entity that has its name or identifier.

    Returns the background's groups of synonyms.
    """
    synonyms = {iri: phrases_of(entity) for iri, entity in background.entities.items()}
    index = grouped(
        (phrase.key, iri) for iri, found in synonyms.items() for phrase in found if phrase.trust >= SETTLING
    )
    loose = grouped((phrase.key, iri) for iri, found in synonyms.items() for phrase in found)
    linked = grouped(
        (key, iri) for iri, e in background.entities.items() for key in (identifier(text(iri)), *_cited(e))
    )
    for side in sides:
        for iri, found in side.phrases.items():
            entity = side.ontology.entities[iri]
            keys = [phrase.key for phrase in found if phrase.trust >= SETTLING]
            mediators = (
                _look_up(linked, [identifier(text(iri)), *_cited(entity)])
                or _look_up(index, keys)
                or _look_up(loose, keys)
            )
            if len(mediators) == 1 and can_match(
                family(background.entities[mediator := mediators.pop()]), family(entity)
            ):
                known = {phrase.key for phrase in found}
                found += [
                    phrase._replace(
                        trust=_BACKGROUND_TRUST * min(1, phrase.trust / SETTLING), background=background.name
                    )
                    for phrase in synonyms[mediator]
                    if phrase.key not in known
                ]
    return list(synonyms.values())


def _look_up(index: Mapping[str, list[Term]], keys: list[str]) -> set[Term]:
    return {iri for key in keys for iri in index.get(key, ())}


def _cited(entity: Entity) -> list[str]:
    """A bare number or word says nothing without its scheme."""
    return list(dict.fromkeys(identifier(xref) for xref in entity.xrefs if re.search(r"\w[:/_]", xref)))
