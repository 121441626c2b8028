"""Put dates in the order that their names imply, within a node and between linked nodes.

>>> from owlsmith.core.rdf.terms import literal
>>> placed, delivered = (NamedDate(DateName(name), literal("2024-03-09", XSD.date)) for name in ("placed", "delivered"))
>>> [value[1:11] for value in in_order([delivered, placed], [], draw=0)]
['2024-03-10', '2024-03-09']
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from ...rdf.terms import Term
from ...rdf.vocabulary import XSD
from .life_dates import phase_of
from .phrases import head_last, noun
from .rules import table
from .value_spec import ValueSpec

_DAY = re.compile(r'"(\d{4}-\d\d-\d\d).*"\^\^<http://www\.w3\.org/2001/XMLSchema#date')
# With such a name, the date is that of what its node stands for: the "date" of an invoice is when it was invoiced.
_OF_THE_NODE = re.compile(r"(?:(?:date|time|stamp|timestamp|at|on|issued?|created|creation|made)(?: |$))+")
_NOT_YET = re.compile(r"\b(?:planned|scheduled|expected|estimated|target|promised|next|due|deadline|expir\w+|until)\b")
_LATER_PHASES = {
    "birth": ("created", "issued", "start", "event", "end", "death"),
    "created": ("issued", "start", "end", "modified", "due", "expiry"),
    "issued": ("modified", "due", "expiry"),
    "start": ("end", "expiry"),
}
_WITHIN_A_LIFE = {("birth", "start"), ("birth", "event"), ("start", "death"), ("event", "death")}
LIFELONG = ("birth", "founded", "death")
_USUAL_GAP = (2, 20)  # days
_SAME_DAY = (0, 0)
_BEFORE = -1  # as the place of a step


class DateName(NamedTuple):
    name: str  # of the property
    owner: str = ""  # of the node's class


class NamedDate(NamedTuple):
    name: DateName
    value: Term
    is_free: bool = True


class Order(NamedTuple):
    """Two dates, by their places, and the least and most days between them, if that is known."""

    earlier: int
    later: int
    days: tuple[int, int] | None


Names = tuple[DateName, ...]


def day_of(value: Term) -> int | None:
    """The ordinal of a date, or of the day of a date and time."""
    if not (found := _DAY.match(value)):
        return None
    try:
        return date.fromisoformat(found[1]).toordinal()
    except ValueError:  # year 0, or an ill-formed date in the user's data
        return None


def moved(value: Term, days: int) -> Term:
    if (day := day_of(value)) is None:
        return value
    return f'"{date.fromordinal(min(max(day + days, 1), date.max.toordinal()))}{value[11:]}'


@lru_cache(maxsize=1 << 12)
def _phase(name: DateName) -> str:
    return phase_of(ValueSpec(XSD.date, name=name.name))


def is_death(name: DateName) -> bool:
    return _phase(name) == "death"


@lru_cache(maxsize=1 << 12)
def _steps(name: DateName) -> dict[int, int]:
    """For each process that a date belongs to, the place of its step. The last word that names one decides."""
    phrase = noun(name.name).lower()
    if _NOT_YET.search(phrase):
        return {}
    if _OF_THE_NODE.fullmatch(phrase) and (of_owner := _steps_named(head_last(name.owner).rpartition(" ")[2])):
        return of_owner
    return _steps_named(phrase)


@lru_cache(maxsize=1 << 12)
def _steps_named(phrase: str) -> dict[int, int]:
    found = {}
    for number, process in enumerate(table("processes")["process"]):
        patterns = enumerate((process.get("before", "(?!)"), *process["steps"]), _BEFORE)
        if hits := [(hit.start(), at) for at, words in patterns if (hit := re.search(rf"\b(?:{words})", phrase))]:
            found[number] = max(hits)[1]
    return found


def _by_process(names: Names, pairs: Iterable[tuple[int, int]]) -> list[Order]:
    """Those of the pairs that are in order in the process that most of the dates, and then of the nodes, belong to."""
    steps, processes = [_steps(name) for name in names], table("processes")["process"]
    owners = [_steps_named(head_last(owner)) for owner in {name.owner for name in names}]
    best = max(range(len(processes)), key=lambda n: (sum(n in each for each in steps), sum(n in o for o in owners)))
    days = processes[best].get("days")
    found = []
    for a, b in pairs:
        if best not in steps[a] or best not in steps[b]:
            continue
        gap = (days[0], days[1]) if days and steps[a][best] != _BEFORE else None
        if steps[a][best] < steps[b][best]:
            found.append(Order(a, b, gap))
        elif gap and steps[a][best] == steps[b][best] and names[a].owner != names[b].owner:
            found.append(Order(a, b, _SAME_DAY))  # an order is shipped when its shipment is
    return found


def has_process(names: Names) -> bool:
    """Whether some of a node's dates are different steps of one process."""
    return bool(_by_process(names, permutations(range(len(names)), 2)))


