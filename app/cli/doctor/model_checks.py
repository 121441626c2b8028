"""Try one model with a few short calls of the kinds that runs make."""

import json
from collections.abc import Iterator
from typing import Any

from ....adapters.models import Gateway, ModelError, ModelTimeout, PromptTooLong, Reply
from ....adapters.models.prices import price
from ....adapters.models.schemas import closed_object
from ....core.budget import Usage
from ....core.errors import InputError
from ....prompts import prompt
from ....state.settings import Settings
from .findings import Diagnosis

_ROLE, _REPLY_TOKENS = "default", 100
_SCHEMA = closed_object({"name": {"type": "string"}, "legs": {"type": "integer"}})
_PARAMETERS = closed_object({"term": {"type": "string"}})
_TOOL = {
    "type": "function",
    "function": {"name": "lookup", "description": "Look up a term.", "parameters": _PARAMETERS},
}
_SMALLEST_USEFUL_CONTEXT = 8192
# Past the windows that servers most often default to, and still cheap. Every tokenizer has one token for the word.
_LONG_PROMPT_WORDS, _WORD = 9000, " the"
_ANOTHER = "Choose a larger model. Runs check what a model writes, so this one would add little but cost."


class ModelChecks:
    """`usage` grows by each call that was made."""

    def __init__(self, model: str, settings: Settings) -> None:
        self._model, self._settings = model, settings
        self._gateway = Gateway(settings, {_ROLE: model})
        self.usage: list[Usage] = []

    def findings(self) -> Iterator[Diagnosis]:
        """Each finding as soon as it is known. A model that gives no reply is not asked again."""
        checks = {"reply": self._reply, "schema": self._schema, "tool call": self._tools}
        for name, check in (checks | {"context": self._context, "price": self._price}).items():
            try:
                yield Diagnosis(name, *check())
            except (InputError, ModelError) as error:
                self.usage += [spent] if (spent := getattr(error, "usage", None)) else []
                slow = "Raise model_timeout, or choose a faster model." if isinstance(error, ModelTimeout) else ""
                yield Diagnosis(name, "failed", str(error), slow)
                if name == "reply":
                    return

    def _ask(self, messages: list[dict], gateway: Gateway | None = None, **parts: Any) -> Reply:
        reply = (gateway or self._gateway).ask(_ROLE, messages, max_tokens=_REPLY_TOKENS, **parts)
        self.usage.append(reply["usage"])
        return reply

    def _reply(self) -> tuple:
        reply, entry = self._ask(_asked("reply")), f"{json.dumps(self._model)} = N"
        reasons = self._gateway.abilities(_ROLE).reasons
        if reply["problem"] and (not reply["text"] or "refused" in reply["problem"]):
            more_room = f"Under [reasoning_tokens], give it more room: {entry}."
            return "failed", reply["problem"], more_room if "cut off" in reply["problem"] else "Choose another model."
        detail = f"in {reply['usage']['seconds']:.1f} s" + (", after reasoning" if reasons else "")
        if self._gateway.backend(_ROLE).retired:
            return "warning", f"{detail}, but its provider is retiring it", "Choose a current model."
        if reply["usage"]["calls"] > 1:
            advice = f"Under [reasoning_tokens], write {entry} with N at 4096, which spares each run that call."
            return "warning", f"{detail}, which used up the limit of a first call", advice
        return "ok", detail

    def _schema(self) -> tuple:
        reply = self._ask(_asked("schema"), schema=_SCHEMA)
        value = reply["value"] or {}
        if reply["problem"] or not (isinstance(value.get("name"), str) and type(value.get("legs")) is int):
            return "failed", reply["problem"] or f"the reply does not fit the schema: {reply['text'][:80]}", _ANOTHER
        enforced = self._gateway.abilities(_ROLE).reply_format == "schema"
        return "ok", "the server was given it, and the reply fits" if enforced else "followed as an instruction"

    def _tools(self) -> tuple:
        fault, native = self._tool_fault(self._gateway), self._gateway.abilities(_ROLE).tools
        if not fault:
            return "ok", "native" if native else "through structured replies"
        structured = Gateway(self._settings.model_copy(update={"native_tools": False}), {_ROLE: self._model})
        if native and not self._tool_fault(structured):
            return "failed", f"{fault}, but it works through structured replies", "Set native_tools = false."
        return "failed", fault, _ANOTHER

    def _tool_fault(self, gateway: Gateway) -> str | None:
        """What went wrong in a call and the turn after it, where a provider may demand its reasoning back."""
        messages = _asked("tool")
        reply = self._ask(messages, gateway, tools=[_TOOL])
        calls = reply["tool_calls"]
        if not any(call["name"] == "lookup" and isinstance(call["args"].get("term"), str) for call in calls):
            return "it called the tool wrongly" if calls else "it made no call"
        turn = {"role": "assistant", "content": reply["text"], "tool_calls": calls, "reasoning": reply["reasoning"]}
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "A kind of oven."} for call in calls]
        after = self._ask([*messages, turn, *results], gateway, tools=[_TOOL])
        return None if after["text"] or after["tool_calls"] else "it gave no reply to the tool's result"

    def _context(self) -> tuple:
        abilities = self._gateway.abilities(_ROLE)
        source = {"server": "agreed with the server", "setting": "as set", "listed": "as listed", "assumed": "assumed"}
        detail = f"{abilities.context:,} tokens, {source[abilities.context_source]}"
        advice = f"Under [context_tokens], give the size that its server holds: {json.dumps(self._model)} = N."
        if abilities.context_source in ("setting", "assumed"):
            words = max(min(_LONG_PROMPT_WORDS, self._gateway.room(_ROLE, _REPLY_TOKENS) - _REPLY_TOKENS), 1)
            try:
                usage = self._ask([{"role": "user", "content": f"{_WORD * words}\n\n{prompt('doctor/reply')}"}])[
                    "usage"
                ]
            except PromptTooLong as error:
                self.usage += [error.usage] if error.usage else []
                cause = str(error).partition(" Set context_tokens")[0]
                return "failed", f"{detail}, but {cause}", advice
            if usage["input_tokens"] < words:
                cut = f"its server silently cut a prompt of {words:,} tokens to {usage['input_tokens']:,}"
                return "failed", f"{detail}, but {cut}", f"{advice} Reach an Ollama server as ollama:NAME."
            detail += f"; a prompt of {words:,} was taken"
        if abilities.context < _SMALLEST_USEFUL_CONTEXT:
            more = f"Raise context_tokens to {_SMALLEST_USEFUL_CONTEXT}, or choose a model that holds as much."
            return "warning", f"{detail}, which leaves agents little room", more
        return ("warning", detail, advice) if abilities.context_source == "assumed" else ("ok", detail)

    def _price(self) -> tuple:
        backend = self._gateway.backend(_ROLE)
        # By the thousand, because a prompt of a million tokens may be in a dearer tier.
        sent, received = price(backend, self._settings, 1000, 0), price(backend, self._settings, 0, 1000)
        if sent is None or received is None:
            advice = f"Under [prices], give dollars per million tokens: {json.dumps(self._model)} = [INPUT, OUTPUT]."
            if self._settings.max_dollars is not None:
                return "failed", "unknown, so every run is refused under max_dollars", advice
            return "warning", "unknown, so --max-dollars is refused", advice
        rates = f"${sent * 1000:.4g} in and ${received * 1000:.4g} out per million tokens"
        return "ok", rates if sent or received else "free"


def _asked(name: str) -> list[dict]:
    return [{"role": "user", "content": prompt(f"doctor/{name}")}]
