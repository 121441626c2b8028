"""The hard cases among the matches, which an agent with tools looks into, and its verdicts on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import InputError
from ..rdf.terms import iri
from .entities import Pair
from .rulings import Ruling

_MOST_PAIRS, _LONGEST_REASON = 4, 300
_CLOSE = 0.2  # to an even chance


class PairFinding(NamedTuple):
    same: bool
    confidence: float
    reason: str


@dataclass
class Investigation:
    """Pairs that are decided together: the sides of a conflict, or one doubtful pair."""

    pairs: list[Pair]
    conflict: str = ""
    findings: list[PairFinding] = field(default_factory=list)  # one for each pair, once the agent has concluded

    def conclude(self, verdicts: Sequence[tuple[int, bool, float, str]]) -> None:
        """Take a verdict on each pair, by the pair's number."""
        if sorted(number for number, *_ in verdicts) != [*range(1, len(self.pairs) + 1)]:
            raise InputError(f"give one verdict for each of the pairs 1 to {len(self.pairs)}.")
        self.findings = [
            PairFinding(same, confidence, " ".join(reason.split())[:_LONGEST_REASON])
            for _, same, confidence, reason in sorted(verdicts)
        ]


def hard_cases(rulings: Iterable[Ruling], conflicts: Iterable[Mapping[str, Any]]) -> list[Investigation]:
    """The matches that would go to review: conflicts first, ties before others, and then the closest calls.

    No pair is in two cases, and none that a person or a given file has decided is in any.
    """
    free = {(ruling.subject, ruling.object): ruling for ruling in rulings if ruling.tier not in ("person", "file")}
    cases: list[Investigation] = []
    for conflict in sorted(conflicts, key=lambda conflict: not conflict["tie"]):
        pairs = [(iri(one), iri(other)) for one, other in (conflict["match"], *conflict["against"])]
        if pairs[0] in free and free[pairs[0]].doubt:
            taken = [pair for pair in pairs[:_MOST_PAIRS] if free.pop(pair, None)]
            cases.append(Investigation(taken, conflict["explanation"]))
    close = (ruling for ruling in free.values() if ruling.doubt and abs(ruling.confidence - 0.5) <= _CLOSE)
    doubtful = sorted(close, key=lambda ruling: abs(ruling.confidence - 0.5))
    return cases + [Investigation([(ruling.subject, ruling.object)]) for ruling in doubtful]
