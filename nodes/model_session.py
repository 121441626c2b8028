"""One role's calls to its model within one step: budgeted, metered, and not repeated after a resume."""

import json
import time
from collections.abc import Callable
from itertools import count
from typing import Any

from ..adapters.models import Gateway, ModelTimeout, PromptTooLong, Reply
from ..adapters.storage.artifacts import Artifacts
from ..core.budget import Budget, OverBudget
from ..state.events import emit
from ..state.ledger import LedgerEntry

Message = dict[str, Any]


class ModelSession:
    def __init__(
        self, gateway: Gateway, role: str, budget: Budget, journal: Artifacts, step: str, seconds: float | None = None
    ) -> None:
        """`step` names this step of this run, and is the same when the step is run again."""
        self.gateway, self.budget, self.journal, self.step = gateway, budget, journal, step
        self.role = role
        self.deadline = None if seconds is None else time.monotonic() + seconds
        self.entry = LedgerEntry(role=role, usage=[], answers=0, timeouts=0, notes=[], memory={}, authored="")
        self.over_budget = False
        self._turns = count()

    def room(self, reply_tokens: int) -> int:
        return self.gateway.room(self.role, reply_tokens)

    def reply_size(self, wanted: int) -> int:
        """Limit the tokens of a reply to a third of the context."""
        return min(wanted, self.gateway.context_tokens(self.role) // 3)

    def size(self, messages: list[Message], **parts: Any) -> int:
        return self.gateway.prompt_tokens(self.role, messages, **parts)

    def once(self, request: str, call: Callable[[], str]) -> str:
        """Make a call and keep its result at once, so that a step that is run again does not pay for it twice."""
        return self.journal.cached(f"{self.step} {next(self._turns)} {request}", call)

    def ask(self, messages: list[Message], max_tokens: int, **parts: Any) -> Reply | None:
        """Call the model. Returns None if there is no budget, time or room, and raises if it cannot be reached."""

        def call() -> str:
            left = self.budget.minus(self.entry["usage"])
            limits = {"max_tokens": max_tokens, "budget": left, "deadline": self.deadline}
            return json.dumps(self.gateway.ask(self.role, messages, **limits, **parts))

        try:
            reply: Reply = json.loads(self.once(json.dumps([messages, parts]), call))
        except (OverBudget, ModelTimeout, PromptTooLong) as error:
            self.entry["usage"] += [error.usage] if error.usage else []
            self.entry["timeouts"] += isinstance(error, ModelTimeout)
            self.over_budget |= isinstance(error, OverBudget)
            spent = "the budget ran out, and the rest was done without a model."
            self.note(spent if isinstance(error, OverBudget) else str(error))
            return None
        self.entry["usage"].append(reply["usage"])
        self.entry["answers"] += 1
        said = {"text": reply["text"], "tool_calls": reply["tool_calls"], "usage": reply["usage"]}
        emit("model.replied", self.role, f"{reply['usage']['model']} replied", asked=messages[-1]["content"], **said)
        return reply

    def note(self, text: str) -> None:
        self.entry["notes"].append(f"{self.role.capitalize()}: {text}")
