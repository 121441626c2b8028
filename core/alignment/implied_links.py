"""Leave out the links of a model that say nothing new."""

from collections.abc import Iterable, Sequence
from functools import cache

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from .entities import EntitySet
from .relations import BROAD, EXACT, NARROW
from .rulings import Ruling

# A class is the top of its ontology if this share of the classes is under it, and they are not just a few.
_TOP_SHARE, _TOP_CLASSES = 0.9, 20


def without_implied_links(rulings: Sequence[Ruling], source: EntitySet, target: EntitySet) -> list[Ruling]:
    """Drop each link that the hierarchies and the other matches imply, or that only names the top of an ontology."""
    links = [r for r in rulings if r.holds and r.relation != EXACT and r.tier in ("local", "api", "budget")]
    if not links:
        return [*rulings]
    upward = grouped([*source.subsumptions, *target.subsumptions, *(e for r in rulings if r.holds for e in _edges(r))])

    def is_under(low: Term, high: Term) -> bool:
        return high in reachable([low], lambda term: upward.get(term, ()))

    is_top, implied = cache(_is_top), set()
    # Of two that imply each other, the less sure goes.
    for link in sorted(links, key=lambda link: (link.confidence, link.key)):
        edges = _edges(link)
        for low, high in edges:
            upward[low].remove(high)
        is_trivial = is_top(target, link.object) if link.relation == BROAD else is_top(source, link.subject)
        ends = link.subject, link.object
        if is_trivial or any(is_under(*edge) for edge in edges or (ends, ends[::-1])):
            implied.add(link.key)
        else:
            for low, high in edges:
                upward[low].append(high)
    return [ruling for ruling in rulings if ruling.key not in implied]


def _edges(ruling: Ruling) -> list[tuple[Term, Term]]:
    """What a match adds to the merged hierarchy, as (narrower, broader)."""
    up, down = (ruling.subject, ruling.object), (ruling.object, ruling.subject)
    return {EXACT: [up, down], BROAD: [up], NARROW: [down]}.get(ruling.relation, [])


def _is_top(ontology: EntitySet, term: Term) -> bool:
    if ontology.parents(term):
        return False
    below = _classes(ontology, reachable([term], ontology.children))
    return below >= max(_TOP_CLASSES, _TOP_SHARE * _classes(ontology, ontology.entities))


def _classes(ontology: EntitySet, terms: Iterable[Term]) -> int:
    return sum(not ontology.entities[term].kind.endswith("property") for term in terms)
