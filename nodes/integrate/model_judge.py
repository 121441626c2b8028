"""Ask one model to judge alignment questions: from the cache, or in batches within the budget."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from uuid import uuid4

from langgraph.errors import GraphDrained
from langgraph.runtime import get_runtime

from ...adapters.cache.model_answers import AnswerCache
from ...adapters.models import Gateway, ModelUnavailable
from ...core.alignment.judge_prompts import ChoicePrompts, Prompt, Reply
from ...core.alignment.match_prompts import MatchPrompts
from ...core.alignment.questions import AlignmentQuestion, Judgement, Model, Task
from ...core.alignment.routing import batches
from ...core.budget import Budget
from ...core.errors import InputError
from ...prompts import blocks, prompt
from ...state.integrate import IntegrateState
from ...state.ledger import LedgerEntry, usage_of
from ..checkpointed import once, once_each
from ..model_session import CallOutcome, Message, ModelSession
from .resources import IntegrateResources, remaining

Prompts = ChoicePrompts | MatchPrompts

_TOKENS_AN_ANSWER, _TOKENS_A_NAME = 40, 20
# A request that shows the whole target holds this many batches, so that the target is paid for less often.
_WITH_THE_TARGET = 3


class _Request(NamedTuple):
    messages: list[Message]
    prompt: Prompt
    reply_tokens: int


def gateway_of(resources: IntegrateResources, state: IntegrateState, model: Model) -> Gateway:
    """The gateway, if it has the model that the run was started with."""
    name = state["brief"]["models"][model]
    if model not in resources.named_models() or resources.gateway.name(model) != name:
        raise InputError(f"this run was started with the {model} model {name}. Give it again.")
    return resources.gateway


class ModelJudge:
    def __init__(self, resources: IntegrateResources, state: IntegrateState, model: Model) -> None:
        self.model: Model = model
        self.name, self._budget = state["brief"]["models"][model], remaining(state, model)
        self._gateway, self._settings = gateway_of(resources, state, model), resources.settings
        self._sides, self._rules = resources.sides(state), resources.rules
        self._board, self._most_tokens = partial(resources.board, state), state["brief"]["budget"]["tokens"]
        self.answers: list[Judgement] = []
        self.ledger: list[LedgerEntry] = []
        self.starved: list[str] = []
        self._failures = 0

    @property
    def failed(self) -> bool:
        """Whether the only call, or the last two, failed. Each has been retried already."""
        return self._failures >= min(len(self.ledger), 2) > 0

    def ask(self, questions: Sequence[AlignmentQuestion]) -> None:
        """Add the answers to these questions, which are of one task and come with the most valuable first."""
        if not questions:
            return
        task, (prompts, size) = questions[0].task, self._prompts(questions[0])
        keys = {question.id: prompts.key(question) for question in questions}
        cache = AnswerCache(self._settings.home, self.name, prompt(f"integrate/{task}") + prompts.scope())
        # Checkpointed, or a resumed step would take its own paid answers for free ones and spend their price again.
        look = partial(cache.get, [*keys.values()]) if self._settings.integrate.cache else lambda: [None] * len(keys)
        known = once(f"cached {prompts.scope()} {[*keys.values()]}", look)
        for question, found in zip(questions, known, strict=True):
            self.answers += [prompts.judgement(question, self.model, found)._replace(cached=True)] if found else []

        unknown = [question for question, found in zip(questions, known, strict=True) if not found]
        rank = {id: at for at, id in enumerate(keys)}
        cut = (part for own in prompts.apart(unknown) for b in batches(own, size) for part in self._fitting(prompts, b))
        waiting = sorted(cut, key=lambda batch: min(rank[question.id] for question in batch))
        while waiting and self._failures < 2:
            if reason := get_runtime().drain_reason:
                raise GraphDrained(reason)
            left = self._budget.minus(usage_of(self.ledger))
            # What a call costs is known only after it, and a local server takes calls in turn anyway.
            in_turn = self.model == "local" or left.tokens is not None or left.dollars is not None
            width = min(1 if in_turn else self._settings.workers, len(waiting) if left.calls is None else left.calls)
            wave, waiting = waiting[:width], waiting[width:]
            results = self._wave([_request(prompts, batch) for batch in wave], left)
            for batch, (session, replies) in zip(wave, results, strict=True):
                self.ledger.append(session.entry)
                if replies is None:
                    waiting.append(batch)
                elif session.over_budget:
                    self._starve([batch])
                else:
                    given = [*zip(batch, replies, strict=True)]
                    self.answers += (
                        prompts.judgement(q, self.model, reply) if reply else Judgement(q.id, self.model, None)
                        for q, reply in given
                    )
                    if self._settings.integrate.cache:
                        cache.put({keys[question.id]: reply for question, reply in given if reply})
                    self._failures = 0 if session.entry["answers"] else self._failures + 1
            if not wave or any(session.over_budget for session, _ in results):
                self._starve(waiting)
                return

    def _prompts(self, question: AlignmentQuestion) -> tuple[Prompts, int]:
        """How to write questions like this one, and how many to put in a request."""
        source, target, size = self._sides.source, self._sides.target, self._rules.batch(self.model)
        if question.task != "match":
            return ChoicePrompts(source, target), size
        if not question.is_about_term:
            return MatchPrompts(source, target), size
        board, larger = self._board(), size * (_WITH_THE_TARGET if self.model == "api" else 1)
        room = self._gateway.room(self.model, _reply_tokens(larger))
        room = room if self._most_tokens is None else min(room, self._most_tokens // 2)
        prompts = MatchPrompts(source, target, taken=board.settled(self._rules.accept))
        prompts = prompts.widest(room, -(-len(board.about) // larger))
        return prompts, size if prompts.extent == "candidates" else larger

    def _fitting(self, prompts: Prompts, batch: list[AlignmentQuestion]) -> list[list[AlignmentQuestion]]:
        """The batch, in halves if it is too long for the model's context."""
        messages, asked, length = _request(prompts, batch)
        size = self._gateway.prompt_tokens(self.model, messages, schema=asked.schema)
        if len(batch) == 1 or size <= self._gateway.room(self.model, length):
            return [batch]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [part for half in halves for part in self._fitting(prompts, half)]

    def _wave(self, wave: list[_Request], left: Budget) -> list[tuple[ModelSession, list[Reply | None] | None]]:
        """Send batches at the same time.

        A batch's replies are None if a process that died had sent it. It is charged, and has to be sent again.
        """
        mine = uuid4().hex
        is_lost = bool(wave) and once("sender", lambda: mine) != mine
        sessions = [ModelSession(self._gateway, self.model, left) for _ in wave]
        calls = {
            f"{at} {request.messages}": partial(self._send, sessions[at], request, is_lost)
            for at, request in enumerate(wave)
        }
        results: list[tuple[ModelSession, list[Reply | None] | None]] = []
        for session, (messages, asked, _), outcome in zip(sessions, wave, once_each(calls), strict=True):
            if not (outcome["reply"] or outcome["failure"]):
                session.entry["usage"].append(outcome["usage"])
                results.append((session, None))
                continue
            if reply := session.account(outcome):
                session.report(messages[-1]["content"], reply["text"], reply["tool_calls"], reply["usage"])
            results.append((session, asked.read(reply and reply["value"])))
        return results

    def _send(self, session: ModelSession, request: _Request, is_lost: bool) -> CallOutcome:
        messages, length, schema = request.messages, request.reply_tokens, request.prompt.schema
        nothing = CallOutcome(reply=None, usage=None, failure="", timed_out=False, over_budget=False)
        if is_lost:
            return {
                **nothing,
                "usage": self._gateway.worst_case(self.model, messages, max_tokens=length, schema=schema),
            }
        try:
            return session.send(messages, length, schema=schema)
        except ModelUnavailable as error:
            return {**nothing, "failure": str(error)}

    def _starve(self, waiting: list[list[AlignmentQuestion]]) -> None:
        self.starved += [question.id for batch in waiting for question in batch]


def _request(prompts: Prompts, batch: Sequence[AlignmentQuestion]) -> _Request:
    asked = prompts.prompt(batch)
    note = prompt("integrate/match_whole") if asked.shows_all else ""
    messages = [
        {"role": "system", "content": prompt(f"integrate/{batch[0].task}")},
        {"role": "user", "content": blocks(**asked.sections, note=note)},
    ]
    return _Request(messages, asked, _reply_tokens(len(batch), batch[0].task))


def _reply_tokens(questions: int, task: Task = "match") -> int:
    return (_TOKENS_AN_ANSWER + _TOKENS_A_NAME * (task == "match")) * (questions + 2)
