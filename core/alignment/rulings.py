"""Decide one alignment question, and record the tier, the confidence and the evidence."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from ..rdf.terms import Term
from .blackboard import Blackboard
from .questions import NONE, YES, AlignmentQuestion, Judgement, Model, Side, Task
from .relations import EXACT, MATCH_RELATIONS, VERY_LIKELY

Tier = Literal["evidence", "local", "api", "budget", "file", "person"]
Key = tuple[Term, str, Term]

MATCH, PLACE = EXACT, "placedUnder"
_SHAKY = (0.35, 0.65)
_TITLES = {"local": "the local model", "api": "the API model"}


@dataclass(frozen=True)
class Ruling:
    """One statement about two terms, which holds or does not. A class with no place has no object."""

    task: Task
    subject: Term
    relation: str  # for a match, one of MATCH_RELATIONS
    object: Term
    holds: bool
    tier: Tier
    confidence: float  # that the statement is true
    evidence: tuple[str, ...]
    side: Side = "source"
    exact: bool = False
    doubt: str = ""  # why a person should look at it
    comment: str = ""  # a person's
    justification: str = ""  # in SSSOM's terms, where a file gave the match and a program had found it

    @property
    def key(self) -> Key:
        return self.subject, self.relation, self.object

    @property
    def is_sure(self) -> bool:
        """Whether it may become an axiom: a person accepted it, or it is a very likely match that nothing doubts."""
        is_very_likely = self.task == "match" and self.confidence >= VERY_LIKELY and not self.doubt
        return self.holds and (self.tier == "person" or is_very_likely)


def key_of(question: AlignmentQuestion, option: str) -> Key:
    if question.task == "place":
        return question.subject, PLACE, option
    return question.subject, question.relation if question.task == "match" else option, question.object


def rule(
    board: Blackboard,
    question: AlignmentQuestion,
    names: Mapping[Model, str],
    starved: Collection[str] = (),
    refused: Collection[Key] = (),
) -> Ruling:
    """The ruling on one question.

    `starved` are the questions that the budget kept from a model, and `refused` what people have rejected.
    """
    belief, heard = board.belief(question), board.heard(question)
    options = [o for o in belief if o != question.fallback and key_of(question, o) not in refused]
    if not options:
        key = key_of(question, "" if question.task == "place" else next(iter(belief)))
        why = "a person rejected every candidate" if len(belief) > 1 else "nothing points to a parent"
        return Ruling(question.task, *key, False, "evidence", 0.0, (why,), question.side)
    best = max(options, key=belief.__getitem__)
    holds = _holds(question, belief, best, bool(heard and heard.option == NONE))
    by_evidence = max(options, key=question.prior.__getitem__)
    changed = holds != _holds(question, question.prior, by_evidence, False) or (holds and best != by_evidence)
    agrees = heard is not None and heard.option == (best if holds else question.fallback)

    evidence, doubt = list(question.evidence.get(best, ())), ""
    if heard:
        said = _answer_in_words(question, heard, best)
        outweighed = "" if agrees else ", which was outweighed"
        evidence.append(f"{_TITLES[heard.model]} {names[heard.model]} said {said} ({heard.confidence:.2f}){outweighed}")
        doubt = "the model and the evidence disagree" if changed or not agrees else ""
    if question.task != "place" and not question.exact and _SHAKY[0] <= belief[best] <= _SHAKY[1]:
        doubt = doubt or "a close call"
    if question.proposed:
        # A link that a model is unsure of is not worth a person's time.
        is_near = question.relation == EXACT and belief[YES] >= _SHAKY[0]
        doubt = "only a model proposes it" if holds or is_near else ""
    tier: Tier = "budget" if board.asked_as(question).id in starved else heard.model if heard and agrees else "evidence"
    return Ruling(
        question.task,
        *key_of(question, best),
        holds,
        tier,
        round(belief[best], 4),
        tuple(evidence),
        question.side,
        question.exact,
        doubt if question.task != "place" or holds else "",
    )


def _answer_in_words(question: AlignmentQuestion, heard: Judgement, best: str) -> str:
    if question.task == "place" and heard.option != NONE:
        return "this parent" if heard.option == best else "another parent"
    if heard.term == question.object and heard.relation:
        return f"that the source term {MATCH_RELATIONS[heard.relation].words} this one"
    if heard.term:
        return "that another term fits better"
    return "that no term fits" if heard.question != question.id else str(heard.option)


def _holds(question: AlignmentQuestion, chances: Mapping[str, float], best: str, declined: bool) -> bool:
    """Whether the best option is accepted. Any parent is, unless a model that saw them all chose none."""
    if question.task == "place":
        return not declined or chances[best] > chances[NONE]
    return chances[best] > 0.5
