"""Place linked nodes in time: a part within its whole, one thing after another, a parent before a child."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from ...rdf.literals import DAY, day_number
from ...rdf.terms import Term
from ...rdf.traversal import grouped
from .entity_name import Identity
from .kinds import ANIMAL, kind_of
from .life_dates import ADULT, usual_ages
from .link_roles import role_of
from .scales import TODAY, YEAR
from .states import stage_named
from .value_spec import Edge, Subject

Period = tuple[int, int]

_STATE = re.compile(r"\b(?:status|state|stage|phase)\b")
_TIMES = ("period", "instant")
_PAST = (TODAY - 1050 * DAY, TODAY - 90 * DAY)
_GENERATION, _ANIMAL_GENERATION = 28, 5  # years
_MOST_GENERATIONS = 60  # any more would be born before year 1


def depths_of(targets: Mapping[Term, Iterable[Term]]) -> dict[Term, int]:
    """The longest chain of links from each node. A node is listed after its targets, except in a cycle."""
    depths: dict[Term, int] = {}
    seen: set[Term] = set()
    stack = [(node, False) for node in reversed(list(targets))]
    while stack:
        node, finished = stack.pop()
        if finished:
            depths[node] = max((depths[other] + 1 for other in targets[node] if other in depths), default=0)
        elif node in targets and node not in seen:
            seen.add(node)
            stack += [(node, True), *((other, False) for other in targets[node])]
    return depths


def with_periods(
    subjects: Mapping[Term, Subject], edges: Sequence[Edge], identify: Callable[[Subject], Identity], seed: int
) -> dict[Term, Subject]:
    """The subjects that their links or their state place in time."""
    schedule = _Schedule(subjects, edges, identify, seed)
    born, periods = schedule.births(), schedule.periods()
    return {
        node: replace(
            subjects[node], period=periods.get(node), born=born.get(node), stage=schedule.stages.get(node, "")
        )
        for node in (*born, *periods)
    }


class _Schedule:
    def __init__(
        self,
        subjects: Mapping[Term, Subject],
        edges: Sequence[Edge],
        identify: Callable[[Subject], Identity],
        seed: int,
    ) -> None:
        self._subjects, self._edges, self._identify, self._seed = subjects, edges, identify, seed
        self._kinds = kinds = {node: kind_of(subject.classes) for node, subject in subjects.items()}
        # For a period or an instant, what it is the time of and by which link. For a birth, who was born.
        self._owners: dict[Term, tuple[Term, str]] = {}
        self._newborn: dict[Term, Term] = {}
        self._durations: dict[Term, Term] = {}  # for a quantity, what lasted so long
        for s, link, o in edges:
            role = role_of(link)
            for own, other in ((o, s), (s, o)):
                is_time_of = kinds[other].name not in _TIMES or (own == o and role in ("starts at", "ends at"))
                if kinds[own].name in _TIMES and is_time_of:
                    self._owners.setdefault(own, (other, role))
                elif own == o and kinds[own].name == "quantity" and "duration" in link:
                    self._durations[own] = other
                elif kinds[own].name == "birth" and kinds[other].family == "person" and _is_born(link):
                    self._newborn.setdefault(own, other)
        states = [(node, name, said) for node, subject in subjects.items() for name, said in subject.constants]
        states += [(s, link, identify(subjects[o]).name) for s, link, o in edges if _STATE.search(link)]
        self.stages = {
            node: stage for node, link, said in states if _STATE.search(link) and (stage := stage_named(said))
        }
        self._born: dict[Term, int] = {}

    def _rng(self, node: Term) -> Random:
        return Random(f"{self._seed} period {node}")

    def _pairs(self, forward: str, backward: str, stand_in: Callable[[Term], Term]) -> list[tuple[Term, Term]]:
        """The ends of the links of one role, with those of the opposite role turned round."""
        pairs = [(s, o) for s, link, o in self._edges if role_of(link) == forward]
        pairs += [(o, s) for s, link, o in self._edges if role_of(link) == backward]
        return [(a, b) for a, b in ((stand_in(a), stand_in(b)) for a, b in pairs) if a != b]

    def births(self) -> dict[Term, int]:
        """The day of birth of each person who has a relative or a birth event."""

        def person(node: Term) -> Term:
            return self._newborn.get(node, node)

        def are_people(pair: tuple[Term, Term]) -> bool:
            kinds = [self._kinds[node] for node in pair]
            return all(kind.family == "person" or kind.name in ("birth", ANIMAL) for kind in kinds)

        pairs = list(filter(are_people, self._pairs("parent of", "child of", person)))
        people = dict.fromkeys((*(node for pair in pairs for node in pair), *self._newborn.values()))
        children = grouped(pairs)
        heights = depths_of({node: children.get(node, ()) for node in people})
        parents = grouped((child, parent) for parent, child in pairs)
        # From the oldest down, so that each is one generation below the youngest of its parents.
        for node in reversed(heights):
            heights[node] = max(heights[node], min((heights[p] - 1 for p in parents.get(node, ())), default=0))
        for one, other in filter(are_people, self._pairs("peer of", "peer of", person)):
            if one not in heights:
                heights[one] = heights.get(other, 0)
        ages = {node: usual_ages(self._subjects[node].classes) for node in heights}
        youngest = 24 if max(heights.values(), default=0) < 3 and all(low >= 18 for low, _ in ages.values()) else 5
        for node, height in heights.items():
            if self._kinds[node].name == ANIMAL:
                years = 1 + min(height, _MOST_GENERATIONS) * _ANIMAL_GENERATION
                self._born[node] = TODAY - (years * 365 + self._rng(node).randint(3, 200)) * DAY
                continue
            low, high = ages[node]
            age = youngest + min(height, _MOST_GENERATIONS) * _GENERATION
            age = age if ages[node] == ADULT else min(max(age, low), max(low, high - 6))
            born = TODAY - (age * YEAR // DAY + self._rng(node).randint(3, min(6, high - low) * 365)) * DAY
            before_children = (
                self._born[child] - 20 * 366 * DAY for child in children.get(node, ()) if child in self._born
            )
            self._born[node] = max(DAY, min((born, *before_children)))
        return self._born

    def periods(self) -> dict[Term, Period]:
        """Call after `births`."""
        owners = self._owners

        def owner(node: Term) -> Term:
            return owners[node][0] if node in owners and self._kinds[node].name == "period" else node

        wholes = grouped(self._pairs("in", "around", owner))
        earlier = grouped(self._pairs("after", "before", owner))
        related = (node for table in (wholes, earlier) for one, others in table.items() for node in (one, *others))
        nodes = dict.fromkeys((*related, *(owner(node) for node, _ in owners.values()), *self.stages))
        turns = depths_of({node: earlier.get(node, ()) for node in nodes})
        ordered = {*earlier, *(node for others in earlier.values() for node in others)}
        order = depths_of({node: wholes.get(node, ()) for node in nodes})
        within = {node: next((w for w in wholes.get(node, ()) if order[w] < order[node]), None) for node in order}
        slots: dict[Term | None, int] = defaultdict(int)
        for node in ordered:
            slots[within[node]] = max(slots[within[node]], turns[node] + 1)
        periods: dict[Term, Period] = {}
        for node, whole in within.items():
            start, end = periods[whole] if whole else self._outer(node)
            if whole and start < TODAY < end:
                end = TODAY - DAY
            if node in ordered:
                start, end = (start, end) if whole else _PAST
                size = (end - start) // slots[whole]
                start, end = start + turns[node] * size, start + (turns[node] + 1) * size
            periods[node] = self._inside(node, start, end, is_part=whole is not None)
        for node in reversed(order):
            for whole in wholes.get(node, ()):
                periods[whole] = min(periods[whole][0], periods[node][0]), max(periods[whole][1], periods[node][1])
        for node in sorted(owners, key=lambda node: self._kinds[node].name != "period"):
            periods[node] = self._time_of(node, periods)
        return periods | {node: periods[of] for node, of in self._durations.items() if of in periods}

    def _year(self, node: Term) -> int | None:
        year = self._identify(self._subjects[node]).picks.get("year")
        return year and int(year)

    def _outer(self, node: Term) -> Period:
        """Where a node that is part of nothing may lie."""
        kind = self._kinds[node]
        if kind.name == "birth":
            born = self._born.get(self._newborn.get(node, node)) or TODAY - self._rng(node).randint(9000, 24_000) * DAY
            return born, born + DAY - 1
        if kind.name == "death":
            return TODAY - 80 * DAY, TODAY - 10 * DAY
        if self.stages.get(node) == "planned":
            return TODAY + 14 * DAY, TODAY + 400 * DAY
        if year := self._year(node):
            first = year if kind.family == "event" else year + 1
            return day_number(first, 2, 1) * DAY, day_number(first, 12, 1) * DAY
        start = _PAST[0] + round((self._subjects[node].era or 0) * 500) * DAY
        return start, start + 450 * DAY

    def _inside(self, node: Term, start: int, end: int, is_part: bool) -> Period:
        rng, kind, room = self._rng(node), self._kinds[node], (end - start) / 4
        first, last = start + round(rng.random() * room), end - round(rng.random() * room)
        if last - first > 8 * DAY:
            first, last = first - first % DAY + DAY + rng.randint(8, 11) * 3600, last - last % DAY - 7 * 3600
            if kind.is_brief:
                first += rng.randrange((last - first) // DAY) * DAY
                last = first + rng.randint(6, 28) * 900
        elif last - first > 600:
            first, last = first - first % 60 + 60, last - last % 60
        if self.stages.get(node) == "ongoing" and not (is_part and kind.is_brief):
            return (TODAY - 2 * 3600, TODAY + 3600) if kind.is_brief else (first, TODAY + rng.randint(30, 500) * DAY)
        return first, last

    def _time_of(self, node: Term, periods: Mapping[Term, Period]) -> Period:
        """A period or an instant has the time of what it belongs to. That of a work is the time that it is about."""
        owner, role = self._owners[node]
        start, end = periods.get(owner, _PAST)
        if self._kinds[owner].family == "work" and self._kinds[node].name == "period":
            first, last = (self._year(owner),) * 2 if self._year(owner) else (2019, 2021)
            start, end = day_number(first or 0, 1, 1) * DAY, day_number((last or 0) + 1, 1, 1) * DAY - 1
        if self._kinds[node].name == "period":
            return start, end
        return (end, end) if role == "ends at" else (start, start)


def _is_born(link: str) -> bool:
    """Of the links between a birth and a person, those that lead to the child."""
    return bool(re.search(r"\b(?:born|birth|life|child|principal)\b", link)) and "gave" not in link
