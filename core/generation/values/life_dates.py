"""The dates in one node's life, in their natural order."""

import random
import re
from collections.abc import Sequence
from itertools import chain

from ...rdf.literals import DAY, day_number
from ...rdf.terms import Term, datatype, is_literal
from ...rdf.vocabulary import XSD
from .datatype_choice import DATED, NUMBERS, targets
from .kinds import ANIMAL, Kind, kind_of
from .phrases import head_last, property_name
from .rules import rules_ending, rules_for
from .scales import TODAY, YEAR, Point, Window, calendar, position, window
from .value_spec import Subject, ValueSpec

# Each phase, and the least and most days by which it follows the one before.
_GAPS = {
    "created": (0, 0),
    "issued": (4, 30),
    "start": (4, 30),
    "event": (4, 60),
    "end": (30, 200),
    "modified": (4, 40),
    "death": (4, 40),
    "expiry": (400, 900),
}
_DATE_WORDS = re.compile(r"\b(?:date|time|stamp|timestamp|at|on|due)\b| ")
_FORESEEN = re.compile(r"\b(?:planned|scheduled|expected|estimated|target|requested)\b")
_TWO_ENDS = re.compile(r"(?:begin\w*|start|end) (?:begin\w*|start|end)")
_TO_THE_DAY = (XSD.date, XSD.dateTime, XSD.dateTimeStamp)
ADULT = (24, 66)
_AGES = {
    "infant": (0, 1),
    "baby": (0, 1),
    "child": (3, 12),
    "pupil": (6, 17),
    "student": (19, 29),
    "professor": (34, 67),
}


def phase_of(spec: ValueSpec) -> str:
    """For a property known to be a date, any word of the name may tell, as in "planned start of works"."""
    name = head_last(property_name(spec))
    by_word = (rule for word in name.split() for rule in rules_ending(f"{word} date"))
    # In "end of the start", the last word only says which bound is meant.
    rules = chain(by_word, rules_for(spec)) if _TWO_ENDS.fullmatch(name) else chain(rules_for(spec), by_word)
    return next((rule.phase for rule in rules if rule.phase not in ("", "event")), "event")


def usual_ages(classes: Sequence[str]) -> tuple[int, int]:
    if kind_of(tuple(classes)).name == ANIMAL:
        return (1, 13)
    heads = (head_last(name).rpartition(" ")[2] for name in classes)
    return next((_AGES[head] for head in heads if head in _AGES), ADULT)


