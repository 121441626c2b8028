"""Add up the matching signals for each candidate pair, and turn the sums into probabilities.

Evidence is weighed in log-odds and added up. Pairs that share an entity then compete for it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from ..rdf.terms import Term
from .entities import Pair
from .lexical_evidence import Side, comparable, name_evidence, name_weight
from .phrases import Phrase, can_match, family
from .structural_evidence import CONTRARY, StructuralEvidence, Structure, Surroundings
from .word_weights import Bag, Overlap, WordWeights

Signal = tuple[Pair, float, str]

# However unlike two names are, they may be synonyms.
_UNLIKE = -6.0
# A pair that weighs less than this is looked at again only if the structure suggests it.
_HOPELESS = -4.5
# With its surroundings weighed in, a pair below this is dropped.
_IMPLAUSIBLE = -4.0
# The least weight of a settled pair, and of one that has the name for it but stays open.
_SETTLED, _OPEN = 3.0, -2.0
_ROUNDS = 2
# The chance that an ontology says one thing twice, so that its rivals do not rule a pair out.
_DUPLICATES = 0.05


class PairScores:
    """The candidate pairs so far. A signal is a pair, a weight in log-odds and the evidence in words."""

    def __init__(self, source: Side, target: Side, exact: dict[Term, Term], synonyms: Sequence[list[Phrase]]) -> None:
        self._source, self._target, self._exact = source, target, exact
        self._taken = set(exact.values())
        self._around = Surroundings(source.ontology), Surroundings(target.ontology)
        self._implied = [cache(partial(_implied, *view)) for view in zip((source, target), self._around, strict=True)]
        self.word_weights = _word_weights(source, target, exact, synonyms)
        self._priors = _priors(source, target, exact)
        self._weights: dict[Pair, float] = {}
        self._names: dict[Pair, tuple[Phrase, Phrase]] = {}
        self._signals: dict[Pair, dict[str, tuple[float, str]]] = {}
        self._findings: dict[Pair, list[StructuralEvidence]] = {}

    def open_sides(self) -> tuple[Side, Side]:
        """The entities that no exact match has settled."""
        left, right = (
            Side(side.ontology, {iri: found for iri, found in side.phrases.items() if iri not in settled})
            for side, settled in ((self._source, self._exact), (self._target, self._taken))
        )
        return left, right

    def add(self, pair: Pair, names: Iterable[tuple[Phrase, Phrase]] = ()) -> bool:
        """Weigh a pair's names: those given, or else its first few. False if the pair cannot be a match."""
        if pair in self._weights:
            return True
        iri, other_iri = pair
        is_open = iri not in self._exact and other_iri not in self._taken
        if not (comparable(self._source, self._target, pair) if is_open else self._exact.get(iri) == other_iri):
            return False
        best = _UNLIKE
        for one, other in names or product(self._source.phrases[iri][:3], self._target.phrases[other_iri][:3]):
            overlap = self._overlap(pair, one, other)
            if (weight := name_weight(one, other, overlap, self.word_weights)) > best:
                best, self._names[pair] = weight, (one, other)
        self._weights[pair] = best
        return True

    def add_signals(self, kind: str, signals: Iterable[Signal]) -> None:
        """Add to the weight of pairs. Only the strongest signal of a kind counts for each."""
        for pair, weight, evidence in signals:
            if self.add(pair):
                known = self._signals.setdefault(pair, {})
                known[kind] = max(known.get(kind, (weight, evidence)), (weight, evidence))

    def rescore_names(self, signals: Iterable[Signal], share: float) -> None:
        """Raise the weight of names by a share of what another comparison gives. It is not added as new evidence."""
        gains = ((p, weight - self._weights[p], evidence) for p, weight, evidence in signals if self.add(p))
        self.add_signals("meaning", ((pair, share * gain, evidence) for pair, gain, evidence in gains if gain > 0))

    def chances(self, doubt: float) -> dict[Pair, float]:
        """The probability of each pair. `doubt` scales negative structural evidence, which needs reliable matches."""
        hopeful = {pair: weight for pair in self._weights if (weight := self._alone(pair)) > _HOPELESS}
        chances = _marginals(hopeful)
        for _ in range(_ROUNDS):
            structure = Structure(*self._around, dict(pair for pair, chance in chances.items() if chance > 0.5))
            codes = list(structure.abbreviations())
            self.add_signals("code", codes)
            suggested = (*structure.suggestions(), *(signal[0] for signal in codes))
            hopeful |= {pair: self._alone(pair) for pair in suggested if self.add(pair)}
            self._findings, weights = {}, {}
            for pair, weight in hopeful.items():
                findings = structure.findings(pair)
                for finding in findings:
                    weight += finding.weight if finding.weight > 0 else doubt * finding.weight
                is_exact = self._exact.get(pair[0]) == pair[1]
                if is_exact or weight > _IMPLAUSIBLE:
                    self._findings[pair] = findings
                    weights[pair] = max(weight, _SETTLED if self.is_settled(pair) else _OPEN) if is_exact else weight
            chances = _marginals(weights)
        return chances

    def is_settled(self, pair: Pair) -> bool:
        """Properties of one name are not settled while their domains or ranges disagree."""
        if self._exact.get(pair[0]) != pair[1]:
            return False
        return pair[0] == pair[1] or all(finding.weight > CONTRARY for finding in self._findings[pair])

    def evidence(self, pair: Pair) -> Iterator[str]:
        if pair in self._names:
            yield name_evidence(*self._names[pair], self._overlap(pair, *self._names[pair]))
        yield from (wording for _, wording in self._signals.get(pair, {}).values())
        source, target = self._source.ontology, self._target.ontology
        for finding in self._findings[pair]:
            yield finding.wording.format(f"'{source.label(finding.source)}'", f"'{target.label(finding.target)}'")

    def _overlap(self, pair: Pair, one: Phrase, other: Phrase) -> Overlap:
        if one.key == other.key:
            return Overlap(1, (), (), ())
        return self.word_weights.overlap(one.words, other.words, self._implied[0](pair[0]), self._implied[1](pair[1]))

    def _alone(self, pair: Pair) -> float:
        weight = self._weights[pair] + self._priors[family(self._source.ontology.entities[pair[0]])]
        return weight + sum(signal[0] for signal in self._signals[pair].values()) if pair in self._signals else weight


