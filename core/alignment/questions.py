"""The questions about matches, edges and placements that a model may be asked, and its judgements."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..rdf.terms import Term
from .matching import Candidate
from .missing_edges import Edge
from .placement import Placement

Task = Literal["match", "edge", "place"]
Model = Literal["local", "api"]
Side = Literal["source", "target"]

TASKS: tuple[Task, ...] = ("match", "edge", "place")
YES, NO, NONE = "yes", "no", "none"
RELATIONS = ("subClassOf", "part_of")
# Evidence is never so sure that no answer could count against it.
_LEAST = 0.001


@dataclass(frozen=True, slots=True)
class AlignmentQuestion:
    """A multiple-choice question, with the evidence's probability for each option.

    The options are yes and no, the relations and none, or the candidate parents and none. The fallback is last.
    """

    task: Task
    subject: Term
    object: Term  # empty for a placement
    prior: dict[str, float]
    evidence: dict[str, list[str]]  # for each option but the fallback
    side: Side = "source"  # where the subject is. An edge's object is there too, and any other in the target.
    exact: bool = False
    truth: str | None = None  # known only for a probe, which tests a model and decides nothing

    @property
    def id(self) -> str:
        return f"{'' if self.truth is None else 'probe '}{self.task} {self.side} {self.subject} {self.object}"

    @property
    def fallback(self) -> str:
        return NO if self.task == "match" else NONE


class Judgement(NamedTuple):
    question: str
    model: Model
    option: str | None  # None if the model failed, or left the question out
    confidence: float = 0.0
    cached: bool = False


def match_questions(candidates: Iterable[Candidate]) -> list[AlignmentQuestion]:
    return [
        AlignmentQuestion(
            "match", c.source, c.target, _prior({YES: c.probability}, NO), {YES: [*c.evidence]}, exact=c.exact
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
