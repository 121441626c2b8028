"""Combine evidence, model answers and people's decisions into the final matches, edges and placements."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .blackboard import Blackboard
from .conflicts import Conflict, ConflictSet, Validation, validate
from .decisions import Decision
from .edge_checks import EdgeChecks
from .entities import EntitySet, Pair
from .matching import Candidate
from .questions import RELATIONS, YES, AlignmentQuestion, Model, Task
from .rulings import MATCH, PLACE, Key, Ruling, key_of, rule

_TASKS: dict[str, Task] = {MATCH: "match", PLACE: "place", "subClassOf": "edge", "part_of": "edge"}
_DOUBTS = {
    "one-to-many": "",
    "unsatisfiable class": "it makes a class unsatisfiable",
    "inconsistency": "it makes the merge inconsistent",
}


@dataclass(frozen=True)
class FinalRulings:
    board: Blackboard
    source: EntitySet
    target: EntitySet
    decisions: Sequence[Decision]  # a later one overrides an earlier
    names: Mapping[Model, str]
    starved: Collection[str]

    @cached_property
    def _decided(self) -> dict[Key, Decision]:
        return {decision.key: decision for decision in self.decisions}

    @cached_property
    def _claimed(self) -> set[tuple[str, ...]]:
        """The (task, subject, object) keys that a person's acceptance settles. An empty term stands for any."""
        accepted = [decision for decision in self._decided.values() if decision.accepted]
        claims = [(_TASKS[d.relation], d.subject, d.object if d.relation in RELATIONS else "") for d in accepted]
        return {*claims, *(("match", "", d.object) for d in accepted if d.relation == MATCH)}

    def is_decided(self, question: AlignmentQuestion) -> bool:
        """Whether people have left nothing for a model to say."""
        task, subject, other = question.task, question.subject, question.object
        taken = not self._claimed.isdisjoint(((task, subject, other), (task, subject, ""), (task, "", other)))
        return taken or (task == "match" and key_of(question, YES) in self._decided)

    def rulings(self, task: Task) -> list[Ruling]:
        """The rulings of a task: people's decisions, and then one for each question that they left open."""
        refused = {key for key, decision in self._decided.items() if not decision.accepted}
        questions = self.board.of(task)
        evidence = {key_of(q, option): words for q in questions for option, words in q.evidence.items()}
        people = [
            self._by_person(d, evidence.get(d.key, [])) for d in self._decided.values() if _TASKS[d.relation] == task
        ]
        # A match that rivals a person's is still ruled on, so that it shows as a conflict.
        others = (
            rule(self.board, question, self.names, self.starved, refused)
            for question in questions
            if task == "match" or not self.is_decided(question)
        )
        return [*people, *(ruling for ruling in others if ruling.key not in self._decided)]

    def _by_person(self, decision: Decision, evidence: list[str]) -> Ruling:
        task, said = _TASKS[decision.relation], f"{'accepted' if decision.accepted else 'rejected'} by a person"
        in_source = task != "edge" or {decision.subject, decision.object} <= self.source.entities.keys()
        return Ruling(
            task,
            *decision.key,
            decision.accepted,
            "person",
            float(decision.accepted),
            (said, *evidence),
            "source" if in_source else "target",
            comment=decision.comment,
        )

    def edges(self) -> list[Ruling]:
        """The edge rulings that hold or need review. The surest are added first, so that the rest cannot block them."""
        checks, rulings = {"source": EdgeChecks(self.source), "target": EdgeChecks(self.target)}, []
        for ruling in sorted(self.rulings("edge"), key=lambda ruling: (ruling.tier != "person", -ruling.confidence)):
            edge, part = (ruling.subject, ruling.object), ruling.relation == "part_of"
            if ruling.holds and (ruling.tier == "person" or checks[ruling.side].allows(*edge, part=part)):
                checks[ruling.side].add(*edge, part=part)
            elif ruling.holds:
                continue
            rulings.append(ruling)
        return [ruling for ruling in rulings if ruling.holds or ruling.doubt or ruling.tier == "person"]

    @cached_property
    def _match_rulings(self) -> dict[Pair, Ruling]:
        return {(ruling.subject, ruling.object): ruling for ruling in self.rulings("match")}

    @cached_property
    def held(self) -> set[Pair]:
        """The matches that people have accepted."""
        return {pair for pair, ruling in self._match_rulings.items() if ruling.holds and ruling.tier == "person"}

    def kept(self, clashes: Sequence[ConflictSet]) -> list[Pair]:
        return [match.pair for match in self._validated(clashes).kept]

    def _validated(self, clashes: Sequence[ConflictSet]) -> Validation:
        accepted = (
            Candidate(*pair, r.confidence, r.exact, r.evidence) for pair, r in self._match_rulings.items() if r.holds
        )
        return validate(accepted, self.source, self.target, self.held, clashes)

    def matches(self, clashes: Sequence[ConflictSet]) -> tuple[list[Ruling], list[dict[str, Any]]]:
        """The matches that hold or that a person should see, and the conflicts among them."""
        rulings, found = dict(self._match_rulings), self._validated(clashes)

        def amend(match: Candidate, said: str, **changes: Any) -> None:
            ruling = rulings[match.pair]
            rulings[match.pair] = replace(ruling, evidence=(*ruling.evidence, said), **changes)

        for conflict in found.conflicts:
            doubt = _DOUBTS.get(conflict.kind, "removed in a conflict")
            if conflict.tie:
                doubt = f"a tie, and {doubt}" if conflict.axioms else "a tie"
            amend(conflict.removed, f"removed: {conflict.explanation}", holds=False, doubt=doubt)
            for rival in conflict.against if conflict.tie else ():
                if rival.pair not in self.held:
                    amend(rival, f"kept in a tie: {conflict.explanation}", doubt="a tie")
        for conflict in found.overruled:
            amend(conflict.removed, f"kept although {conflict.explanation}", doubt="it conflicts")
        conflicts = [_record(c, removed=True) for c in found.conflicts] + [
            _record(c, removed=False) for c in found.overruled
        ]
        return [r for r in rulings.values() if r.holds or r.doubt or r.tier == "person"], conflicts


def _record(conflict: Conflict, removed: bool) -> dict[str, Any]:
    pairs = [[match.source[1:-1], match.target[1:-1]] for match in (conflict.removed, *conflict.against)]
    about = {"kind": conflict.kind, "match": pairs[0], "against": pairs[1:], "explanation": conflict.explanation}
    return about | {"removed": removed, "tie": conflict.tie, "axioms": list(conflict.axioms)}
