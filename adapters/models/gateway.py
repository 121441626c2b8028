"""The one way to a model: roles, budgets, context sizes, retries and timeouts."""

import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ...core.budget import Budget, OverBudget, Usage, estimate_tokens, totals
from ...core.errors import InputError
from ...state.settings import REASONING_TOKENS, Settings
from ..http import without_secrets
from .backend import Abilities, Backend, Json, ProviderReply, ProviderRequest
from .errors import ModelError, ModelTimeout, PromptTooLong
from .failures import ProviderFailure, diagnose, model_retries
from .prices import price
from .prompting import PER_PROMPT, ModelRequest, as_request, prompt_size, reply_limit, schema_size
from .providers import backend_for
from .replies import Reply, read_reply
from .schemas import inlined

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

T = TypeVar("T")

_UNLIMITED = Budget()
# A shorter key is a placeholder such as "none", which is also a word that a reply may hold.
_SHORTEST_REAL_KEY = 12
# The statuses with which servers say that they lack a feature, and those of them that say it of an address or a route.
_LACKING, _NO_ROUTE = (400, 404, 405, 422, 500, 501), (404, 405, 501)


class Gateway:
    """Asks the model of a role, within a budget, a context size and a time limit. Threads and runs may share it.

    It remembers what models support, and nothing about who asked.

    Args:
        settings: The models by role, and the timeout, retries, prices and cap on concurrent requests.
        models: By role or "default", a ``provider:name`` or a LangChain chat model. A role's own entry here comes
            before the settings.
    """

    def __init__(self, settings: Settings, models: "Mapping[str, str | BaseChatModel] | None" = None) -> None:
        self._settings, self._models = settings, dict(models or {})
        self._slots = threading.Semaphore(settings.model_concurrency)
        self._lock = threading.Lock()
        self._backends: dict[str | int, Backend] = {}
        self._known: dict[Backend, Abilities] = {}

    def name(self, role: str) -> str | None:
        """The role's model as ``provider:name``, if it has one."""
        model = self._chosen(role)
        return model if model is None or isinstance(model, str) else self.backend(role).name

    def check(self, role: str, budget: Budget = _UNLIMITED) -> None:
        """Raise InputError for whatever can be seen to be wrong without contacting the model."""
        backend = self.backend(role)
        if budget.dollars is not None and price(backend, self._settings, 1, 1) is None:
            raise InputError(
                f"the price of {backend.name} is unknown, so a budget in dollars cannot be kept. "
                "Give it in the setting prices, or limit calls or tokens instead."
            )

    def backend(self, role: str) -> Backend:
        """The role's model. Nothing is sent. Raises InputError if it has none that can be set up."""
        model = self._chosen(role)
        if model is None:
            raise InputError(f"there is no model for the {role}. Give one with --model, such as ollama:qwen3:8b.")
        key = model if isinstance(model, str) else id(model)
        with self._lock:
            if key not in self._backends:
                self._backends[key] = backend_for(model, self._settings)
            return self._backends[key]

    def abilities(self, role: str) -> Abilities:
        """What the role's model is taken to support, after all that its server has refused or shown so far."""
        return self._abilities(self.backend(role))

    def context_tokens(self, role: str) -> int:
        return self.abilities(role).context

    def room(self, role: str, max_tokens: int) -> int:
        """The tokens left for messages, schema and tools beside a reply of this length."""
        return max(self.context_tokens(role) - self._reply_limit(role, max_tokens) - PER_PROMPT, 0)

    def prompt_tokens(
        self, role: str, messages: list[Json], *, schema: Json | None = None, tools: list[Json] | None = None
    ) -> int:
        """How much of the ``room`` a prompt takes, counted as ``ask`` counts it."""
        question = ModelRequest(messages, schema and inlined(schema), tools or [], 0)
        return prompt_size(as_request(question, self.abilities(role), 0)) - PER_PROMPT

    def ask(
        self,
        role: str,
        messages: list[Json],
        *,
        schema: Json | None = None,
        tools: list[Json] | None = None,
        max_tokens: int,
        budget: Budget = _UNLIMITED,
        deadline: float | None = None,
    ) -> Reply:
        """Ask the role's model once, trying again after transient faults.

        Args:
            role: Whose model to ask.
            messages: Each has a `role` and a `content`. An assistant's may have the `tool_calls` and the `reasoning`
                of a reply.
            schema: The JSON schema of the reply's `value`, if it is to be structured.
            tools: The tools on offer, in OpenAI's format.
            max_tokens: The longest reply, without reasoning.
            budget: What is left to spend. The call is refused if its worst case would exceed that.
            deadline: A reading of ``time.monotonic``.

        Returns:
            The reply with its usage. `problem` says what is wrong with one that the model could repair.

        Raises:
            OverBudget, PromptTooLong, ModelTimeout or ModelUnavailable. InputError if the role has no usable model.
        """
        self.check(role, budget)
        question = ModelRequest(messages, schema and inlined(schema), tools or [], max_tokens)
        reply, lacked_room = self._exchange(role, question, budget, deadline)
        if not lacked_room:
            return reply
        try:
            second, _ = self._exchange(role, question, budget.minus([reply["usage"]]), deadline)
        except OverBudget:
            return reply
        except ModelError as error:
            error.usage = _added(reply["usage"], error.usage) if error.usage else reply["usage"]
            raise
        second["usage"] = _added(reply["usage"], second["usage"])
        return second

    def _exchange(
        self, role: str, question: ModelRequest, budget: Budget, deadline: float | None
    ) -> tuple[Reply, bool]:
        """One paid reply, and whether it was cut off by reasoning that the model was not known to do."""
        backend = self.backend(role)
        abilities, tries, lasting = self._abilities(backend, deadline), 0, False
        while True:
            request, size = self._admitted(backend, question, abilities, budget)
            outcome, seconds = self._attempt(backend, partial(backend.send, request), deadline)
            if isinstance(outcome, ProviderReply):
                break
            if outcome.kind == "refused":
                outcome = ProviderReply(outcome.detail, ending="refused")
                break
            if outcome.kind == "timeout":
                # The server may finish, and charge for, a reply that nobody waits for.
                worst = ProviderReply(input_tokens=size, output_tokens=request.max_tokens)
                usage = self._usage(role, worst, size, seconds)
                usage["estimated"] = True
                raise _timed_out(backend, seconds, usage)
            if outcome.kind == "too long":
                raise _too_long(backend, f"its server refused the prompt ({outcome.detail[:240]})")
            status = outcome.status or 0
            if status in _LACKING and (lower := backend.lowered(request, outcome.detail.lower(), status)):
                abilities, lasting = lower, outcome.names_a_limit or status in _NO_ROUTE
            else:
                self._pause(backend, outcome, tries := tries + 1, deadline)
        if lasting:
            self._known[backend] = abilities
        if outcome.reasoned:
            self._known[backend] = replace(self._known[backend], reasons=True)
        usage = self._usage(role, outcome, size, seconds)
        if outcome.prompt_cut:
            raise _too_long(backend, f"its server cut the prompt to {outcome.input_tokens:,} tokens", usage)
        reply = read_reply(outcome, question, question.emulates_tools(abilities), usage)
        cut_off = outcome.ending == "truncated" and bool(reply["problem"]) and outcome.reasoned
        lacked_room = (
            cut_off and not abilities.reasons and self._reply_limit(role, question.max_tokens) > request.max_tokens
        )
        return json.loads(without_secrets(json.dumps(reply), backend.secrets, _SHORTEST_REAL_KEY)), lacked_room

    def worst_case(self, role: str, messages: list[Json], *, max_tokens: int, **parts: Any) -> Usage:
        """What to count for a call whose reply was never seen."""
        size = self.prompt_tokens(role, messages, **parts) + PER_PROMPT
        longest = self._reply_limit(role, max_tokens)
        usage = self._usage(role, ProviderReply(input_tokens=size, output_tokens=longest), size, 0.0)
        usage["estimated"] = True
        return usage

    def _chosen(self, role: str) -> "str | BaseChatModel | None":
        choices = (self._models.get(role), self._settings.models.get(role), self._models.get("default"))
        return next((model for model in (*choices, self._settings.model) if model), None)

    def _abilities(self, backend: Backend, deadline: float | None = None) -> Abilities:
        sizes, tries = self._settings.context_tokens, 0
        context = sizes.get(backend.name) if isinstance(sizes, dict) else sizes
        while backend not in self._known:
            outcome, seconds = self._attempt(backend, partial(backend.abilities, context), deadline)
            if isinstance(outcome, Abilities):
                room = self._settings.reasoning_tokens
                reasons = outcome.reasons or (isinstance(room, dict) and bool(room.get(backend.name)))
                tools = outcome.tools and self._settings.native_tools
                self._known.setdefault(backend, replace(outcome, tools=tools, reasons=reasons))
            elif outcome.kind == "timeout":
                raise _timed_out(backend, seconds)
            else:
                self._pause(backend, outcome, tries := tries + 1, deadline)
        return self._known[backend]

    def _reasoning_tokens(self, backend: Backend) -> int:
        room = self._settings.reasoning_tokens
        return room.get(backend.name, REASONING_TOKENS) if isinstance(room, dict) else room

    def _reply_limit(self, role: str, max_tokens: int) -> int:
        return reply_limit(max_tokens, self.abilities(role), self._reasoning_tokens(self.backend(role)))

    def _admitted(
        self, backend: Backend, question: ModelRequest, abilities: Abilities, budget: Budget
    ) -> tuple[ProviderRequest, int]:
        """The request and its prompt's size in tokens. Raises unless it fits both the context and the budget."""
        request = as_request(question, abilities, self._reasoning_tokens(backend))
        size, context = prompt_size(request), abilities.context
        # A prompt may have been sized before the model showed that it reasons. It is then reasoning that gives way.
        request = replace(request, max_tokens=min(request.max_tokens, max(question.max_tokens, context - size)))
        if size + request.max_tokens > context:
            needs = f"about {size:,} tokens and {request.max_tokens:,} for the reply"
            raise _too_long(backend, f"it needs {needs}, and the context holds {context:,}")
        # An unknown server may charge for a schema that it is not known to show.
        most = size if request.abilities.sees_schema else size + schema_size(request)
        dollars = None if budget.dollars is None else price(backend, self._settings, most, request.max_tokens)
        budget.require(most + request.max_tokens, dollars)
        return request, size

    def _attempt(
        self, backend: Backend, work: Callable[[float], T], deadline: float | None
    ) -> tuple[T | ProviderFailure, float]:
        """The outcome and its seconds. A failure is a value, so that no exception that holds a key is ever chained."""
        if not self._slots.acquire(timeout=None if deadline is None else max(deadline - time.monotonic(), 0)):
            raise ModelTimeout(f"the time ran out while waiting for a turn with {backend.name}.")
        try:
            start = time.monotonic()
            seconds = min(self._settings.model_timeout, float("inf") if deadline is None else deadline - start)
            if seconds <= 0:
                raise ModelTimeout(f"the time ran out before {backend.name} was asked.")
            outcome: Future[T | ProviderFailure] = Future()

            def run() -> None:
                try:
                    outcome.set_result(work(seconds))
                except Exception as error:  # each provider has exceptions of its own
                    outcome.set_result(diagnose(error, backend.secrets))

            # A client times each read, and so would wait for ever on a server that trickles.
            threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
            done = wait([outcome], seconds).done
            return outcome.result() if done else ProviderFailure("timeout", None, ""), time.monotonic() - start
        finally:
            self._slots.release()

    def _pause(self, backend: Backend, failure: ProviderFailure, tries: int, deadline: float | None) -> None:
        """Wait for the next try, or raise if there is to be none."""
        retries = model_retries(self._settings, deadline)
        if not failure.is_worth_retrying(self._settings.model_timeout) or tries > retries.most:
            raise failure.unavailable(backend, tries)
        if not retries.wait(tries, failure.retry_after):
            raise ModelTimeout(f"{backend.name} failed ({failure.detail[:240]}), with no time left to try again.")

    def _usage(self, role: str, answer: ProviderReply, size: int, seconds: float) -> Usage:
        backend = self.backend(role)
        written = answer.text + "".join(json.dumps(call, default=str) for call in answer.tool_calls)
        sent, received = answer.input_tokens or size, answer.output_tokens or estimate_tokens(written)
        listed = price(backend, self._settings, sent, received, answer.cached_tokens)
        return Usage(
            role=role,
            model=backend.name,
            calls=1,
            input_tokens=sent,
            output_tokens=received,
            seconds=round(seconds, 3),
            dollars=listed if answer.dollars is None or backend.name in self._settings.prices else answer.dollars,
            estimated=(sent, received) != (answer.input_tokens, answer.output_tokens),
        )


def _added(first: Usage, second: Usage) -> Usage:
    sums = totals([first, second])
    return Usage(**{key: sums.get(key, value) for key, value in first.items()})  # pyright: ignore[reportArgumentType]


def _timed_out(backend: Backend, seconds: float, usage: Usage | None = None) -> ModelTimeout:
    error = ModelTimeout(f"{backend.name} gave no complete reply within {seconds:.1f} s.")
    error.usage = usage
    return error


def _too_long(backend: Backend, cause: str, usage: Usage | None = None) -> PromptTooLong:
    error = PromptTooLong(
        f"the prompt is too long for {backend.name}: {cause}. "
        "Set context_tokens to what the model really holds, or choose a model with a larger context."
    )
    error.usage = usage
    return error
