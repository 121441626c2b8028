"""Terms that one vocabulary has twice. They may share a counterpart, where other terms would be rivals for it."""

from collections.abc import Iterator, Mapping

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import Entity, EntitySet, Pair

# Namesakes whose log-odds are closer than this are not told apart by the evidence.
_TIED = 1.0
# More namesakes than this are a recurring label, such as "other", and no duplicates.
_MOST = 3


def are_duplicates(ontology: EntitySet, one: Term, other: Term) -> bool:
    """Whether two terms of one kind are stated to be equivalent, or have one label and stand near each other."""
    first, second = ontology.entities.get(one), ontology.entities.get(other)
    if not (first and second) or first.kind != second.kind:
        return False
    if other in ontology.equivalents(one):
        return True
    return _label_key(ontology, one) == _label_key(ontology, other) and not _are_homonyms(ontology, first, second)


def _are_homonyms(ontology: EntitySet, one: Entity, other: Entity) -> bool:
    """A crane that is a bird is not one that is a machine, nor is a person's title that of a book."""
    if one.domains and other.domains and set(one.domains).isdisjoint(other.domains):
        return True
    above, other_above = ({entity.iri, *ontology.ancestors(entity.iri)} for entity in (one, other))
    only, other_only = above - other_above, other_above - above
    if any(not only.isdisjoint(group) and not other_only.isdisjoint(group) for group in ontology.disjoint):
        return True
    near, other_near = ({e.iri, *e.parents}.union(*map(ontology.parents, e.parents)) for e in (one, other))
    return bool(one.parents and other.parents) and near.isdisjoint(other_near)


def tied_namesakes(
    ontologies: tuple[EntitySet, EntitySet], chances: Mapping[Pair, float], weights: Mapping[Pair, float]
) -> Iterator[tuple[Pair, float, str]]:
    """Pairs that lost probability only to a namesake that fits no better, each with what they have together."""
    for end, ontology in enumerate(ontologies):
        plausible = (pair for pair, chance in chances.items() if chance > 0.1)
        for pairs in grouped(((p[1 - end], _label_key(ontology, p[end])), p) for p in plausible).values():
            if 1 < len(pairs) <= _MOST:
                best = max(pairs, key=weights.__getitem__)
                tied = [
                    p
                    for p in pairs
                    if weights[best] - weights[p] < _TIED and are_duplicates(ontology, p[end], best[end])
                ]
                if len(tied) > 1:
                    together = min(sum(chances[pair] for pair in tied), 1)
                    evidence = f"{len(tied)} terms called '{ontology.label(best[end])}' fit alike"
                    yield from ((pair, together, evidence) for pair in tied)


def pooled_equivalents(ontologies: tuple[EntitySet, EntitySet], chances: Mapping[Pair, float]) -> dict[Pair, float]:
    """Terms that are stated to be equivalent are no rivals. The likeliest pair stands for those that it entails."""
    pooled = dict(chances)
    for end, ontology in enumerate(ontologies):
        stated = ((pair, same) for pair in pooled if (same := ontology.equivalents(pair[end])))
        for pairs in grouped(((pair[1 - end], min(pair[end], *same)), pair) for pair, same in stated).values():
            best = max(pairs, key=lambda pair: (round(pooled[pair], 4), pair))
            pooled[best] = min(sum([pooled.pop(pair) for pair in pairs]), 1)
    return pooled


def _label_key(ontology: EntitySet, term: Term) -> str:
    return " ".join(ontology.label(term).casefold().split())
