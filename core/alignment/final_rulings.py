"""Combine evidence, model answers and people's decisions into the final matches, edges and placements."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from .blackboard import Blackboard
from .conflicts import Conflict, ConflictSet, Validation, statement, validate
from .decisions import Decision
from .edge_checks import EdgeChecks
from .entities import EntitySet, Pair
from .implied_links import without_implied_links
from .knock_on import REMOVED
from .matching import Candidate
from .questions import RELATIONS, AlignmentQuestion, Model, Task
from .relations import VERY_LIKELY, Relation
from .rulings import MATCH, Key, Ruling, key_of, rule
from .standing_decisions import standing

PROBABLE = "only probable"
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
        return standing(self.decisions)

    @cached_property
    def _decided_pairs(self) -> set[Pair]:
        return {decision.pair for decision in self._decided.values() if decision.task == "match"}

    def undecided(self) -> "FinalRulings | None":
        """The same with no person's decision, or None if nobody has decided a match."""
        return replace(self, decisions=[d for d in self.decisions if not d.is_curated]) if self._decided_pairs else None

    @cached_property
    def _claimed(self) -> set[tuple[str, ...]]:
        """The (task, subject, object) keys that a person's acceptance settles. An empty term stands for any."""
        accepted = [decision for decision in self._decided.values() if decision.accepted]
        accepted = [d for d in accepted if d.relation == MATCH or d.task != "match"]
        claims = [(d.task, d.subject, d.object if d.relation in RELATIONS else "") for d in accepted]
        return {*claims, *(("match", "", d.object) for d in accepted if d.relation == MATCH)}

    def is_decided(self, question: AlignmentQuestion) -> bool:
        """Whether people have left nothing for a model to say."""
        task, subject, other = question.task, question.subject, question.object
        taken = not self._claimed.isdisjoint(((task, subject, other), (task, subject, ""), (task, "", other)))
        return taken or (task == "match" and (subject, other) in self._decided_pairs)

    def rulings(self, task: Task) -> list[Ruling]:
        """The rulings of a task: people's decisions, and then one for each question that they left open."""
        refused = {key for key, decision in self._decided.items() if not decision.accepted}
        questions = self.board.of(task)
        evidence = {key_of(q, option): words for q in questions for option, words in q.evidence.items()}
        people = [self._by_person(d, evidence.get(d.key, [])) for d in self._decided.values() if d.task == task]
        # A match that rivals a person's is still ruled on, so that it shows as a conflict.
        others = (
            rule(self.board, question, self.names, self.starved, refused)
            for question in questions
            if task == "match" or not self.is_decided(question)
        )
        return [*people, *(ruling for ruling in others if ruling.key not in self._decided)]

    def _by_person(self, decision: Decision, evidence: list[str]) -> Ruling:
        task, said = decision.task, f"{'accepted' if decision.accepted else 'rejected'} by a person"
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
    def _match_rulings(self) -> dict[Key, Ruling]:
        """People's, and for each other pair the best that the run has or a file gives."""
        rulings = self.rulings("match")
        given = {d.pair: d for d in self.decisions if not d.is_curated}
        best: dict[Pair, Ruling] = {}
        for ruling in (r for r in rulings if (r.subject, r.object) not in self._decided_pairs):
            rival = best.get(pair := (ruling.subject, ruling.object), ruling)
            best[pair] = max(rival, ruling, key=lambda r: (r.holds, r.confidence))
        for pair in sorted(given.keys() - self._decided_pairs):
            best[pair] = with_file(best.get(pair), given[pair])
        return {r.key: r for r in (*(r for r in rulings if r.tier == "person"), *best.values())}

    @cached_property
    def held(self) -> set[Key]:
        """The matches that people have accepted."""
        return {key for key, ruling in self._match_rulings.items() if ruling.holds and ruling.tier == "person"}

    def kept(self, clashes: Sequence[ConflictSet]) -> list[Key]:
        return [*map(statement, self._validated(clashes).kept)]

    @cached_property
    def _validations(self) -> dict[tuple[ConflictSet, ...], Validation]:
        return {}

    def _validated(self, clashes: Sequence[ConflictSet]) -> Validation:
        if (known := tuple(clashes)) not in self._validations:
            accepted = (
                Candidate(r.subject, r.object, r.confidence, r.exact, r.evidence, cast(Relation, r.relation))
                for r in self._match_rulings.values()
                if r.holds
            )
            held = [(subject, other) for subject, _, other in self.held]
            self._validations[known] = validate(accepted, self.source, self.target, held, clashes)
        return self._validations[known]

    def matches(self, clashes: Sequence[ConflictSet]) -> tuple[list[Ruling], list[dict[str, Any]]]:
        """The matches that hold or that a person should see, and the conflicts among them."""
        rulings, found = dict(self._match_rulings), self._validated(clashes)

        def amend(match: Candidate, said: str, **changes: Any) -> None:
            ruling = rulings[statement(match)]
            rulings[ruling.key] = replace(ruling, evidence=(*ruling.evidence, said), **changes)

        for conflict in found.conflicts:
            doubt = _DOUBTS.get(conflict.kind, "removed in a conflict")
            if conflict.tie:
                doubt = f"a tie, and {doubt}" if conflict.axioms else "a tie"
            if rulings[statement(conflict.removed)].tier == "file":
                doubt = doubt or "removed in a conflict"
            amend(conflict.removed, REMOVED + conflict.explanation, holds=False, doubt=doubt)
            for rival in conflict.against if conflict.tie else ():
                if statement(rival) not in self.held:
                    amend(rival, f"kept in a tie: {conflict.explanation}", doubt="a tie")
        for conflict in found.overruled:
            amend(conflict.removed, f"kept although {conflict.explanation}", doubt="it conflicts")
        conflicts = [_record(c, removed=True) for c in found.conflicts] + [
            _record(c, removed=False) for c in found.overruled
        ]
        informative = without_implied_links([*rulings.values()], self.source, self.target)
        listed = (r for r in informative if r.holds or r.doubt or r.tier in ("person", "file"))
        return [
            replace(r, doubt=r.doubt or PROBABLE) if r.holds and r.confidence < VERY_LIKELY else r for r in listed
        ], conflicts


def with_file(own: Ruling | None, row: Decision) -> Ruling:
    """The ruling on a pair that a program's row in a given file is about. The run's own stays if it says as much."""
    if own and own.holds and own.key == row.key and row.accepted and own.confidence >= row.confidence:
        return own
    if own and not row.accepted and own.key != row.key:
        return own
    evidence = (f"{'given' if row.accepted else 'denied'} by a mapping file", *(own.evidence if own else ()))
    confidence = row.confidence if row.accepted else 1 - row.confidence
    ruling = Ruling("match", *row.key, row.accepted, "file", confidence, evidence)
    return replace(ruling, comment=row.comment, justification=row.justification)


def _record(conflict: Conflict, removed: bool) -> dict[str, Any]:
    pairs = [[match.source[1:-1], match.target[1:-1]] for match in (conflict.removed, *conflict.against)]
    about = {"kind": conflict.kind, "match": pairs[0], "relation": conflict.removed.relation, "against": pairs[1:]}
    return about | {
        "explanation": conflict.explanation,
        "removed": removed,
        "tie": conflict.tie,
        "axioms": list(conflict.axioms),
    }