def _word_weights(source: Side, target: Side, exact: dict[Term, Term], synonyms: Sequence[list[Phrase]]) -> WordWeights:
    groups = [found + target.phrases[exact[iri]] if iri in exact else found for iri, found in source.phrases.items()]
    numbers = {exact[iri]: number for number, iri in enumerate(source.phrases) if iri in exact}
    for iri, found in target.phrases.items():
        if iri not in numbers:
            numbers[iri] = len(groups)
            groups.append(found)
    bags = [dict.fromkeys([phrase.bag for phrase in group]) for group in (*groups, *synonyms)]
    return WordWeights(bags, (range(len(source.phrases)), numbers.values(), range(len(groups), len(bags))))


def _implied(side: Side, around: Surroundings, iri: Term) -> Bag:
    """The words in the names just above an entity, or at the ends of a property."""
    entity = side.ontology.entities[iri]
    context = (*around.near(iri), *entity.domains, *entity.ranges)
    return Bag().union(*[found[0].bag for term in context if (found := side.phrases.get(term))])


def _priors(source: Side, target: Side, exact: dict[Term, Term]) -> dict[str, float]:
    """The more of two ontologies matches exactly, the likelier it is that the rest matches too. A third is neutral."""
    sizes, other_sizes = (Counter(map(family, side.ontology.entities.values())) for side in (source, target))
    matched = Counter(family(source.ontology.entities[iri]) for iri in exact)
    rivals = {kind: sum(size for other, size in other_sizes.items() if can_match(kind, other)) for kind in sizes}
    odds = {kind: (matched[kind] + 3) / (max(min(sizes[kind], rivals[kind]) - matched[kind], 0) + 7) for kind in sizes}
    return {kind: min(max(math.log(2 * odds[kind]) / 2, -1.5), 1) for kind in sizes}


def _marginals(weights: dict[Pair, float]) -> dict[Pair, float]:
    """The chance of each pair if no entity has two counterparts, by belief propagation."""
    rows, columns = (_numbered([pair[end] for pair in weights]) for end in (0, 1))
    odds = np.exp(np.minimum(np.fromiter(weights.values(), float), 20))
    claims = odds
    for _ in range(20):
        offers = odds / (1 + np.bincount(rows, claims)[rows] - claims)
        claims = odds / (1 + np.bincount(columns, offers)[columns] - offers)
    exclusive = claims / (1 + np.bincount(rows, claims)[rows])
    chances = (1 - _DUPLICATES) * exclusive + _DUPLICATES * odds / (1 + odds)
    return dict(zip(weights, chances.tolist(), strict=True))


def _numbered(terms: list[Term]) -> np.ndarray:
    numbers = {term: number for number, term in enumerate(terms)}
    return np.fromiter(map(numbers.__getitem__, terms), np.int64)
