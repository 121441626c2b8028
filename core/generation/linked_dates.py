"""Which of two linked nodes settles its dates first, so that the other can keep to them."""

from collections.abc import Iterable, Mapping, Sequence

from ..rdf.terms import Term
from ..rdf.traversal import reachable
from .values.date_order import NamedDate, follows, orders_between
from .values.periods import depths_of


def date_leaders(
    dates: Mapping[Term, Sequence[NamedDate]], links: Iterable[tuple[Term, Term]]
) -> dict[Term, list[Term]]:
    """For each node whose dates have an order with a neighbour's, those that go before it. It is listed after them.

    Dates that cannot move go first, and then their neighbours. Elsewhere, the earlier step does.
    """
    names = {node: tuple(each.name for each in found) for node, found in dates.items()}
    related: dict[Term, dict[Term, None]] = {}
    for s, o in links:
        if s in names and o in names and orders_between(names[s], names[o]):
            related.setdefault(s, {})[o] = None
            related.setdefault(o, {})[s] = None
    fixed = [node for node in related if not all(each.is_free for each in dates[node])]
    earlier = {node: [other for other in near if follows(names[node], names[other])] for node, near in related.items()}
    turns = {
        node: at for at, node in enumerate(dict.fromkeys((*reachable(fixed, related.__getitem__), *depths_of(earlier))))
    }
    return {node: [other for other in related[node] if turns[other] < turn] for node, turn in turns.items()}
