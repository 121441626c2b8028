"""Choose which alignment questions are worth asking, of which model, and in which batches."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .blackboard import Blackboard
from .model_reliability import MOST_GUESSING_CHANCE, Reliability, guessing_chance
from .questions import AlignmentQuestion, Model, Task
from .relations import EXACT

Policy = Literal["routed", "capped", "local", "api", "evidence"]

MODELS: Mapping[Policy, tuple[Model, ...]] = {
    "routed": ("local", "api"),
    "capped": ("local", "api"),
    "local": ("local",),
    "api": ("api",),
    "evidence": (),
}
TEST_SIZE = 20
# A first test that guessing would pass more often than this is not worth a second.
_HOPELESS = 0.3
_PROBE_SHARE = 20  # one question in this many tests the model further
# Asking stops where it takes more questions than this to mend one decision.
QUESTIONS_PER_GAIN = 100
# Of the counterparts that the evidence may have missed, the share that a question brings up.
_PROPOSAL_SHARE = 0.25
_LINKS_PER_GAIN = 10


@dataclass(frozen=True)
class RoutingRules:
    accept: float = 0.95
    reject: float = 0.05
    local_trust: float = 0.8
    audit: float = 0.1
    round_size: int = 160
    local_batch: int = 8
    api_batch: int = 20

    def batch(self, model: Model) -> int:
        return self.local_batch if model == "local" else self.api_batch

    def is_open(self, question: AlignmentQuestion) -> bool:
        """Whether the evidence leaves it to a model."""
        best = max((p for option, p in question.prior.items() if option != question.fallback), default=0.0)
        return not question.exact and self.reject < best < self.accept


class QuestionRound(NamedTuple):
    task: Task
    questions: list[str]  # the most valuable first


def next_test(board: Blackboard, model: Model, task: Task, rules: RoutingRules) -> list[AlignmentQuestion]:
    """The probes to ask before any open question: whole batches, and a second lot if the first leaves doubt."""
    task = board.test_of(task)
    size = -(-TEST_SIZE // rules.batch(model)) * rules.batch(model)
    unasked = board.unasked_probes(task, [model])
    asked, chance = (
        len(board.of(task, probes=True)) - len(unasked),
        guessing_chance(board.answered(model, task, probes=True)),
    )
    return unasked[:size] if asked == 0 or (asked <= size and MOST_GUESSING_CHANCE < chance <= _HOPELESS) else []


def open_questions(
    board: Blackboard, task: Task, rules: RoutingRules, is_decided: Callable[[AlignmentQuestion], bool]
) -> list[AlignmentQuestion]:
    """The questions that no model has been asked, and that neither the evidence nor a person has settled."""
    # A run that release 0.1.0 began has questions about pairs alone.
    by_term = task == "match" and board.about
    questions = board.about.values() if by_term else filter(rules.is_open, board.of(task))
    return [q for q in questions if not (is_decided(q) or any(q.id in given for given in board.answers.values()))]


def worth_asking(
    board: Blackboard, questions: Sequence[AlignmentQuestion], model: Model
) -> list[tuple[float, AlignmentQuestion]]:
    """The questions whose answer may change a decision, each after its value, the highest first."""
    valued = ((_value(board, q, trusted), q) for q in questions if (trusted := board.reliability(model, q.task)))
    return sorted((pair for pair in valued if pair[0] * QUESTIONS_PER_GAIN >= 1), key=lambda pair: -round(pair[0], 9))


def _value(board: Blackboard, question: AlignmentQuestion, trusted: Reliability) -> float:
    """For a term, the value of an answer about each of its pairs, and of the counterpart that it may bring up."""
    value = sum(trusted.value(pair.doubted) for pair in board.pairs_of(question))
    return value + _PROPOSAL_SHARE * trusted.value(question) if question.is_about_term else value


def next_round(
    board: Blackboard, waiting: Mapping[Task, Sequence[AlignmentQuestion]], models: Sequence[Model], rules: RoutingRules
) -> QuestionRound | None:
    """The most valuable questions of the task that has the most to gain, with a few more probes among them."""
    ranked: dict[Task, list[tuple[float, AlignmentQuestion]]] = {}
    for task, questions in waiting.items():
        trusted: list[Model] = [model for model in models if board.reliability(model, task)]
        if trusted and (valued := worth_asking(board, questions, trusted[-1])):
            ranked[task] = valued
    if not ranked:
        return None
    task = max(ranked, key=lambda task: sum(value for value, _ in ranked[task][: rules.api_batch]))
    # The target terms that are shown with questions about terms would give a probe away.
    chosen, probes = [], [] if task == "match" else board.unasked_probes(task, models)
    for _, question in ranked[task]:
        if len(chosen) % _PROBE_SHARE == _PROBE_SHARE - 1 and probes:
            chosen.append(probes.pop(0).id)
        chosen.append(question.id)
    return QuestionRound(task, chosen[: rules.round_size])


def escalated(
    board: Blackboard, round: QuestionRound, trust: float, rules: RoutingRules
) -> tuple[list[AlignmentQuestion], list[AlignmentQuestion]]:
    """The questions that the local model did not settle, and the audit: a random share of those that it did."""
    doubtful, kept = [], []
    for id in round.questions:
        question, answer = board.questions[id], board.answers["local"].get(id)
        is_kept = answer and answer.option and answer.confidence >= trust and question.truth is None
        (kept if is_kept else doubtful).append(question)
    draw = random.Random(round.questions[0])
    return doubtful, draw.sample(kept, min(int(len(kept) * rules.audit + draw.random()), len(kept)))


def batches(questions: Sequence[AlignmentQuestion], size: int) -> list[list[AlignmentQuestion]]:
    """Earlier batches hold earlier questions, but a question's place in its batch gives nothing away."""
    cut = [questions[start : start + size] for start in range(0, len(questions), size)]
    return [random.Random(batch[0].id).sample(batch, len(batch)) for batch in cut]


def no_longer_pays(board: Blackboard, round: QuestionRound) -> bool:
    """Whether a round's answers changed so few decisions that the less valuable rest cannot pay."""
    heard = [q for id in round.questions if (q := board.questions[id]).truth is None and board.heard(q)]
    changes = (q for asked in heard for q in board.pairs_of(asked) if _best(board.belief(q)) != _best(q.prior))
    changed = sum(1 if question.relation == EXACT else 1 / _LINKS_PER_GAIN for question in changes)
    return len(heard) >= QUESTIONS_PER_GAIN and changed * QUESTIONS_PER_GAIN < len(heard)


def _best(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)
