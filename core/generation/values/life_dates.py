"""The dates in one node's life, in their natural order."""

import random
import re
from collections.abc import Sequence
from itertools import chain

from ...rdf.literals import DAY
from .datatype_choice import DATED, NUMBERS, targets
from .phrases import head_last, property_name
from .rules import rules_ending, rules_for
from .scales import TODAY, YEAR, Point, Window, calendar, window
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
_PHASE_WORDS = re.compile(r"\b(?:date|time|at|on|year|start\w*|end\w*|begin\w*|from|to|until|through|due)\b| ")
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
    by_word = (rule for word in property_name(spec).lower().split() for rule in rules_ending(f"{word} date"))
    return next((rule.phase for rule in chain(rules_for(spec), by_word) if rule.phase not in ("", "event")), "event")


class LifeDates:
    def __init__(
        self, specs: Sequence[ValueSpec], subject: Subject, is_brief: bool, year: int | None, rng: random.Random
    ) -> None:
        """A `is_brief` node, such as a meeting, ends on the day it starts. `year` is one that its name mentions."""
        dated = [(phase_of(spec), window(spec, like)) for spec in specs if (like := targets(spec)[0].like) in DATED]
        at = TODAY - rng.randint(420, 1100) * DAY
        if subject.era is not None:
            at = TODAY - (1090 - round(subject.era * 650) - rng.randint(0, 40)) * DAY
        if year:
            at = TODAY - round((calendar(TODAY).year - year) * 365.25 - rng.randint(5, 30)) * DAY
        self.moments: dict[str, Point] = {}
        for phase, gap in _GAPS.items():
            at += rng.randint(*gap) * DAY
            self.moments[phase] = at + rng.randint(8 * 4, 17 * 4) * 900
        self._exact = {"birth", "death"}  # phases with no room to tell two dates apart
        if is_brief:
            self._exact |= {"start", "event", "end"}
            self.moments["event"] = self.moments["start"] + 900
            self.moments["end"] = self.moments["start"] + rng.randint(2, 20) * 900
        self.moments["due"] = self.moments["start"] + rng.choice((14, 21, 28)) * DAY
        self.moments["founded"] = self.moments["created"] - rng.randint(1500, 15_000) * DAY
        self._fit([(phase, limits) for phase, limits in dated if phase != "birth"])
        self.moments["birth"] = self._birth(specs, subject.classes, dated, rng)

    def at(self, phase: str, name: str) -> Point:
        """A planned start and an actual start differ by a day or two, and each is followed by its own end."""
        days = 0 if phase in self._exact else sum(map(ord, _PHASE_WORDS.sub("", name.lower()))) % 3
        return self.moments[phase] + days * DAY

    def _fit(self, dated: list[tuple[str, Window]]) -> None:
        """Move the whole life between the bounds that its dates share, so that they keep their order."""
        shared = Window()
        for _, limits in dated:
            shared = shared.narrowed(*limits)
        if shared.is_empty() or all(limits.holds(self.moments[phase]) for phase, limits in dated):
            return
        low, high = shared.nearest((self.moments["created"], self.moments["expiry"]))
        used = sorted({phase for phase, _ in dated}, key=self.moments.__getitem__)
        self._exact.update(used)
        share = (high - low) // len(used)
        for place, phase in enumerate(used):
            # The old moment decides where in its share the new one falls, so that nodes still differ.
            moment = low + place * share + share // 4 + self.moments[phase] % max(1, share // 2)
            self.moments[phase] = moment - moment % 900 if share > DAY else moment

    def _birth(
        self, specs: Sequence[ValueSpec], classes: Sequence[str], dated: list[tuple[str, Window]], rng: random.Random
    ) -> Point:
        heads = (head_last(name).rpartition(" ")[2] for name in classes)
        usual = next((_AGES[head] for head in heads if head in _AGES), (24, 66))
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
        if died and self.until - birth > 100 * YEAR:
            self.until = self.moments["death"] = birth + rng.randint(50 * 365, 90 * 365) * DAY
        return birth - birth % DAY

    def age(self) -> int:
        born, now = calendar(self.moments["birth"]), calendar(self.until)
        return now.year - born.year - ((now.month, now.day) < (born.month, born.day))


def is_age(spec: ValueSpec) -> bool:
    return head_last(property_name(spec)) in ("age", "current age", "patient age", "person age")
