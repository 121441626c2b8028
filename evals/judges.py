"""Simulated models for integration. They look the truth up, and then err at random: no real model errs so fairly."""

import json
import random
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from owlsmith.core.alignment.entities import EntitySet
from owlsmith.core.budget import estimate_tokens
from owlsmith.core.rdf.traversal import grouped, reachable

Answer = dict[str, str]

_RELATIONS = {"=": "exact", "<": "broader", ">": "narrower", "~": "close"}
_NONE = {"term": "", "relation": "none"}


class Oracle:
    """Knows the reference, and both ontologies before anything was taken from them.

    `links` are the reference's other cells, each with its sign.
    """

    def __init__(
        self,
        source: EntitySet,
        target: EntitySet,
        reference: Iterable[tuple[str, str]],
        links: Iterable[tuple[str, str, str]] = (),
    ) -> None:
        self._sides, self._counterparts = (source, target), grouped(reference)
        self._named = [grouped((e.label[:120], iri) for iri, e in side.entities.items()) for side in self._sides]
        same = ((one, other, "=") for one, others in self._counterparts.items() for other in others)
        self._cells = grouped((one, (other, _RELATIONS[sign])) for one, other, sign in (*same, *links))

    def __call__(self, question: dict[str, Any], listed: dict[str, Any]) -> tuple[Answer, list[Answer]]:
        """The right answer, and all that could be given. `listed` has the target terms on show, by name."""
        if "source" not in question:
            truth, options = self._choice(question)
            return {"answer": truth}, [{"answer": option} for option in options]
        words = (*_RELATIONS.values(), "related")
        options = [{"term": name, "relation": word} for name in question["candidates"] for word in words]
        return self._match(question["source"], listed), [*options, _NONE]

    def _match(self, term: dict[str, Any], listed: dict[str, Any]) -> Answer:
        target, names = self._sides[1], grouped((name.split(" #")[0], name) for name in listed)
        for iri in self._named[0].get(term["name"], ()):
            for other, relation in self._cells.get(iri, ()):
                parents = [target.label(parent) for parent in target.parents(other)][:3]
                if shown := names.get(target.label(other)[:120]):
                    name = next((name for name in shown if listed[name].get("parents") == parents), shown[0])
                    return {"term": name, "relation": relation}
        # What is left is a probe, which shows no neighbours, or has no answer.
        if any(not entry or "parents" in entry for entry in listed.values()):
            return _NONE
        for label, (name, *_) in names.items():
            if label == term["name"]:
                return {"term": name, "relation": "exact"}
            for word, ends in (("broader", (term["name"], label)), ("narrower", (label, term["name"]))):
                if self._relation(*ends) == "subClassOf":
                    return {"term": name, "relation": word}
        return _NONE

    def _choice(self, question: dict[str, Any]) -> tuple[str, list[str]]:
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
    oracle: Callable[[dict[str, Any], dict[str, Any]], tuple[Answer, list[Answer]]]
    error: float | None = None  # None guesses
    habit: Literal["first", "yes", "coin"] | None = None  # a way to guess that says "exact" more often than chance
    seed: int = 0

    @property
    def _llm_type(self) -> str:
        return "simulation"

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        text = "\n".join(message.text for message in messages)

        def lines(section: str) -> list[Any]:
            found = re.search(f"<{section}>\n(.*?)\n</{section}>", text, re.S)
            return [json.loads(line) for line in found[1].split("\n")] if found else []

        others = {
            name: {}
            for groups in lines("other_target_names")
            for names in groups.values()
            for name in names.split("; ")
        }
        listed, answers = lines("target"), []
        for question in lines("questions"):
            is_property = "property" in question.get("source", {}).get("kind", "")
            shown = {entry["name"]: entry for entry in listed if ("property" in entry.get("kind", "")) == is_property}
            offered = (
                others | shown if "<note>" in text else {n: shown.get(n, {}) for n in question.get("candidates", ())}
            )
            answers.append({"id": question.pop("id")} | self._answer(question, offered))
        reply, sent = json.dumps({"answers": answers}), estimate_tokens(text)
        usage = {"input_tokens": sent, "output_tokens": (got := estimate_tokens(reply)), "total_tokens": sent + got}
        return ChatResult(generations=[ChatGeneration(message=AIMessage(reply, usage_metadata=usage))])

    def _answer(self, question: dict[str, Any], listed: dict[str, Any]) -> dict[str, Any]:
        (truth, options), draw = self.oracle(question, listed), random.Random(f"{self.seed} {self.error} {question}")
        if self.error is None:
            yes = draw.choice([option for option in options if option.get("relation") == "exact"] or options[:1])
            guesses = {"first": options[:1], "yes": [yes], "coin": [yes, options[-1]], None: options}
            return draw.choice(guesses[self.habit]) | {"confidence": 0.95}
        wrong = draw.random() < self.error
        answer = draw.choice([option for option in options if option != truth] or options) if wrong else truth
        # A little surer when right, as real models are.
        return answer | {"confidence": round(draw.uniform(0.5 if wrong else 0.65, 0.95 if wrong else 1), 1)}
