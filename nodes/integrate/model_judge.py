"""Ask one model to judge alignment questions: from the cache, or in batches within the budget."""

from collections.abc import Sequence
from functools import partial
from uuid import uuid4

from langgraph.errors import GraphDrained
from langgraph.runtime import get_runtime

from ...adapters.cache.model_answers import AnswerCache
from ...adapters.models import Gateway, ModelUnavailable
from ...core.alignment.judge_prompts import PromptItem, items_text, prompt_item, read_answers, reply_schema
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

Replies = list[tuple[str, float] | None]

_TOKENS_AN_ANSWER = 40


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
        self._sides, self._size = resources.sides(state), resources.rules.batch(model)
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
        items = {q.id: prompt_item(q, self._sides.source, self._sides.target) for q in questions}
        texts = [item.text for item in items.values()]
        cache = AnswerCache(self._settings.home, self.name, prompt(f"integrate/{questions[0].task}"))
        # Checkpointed, or a resumed step would take its own paid answers for free ones and spend their price again.
        look = partial(cache.get, texts) if self._settings.integrate.cache else lambda: [None] * len(texts)
        known = once(f"cached {questions[0].id}", look)
        for (id, held), found in zip(items.items(), known, strict=True):
            self.answers += [Judgement(id, self.model, held.options[found[0]], found[1], cached=True)] if found else []

        waiting = batches([q for q, found in zip(questions, known, strict=True) if not found], self._size)
        while waiting and self._failures < 2:
            if reason := get_runtime().drain_reason:
                raise GraphDrained(reason)
            left = self._budget.minus(usage_of(self.ledger))
            # What a call costs is known only after it, and a local server takes calls in turn anyway.
            in_turn = self.model == "local" or left.tokens is not None or left.dollars is not None
            width = min(1 if in_turn else self._settings.workers, len(waiting) if left.calls is None else left.calls)
            wave, waiting = waiting[:width], waiting[width:]
            results = self._wave(
                [[items[question.id] for question in batch] for batch in wave], questions[0].task, left
            )
            for batch, (session, replies) in zip(wave, results, strict=True):
                self.ledger.append(session.entry)
                if replies is None:
                    waiting.append(batch)
                elif session.over_budget:
                    self._starve([batch])
                else:
                    self._record(batch, replies, items, cache)
                    self._failures = 0 if session.entry["answers"] else self._failures + 1
            if not wave or any(session.over_budget for session, _ in results):
                self._starve(waiting)
                return

    def _wave(
        self, wave: list[list[PromptItem]], task: Task, left: Budget
    ) -> list[tuple[ModelSession, Replies | None]]:
        """Send batches at the same time.

        A batch's replies are None if a process that died had sent it. It is charged, and has to be sent again.
        """
        mine = uuid4().hex
        is_lost = bool(wave) and once("sender", lambda: mine) != mine
        sessions = [ModelSession(self._gateway, self.model, left) for _ in wave]
        prompts = [
            [
                {"role": "system", "content": prompt(f"integrate/{task}")},
                {"role": "user", "content": blocks(questions=items_text(asked))},
            ]
            for asked in wave
        ]
        calls = {
            f"{at} {prompts[at]}": partial(self._send, sessions[at], prompts[at], asked, task, is_lost)
            for at, asked in enumerate(wave)
        }
        results: list[tuple[ModelSession, Replies | None]] = []
        for session, messages, asked, outcome in zip(sessions, prompts, wave, once_each(calls), strict=True):
            if not (outcome["reply"] or outcome["failure"]):
                session.entry["usage"].append(outcome["usage"])
                results.append((session, None))
                continue
            if reply := session.account(outcome):
                session.report(messages[-1]["content"], reply["text"], reply["tool_calls"], reply["usage"])
            results.append((session, read_answers(reply and reply["value"], asked)))
        return results

    def _send(
        self, session: ModelSession, messages: list[Message], asked: list[PromptItem], task: Task, is_lost: bool
    ) -> CallOutcome:
        length, schema = _TOKENS_AN_ANSWER * (len(asked) + 2), reply_schema(task, asked)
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

    def _record(
        self, batch: list[AlignmentQuestion], replies: Replies, items: dict[str, PromptItem], cache: AnswerCache
    ) -> None:
        for question, reply in zip(batch, replies, strict=True):
            option, confidence = (items[question.id].options[reply[0]], reply[1]) if reply else (None, 0.0)
            self.answers.append(Judgement(question.id, self.model, option, confidence))
        if self._settings.integrate.cache:
            cache.put({items[question.id].text: reply for question, reply in zip(batch, replies, strict=True) if reply})

    def _starve(self, waiting: list[list[AlignmentQuestion]]) -> None:
        self.starved += [question.id for batch in waiting for question in batch]
