"""Typed questions, put to a /v1/systemone server (Jev, SGLang) or to a chat model."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol
from urllib.parse import urlsplit

from ...core.errors import InputError
from ...prompts import blocks, prompt
from ...state.settings import Settings
from ..http import HttpClient
from . import Reply
from .errors import ModelError
from .schemas import closed_object

Ask = Callable[..., Reply | None]

_PATH = "/v1/systemone"
_TOKENS_A_QUESTION = 100
_PROBABILITY = {"type": "number", "minimum": 0, "maximum": 1}


@dataclass(frozen=True)
class TypedQuestion:
    type: Literal["choice", "score", "noul"]
    instructions: str
    # For a choice, each option with its description; for a score, the levels in order.
    criteria: Mapping[str, str | None] | Sequence[str] = ()


@dataclass(frozen=True)
class TypedAnswer:
    number: float  # the confidence in a choice, a score counted from 0, or the probability of yes
    choice: str | None = None


class NoDecisionError(Exception):
    """No usable decision came. The message says why."""


class Decider(Protocol):
    def decide(self, state: Mapping[str, Any], questions: Mapping[str, TypedQuestion]) -> dict[str, TypedAnswer]:
        """A decision for each question, by its name. Raises NoDecisionError."""
        ...


class SystemOne:
    def __init__(self, url: str, model: str, settings: Settings) -> None:
        self._url, self._model = url.rstrip("/").removesuffix(_PATH).removesuffix("/v1") + _PATH, model
        # It is a model that the operator configured, and those are reached even offline.
        self._http = HttpClient(settings.model_copy(update={"offline": False}))

    def decide(self, state: Mapping[str, Any], questions: Mapping[str, TypedQuestion]) -> dict[str, TypedAnswer]:
        body = json.dumps({"model": self._model, "state": state, "questions": _as_json(questions)}, default=str)
        try:
            response = self._http.post(self._url, body, headers=self._headers(), repeatable=True, allow_private=True)
            answers = json.loads(response.content)["answers"]
            return {name: _decision(question, answers[name]) for name, question in questions.items()}
        except InputError as error:
            raise NoDecisionError(str(error)) from error
        except (ValueError, LookupError, TypeError) as error:
            raise NoDecisionError("the server's reply does not answer the questions.") from error

    def _headers(self) -> dict[str, str]:
        hosted = urlsplit(self._url)[:2] == ("https", "api.typesafe.ai")  # its key goes to nobody else
        key = os.environ.get("TYPESAFE_API_KEY" if hosted else "SYSTEMONE_API_KEY", "").strip()
        return {"content-type": "application/json"} | ({"authorization": f"Bearer {key}"} if key else {})


class ChatDecider:
    def __init__(self, ask: Ask) -> None:
        self._ask = ask

    def decide(self, state: Mapping[str, Any], questions: Mapping[str, TypedQuestion]) -> dict[str, TypedAnswer]:
        asked = blocks(
            situation=json.dumps(state, ensure_ascii=False, default=str),
            questions=json.dumps(_as_json(questions), ensure_ascii=False),
        )
        messages = [{"role": "system", "content": prompt("agent/decide")}, {"role": "user", "content": asked}]
        schema = closed_object({name: _schema(question) for name, question in questions.items()})
        try:
            reply = self._ask(messages, _TOKENS_A_QUESTION * len(questions), schema=schema)
        except (ModelError, InputError) as error:
            raise NoDecisionError(str(error)) from error
        if reply is None:
            raise NoDecisionError("there was no budget, time or room to ask the router model.")
        value = reply["value"] or {}
        try:
            return {
                name: _decision(question, value[name] if question.type == "choice" else {question.type: value[name]})
                for name, question in questions.items()
            }
        except (ValueError, LookupError, TypeError) as error:
            raise NoDecisionError("the router model's reply does not answer the questions.") from error


def _as_json(questions: Mapping[str, TypedQuestion]) -> dict[str, Any]:
    return {
        name: {"type": each.type, "instructions": each.instructions}
        | ({"criteria": each.criteria} if each.criteria else {})
        for name, each in questions.items()
    }


def _decision(question: TypedQuestion, answer: Any) -> TypedAnswer:
    number = answer["confidence" if question.type == "choice" else question.type]
    highest = len(question.criteria) - 1 if question.type == "score" else 1
    if isinstance(number, bool) or not 0 <= number <= highest:
        raise ValueError(number)
    if question.type != "choice":
        return TypedAnswer(number)
    if answer["choice"] not in question.criteria:
        raise ValueError(answer["choice"])
    return TypedAnswer(number, answer["choice"])


def _schema(question: TypedQuestion) -> dict[str, Any]:
    if question.type == "choice":
        return closed_object(
            {"choice": {"type": "string", "enum": list(question.criteria)}, "confidence": _PROBABILITY}
        )
    return _PROBABILITY if question.type == "noul" else {"type": "integer", "enum": list(range(len(question.criteria)))}
