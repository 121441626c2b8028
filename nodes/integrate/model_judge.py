"""Ask one model to judge alignment questions: from the cache, or in batches within the budget."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import partial
from uuid import uuid4

from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.errors import GraphDrained
from langgraph.runtime import get_runtime

from ...adapters.cache.model_answers import AnswerCache
from ...adapters.models import ModelUnavailable
from ...core.alignment.judge_prompts import PromptItem, items_text, prompt_item, read_answers, reply_schema
from ...core.alignment.questions import AlignmentQuestion, Judgement, Model
from ...core.alignment.routing import batches
from ...core.budget import Budget
from ...core.errors import InputError
from ...prompts import blocks, prompt
from ...state.integrate import IntegrateState
from ...state.ledger import LedgerEntry, usage_of
from ..model_session import ModelSession
from .resources import IntegrateResources, remaining

Replies = list[tuple[str, float] | None]

_TOKENS_AN_ANSWER = 40


class ModelJudge:
    def __init__(self, resources: IntegrateResources, state: IntegrateState, model: Model, step: str) -> None:
        self.model: Model = model
        self.name = state["brief"]["models"][model]
        if model not in resources.named_models() or resources.gateway.name(model) != self.name:
            raise InputError(f"this run was started with the {model} model {self.name}. Give it again.")
        self._gateway, self._settings, self._journal = resources.gateway, resources.settings, resources.artifacts
        self._sides, self._size = resources.sides(state), resources.rules.batch(model)
        self._step, self._budget = f"{state['brief']['run']} {step} {state['rounds']} {model}", remaining(state, model)
        self.answers: list[Judgement] = []
        self.ledger: list[LedgerEntry] = []
        self.starved: list[str] = []
        self._tries, self._failures = Counter[str](), 0

    @property
    def failed(self) -> bool:
        """Whether the only call, or the last two, failed. Each has been retried already."""
        return self._failures >= min(len(self.ledger), 2) > 0

    def ask(self, questions: Sequence[AlignmentQuestion]) -> None:
        """Add the answers to these questions, which are of one task and come with the most valuable first."""
        if not questions:
            return
        items = {q.id: prompt_item(q, self._sides.source, self._sides.target) for q in questions}
        step, texts = f"{self._step} {questions[0].id}", [item.text for item in items.values()]
        cache = AnswerCache(self._settings.home, self.name, prompt(f"integrate/{questions[0].task}"))
        # Journaled, or a resumed step would take its own paid answers for free ones and spend their price again.
        look = partial(cache.get, texts) if self._settings.integrate.cache else lambda: [None] * len(texts)
        known = json.loads(self._journal.cached(f"{step} cached", lambda: json.dumps(look())))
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
            with ContextThreadPoolExecutor(max(width, 1)) as pool:
                results = list(pool.map(partial(self._call, items, left, step), wave))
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

    def _call(
        self, items: dict[str, PromptItem], left: Budget, step: str, batch: list[AlignmentQuestion]
    ) -> tuple[ModelSession, Replies | None]:
        """Send one batch. The replies are None if a process that died had sent it: it is charged, and sent again."""
        self._tries[batch[0].id] += 1
        step = f"{step} {batch[0].id} {self._tries[batch[0].id]}"
        session, task = ModelSession(self._gateway, self.model, left, self._journal, step), batch[0].task
        asked, reply = [items[question.id] for question in batch], None
        messages = [
            {"role": "system", "content": prompt(f"integrate/{task}")},
            {"role": "user", "content": blocks(questions=items_text(asked))},
        ]
        length, schema, mine = _TOKENS_AN_ANSWER * (len(batch) + 2), reply_schema(task, asked), uuid4().hex
        try:
            sender = self._journal.cached(f"{step} sent", lambda: mine)
            if sender != mine and self._journal.cached(f"{step} received", lambda: "lost") == "lost":
                session.entry["usage"].append(
                    self._gateway.worst_case(self.model, messages, max_tokens=length, schema=schema)
                )
                return session, None
            if reply := session.ask(messages, length, schema=schema):
                self._journal.cached(f"{step} received", lambda: sender)
        except ModelUnavailable as error:
            session.note(str(error))
        return session, read_answers(reply and reply["value"], asked)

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
