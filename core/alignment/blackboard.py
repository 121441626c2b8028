"""The blackboard: a run's questions, the models' answers, and the probabilities that follow from them."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .model_reliability import EXAMPLES, Answered, Reliability, normalised, reliability
from .questions import NO, YES, AlignmentQuestion, Judgement, Model, Task

# What is left for "none of these candidates", however sure the evidence is of one of them.
_UNMATCHED = 0.02


class Blackboard:
    """A snapshot of questions and answers. Each answer is weighed by its model's reliability so far."""

    def __init__(self, questions: Iterable[AlignmentQuestion], answers: Iterable[Sequence]) -> None:
        self.questions = {question.id: question for question in questions}
        self.answers: dict[Model, dict[str, Judgement]] = {"local": {}, "api": {}}
        for answer in (Judgement(*stored) for stored in answers):
            # A person's decision can change the options of a placement after it was asked.
            if answer.question in self.questions and answer.option in (None, *self.questions[answer.question].prior):
                self.answers[answer.model][answer.question] = answer
        self.reliability = cache(self._reliability)

    def of(self, task: Task, *, probes: bool = False) -> list[AlignmentQuestion]:
        return [q for q in self.questions.values() if q.task == task and (q.truth is not None) == probes]

    def unasked_probes(self, task: Task, models: Iterable[Model]) -> list[AlignmentQuestion]:
        asked = [self.answers[model] for model in models]
        return [probe for probe in self.of(task, probes=True) if not any(probe.id in given for given in asked)]

    def test_of(self, task: Task) -> Task:
        """The task whose probes measure a model for this one. Small ontologies can have too few of their own."""
        return task if len(self.of(task, probes=True)) >= EXAMPLES else "match"

    def answered(self, model: Model, task: Task, *, probes: bool = False) -> list[Answered]:
        given = ((question, self.answers[model].get(question.id)) for question in self.of(task, probes=probes))
        return [(question, answer.option) for question, answer in given if answer and answer.option]

    def _reliability(self, model: Model, task: Task) -> Reliability | None:
        if not self.answers[model]:
            return None
        return reliability(self.answered(model, self.test_of(task), probes=True), self.answered(model, task))

    def heard(self, question: AlignmentQuestion) -> Judgement | None:
        """The answer that counts: that of the highest tier which gave one and can be trusted."""
        for model in ("api", "local"):
            answer = self.answers[model].get(question.id)
            if answer and answer.option and self.reliability(model, question.task):
                return answer
        return None

    def likelihood(self, question: AlignmentQuestion) -> dict[str, float]:
        answer = self.heard(question)
        trusted = answer and self.reliability(answer.model, question.task)
        return trusted.likelihood(question, str(answer.option)) if answer and trusted else {}

    def belief(self, question: AlignmentQuestion) -> dict[str, float]:
        """The chance of each option, given the evidence and the answers."""
        likelihood = self.likelihood(question)
        weights = {option: prior * likelihood.get(option, 1.0) for option, prior in question.prior.items()}
        if question.task == "match" and not question.exact:
            weights[YES] *= self._room(question, 0) * self._room(question, 1)
        return weights if weights == question.prior else normalised(weights)

    def _room(self, question: AlignmentQuestion, end: int) -> float:
        """A factor on a match's odds from the answers about its rivals, since a term has one counterpart at most."""
        term = (question.subject, question.object)[end]
        rivals = [rival for rival in self._rivals[end, term] if rival is not question]
        odds = [given[YES] / given[NO] if (given := self.likelihood(rival)) else 1.0 for rival in rivals]
        if all(factor == 1 for factor in odds):
            return 1.0
        chances = [rival.prior[YES] for rival in rivals]
        free = max(1 - question.prior[YES] - sum(chances), _UNMATCHED)
        return (free + sum(chances)) / (free + sum(p * factor for p, factor in zip(chances, odds, strict=True)))

    @cached_property
    def _rivals(self) -> dict[tuple[int, Term], list[AlignmentQuestion]]:
        return grouped((end, q) for q in self.of("match") for end in ((0, q.subject), (1, q.object)))

    def comparisons(self) -> list[tuple[float, bool]]:
        """For each open question that both models answered, the local confidence and whether they agreed."""
        pairs = ((local, self.answers["api"].get(id)) for id, local in self.answers["local"].items())
        return [
            (local.confidence, local.option == api.option)
            for local, api in pairs
            if local.option and api and api.option and self.questions[local.question].truth is None
        ]