class LifeDates:
    def __init__(
        self, specs: Sequence[ValueSpec], subject: Subject, kind: Kind, year: int | None, rng: random.Random
    ) -> None:
        """`year` is the one that the node's dates fall in."""
        is_brief = kind.is_brief
        dated = [(phase_of(spec), _limits(spec, like)) for spec in specs if (like := targets(spec)[0].like) in DATED]
        self._days = [phase_of(spec) for spec in specs if targets(spec)[0].like in _TO_THE_DAY]
        self._has_times = all(targets(spec)[0].like != XSD.date for spec in specs)
        at = TODAY - rng.randint(420, 1100) * DAY
        if subject.era is not None:
            at = TODAY - (1090 - round(subject.era * 650) - rng.randint(0, 40)) * DAY
        if year:
            at = day_number(year, 1, 1) * DAY + (rng.randint(5, 15) + round((subject.era or 0) * 30)) * DAY
        self.moments: dict[str, Point] = {}
        for phase, gap in _GAPS.items():
            at += rng.randint(*gap) * DAY
            self.moments[phase] = at + rng.randint(8 * 4, 17 * 4) * 900
        self._is_exact = is_brief or subject.period is not None  # there is no room to tell two starts apart
        if subject.period:
            self._take_period(subject.period, subject.stage, rng)
        elif is_brief:
            self.moments["event"] = self.moments["start"] + 900
            self.moments["end"] = self.moments["start"] + rng.randint(2, 20) * 900
        self.moments["due"] = self.moments["start"] + rng.choice((14, 21, 28)) * DAY
        if kind.family == "event":  # What is due for an event is due before it.
            self.moments["due"] = self.moments["start"] - rng.randint(40, 90) * DAY
        elif subject.stage == "ongoing" and "due" in self._days and self.moments["due"] < TODAY:
            late = (TODAY - self.moments["start"]) // DAY * DAY - rng.randint(2, 12) * DAY
            self.moments |= {phase: self.moments[phase] + late for phase in ("start", "event", "due")}
        if not subject.period and not year:  # after all that the node has taken part in
            self.moments["death"] = max(self.moments["death"], TODAY - (5 + self.moments["death"] // DAY % 50) * DAY)
        self.moments["founded"] = self.moments["created"] - rng.randint(1500, 15_000) * DAY
        self._fit([(phase, limits) for phase, limits in dated if phase != "birth"])
        self.moments["birth"] = self._birth(specs, subject, dated, rng)
        self.stage = subject.stage or self._stage()

    def at(self, phase: str, name: str, is_year: bool = False) -> Point:
        """What was planned comes two days before what happened. A year is that of the node's date, if it has one."""
        if is_year and phase in ("issued", "event") and phase not in self._days:
            phase = next((other for other in self._days if other in ("event", "issued", "start", "created")), phase)
        if phase in ("event", "due") and self._days.count(phase) > 1 and not (self._is_exact and phase == "event"):
            # Several dates of which nothing more is known are not all on one day.
            return self.moments[phase] + sum(map(ord, _DATE_WORDS.sub("", name.lower()))) % 23 * DAY
        is_early = not self._is_exact and _FORESEEN.search(name.lower())
        return self.moments[phase] - (2 * DAY if is_early else 0)

    def has(self, phase: str) -> bool:
        return phase in self._days

    def duration(self) -> Point | None:
        if not (self.has("start") and self.has("end")):
            return None
        start, end = self.moments["start"], self.moments["end"]
        return end - start if self._has_times else (end // DAY - start // DAY) * DAY

    def _stage(self) -> str:
        """What the node's own dates say, or "" if it has none."""
        if any(self.has(phase) and self.moments[phase] < TODAY for phase in ("end", "expiry", "death")):
            return "ended"
        return "ongoing" if self.has("start") or self.has("expiry") else ""

    def _take_period(self, period: tuple[int, int], stage: str, rng: random.Random) -> None:
        """A record of it is made before it starts and changed after it ends, but neither lies in the future."""
        start, end = period
        issued = min(start, TODAY - 20 * DAY - start % DAY) - rng.randint(4, 30) * DAY
        modified = (start if stage == "ongoing" else end) + rng.randint(4, 80) * DAY
        self.moments = {
            "created": issued - rng.randint(4, 30) * DAY,
            "issued": issued,
            "start": start,
            "event": start,
            "end": end,
            "modified": min(modified, TODAY - rng.randint(1, 9) * DAY + modified % DAY),
            "death": min(modified, TODAY - DAY),
            "expiry": end if stage == "ended" else end + rng.randint(400, 900) * DAY,
        }

    def _fit(self, dated: list[tuple[str, Window]]) -> None:
        """Move the whole life between the bounds that its dates share, so that they keep their order."""
        shared = Window()
        for _, limits in dated:
            shared = shared.narrowed(*limits)
        if shared.is_empty() or all(limits.holds(self.moments[phase]) for phase, limits in dated):
            return
        low, high = shared.nearest((self.moments["created"], self.moments["expiry"]))
        used = sorted({phase for phase, _ in dated}, key=self.moments.__getitem__)
        self._is_exact = True
        share = (high - low) // len(used)
        for place, phase in enumerate(used):
            # The old moment decides where in its share the new one falls, so that nodes still differ.
            moment = low + place * share + share // 4 + self.moments[phase] % max(1, share // 2)
            self.moments[phase] = moment - moment % 900 if share > DAY else moment

    def _birth(
        self, specs: Sequence[ValueSpec], subject: Subject, dated: list[tuple[str, Window]], rng: random.Random
    ) -> Point:
        usual = usual_ages(subject.classes)
        ages = Window()
        for spec in specs:
            if is_age(spec) and targets(spec)[0].like in NUMBERS:
                ages = ages.narrowed(*window(spec, targets(spec)[0].like))
        youngest, oldest = usual if ages.is_empty() else ages.nearest(usual)
        born = Window()
        for phase, limits in dated:
            born = born.narrowed(*limits) if phase == "birth" else born
        died = any(phase == "death" for phase, _ in dated)
        self.until = self.moments["death"] if died else TODAY
        span = (self.until - (oldest + 1) * YEAR + 3 * DAY, self.until - youngest * YEAR - 3 * DAY)
        first, last = span if born.is_empty() else born.nearest(span)
        birth = rng.randint(int(first), int(last))
        if subject.born and born.holds(subject.born) and ages.holds((self.until - subject.born) // YEAR):
            birth = subject.born
        if died and self.until - birth > 100 * YEAR:
            self.until = self.moments["death"] = birth + rng.randint(50 * 365, 90 * 365) * DAY
        return birth - birth % DAY

    def age(self) -> int:
        born, now = calendar(self.moments["birth"]), calendar(self.until)
        return now.year - born.year - ((now.month, now.day) < (born.month, born.day))


def _limits(spec: ValueSpec, like: Term) -> Window:
    """The bounds on a date and, if the ontology's own dates are all long past, the time that those span."""
    allowed = window(spec, like)
    dates = {position(one) for one in spec.examples if is_literal(one) and datatype(one) in DATED}
    known = sorted(point for point in dates if point is not None)
    if len(known) < 2 or known[-1] > TODAY - 10 * YEAR or allowed.narrowed(known[0], known[-1]).is_empty():
        return allowed
    return allowed.narrowed(known[0], known[-1])


def is_age(spec: ValueSpec) -> bool:
    return any(rule.say == ("{age}",) for rule in rules_for(spec))
