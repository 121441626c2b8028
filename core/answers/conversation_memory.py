"""What a conversation remembers: its memory trace, folded from events, and the thought graph derived from that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from ..rdf.terms import Term

FORMAT = 1
TURNS_KEPT = 20

Episode = dict[str, Any]

_LONGEST_TEXT = 2000
_FADING = 0.5
_INTEREST = {"is about": 8.0, "gives": 4.0, "cites": 2.0, "retrieves": 0.5}


def episode_of(events: Iterable[Mapping[str, Any]]) -> Episode:
    """One turn of the memory trace: what was asked, each step taken, and what came of it."""
    episode: Episode = {"format": FORMAT, "question": "", "steps": [], "retrieved": [], "answer": "", "answered": False}
    episode |= {"about": [], "values": [], "cited": [], "reading": "", "follow_up": False}
    for event in events:
        kind, data = event["kind"], event["data"]
        if kind == "question.asked" and not episode["question"]:
            episode["question"] = event["message"]
        elif kind == "answer.given":
            episode |= {"answer": event["message"][:_LONGEST_TEXT], **data}
        else:
            if kind == "concepts.retrieved":
                episode["retrieved"] = data["terms"]
            episode["steps"].append({"kind": kind, "message": event["message"], "data": _clipped(data)})
    return episode


def _clipped(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _clipped(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_clipped, value)]
    return value[:_LONGEST_TEXT] if isinstance(value, str) else value


class Thought(NamedTuple):
    id: str
    kind: str  # "question", "answer", or the kind of a step's event
    text: str


class ThoughtLink(NamedTuple):
    source: str  # a thought
    relation: str
    target: str  # a thought, or a term of the ontology
    turn: int


@dataclass(frozen=True)
class ThoughtGraph:
    """Questions, the steps that they led to, their answers, and the terms that each touched."""

    thoughts: tuple[Thought, ...]
    links: tuple[ThoughtLink, ...]

    def focus(self, relation: str = "is about") -> list[Term]:
        """What "it" or "they" would mean now: the terms of the last answer that was about anything."""
        last = max((link.turn for link in self.links if link.relation == "is about"), default=None)
        return [link.target for link in self.links if link.turn == last and link.relation == relation]

    def weights(self, candidates: Sequence[Term]) -> dict[Term, float]:
        """How likely each is to be meant. What was spoken of counts for more, and for less with each turn since."""
        weights = dict.fromkeys(candidates, 1.0)
        latest = max((link.turn for link in self.links), default=0)
        for link in self.links:
            if link.target in weights and link.relation in _INTEREST:
                weights[link.target] += _INTEREST[link.relation] * _FADING ** (latest - link.turn)
        return weights

    def of_turn(self, turn: int) -> dict[str, Any]:
        """As JSON."""
        return {
            "thoughts": [thought._asdict() for thought in self.thoughts if thought.id.startswith(f"{turn}.")],
            "links": [link._asdict() for link in self.links if link.turn == turn],
        }


def thought_graph(memory: Sequence[Episode]) -> ThoughtGraph:
    thoughts: list[Thought] = []
    links: list[ThoughtLink] = []
    for episode in memory:
        turn = episode["turn"]
        said = [(step["kind"], step["message"]) for step in episode["steps"]]
        said = [("question", episode["question"]), *said, ("answer", episode["answer"])]
        chain = [Thought(f"{turn}.{at}", kind, text) for at, (kind, text) in enumerate(said)]
        if thoughts and episode["follow_up"]:
            links.append(ThoughtLink(chain[0].id, "follows up", thoughts[-1].id, turn))
        links += (ThoughtLink(a.id, "leads to", b.id, turn) for a, b in pairwise(chain))
        links += (ThoughtLink(chain[0].id, "retrieves", term, turn) for term in episode["retrieved"])
        for relation, field in (("is about", "about"), ("gives", "values"), ("cites", "cited")):
            links += (ThoughtLink(chain[-1].id, relation, term, turn) for term in episode[field])
        thoughts += chain
    return ThoughtGraph(tuple(thoughts), tuple(links))
