"""Estimate how often a model is right, and weigh its answers against the evidence accordingly."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from .questions import NO, YES, AlignmentQuestion

# Above every confidence, so that no local answer is kept.
NEVER = 1.01
AGREEMENT, EXAMPLES = 0.9, 10
# The chance that a model which guesses passes a test.
MOST_GUESSING_CHANCE = 0.01
_BEST = 0.95
_POOLED = 4  # how many answers' weight the overall rate has in each of its two parts
_FITS = 12
_LEAST_CREDIT = 0.25
_INERTIA = 8  # how many answers' weight the evidence's own odds have

Answered = tuple[AlignmentQuestion, str]
_Weighed = tuple[AlignmentQuestion, str, dict[str, float]]  # with the chance that each option is the truth


@dataclass(frozen=True)
class Reliability:
    """How often a model is right when something holds, and when nothing does."""

    sensitivity: float
    specificity: float
    # What is left of the evidence's odds on the questions asked, if the answers show that it overstates them.
    credit: float = 1.0

    def likelihood(self, question: AlignmentQuestion, answer: str) -> dict[str, float]:
        """For each option, how much this answer speaks for it."""
        others = max(len(question.prior) - 1, 1)

        def chance(truth: str, right: float) -> float:
            return right if truth == answer else (1 - right) / others

        held = {truth: self.credit * chance(truth, self.sensitivity) for truth in question.prior}
        return held | {question.fallback: chance(question.fallback, self.specificity)}

    def posterior(self, question: AlignmentQuestion, answer: str) -> dict[str, float]:
        likelihood = self.likelihood(question, answer)
        return normalised({truth: prior * likelihood[truth] for truth, prior in question.prior.items()})

    def value(self, question: AlignmentQuestion) -> float:
        """How much asking raises the chance of a right decision. It is 0 if no answer could change the decision."""
        likelihoods = (replace(self, credit=1.0).likelihood(question, answer) for answer in question.prior)
        asked = sum(max(p * given[truth] for truth, p in question.prior.items()) for given in likelihoods)
        return asked - max(question.prior.values())


def normalised(weights: dict[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {option: weight / total for option, weight in weights.items()}


def guessing_chance(probes: Sequence[Answered]) -> float:
    """The chance of getting this many probes right by guessing, or by always giving one answer."""
    if not probes:
        return 1.0
    asked, right = len(probes), sum(answer == probe.truth for probe, answer in probes)
    commonest = Counter(probe.truth for probe, _ in probes).most_common(1)[0][1]
    p = max(commonest, sum(1 / len(probe.prior) for probe, _ in probes)) / asked
    if p >= 1:
        return 1.0
    ways = (math.lgamma(asked + 1) - math.lgamma(k + 1) - math.lgamma(asked - k + 1) for k in range(right, asked + 1))
    return sum(math.exp(w + k * math.log(p) + (asked - k) * math.log1p(-p)) for k, w in enumerate(ways, right))


def reliability(probes: Sequence[Answered], others: Sequence[Answered] = ()) -> Reliability | None:
    """None unless the model beats guessing on the probes, and still does once its other answers are counted.

    Probes are easier than open questions. So the others count too, each by the chance that it was right (expectation
    maximisation): a model that passes and then says yes to everything is soon worth nothing.
    """
    if guessing_chance(probes) > MOST_GUESSING_CHANCE:
        return None
    known = [(probe, answer, {str(probe.truth): 1.0}) for probe, answer in probes]
    fitted = _rates(known)
    for _ in range(_FITS if others else 0):
        weighed = [(question, answer, fitted.posterior(question, answer)) for question, answer in others]
        fitted = replace(_rates([*known, *weighed]), credit=_credit(weighed, fitted.credit))
    chance = sum(1 / len(probe.prior) for probe, _ in probes) / len(probes)
    return fitted if min(fitted.sensitivity, fitted.specificity) > chance else None


def for_proposals(trusted: Reliability, probes: Sequence[Answered], terms: Sequence[Answered]) -> Reliability:
    """How far to trust a counterpart that only the model sees, from its answers about terms with no likely one.

    No evidence checks such an answer. So the probes set the rate of false ones, or else the surplus of a model that
    finds more counterparts than there can well be.
    """
    on_probes = _rates((probe, answer, {str(probe.truth): 1.0}) for probe, answer in probes).specificity
    surplus = sum((answer == YES) - question.prior[YES] for question, answer in terms)
    plausible = 1 - surplus / (sum(question.prior[NO] for question, _ in terms) + _POOLED)
    return Reliability(trusted.sensitivity, min(trusted.specificity, on_probes, plausible))


def link_accuracy(trusted: Reliability, probes: Sequence[bool]) -> float:
    """How often a model's broader or narrower term is right, from which of the probes for that it got right."""
    if 2 * sum(probes) < len(probes):
        return 0.0
    overall = (trusted.sensitivity + trusted.specificity) / 2
    return (sum(probes) + _POOLED * overall) / (len(probes) + _POOLED)


def _credit(answers: Sequence[_Weighed], credit: float) -> float:
    """The next estimate of `Reliability.credit`. It is never above 1, since models lean towards yes."""
    holding = sum(1 - truth[question.fallback] for question, _, truth in answers)
    against = [question.prior[question.fallback] for question, _, _ in answers]
    expected = sum(credit * (1 - p) / (credit * (1 - p) + p) for p in against)
    return min(max(credit * (holding + _INERTIA) / (expected + _INERTIA * credit), _LEAST_CREDIT), 1.0)


def _rates(answers: Iterable[_Weighed]) -> Reliability:
    seen, right = [0.0, 0.0], [0.0, 0.0]
    for question, answer, truth in answers:
        nothing = truth.get(question.fallback, 0.0)
        seen[0] += 1 - nothing
        seen[1] += nothing
        right[answer == question.fallback] += truth.get(answer, 0.0)
    overall = (sum(right) + 0.5) / (sum(seen) + 1)
    return Reliability(*(min((r + _POOLED * overall) / (n + _POOLED), _BEST) for r, n in zip(right, seen, strict=True)))


def local_trust(comparisons: Iterable[tuple[float, bool]]) -> float:
    """The lowest confidence from which the local model agreed with the API model often enough, or NEVER.

    >>> local_trust([(0.9, True)] * 10 + [(0.6, False)] * 5)
    0.9
    """
    ranked = sorted(comparisons, reverse=True)
    agreed = accumulate(agrees for _, agrees in ranked)
    at_least = {
        confidence: (right, n) for n, ((confidence, _), right) in enumerate(zip(ranked, agreed, strict=True), 1)
    }
    return min((c for c, (right, n) in at_least.items() if n >= EXAMPLES and right / n >= AGREEMENT), default=NEVER)
