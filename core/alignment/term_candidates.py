"""Retrieve the target terms to show a model for a source term. It aims at recall, and weighs nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import token_set_ratio

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from ..text.stemming import stem_words
from ..text.stop_words import stop_words
from ..text.tokens import split_case, tokenise
from .embedding_evidence import Embed
from .entities import Entity, EntitySet
from .nearest import nearest_bags, nearest_vectors
from .phrases import can_match, family

_EACH = 5  # from one way of comparing
_FLOOR = 0.1
_NAMES, _DEFINITION = 6, 300
_NEIGHBOURS = 200
_GENERAL = 3
_STOP_WORDS = stop_words("en")

Ranked = dict[Term, list[tuple[float, Term]]]


class Retrieved(NamedTuple):
    terms: list[Term]  # the best first
    likeness: float  # of the most similar name that is still free, from 0 to 1


def retrieve(
    source: EntitySet,
    target: EntitySet,
    subjects: Collection[Term],
    matched: Mapping[Term, Term],
    embed: Embed | None = None,
) -> dict[Term, Retrieved]:
    """For each subject, the best of each way to search in turn: by names, place, definitions and meaning."""
    found, taken = {}, set(matched.values())
    for kind, left in grouped((family(source.entities[term]), source.entities[term]) for term in subjects).items():
        right = [entity for entity in target.entities.values() if can_match(kind, family(entity))]
        if not right:
            continue
        searches = [_by_features(left, right, features) for features in (_name_words, _trigrams, _all_words)]
        searches += [_by_meaning(left, right, embed)] if embed else []
        allowed, general = {entity.iri for entity in right}, _general(target, right)
        by_domain = grouped((domain, entity.iri) for entity in right for domain in entity.domains)
        for entity in left:
            hits = [search.get(entity.iri, []) for search in searches]
            above, beside = _around(source, target, entity, matched, by_domain)
            lists = [*([term for _, term in hit] for hit in hits), _most_alike(entity, beside, target, taken), above]
            turns = chain(*zip_longest(*lists), general)
            likeness = max((like for hit in hits[:2] for like, term in hit if term not in taken), default=0.0)
            found[entity.iri] = Retrieved([t for t in dict.fromkeys(turns) if t in allowed], min(likeness, 1.0))
    return found


def shares_words(source: EntitySet, target: EntitySet) -> bool:
    """Whether names can be compared at all, which they cannot across languages."""
    words, other = ({word for e in side.entities.values() for word in _name_words(e)} for side in (source, target))
    return 10 * len(words & other) >= min(len(words), len(other))


def _stems(text: str) -> set[str]:
    words = tokenise(split_case(text).replace("_", " "))
    return set(stem_words([word for word in words if word not in _STOP_WORDS] or words))


def _name_words(entity: Entity) -> set[str]:
    return _stems(" ".join([entity.label, *(name.text for name in entity.names[:_NAMES])])[:_DEFINITION])


def _all_words(entity: Entity) -> set[str]:
    return _name_words(entity).union(*(_stems(text[:_DEFINITION]) for text in entity.definitions[:1]))


def _trigrams(entity: Entity) -> set[str]:
    padded = (f" {word} " for word in tokenise(split_case(entity.label[:_DEFINITION])))
    return {word[at : at + 3] for word in padded for at in range(len(word) - 2)}


def _by_features(left: Sequence[Entity], right: Sequence[Entity], features: Callable[[Entity], set[str]]) -> Ranked:
    found = nearest_bags([*map(features, left)], [*map(features, right)], _EACH, _FLOOR)
    ranked = sorted(found, key=lambda hit: (-hit[2], hit[1]))
    return {iri: hits[:_EACH] for iri, hits in grouped((left[i].iri, (c, right[j].iri)) for i, j, c in ranked).items()}


def _by_meaning(left: Sequence[Entity], right: Sequence[Entity], embed: Embed) -> Ranked:
    texts = [": ".join((entity.label, *entity.definitions[:1]))[: _DEFINITION // 2] for entity in (*left, *right)]
    vectors = np.asarray(embed(texts), np.float32)
    places, cosines = nearest_vectors(vectors[: len(left)], vectors[len(left) :], _EACH)
    return {
        entity.iri: [(cosine, right[at].iri) for at, cosine in zip(row, likes, strict=True)]
        for entity, row, likes in zip(left, places, cosines, strict=True)
    }


def _around(
    source: EntitySet,
    target: EntitySet,
    entity: Entity,
    matched: Mapping[Term, Term],
    by_domain: Mapping[Term, Sequence[Term]],
) -> tuple[list[Term], Iterator[Term]]:
    """The counterpart of a term's nearest matched ancestor, and the terms that stand where its own would."""
    lineage = reachable(entity.parents, source.parents)
    above = [matched[term] for term in lineage if term in matched][:1]
    children = (matched[child] for child in source.children(entity.iri) if child in matched)
    domains = (matched[term] for term in reachable(entity.domains, source.parents) if term in matched)
    beside = chain(
        (parent for child in children for parent in target.parents(child)),
        (child for term in above for child in target.children(term)),
        (found for domain in domains for found in by_domain.get(domain, ())),
    )
    return above, islice(beside, _NEIGHBOURS)


def _most_alike(entity: Entity, terms: Iterator[Term], target: EntitySet, taken: Collection[Term]) -> list[Term]:
    free = [term for term in dict.fromkeys(terms) if term not in taken]
    return sorted(free, key=lambda term: -token_set_ratio(entity.label.lower(), target.label(term).lower()))[:_EACH]


def _general(target: EntitySet, entities: Sequence[Entity]) -> list[Term]:
    """The terms with the most children, among which a term with nothing like it may still find a broader one."""
    children = Counter(parent for entity in entities for parent in entity.parents)
    return [term for term, _ in children.most_common(_GENERAL)]
