"""What the prompts of integrate share, and those about edges and placements."""

import json
import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, NamedTuple

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import EntitySet
from .questions import NONE, AlignmentQuestion, Judgement, Model

Reply = tuple[str, float]  # the answer in the form in which it is cached, and the confidence

_LISTED, _NAME, _DEFINITION = 3, 120, 200


class Prompt(NamedTuple):
    """One request: its text by section, and how to read the reply."""

    sections: dict[str, str]
    schema: dict[str, Any]
    read: Callable[[Mapping[str, Any] | None], list[Reply | None]]
    shows_all: bool = False  # whether any term of the target may be chosen


@dataclass(frozen=True)
class ChoicePrompts:
    """Edges and placements. A prompt omits what the evidence expects, so that an answer is a second opinion."""

    source: EntitySet
    target: EntitySet

    def scope(self) -> str:
        return ""

    def apart(self, questions: Sequence[AlignmentQuestion]) -> list[Sequence[AlignmentQuestion]]:
        return [questions]

    def key(self, question: AlignmentQuestion) -> str:
        return json_lines([self._content(question)])

    def prompt(self, questions: Sequence[AlignmentQuestion]) -> Prompt:
        codes = [_codes(question) for question in questions]
        lines = json_lines({"id": id} | self._content(question) for id, question in enumerate(questions, 1))
        fields = {"answer": {"type": "string", "enum": sorted({code for own in codes for code in own})}}

        def read(at: int, entry: Mapping[str, Any]) -> str | None:
            return next((code for code in codes[at] if code.casefold() == word_of(entry.get("answer"))), None)

        schema = answers_schema(fields, len(questions))
        return Prompt({"questions": lines}, schema, lambda value: replies(value, len(questions), read))

    def judgement(self, question: AlignmentQuestion, model: Model, reply: Reply) -> Judgement:
        return Judgement(question.id, model, _codes(question)[reply[0]], reply[1])

    def _content(self, question: AlignmentQuestion) -> dict[str, Any]:
        ontology, subject = self.source if question.side == "source" else self.target, question.subject
        if question.task == "edge":
            return {
                "class": described(ontology, subject, hide=question.object),
                "candidate": described(ontology, question.object, hide=subject),
            }
        parents = {code: parent for code, parent in _codes(question).items() if code != NONE}
        offered = {code: described(self.target, parent, brief=True) for code, parent in parents.items()}
        return {"class": described(self.source, subject), "candidates": offered}


def _codes(question: AlignmentQuestion) -> dict[str, str]:
    """The options, by the code that the model gives."""
    if question.task == "edge":
        return {option: option for option in question.prior}
    parents = sorted(option for option in question.prior if option != NONE)
    shuffled = random.Random(question.subject).sample(parents, len(parents))
    return dict(zip(ascii_uppercase, shuffled, strict=False)) | {NONE: NONE}


def described(
    ontology: EntitySet, term: Term, *, brief: bool = False, bare: bool = False, children: bool = False, hide: Term = ""
) -> dict[str, Any]:
    """A term as a model sees it. `brief` leaves out synonyms and definition, and `bare` synonyms and neighbours."""
    entity = ontology.entities[term]

    def named(terms: Sequence[Term]) -> list[str]:
        return [ontology.label(other)[:_NAME] for other in terms[: _LISTED + 1] if other != hide][:_LISTED]

    synonyms = (name.text[:_NAME] for name in entity.names if name.role != "local name" and name.text != entity.label)
    content = {
        "name": entity.label[:_NAME],
        "kind": entity.kind if entity.kind != "class" else None,
        "synonyms": None if brief or bare else list(dict.fromkeys(synonyms))[:_LISTED],
        "definition": None if brief or not entity.definitions else entity.definitions[0][:_DEFINITION],
        "parents": None if bare else named(entity.parents),
        "children": named(ontology.children(term)) if children and not bare else None,
        "part of": None if bare else named(entity.wholes),
        "domain": named(entity.domains),
        "range": named(entity.ranges),
    }
    return {key: value for key, value in content.items() if value}


def json_lines(values: Iterable[Mapping[str, Any]]) -> str:
    """A line of JSON for each, in which an ontology's words stay strings."""
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values)


def answers_schema(own: Mapping[str, Any], count: int) -> dict[str, Any]:
    fields = {"id": {"type": "integer"}, **own, "confidence": {"type": "number"}}
    entry = {"type": "object", "properties": fields, "required": list(fields)}
    answers = {"type": "array", "items": entry, "maxItems": count}
    return {"type": "object", "properties": {"answers": answers}, "required": ["answers"]}


def word_of(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split()).casefold()


def replies(
    value: Mapping[str, Any] | None, count: int, read: Callable[[int, Mapping[str, Any]], str | None]
) -> list[Reply | None]:
    """The reply to each question. One that is left out, garbled or answered two ways has None."""
    entries = (value or {}).get("answers")
    entries = entries if isinstance(entries, list) else []
    given = grouped((str(entry.get("id")), entry) for entry in entries if isinstance(entry, dict))

    def reply(at: int) -> Reply | None:
        own = given.get(str(at + 1), [])
        codes = {read(at, entry) for entry in own}
        return (code, _confidence(own[0].get("confidence"))) if len(codes) == 1 and (code := codes.pop()) else None

    return [*map(reply, range(count))]


def _confidence(stated: Any) -> float:
    if not isinstance(stated, int | float) or not 0 <= stated <= 100 or math.isnan(stated):
        return 0.0
    return float(stated / 100 if stated > 1 else stated)
