"""The blackboard: a run's questions, the models' answers, and the probabilities that follow from them."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .model_reliability import EXAMPLES, Answered, Reliability, for_proposals, link_accuracy, reliability
from .questions import NO, YES, AlignmentQuestion, Judgement, Model, Task
from .relations import EXACT, relation_named

# The chance of a pair that the evidence did not find, before a model chooses it.
_UNFOUND = 0.01
# Below `VERY_LIKELY`, so that a model's word alone makes no axiom.
_MODEL_ALONE = 0.85


class Blackboard:
    """A snapshot of questions and answers. Each answer is weighed by its model's reliability so far.

    Matches are asked about by term, and ruled on by pair. An answer about a term is a yes to the pair that it
    chooses, and a no to the other candidates that were shown. It says nothing of any other pair.
    """

    def __init__(self, questions: Iterable[AlignmentQuestion], answers: Iterable[Sequence]) -> None:
        self.questions = {question.id: question for question in questions}
        self.about = {q.subject: q for q in self.questions.values() if q.is_about_term}
        self.answers: dict[Model, dict[str, Judgement]] = {"local": {}, "api": {}}
        for answer in (Judgement(*stored) for stored in answers):
            question = self.questions.get(answer.question)
            # A person's decision can change the options of a placement after it was asked.
            if question and answer.option in (None, *question.prior):
                self.answers[answer.model][answer.question] = answer
                if question.is_about_term and answer.term:
                    proposal = _proposal(question, answer)
                    self.questions.setdefault(proposal.id, proposal)
        self.reliability = cache(self._reliability)
        self._for_proposals, self._link_accuracy = cache(self._proposal_reliability), cache(self._links_right)

    def of(self, task: Task, *, probes: bool = False) -> list[AlignmentQuestion]:
        """The questions that get a ruling, or else the probes."""
        found = (q for q in self.questions.values() if q.task == task and not q.is_about_term)
        return [question for question in found if (question.truth is not None) == probes]

    def pairs_of(self, question: AlignmentQuestion) -> Sequence[AlignmentQuestion]:
        """The questions that an answer to this one decides."""
        return self._pairs.get(question.subject, ()) if question.is_about_term else [question]

    def asked_as(self, question: AlignmentQuestion) -> AlignmentQuestion:
        """The question that a model gets for this one."""
        return self.about.get(question.subject, question) if question.task == "match" else question

    @cached_property
    def _pairs(self) -> dict[Term, list[AlignmentQuestion]]:
        return grouped((question.subject, question) for question in self.of("match"))

    def settled(self, accept: float) -> dict[Term, Term]:
        """The source term of each target term that the evidence has matched beyond asking."""
        sure = (q for q in self.of("match") if q.relation == EXACT and q.prior[YES] >= accept)
        return {question.object: question.subject for question in sure if question.subject not in self.about}

    def unasked_probes(self, task: Task, models: Iterable[Model]) -> list[AlignmentQuestion]:
        asked = [self.answers[model] for model in models]
        return [probe for probe in self.of(task, probes=True) if not any(probe.id in given for given in asked)]

    def test_of(self, task: Task) -> Task:
        """The task whose probes measure a model for this one. Small ontologies can have too few of their own."""
        return task if len(self.of(task, probes=True)) >= EXAMPLES else "match"

    def answered(self, model: Model, task: Task, *, probes: bool = False) -> list[Answered]:
        given = ((self.questions[id], answer.option) for id, answer in self.answers[model].items())
        return [(q, option) for q, option in given if option and q.task == task and (q.truth is not None) == probes]

    def _reliability(self, model: Model, task: Task) -> Reliability | None:
        if not self.answers[model]:
            return None
        found = (q for q in self.of(task) if not q.proposed and q.relation == EXACT)
        said = [(q.doubted, answer.option) for q in found if (answer := self._said(model, q)) and answer.option]
        return reliability(self.answered(model, self.test_of(task), probes=True), said)

    def _said(self, model: Model, question: AlignmentQuestion) -> Judgement | None:
        """A model's answer to this very question, or else what its answer about the term says of it."""
        asked, given = self.asked_as(question), self.answers[model]
        own, answer = given.get(question.id), given.get(asked.id)
        if (own and own.option) or not (answer and answer.option):
            return own
        if (answer.term, answer.relation) == (question.object, question.relation):
            return answer._replace(option=YES)
        # A term can have several broader ones, so to choose one is no answer about another.
        is_denied = question.relation == EXACT or answer.term in ("", question.object)
        was_shown = question.object in asked.options
        return answer._replace(option=NO) if question.proposed or (was_shown and is_denied) else None

    def heard(self, question: AlignmentQuestion) -> Judgement | None:
        """The answer that counts: that of the highest tier which gave one and can be trusted."""
        for model in ("api", "local"):
            answer = self._said(model, question) if self.answers[model] else None
            if answer and answer.option and self.reliability(model, question.task):
                return answer
        return None

    def belief(self, question: AlignmentQuestion) -> dict[str, float]:
        """The chance of each option, given the evidence and the answers."""
        answer = self.heard(question)
        if not (answer and (trusted := self.reliability(answer.model, question.task))):
            return question.prior
        belief = trusted.posterior(question.doubted, str(answer.option))
        if question.task != "match" or answer.option == NO or question.subject not in self.about:
            return belief
        stated = answer.confidence or 1
        chance = max(belief[YES], min(self._alone(question, answer.model) * stated, _MODEL_ALONE))
        # No surer than the model says that it is, but for what the evidence adds.
        chance = min(chance, 1 - (1 - stated) * question.prior[NO])
        return {YES: chance, NO: 1 - chance}

    def _alone(self, question: AlignmentQuestion, model: Model) -> float:
        """The chance of the pair that a model chose, whatever the evidence thinks of it."""
        if question.relation != EXACT:
            return self._link_accuracy(model)
        trusted = self._for_proposals(model)
        return trusted.posterior(self.about[question.subject], YES)[YES] if trusted else 0.0

    def _proposal_reliability(self, model: Model) -> Reliability | None:
        """From the terms that the evidence has no likely counterpart for."""
        open_terms = [
            (question, option)
            for question, option in self.answered(model, "match")
            if question.is_about_term and all(pair.prior[YES] <= 0.5 for pair in self.pairs_of(question))
        ]
        trusted = self.reliability(model, "match")
        return trusted and for_proposals(trusted, self.answered(model, "match", probes=True), open_terms)

    def _links_right(self, model: Model) -> float:
        probes, given = self.answered(model, "match", probes=True), self.answers[model]
        right = [(given[p.id].term, given[p.id].relation) == (p.object, p.link) for p, _ in probes if p.link]
        trusted = self.reliability(model, "match")
        return link_accuracy(trusted, right) if trusted else 0.0

    def comparisons(self) -> list[tuple[float, bool]]:
        """For each open question that both models answered, the local confidence and whether they agreed."""
        pairs = ((local, self.answers["api"].get(id)) for id, local in self.answers["local"].items())
        return [
            (local.confidence, local.option == api.option and (local.option != YES or local.term == api.term))
            for local, api in pairs
            if local.option and api and api.option and self.questions[local.question].truth is None
        ]


def _proposal(question: AlignmentQuestion, answer: Judgement) -> AlignmentQuestion:
    prior, relation = {YES: _UNFOUND, NO: 1 - _UNFOUND}, relation_named(answer.relation) or EXACT
    return AlignmentQuestion("match", question.subject, answer.term, prior, {}, relation=relation, proposed=True)
