"""Write alignment questions into a prompt for a model, and parse its reply."""

import json
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import EntitySet
from .questions import NO, NONE, RELATIONS, YES, AlignmentQuestion, Task

_LISTED, _NAME, _DEFINITION = 3, 120, 200
_SPELLINGS = {"true": YES, "false": NO}


@dataclass(frozen=True)
class PromptItem:
    """One question in a prompt. It omits what the evidence expects, so that an answer is a second opinion."""

    content: dict[str, Any]
    options: dict[str, str]  # by the code that the model gives

    @property
    def text(self) -> str:
        return json.dumps(self.content, ensure_ascii=False)


def prompt_item(question: AlignmentQuestion, source: EntitySet, target: EntitySet) -> PromptItem:
    ontology, subject, other = source if question.side == "source" else target, question.subject, question.object
    if question.task == "match":
        # The synonym that settled a probe would give its answer away.
        brief, there = question.truth is not None, target if other in target.entities else source
        content = {"source": _described(source, subject, brief), "target": _described(there, other, brief)}
        return PromptItem(content, {YES: YES, NO: NO})
    if question.task == "edge":
        content = {
            "class": _described(ontology, subject, hide=other),
            "candidate": _described(ontology, other, hide=subject),
        }
        return PromptItem(content, {option: option for option in question.prior})
    parents = sorted(option for option in question.prior if option != NONE)
    codes = dict(zip(ascii_uppercase, random.Random(subject).sample(parents, len(parents)), strict=False))
    offered = {code: _described(target, parent, brief=True) for code, parent in codes.items()}
    return PromptItem({"class": _described(source, subject), "candidates": offered}, codes | {NONE: NONE})


def _described(ontology: EntitySet, term: Term, brief: bool = False, hide: Term = "") -> dict[str, Any]:
    entity = ontology.entities[term]

    def named(terms: Sequence[Term]) -> list[str]:
        return [ontology.label(other)[:_NAME] for other in terms if other != hide][:_LISTED]

    synonyms = (name.text[:_NAME] for name in entity.names if name.role != "local name" and name.text != entity.label)
    content = {
        "name": entity.label[:_NAME],
        "kind": entity.kind if entity.kind != "class" else None,
        "synonyms": None if brief else list(dict.fromkeys(synonyms))[:_LISTED],
        "definition": None if brief or not entity.definitions else entity.definitions[0][:_DEFINITION],
        "parents": named(entity.parents),
        "part of": named(entity.wholes),
        "domain": named(entity.domains),
        "range": named(entity.ranges),
    }
    return {key: value for key, value in content.items() if value}


def items_text(items: Sequence[PromptItem]) -> str:
    """A line of JSON for each question, in which an ontology's words stay strings."""
    return "\n".join(json.dumps({"id": id} | item.content, ensure_ascii=False) for id, item in enumerate(items, 1))


def reply_schema(task: Task, items: Sequence[PromptItem]) -> dict[str, Any]:
    letters = sorted({code for item in items for code in item.options})
    codes = {"match": [YES, NO], "edge": [*RELATIONS, NONE], "place": letters}[task]
    fields = {"id": {"type": "integer"}, "answer": {"type": "string", "enum": codes}, "confidence": {"type": "number"}}
    entry = {"type": "object", "properties": fields, "required": list(fields)}
    answers = {"type": "array", "items": entry, "maxItems": len(items)}
    return {"type": "object", "properties": {"answers": answers}, "required": ["answers"]}


def read_answers(value: Mapping[str, Any] | None, items: Sequence[PromptItem]) -> list[tuple[str, float] | None]:
    """A code and a confidence for each item. One that is left out, garbled or answered two ways has None."""
    entries = (value or {}).get("answers")
    entries = entries if isinstance(entries, list) else []
    given = grouped((str(entry.get("id")), entry) for entry in entries if isinstance(entry, dict))
    return [_answer(given.get(str(id), []), item) for id, item in enumerate(items, 1)]


def _answer(entries: list[dict], item: PromptItem) -> tuple[str, float] | None:
    said = {_SPELLINGS.get(word := str(entry.get("answer")).strip().casefold(), word) for entry in entries}
    code = next((code for code in item.options if {code.casefold()} == said), None)
    if code is None or entries[0].get("answer") is None:
        return None
    confidence = entries[0].get("confidence")
    if not isinstance(confidence, int | float) or not 0 <= confidence <= 100 or math.isnan(confidence):
        return code, 0.0
    return code, float(confidence / 100 if confidence > 1 else confidence)
