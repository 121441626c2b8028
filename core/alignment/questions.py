"""The questions about matches, edges and placements that a model may be asked, and its judgements."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from ..rdf.terms import Term
from .matching import Candidate
from .missing_edges import Edge
from .placement import Placement
from .relations import EXACT, Relation

Task = Literal["match", "edge", "place"]
Model = Literal["local", "api"]
Side = Literal["source", "target"]

TASKS: tuple[Task, ...] = ("match", "edge", "place")
YES, NO, NONE = "yes", "no", "none"
RELATIONS = ("subClassOf", "part_of")
# Evidence is never so sure that no answer could count against it.
_LEAST = 0.001
_ABBREVIATED = 0.75


@dataclass(frozen=True, slots=True)
class AlignmentQuestion:
    """A multiple-choice question, with the evidence's probability for each option.

    The options are yes and no, the relations and none, or the candidate parents and none. The fallback is last.
    A match question with no object is about a term: has it a counterpart that the evidence missed?
    Runs store the fields in this order, so a new one goes last and has a default.
    """

    task: Task
    subject: Term
    object: Term  # empty for a placement, and for a question about a term
    prior: dict[str, float]
    evidence: dict[str, list[str]]  # for each option but the fallback
    side: Side = "source"  # where the subject is. An edge's object is there too, and any other in the target.
    exact: bool = False
    truth: str | None = None  # known only for a probe, which tests a model and decides nothing
    options: Sequence[Term] = ()  # the candidates that are shown for a term
    relation: Relation = EXACT  # of a pair
    link: Relation | None = None  # how a probe's object relates to its subject, where they are not the same
    abbreviated: bool = False  # whether a pair's evidence rests on an abbreviation
    proposed: bool = False  # whether only a model found the pair

    @property
    def id(self) -> str:
        probe, relation = "" if self.truth is None else "probe ", "" if self.relation == EXACT else f" {self.relation}"
        return f"{probe}{self.task} {self.side} {self.subject} {self.object}{relation}"

    @property
    def is_about_term(self) -> bool:
        return self.task == "match" and not self.object and self.truth is None

    @property
    def doubted(self) -> "AlignmentQuestion":
        """As an answer is weighed against it. However sure the evidence is of an abbreviation, a model can deny it."""
        if self.abbreviated and self.prior[YES] > _ABBREVIATED:
            return replace(self, prior={YES: _ABBREVIATED, NO: 1 - _ABBREVIATED})
        return self

    @property
    def fallback(self) -> str:
        return NO if self.task == "match" else NONE


class Judgement(NamedTuple):
    question: str
    model: Model
    option: str | None  # None if the model failed, or left the question out
    confidence: float = 0.0
    cached: bool = False
    term: Term = ""  # the one that was chosen for a match question
    relation: str = ""  # to that term


def match_questions(candidates: Iterable[Candidate]) -> list[AlignmentQuestion]:
    return [
        AlignmentQuestion(
            "match",
            c.source,
            c.target,
            _prior({YES: c.probability}, NO),
            {YES: [*c.evidence]},
            exact=c.exact,
            relation=c.relation,
        )
        for c in candidates
    ]


def edge_questions(edges: Iterable[Edge], side: Side) -> list[AlignmentQuestion]:
    return [
        AlignmentQuestion(
            "edge",
            edge.subject,
            edge.object,
            _prior({relation: edge.probabilities.get(relation, 0.0) for relation in RELATIONS}, NONE),
            {relation: [*edge.evidence] for relation in edge.probabilities},
            side,
        )
        for edge in edges
    ]


def place_questions(placements: Iterable[Placement]) -> list[AlignmentQuestion]:
    return [
        AlignmentQuestion(
            "place",
            placement.subject,
            "",
            _prior({parent.iri: parent.probability for parent in placement.parents}, NONE),
            {parent.iri: [*parent.evidence] for parent in placement.parents},
        )
        for placement in placements
    ]


def _prior(chances: dict[str, float], fallback: str) -> dict[str, float]:
    return {option: float(p) for option, p in chances.items()} | {fallback: max(1 - sum(chances.values()), _LEAST)}