@lru_cache(maxsize=1 << 12)
def orders_within(names: Names) -> list[Order]:
    """The orders between the dates of one node. Those that lead to a date come before those that start from it."""
    pairs = list(permutations(range(len(names)), 2))
    found = _by_process(names, pairs)
    if any("duration" in name.name for name in names):
        found = [order._replace(days=None) for order in found]
    steps = {at for order in found for at in order[:2]}
    for a, b in (pair for pair in pairs if not steps.issuperset(pair)):
        first, second = _phase(names[a]), _phase(names[b])
        # A record is made before the steps that it tells of, and changed after them.
        if (
            (second in _LATER_PHASES.get(first, ()) and not (b in steps and first != "birth"))
            or (a in steps and second == "modified")
            or (b in steps and re.match("creat", noun(names[a].name)))
        ):
            found.append(Order(a, b, None))
    return sorted(found, key=lambda order: _depth(order.later, found))


def _depth(place: int, orders: Sequence[Order]) -> int:
    earlier = {place}
    while more := {order.earlier for order in orders if order.later in earlier} - earlier:
        earlier |= more
    return len(earlier)


@lru_cache(maxsize=1 << 12)
def orders_between(own: Names, other: Names) -> list[Order]:
    """The orders between the dates of two linked nodes. The other's places come after the node's own."""
    pairs = [(a, b) for a in range(len(own)) for b in range(len(own), len(own) + len(other))]
    if not pairs or own[0].owner == other[0].owner:
        return []  # Two orders of one customer each have their own course.
    names, pairs = (*own, *other), [*pairs, *(pair[::-1] for pair in pairs)]
    in_life = (Order(a, b, None) for a, b in pairs if (_phase(names[a]), _phase(names[b])) in _WITHIN_A_LIFE)
    return [*_by_process(names, pairs), *in_life]


def follows(own: Names, other: Names) -> bool:
    """Whether one of the other node's dates comes before all of a node's own that have an order with them."""
    orders = [order for order in orders_between(own, other) if order.days != _SAME_DAY]
    later = {order.later for order in orders}
    starts = {order.earlier for order in orders} - later
    return bool(starts) and min(starts) >= len(own)


def continues(own: Names, other: Names) -> bool:
    """Whether a node's dates are the next steps of the other's, within days, as a shipment's are of an order's."""
    return follows(own, other) and all(order.days for order in orders_between(own, other))


def in_order(own: Sequence[NamedDate], linked: Iterable[Sequence[NamedDate]], draw: int) -> list[Term]:
    """A node's dates, with the free ones moved by whole days. `linked` has the settled dates of each neighbour."""
    names = tuple(each.name for each in own)
    days = [day_of(each.value) or 0 for each in own]
    written, orders = list(days), orders_within(names)
    floors: list[tuple[int, int, tuple[int, int] | None]] = []  # a free date's place, a settled day, and their gap
    ceilings: list[tuple[int, int, tuple[int, int] | None]] = []

    def gap(usual: tuple[int, int] | None, place: int) -> int:
        least, most = usual or _USUAL_GAP
        return least + (draw >> 3 * place % 24) % (most - least + 1)

    def note(dates: Sequence[NamedDate], found: Sequence[Order]) -> None:
        for a, b, usual in found:
            is_free = [at < len(own) and own[at].is_free for at in (a, b)]
            if is_free == [False, True]:
                floors.append((b, day_of(dates[a].value) or 0, usual))
            elif is_free == [True, False]:
                ceilings.append((a, day_of(dates[b].value) or 0, usual))

    is_distant = [_phase(name) in (*LIFELONG, "expiry") for name in names]
    note(
        own, [Order(a, b, usual or (None if is_distant[a] or is_distant[b] else _USUAL_GAP)) for a, b, usual in orders]
    )
    for other in linked:
        note((*own, *other), orders_between(names, tuple(each.name for each in other)))
    between_free = [order for order in orders if own[order.earlier].is_free and own[order.later].is_free]
    for place in dict.fromkeys(order.later for order in between_free):
        last, at, usual = max(((days[a], a, usual) for a, b, usual in between_free if b == place), key=lambda e: e[0])
        if usual or (days[place], own[place].value[11:20]) < (last, own[at].value[11:20]):
            days[place] = last + gap(usual, place)
    # The free dates move together, to lie beside the settled ones. Then each is kept between its own two.
    moving = [at for at, each in enumerate(own) if each.is_free and _phase(each.name) not in LIFELONG]
    needed = [
        day + gap(usual, at) - days[at] for at, day, usual in floors if at in moving and (usual or days[at] <= day)
    ]
    allowed = [
        day - gap(usual, at) - days[at] for at, day, usual in ceilings if at in moving and (usual or days[at] >= day)
    ]
    shift = max(needed) if needed else min(allowed, default=0)
    for at in moving:
        days[at] += shift
    for at, day, _ in ceilings:
        days[at] = min(days[at], day - 1)
    for at, day, _ in floors:
        days[at] = max(days[at], min([day + 1, *(max(top, day) for place, top, _ in ceilings if place == at)]))
    for at, day, _ in (floor for floor in floors if floor[2] == _SAME_DAY):
        days[at] = day
    for a, b, _ in between_free if floors or ceilings else ():
        days[b] = max(days[b], days[a])
    return [moved(each.value, day - was) for each, day, was in zip(own, days, written, strict=True)]
