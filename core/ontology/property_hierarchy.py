"""The hierarchy of properties and their inverses."""

from collections import defaultdict
from collections.abc import Iterable

from ..rdf.paths import Step
from ..rdf.terms import Term
from ..rdf.traversal import reachable


class PropertyHierarchy:
    """Which steps a triple stands for: its own, and those of super-, inverse and equivalent properties."""

    def __init__(self, links: Iterable[tuple[Step, Step]] = (), told: Iterable[Term] = ()) -> None:
        self._up: dict[Step, list[Step]] = defaultdict(list)
        self._down: dict[Step, list[Step]] = defaultdict(list)
        for narrow, wide in sorted({*links}):
            for a, b in ((narrow, wide), (narrow.reversed(), wide.reversed())):
                self._up[a].append(b)
                self._down[b].append(a)
        self._told = set(told)
        self._implied: dict[Step, tuple[Step, ...]] = {}

    def implied(self, step: Step) -> tuple[Step, ...]:
        """The steps that hold between two nodes once this one is written, itself first."""
        if step not in self._implied:
            told = [step._replace(told=True)] if step.predicate in self._told else []
            self._implied[step] = (*reachable([step], lambda one: self._up.get(one, ())), *told)
        return self._implied[step]

    def implying(self, step: Step) -> list[Step]:
        """The steps that, written, make this one hold."""
        return [step._replace(told=False)] if step.told else reachable([step], lambda one: self._down.get(one, ()))
