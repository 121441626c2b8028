"""Simulated models for integration. They look the truth up, and then err at random: no real model errs so fairly."""

import json
import random
from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from owlsmith.core.alignment.entities import EntitySet
from owlsmith.core.rdf.traversal import grouped, reachable


class Oracle:
    """Knows the reference, and both ontologies before anything was taken from them."""

    def __init__(self, source: EntitySet, target: EntitySet, reference: Iterable[tuple[str, str]]) -> None:
        self._sides, self._counterparts = (source, target), grouped(reference)
        self._named = [grouped((e.label[:120], iri) for iri, e in side.entities.items()) for side in self._sides]

    def __call__(self, question: dict[str, Any]) -> tuple[str, list[str]]:
        """The right answer, and all that could be given."""
        if "source" in question:
            same = set(self._across(question["source"])) & set(self._named[1].get(question["target"]["name"], ()))
            return "yes" if same or question["source"] == question["target"] else "no", ["yes", "no"]
        if "candidate" in question:
            return self._relation(question["class"]["name"], question["candidate"]["name"]), [
                "subClassOf",
                "part_of",
                "none",
            ]
        target = self._sides[1]
        above = reachable((p for iri in self._across(question["class"]) for p in target.parents(iri)), target.parents)
        letters = {candidate["name"]: letter for letter, candidate in question["candidates"].items()}
        nearest = next((letters[label] for label in map(target.label, above) if label in letters), "none")
        return nearest, [*question["candidates"], "none"]

    def _across(self, term: dict[str, Any]) -> list[str]:
        return [other for iri in self._named[0].get(term["name"], ()) for other in self._counterparts.get(iri, ())]

    def _relation(self, lower: str, upper: str) -> str:
        for side, named in zip(self._sides, self._named, strict=True):
            for iri in named.get(lower, ()):
                wanted, entities = set(named.get(upper, ())), side.entities
                if wanted & side.ancestors(iri):
                    return "subClassOf"
                if wanted & set(reachable([iri], lambda term, e=entities: (*e[term].parents, *e[term].wholes))[1:]):
                    return "part_of"
        return "none"


class Judge(BaseChatModel):
    oracle: Callable[[dict[str, Any]], tuple[str, list[str]]]
    error: float | None = None  # None guesses
    agreeable: bool = False  # always takes the first option, which is yes
    seed: int = 0
    asked: list[int] = []  # noqa: RUF012

    @property
    def _llm_type(self) -> str:
        return "simulation"

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        lines = (line for message in messages for line in message.text.split("\n") if line.startswith('{"id": '))
        answers = [self._answer(json.loads(line)) for line in lines]
        self.asked.append(len(answers))
        return ChatResult(generations=[ChatGeneration(message=AIMessage(json.dumps({"answers": answers})))])

    def _answer(self, question: dict[str, Any]) -> dict[str, Any]:
        id = question.pop("id")
        (truth, options), draw = self.oracle(question), random.Random(f"{self.seed} {self.error} {question}")
        if self.error is None:
            return {"id": id, "answer": options[0] if self.agreeable else draw.choice(options), "confidence": 0.95}
        wrong = draw.random() < self.error
        answer = draw.choice([option for option in options if option != truth]) if wrong else truth
        # A little surer when right, as real models are.
        return {
            "id": id,
            "answer": answer,
            "confidence": round(draw.uniform(0.5 if wrong else 0.65, 0.95 if wrong else 1), 1),
        }
