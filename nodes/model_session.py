"""One role's calls to its model within one step: budgeted, metered, and not repeated after a resume."""

import json
import time
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any, TypedDict

from langgraph.errors import GraphDrained
from langgraph.runtime import get_runtime

from ..adapters.models import Gateway, ModelTimeout, PromptTooLong, Reply
from ..core.budget import Budget, OverBudget, Usage
from ..state.events import emit
from ..state.ledger import LedgerEntry
from .checkpointed import once

Message = dict[str, Any]


class CallOutcome(TypedDict):
    """What came of one call, in the form that a checkpoint keeps."""

    reply: Reply | None
    usage: Usage | None
    failure: str  # why there is no reply
    timed_out: bool
    over_budget: bool


class ModelSession:
    def __init__(self, gateway: Gateway, role: str, budget: Budget, seconds: float | None = None) -> None:
        self.gateway, self.role, self.budget = gateway, role, budget
        self.deadline = None if seconds is None else time.monotonic() + seconds
        self.entry = LedgerEntry(role=role, usage=[], answers=0, timeouts=0, notes=[], memory={}, authored="")
        self.over_budget = False

    def room(self, reply_tokens: int) -> int:
        return self.gateway.room(self.role, reply_tokens)

    def reply_size(self, wanted: int) -> int:
        """Limit the tokens of a reply to a third of the context."""
        return min(wanted, self.gateway.context_tokens(self.role) // 3)

    def size(self, messages: list[Message], **parts: Any) -> int:
        return self.gateway.prompt_tokens(self.role, messages, **parts)

    def ask(self, messages: list[Message], max_tokens: int, **parts: Any) -> Reply | None:
        """Call the model. Returns None if there is no budget, time or room, and raises if it cannot be reached."""
        with suppress(RuntimeError, KeyError):  # outside a graph, nobody can ask it to stop
            if reason := get_runtime().drain_reason:
                raise GraphDrained(reason)
        outcome = once(json.dumps([self.role, messages, parts]), partial(self.send, messages, max_tokens, **parts))
        if reply := self.account(outcome):
            self.report(messages[-1]["content"], reply["text"], reply["tool_calls"], reply["usage"])
        return reply

    def send(self, messages: list[Message], max_tokens: int, **parts: Any) -> CallOutcome:
        """The call alone, for a caller that checkpoints its outcome and then gives it to `account`."""
        limits = {"max_tokens": max_tokens, "budget": self.budget.minus(self.entry["usage"]), "deadline": self.deadline}
        try:
            reply = self.gateway.ask(self.role, messages, **limits, **parts)
        except (OverBudget, ModelTimeout, PromptTooLong) as error:
            timed_out, spent = isinstance(error, ModelTimeout), isinstance(error, OverBudget)
            failure = "the budget ran out, and the rest was done without a model." if spent else str(error)
            return CallOutcome(reply=None, usage=error.usage, failure=failure, timed_out=timed_out, over_budget=spent)
        return CallOutcome(reply=reply, usage=reply["usage"], failure="", timed_out=False, over_budget=False)

    def account(self, outcome: CallOutcome) -> Reply | None:
        """Enter a call in the ledger, and return its reply."""
        if outcome["usage"]:
            self.entry["usage"].append(outcome["usage"])
        if outcome["reply"]:
            self.entry["answers"] += 1
        else:
            self.entry["timeouts"] += outcome["timed_out"]
            self.over_budget |= outcome["over_budget"]
            self.note(outcome["failure"])
        return outcome["reply"]

    def report(self, asked: str, text: str, tool_calls: list[Any], usage: Usage) -> None:
        """Send the event that tells of a reply."""
        said = {"text": text, "tool_calls": tool_calls, "usage": usage}
        emit("model.replied", self.role, f"{usage['model']} replied", asked=asked, **said)

    def note(self, text: str) -> None:
        self.entry["notes"].append(f"{self.role.capitalize()}: {text}")

    def spent(self) -> dict[str, Any]:
        """What the calls so far have cost, for a checkpoint."""
        counted = {name: self.entry[name] for name in ("usage", "answers", "timeouts", "notes")}
        return deepcopy(counted) | {"over_budget": self.over_budget}

    def restore(self, spent: dict[str, Any]) -> None:
        # In place, since another role's session may draw on the same budget through this list.
        self.entry["usage"][:] = spent["usage"]
        self.entry.update(answers=spent["answers"], timeouts=spent["timeouts"], notes=[*spent["notes"]])
        self.over_budget = spent["over_budget"]
