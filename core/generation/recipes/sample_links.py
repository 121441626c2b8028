"""Learn how the groups of a sample are linked: inverses, ownership and skew."""

from collections import Counter
from collections.abc import Collection, Mapping

from ...rdf.graph import Graph
from ...rdf.terms import Term
from ...rdf.traversal import grouped, reachable
from .model import GroupKey
from .observed import ObservedGroup
from .text_formats import RARE

GroupProperty = tuple[GroupKey, Term]
_STEEPEST = 4.0


def fold_inverses(groups: Mapping[GroupKey, ObservedGroup], keys: Mapping[Term, GroupKey]) -> dict[GroupProperty, Term]:
    """Where each link of a property has a link back, take those back links out of the groups, and name their property.

    Of the two directions, the one with fewer values on a node is kept.
    """
    links = Graph(
        (node, p, value)
        for group in groups.values()
        for p, by_node in group.values.items()
        for node, values in by_node.items()
        for value in values
        if value in keys
    )
    sizes = grouped((p, len(values)) for node in links.all_subjects() for p, values in links.about(node).items())
    between = grouped(((s, o), p) for s, p, o in links)
    inverses: dict[GroupProperty, Term] = {}
    for predicate in sorted(sizes, key=lambda p: (sum(sizes[p]) / len(sizes[p]), p)):
        for key, group in groups.items():
            pairs = [(node, value) for node, values in group.values.get(predicate, {}).items() for value in values]
            backs = [{p for p in between.get((o, s), ()) if (o, p, s) in links and s != o} for s, o in pairs]
            free = (
                [p for p in sorted(set.intersection(*backs)) if p == predicate or p not in _kept(inverses)]
                if backs
                else []
            )
            if not free or (free[0] == predicate and any(keys[o] != key for _, o in pairs)):
                continue
            inverses[key, predicate] = back = free[0]
            for s, o in pairs:
                if (s, predicate, o) in links:
                    links.discard(o, back, s)
                    _remove(groups[keys[o]], o, back, s)
    return inverses


def _kept(inverses: Collection[GroupProperty]) -> set[Term]:
    return {predicate for _, predicate in inverses}


def _remove(group: ObservedGroup, node: Term, predicate: Term, value: Term) -> None:
    by_node = group.values[predicate]
    by_node[node].remove(value)
    if not by_node[node]:
        del by_node[node]
    if not by_node:
        del group.values[predicate]


def owned_links(
    groups: Mapping[GroupKey, ObservedGroup], links: Mapping[GroupProperty, list[Term]]
) -> set[GroupProperty]:
    """The links whose targets exist for them alone: each node of the target groups has one link to it, and no other."""
    keys = {node: key for key, group in groups.items() for node in group.nodes}
    incoming = Counter(target for targets in links.values() for target in targets)
    reaches = {link: {keys[target] for target in targets} for link, targets in links.items()}
    dependent = {key for key, group in groups.items() if all(incoming[node] == 1 for node in group.nodes)}
    while True:
        # With few owners, the size of the data would hang on a few draws.
        owned = {link for link, found in reaches.items() if found <= dependent and len(groups[link[0]].nodes) >= RARE}
        below = grouped((link[0], key) for link in owned for key in reaches[link])
        shared = {key for link, found in reaches.items() if link not in owned for key in found}
        circular = {key for key in below if key in reachable(below[key], lambda one, b=below: b.get(one, ()))}
        if dependent.isdisjoint(shared | circular):
            return owned
        dependent -= shared | circular


def zipf_exponent(degrees: Collection[int], size: int) -> float:
    """The exponent at which two links share a target, of so many, as often as they do with these in-degrees.

    >>> zipf_exponent([3, 3, 3], 3), zipf_exponent([600, 300, 200, 150], 4)
    (0.0, 1.0)
    """
    total = sum(degrees)
    shared = sum(degree * (degree - 1) for degree in degrees) / max(total * (total - 1), 1)
    if size < 2 or shared <= 1 / size:
        return 0.0
    low, high = 0.0, _STEEPEST
    for _ in range(10):
        middle = (low + high) / 2
        weights = [rank**-middle for rank in range(1, size + 1)]
        low, high = (middle, high) if sum(w * w for w in weights) / sum(weights) ** 2 < shared else (low, middle)
    return round(low + 0.004, 2)
