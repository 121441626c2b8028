"""Cache the results of SHACL checks for as long as all that they read is unchanged.

The graphs of a search differ by a triple or two. What a check reads next depends only on the answers that it has had,
so its runs form a tree of questions, and following that tree is much quicker than making the check.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar, cast

from ...shapes.data_view import View
from ...shapes.engine import Engine, ValidationRun
from ...shapes.results import Check, Outcome, Result

Question = tuple[str, tuple[Any, ...]]  # a method of the view, or "outcome", and its arguments
Found = TypeVar("Found")
_MOST_QUESTIONS = 400_000


@dataclass(slots=True)
class _Fork:
    question: Question
    answers: dict[Hashable, "_Fork | list[Any]"] = field(default_factory=dict)


class CheckCache(Generic[Found]):
    def __init__(self) -> None:
        self._trees: dict[Hashable, _Fork | list[Found]] = {}
        self._size = 0

    def recall(self, check: Hashable, ask: Callable[[Question], Hashable]) -> list[Found] | None:
        node = self._trees.get(check)
        while type(node) is _Fork:
            node = node.answers.get(ask(node.question))
        return cast("list[Found] | None", node)

    def keep(self, check: Hashable, reads: dict[Question, Hashable], results: list[Found]) -> None:
        if self._size > _MOST_QUESTIONS:
            self._trees, self._size = {}, 0
        self._size += len(reads)
        branches, key = self._trees, check
        for question, answer in reads.items():
            fork = branches.get(key)
            if not isinstance(fork, _Fork) or fork.question != question:
                fork = branches[key] = _Fork(question)
            branches, key = fork.answers, answer
        branches[key] = results


class _RecordingView:
    """Stands in for a view, and passes on each read."""

    def __init__(self, read: Callable[..., Hashable]) -> None:
        self.objects, self.predicates = partial(read, "objects"), partial(read, "predicates")
        self.match, self.ancestors = partial(read, "match"), partial(read, "ancestors")
        self.subjects, self.uses = partial(read, "subjects"), partial(read, "uses")
        self.is_instance = partial(read, "is_instance")


class ReplayedRun(ValidationRun):
    def __init__(self, engine: Engine, view: View, check_cache: CheckCache[Result]) -> None:
        super().__init__(engine, cast(View, _RecordingView(self._read)))
        self.seen, self._cache = view, check_cache
        self._reads: dict[Question, Hashable] | None = None
        self._answers: dict[Question, Hashable] = {}

    def own_results(self, check: Check) -> list[Result]:
        if (results := self._cache.recall(check, self._answer)) is None:
            self._reads = reads = {}
            results = sorted(super().own_results(check), key=lambda r: (r.component, r.source or "", r.value or ""))
            self._reads = None
            self._cache.keep(check, reads, results)
        return results

    def outcome(self, check: Check) -> Outcome:
        if (reads := self._reads) is None:
            return super().outcome(check)
        self._reads = None
        outcome = super().outcome(check)
        self._reads, reads["outcome", check] = reads, bool(outcome)
        return outcome

    def _read(self, method: str, *arguments: Any) -> Hashable:
        answer = self._answer((method, arguments))
        if self._reads is not None:
            self._reads[method, arguments] = answer
        return answer

    def _answer(self, question: Question) -> Hashable:
        method, arguments = question
        if method == "outcome":
            return bool(self.outcome(cast(Check, arguments)))
        if (answer := self._answers.get(question)) is None:
            found = getattr(self.seen, method)(*arguments)
            answer = self._answers[question] = found if isinstance(found, bool) else tuple(found)
        return answer
