"""Apply decisions to a run that is waiting or has finished. No model is called, and no store is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from ...core.alignment.coherence_status import not_checked
from ...core.alignment.decisions import Decision
from ...core.alignment.knock_on import knock_on
from ...core.alignment.outputs import Sides
from ...core.alignment.rulings import Ruling
from ...core.alignment.standing_decisions import with_rows
from ...state.integrate import IntegrateContext, IntegrateOutput, IntegrateState
from ...state.reports import KnockOnRow, RulingRow
from ...state.settings import Settings
from .checks import check_proposals
from .instances import instances
from .report import report
from .resources import IntegrateResources, all_rulings, decisions_of
from .subagents import extraction, reasoning
from .validation import chosen_matches, clashes_in, validation


@dataclass(frozen=True)
class Revision:
    """A run as it is after some decisions."""

    _resources: IntegrateResources
    _before: IntegrateState
    _after: IntegrateState

    @cached_property
    def rulings(self) -> list[RulingRow]:
        """Those that hold, and those that were left out or rejected."""
        sides = self._resources.sides(self._after)
        return [cast(RulingRow, sides.row(r) | {"task": r.task}) for r in all_rulings(self._after)]

    @cached_property
    def knock_on(self) -> list[KnockOnRow]:
        """How the rows that nobody decided differ from the run's own."""
        changes = knock_on(all_rulings(self._before), all_rulings(self._after))
        return [cast(KnockOnRow, self._resources.sides(self._after).knock_on_row(change)) for change in changes]

    @cached_property
    def output(self) -> IntegrateOutput:
        """The graph's output, with its files. Unless the revision is full, its merge is not fully checked."""
        return cast(IntegrateOutput, report(self._resources, self._after))


class _OutsideAGraph(IntegrateResources):
    def _allowed(self, settings: Settings) -> IntegrateContext:
        return IntegrateContext()


class Reviser:
    """Keep one for a run: it holds both ontologies.

    Each method takes rows with subject_id, relation, object_id, decision and comment. They follow the run's own
    decisions, a later row overrides an earlier, and `clear` withdraws a decision. A row that cannot be used raises
    InputError, as do two accepted rivals.
    """

    def __init__(self, settings: Settings, state: Mapping[str, Any]) -> None:
        self._resources, self._stored = _OutsideAGraph(settings), cast(IntegrateState, {**state, "store": None})

    @property
    def sides(self) -> Sides:
        return self._resources.sides(self._stored)

    def check(self, rows: Iterable[Mapping[str, Any]]) -> list[Decision]:
        """All the decisions, if the rows can be used."""
        return with_rows(decisions_of(self._stored), rows, self.sides.terms, "the decisions")

    def revise(self, rows: Iterable[Mapping[str, Any]], *, full: bool = False) -> Revision:
        """A quick revision goes by what the reasoner has found already.

        A full one runs the reasoner again, and seeks edges and parents anew, as the graph does after a review.
        """
        resources, decided = self._resources, self.check(rows)
        state = self._state | {"decided": [*map(list, decided)]}
        if decided != decisions_of(self._stored):
            for step in (
                (validation, extraction, reasoning, check_proposals) if full else (self._choose, check_proposals)
            ):
                state |= step(resources, state)
            state |= instances(resources, state, with_reasoner=full)
        return Revision(resources, self._state, state)

    def output(self, rows: Iterable[Mapping[str, Any]]) -> IntegrateOutput:
        return self.revise(rows, full=True).output

    def _choose(self, resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
        chosen = chosen_matches(self.sides, state, resources.final_rulings(state), clashes_in(state), self._undecided)
        return chosen | {"coherence": not_checked("the reasoner has not seen the last decisions")}

    @cached_property
    def _state(self) -> Any:
        """A run of an earlier version did not keep what the reasoner found, so it is found again."""
        state: Any = self._stored
        for step in () if state.get("clashes") is not None else (validation, check_proposals):
            state = state | step(self._resources, state)
        return state

    @cached_property
    def _undecided(self) -> list[Ruling]:
        final = self._resources.final_rulings(self._state)
        return (final.undecided() or final).matches(clashes_in(self._state))[0]
