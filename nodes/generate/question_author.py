"""A model turns questions in plain words into queries. Each is checked, and one with a fault is sent back once."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.errors import InputError
from ...core.generation.job import Job
from ...core.generation.queries.dataset import known_terms
from ...core.generation.queries.findings import (
    QueryFinding,
    ill_formed_finding,
    undeclared,
    undeclared_finding,
    vocabulary_of,
)
from ...core.generation.queries.query_files import NamedQuery, checked
from ...core.generation.recipes.vocabulary_text import RecipeVocabulary
from ...prompts import blocks, prompt
from ...state.events import announce
from ..model_session import Message, ModelSession

_AT_ONCE = 8
_REPLY_TOKENS = 4000
_VOCABULARY_TOKENS = 16_000
_LONGEST_REASON = 300
_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
_ENTRY = {
    "type": "object",
    "properties": {"sparql": {"type": "string"}, "missing": {"type": "string"}},
    "required": ["sparql", "missing"],
    "additionalProperties": False,
}


class QuestionAuthor:
    def __init__(self, session: ModelSession, job: Job) -> None:
        self.session, self.job, self.known = session, job, known_terms(job)
        self.length = session.reply_size(_REPLY_TOKENS)
        self.queries: dict[str, NamedQuery] = {}
        self.findings: dict[str, QueryFinding] = {}  # of the questions that got no query

    def write(self, questions: Sequence[NamedQuery]) -> None:
        for start in range(0, len(questions), _AT_ONCE):
            announce("prepare", "Turning questions into queries", start, len(questions))
            batch = {f"q{number}": each for number, each in enumerate(questions[start : start + _AT_ONCE], 1)}
            messages = self._opening(batch)
            said, faults = self._ask(messages, batch)
            if said and faults:
                again = "\n".join([prompt("generate/queries_again"), *(f"{key}: {why}" for key, why in faults.items())])
                messages += [{"role": "assistant", "content": said}, {"role": "user", "content": again}]
                faults |= self._ask(messages, {key: batch[key] for key in faults})[1]
            for key, why in faults.items():
                if batch[key].name not in self.queries:
                    self.findings.setdefault(batch[key].name, QueryFinding(f"got no query from the model: {why}"))

    def _opening(self, batch: Mapping[str, NamedQuery]) -> list[Message]:
        job, questions = self.job, json.dumps({key: each.question for key, each in batch.items()}, ensure_ascii=False)

        def messages(vocabulary: str) -> list[Message]:
            task = blocks(vocabulary=vocabulary, questions=questions)
            return [{"role": "system", "content": prompt("generate/queries")}, {"role": "user", "content": task}]

        # The reply goes back to the model with what is wrong with it.
        room = self.session.room(self.length) - self.session.size(messages("")) - self.length
        asked = questions.casefold()
        classes = sorted(job.scope.classes, key=lambda cls: job.hints.name(cls).casefold() not in asked)
        return messages(RecipeVocabulary(job).of(classes, min(max(room, 100), _VOCABULARY_TOKENS), attributes=True))

    def _ask(self, messages: list[Message], batch: Mapping[str, NamedQuery]) -> tuple[str, dict[str, str]]:
        """The reply's text, and what is wrong with each query that is."""
        schema = {**_ENTRY, "properties": dict.fromkeys(batch, _ENTRY), "required": list(batch)}
        if (reply := self.session.ask(messages, self.length, schema=schema)) is None:
            return "", dict.fromkeys(batch, "it gave no reply within the budget and the time")
        entries = reply["value"] if isinstance(reply["value"], dict) else {}
        faults = {key: self._take(question, entries.get(key)) for key, question in batch.items()}
        return reply["text"] or "{}", {key: fault for key, fault in faults.items() if fault}

    def _take(self, question: NamedQuery, entry: Any) -> str:
        """Keep a query that can be run, so that its author sees it even if it stays at fault. Returns the fault."""
        entry, prefixes = entry if isinstance(entry, dict) else {}, self.job.prefixes
        if not (sparql := _FENCE.sub("", str(entry.get("sparql") or "")).strip()):
            if missing := " ".join(str(entry.get("missing") or "").split())[:_LONGEST_REASON]:
                self.queries.pop(question.name, None)
                self.findings[question.name] = QueryFinding(f"cannot be asked, the model says: {missing.rstrip('.')}")
            return "" if missing else "the reply has none"
        try:
            query = replace(question, text=f"# {question.question}\n{checked(sparql, prefixes.namespaces)}")
        except InputError as error:
            return error.cause.rstrip(".")
        if not any(vocabulary_of(query.tree)):
            return "it uses no class or property of the vocabulary"
        self.queries[question.name] = query
        if terms := undeclared(vocabulary_of(query.tree), self.known):
            return f"it {undeclared_finding(terms, self.known, prefixes).reason}"
        return f"it {finding.reason}" if (finding := ill_formed_finding(query.tree, prefixes)) else ""
