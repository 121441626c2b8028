"""Add up the evidence for each candidate pair in log-odds, and say what leaves a pair in doubt."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from ..rdf.terms import Term
from .competition import marginals
from .definition_evidence import agreement, mentions
from .entities import Entity, Pair
from .identifier_evidence import LINKED
from .lexical_evidence import comparable, name_doubt, name_evidence, same_name_features, similar_name_features
from .phrases import Phrase, Side, can_match, family, stems_of
from .structural_evidence import (
    CONTRARY,
    OTHER_ENDS,
    STATED_CODE,
    SUPPORTING,
    StructuralEvidence,
    Structure,
    Surroundings,
)
from .weights import Features, Weights, weigh
from .word_weights import Bag, Overlap, WordWeights

Signal = tuple[Pair, float, str]

# A pair that weighs less than this is looked at again only if the structure suggests it.
_HOPELESS = -5.0
# With its surroundings weighed in, a pair below this is dropped.
_IMPLAUSIBLE = -5.0
# The least weight of a settled pair.
_SETTLED = 3.0
# No match, but a close call for review: the least for a shared name in doubt, and the most for names that differ.
_OPEN = -0.4
_ROUNDS = 2
# Definitions that share less than this clash, and those that share this much bear a name out.
_CLASHING, _AGREEING = 0.05, 0.15
_SAME = Overlap(1, (), (), ())


class Reading(NamedTuple):
    """The best comparison of a pair's names: word by word, or else by meaning, which has no phrases."""

    weight: float
    features: Features
    phrases: tuple[Phrase, Phrase] | None = None
    overlap: Overlap = _SAME
    wording: str = ""


class PairScores:
    """The candidate pairs so far. A signal is a pair, a weight in log-odds and the evidence in words."""

    def __init__(
        self, source: Side, target: Side, exact: dict[Term, Term], synonyms: Sequence[list[Phrase]], weights: Weights
    ) -> None:
        self.source, self.target, self._exact, self._weights = source, target, exact, weights
        self._taken = set(exact.values())
        self.around = Surroundings(source.ontology), Surroundings(target.ontology)
        self._implied = [cache(partial(_implied, *view)) for view in zip((source, target), self.around, strict=True)]
        self.word_weights = _word_weights(source, target, exact, synonyms)
        self._priors = _priors(source, target, exact)
        self.readings: dict[Pair, Reading] = {}
        self._signals: dict[Pair, dict[str, tuple[float, str]]] = {}
        self._findings: dict[Pair, list[StructuralEvidence]] = {}
        self._agreement = cache(lambda pair: agreement(*self._entities(pair)))
        # Reads the pairs whose names cannot be compared word by word.
        self.by_meaning: Callable[[Pair], Reading | None] = lambda _: None
        # The share that counts of the structure's evidence against a pair. It needs reliable matches.
        self.reliance = 1.0
        self.totals: dict[Pair, float] = {}
        self._are_arranged_alike = True

    def open_sides(self) -> tuple[Side, Side]:
        """The entities that no exact match has settled."""
        source, target = self.source, self.target
        return source.only(source.phrases.keys() - self._exact), target.only(target.phrases.keys() - self._taken)

    def add(self, pair: Pair, names: Iterable[tuple[Phrase, Phrase]] = ()) -> bool:
        """Weigh a pair's names: those given, or else its first few. False if the pair cannot be a match."""
        if pair in self.readings:
            return True
        iri, other_iri = pair
        is_open = iri not in self._exact and other_iri not in self._taken
        if not (comparable(self.source, self.target, pair) if is_open else self._exact.get(iri) == other_iri):
            return False
        names = names or product(self.source.phrases[iri][:3], self.target.phrases[other_iri][:3])
        best = max(
            [self._read(pair, *both) for both in names], key=lambda one: one.weight, default=Reading(_HOPELESS, {})
        )
        if "same name" not in best.features and (meant := self.by_meaning(pair)):
            best = meant if best.overlap.left or best.overlap.right or meant.weight > best.weight else best
        self.readings[pair] = best
        return True

    def add_signals(self, kind: str, signals: Iterable[Signal]) -> None:
        """Add to the weight of pairs. Only the strongest signal of a kind counts for each."""
        for pair, weight, evidence in signals:
            if self.add(pair):
                known = self._signals.setdefault(pair, {})
                known[kind] = max(known.get(kind, (weight, evidence)), (weight, evidence))

    def rescore_names(self, signals: Iterable[Signal], share: float) -> None:
        """Raise the weight of names by a share of what another comparison gives. It is not added as new evidence."""
        gains = ((p, weight - self.readings[p].weight, evidence) for p, weight, evidence in signals if self.add(p))
        self.add_signals("meaning", ((pair, share * gain, evidence) for pair, gain, evidence in gains if gain > 0))

    def are_siblings(self, pair: Pair) -> bool:
        """Whether two names are alike but for words that nothing shows to mean the same.

        Texts about such a pair are alike too, so their likeness is no evidence.
        """
        if not self.add(pair):
            return False
        (one, other), overlap = self._entities(pair), self.readings[pair].overlap
        differ = bool(overlap.left and overlap.right) and overlap.score >= 0.4
        return differ and not mentions(one, overlap.right) and not mentions(other, overlap.left)

    def chances(self) -> dict[Pair, float]:
        """The probability of each pair, before its doubts are counted."""
        hopeful = {pair: weight for pair in self.readings if (weight := self._alone(pair)) > _HOPELESS}
        chances = marginals(hopeful)
        for _ in range(_ROUNDS):
            structure = Structure(*self.around, dict(pair for pair, chance in chances.items() if chance > 0.5))
            codes = list(structure.abbreviations())
            self.add_signals(
                "code", ((p, weight - self.readings[p].weight, why) for p, weight, why in codes if self.add(p))
            )
            suggested = (*structure.suggestions(), *(signal[0] for signal in codes))
            hopeful |= {pair: self._alone(pair) for pair in suggested if self.add(pair)}
            self._findings, self.totals = {}, {}
            for pair, weight in hopeful.items():
                findings = structure.findings(pair)
                for finding in findings:
                    weight += self._weights[finding.feature] * self._value(finding)
                if self._exact.get(pair[0]) == pair[1] or weight > _IMPLAUSIBLE:
                    self._findings[pair], self.totals[pair] = findings, weight
            self._are_arranged_alike = structure.mostly_bears_out(
                {p: self._findings.get(p, []) for p in self._exact.items()}
            )
            chances = marginals({pair: self._bounded(pair, weight) for pair, weight in self.totals.items()})
        return chances

    def features(self, pair: Pair) -> Features:
        """All that the table of weights is applied to."""
        features = self.readings[pair].features | self._definition_features(pair)
        for finding in self._findings[pair]:
            features[finding.feature] = features.get(finding.feature, 0) + self._value(finding)
        return features

    def narrower_ends(self, pair: Pair) -> set[int]:
        """Which of two properties has a narrower domain or range: 0 for the source, 1 for the target."""
        return {finding.narrower for finding in self._findings[pair] if finding.narrower is not None}

    def is_settled(self, pair: Pair) -> bool:
        return self._exact.get(pair[0]) == pair[1] and not self.doubt(pair)

    def doubt(self, pair: Pair) -> str:
        """Why a person should look at a pair, however likely it is. An identifier leaves no doubt."""
        signals, reading = self._signals.get(pair, {}), self.readings[pair]
        if signals.get("identifier", (0,))[0] >= LINKED:
            return ""
        if "code" in signals:
            return "" if self._alone(pair) >= STATED_CODE - 0.01 else "nothing confirms the abbreviation"
        if any(entity.borrowed for entity in self._entities(pair)):
            return "one of the two belongs to another vocabulary, and is only mentioned"
        if not reading.phrases:
            return "the names were compared only by meaning"
        if "same name" not in reading.features and (doubt := name_doubt(*reading.phrases, reading.overlap)):
            return doubt
        if "definitions clash" in self._definition_features(pair):
            return "the definitions have nothing in common"
        return self._structural_doubt(pair) if self.reliance == 1 else ""

    def _structural_doubt(self, pair: Pair) -> str:
        (one, other), features = self._entities(pair), self.features(pair)
        if not OTHER_ENDS.isdisjoint(features):
            return "the domains or ranges differ"
        is_told = not self._signals.get(pair, {}).keys().isdisjoint(("definition", "instances", "identifier"))
        if is_told or features.get("definitions agree", 0) >= _AGREEING or not SUPPORTING.isdisjoint(features):
            return ""
        # One word often has several senses. A longer name seldom has, and ontologies may just be arranged differently.
        is_long = "same name" in features and "same name: one word" not in features and family(one) == "class"
        if is_long and not self._are_arranged_alike:
            return ""
        if "branches differ" in features or "parents unrelated" in features:
            return "the parents differ"
        # Where few names are shared, one that is may well be shared by chance.
        is_placed = any(entity.parents or entity.wholes or entity.domains for entity in (one, other))
        is_alone = self._priors[family(one)] < 0 and is_placed and features.get("ends match", 0) < 2
        return "little but the name agrees" if is_alone else ""

    def evidence(self, pair: Pair) -> Iterator[str]:
        reading = self.readings[pair]
        if reading.wording or (reading.phrases and reading.overlap.score > 0):
            yield name_evidence(*reading.phrases, reading.overlap) if reading.phrases else reading.wording
        yield from (wording for _, wording in self._signals.get(pair, {}).values())
        source, target = self.source.ontology, self.target.ontology
        for finding in self._findings[pair]:
            if finding.wording:
                yield finding.wording.format(f"'{source.label(finding.source)}'", f"'{target.label(finding.target)}'")

    def _entities(self, pair: Pair) -> tuple[Entity, Entity]:
        return self.source.ontology.entities[pair[0]], self.target.ontology.entities[pair[1]]

    def _read(self, pair: Pair, one: Phrase, other: Phrase) -> Reading:
        source, target = self._entities(pair)
        prior = self._priors[family(source)]
        if one.key == other.key:
            overlap, features = _SAME, same_name_features(one, other, source, target)
            features["same name: ontologies overlap"] = prior
        else:
            implied = self._implied[0](pair[0]), self._implied[1](pair[1])
            overlap = self.word_weights.overlap(one.words, other.words, *implied)
            features = similar_name_features(one, other, overlap, self.word_weights)
            features["similar names: ontologies overlap"] = prior
            if family(source) != "class":
                features[
                    "similar names: property" if one.bag == other.bag or overlap.swaps else "word added: property"
                ] = 1
        return Reading(weigh(features, self._weights), features, (one, other), overlap)

    def _definition_features(self, pair: Pair) -> Features:
        shared = self._agreement(pair)
        if shared is None or "definition" in self._signals.get(pair, ()) or self.are_siblings(pair):
            return {}
        return {"definitions agree": shared} if shared >= _CLASHING else {"definitions clash": 1}

    def _value(self, finding: StructuralEvidence) -> float:
        return finding.value * self.reliance if finding.feature in CONTRARY else finding.value

    def _alone(self, pair: Pair) -> float:
        weight = self.readings[pair].weight + weigh(self._definition_features(pair), self._weights)
        return weight + sum(signal[0] for signal in self._signals[pair].values()) if pair in self._signals else weight

    def _bounded(self, pair: Pair, weight: float) -> float:
        features = self.readings[pair].features
        if "words differ" in features or ("no word in common" in features and "word read as: same start" in features):
            # Siblings have the same parents too, so only what is below the two, or says so outright, makes them one.
            is_shown = pair in self._signals or any(found.feature == "children match" for found in self._findings[pair])
            return weight if is_shown else min(weight, _OPEN)
        if self._exact.get(pair[0]) != pair[1] or weight >= _SETTLED:
            return weight
        return max(weight, _OPEN) if self.doubt(pair) else _SETTLED


def _word_weights(source: Side, target: Side, exact: dict[Term, Term], synonyms: Sequence[list[Phrase]]) -> WordWeights:
    groups = [found + target.phrases[exact[iri]] if iri in exact else found for iri, found in source.phrases.items()]
    numbers = {exact[iri]: number for number, iri in enumerate(source.phrases) if iri in exact}
    for iri, found in target.phrases.items():
        if iri not in numbers:
            numbers[iri] = len(groups)
            groups.append(found)
    bags = [dict.fromkeys([phrase.bag for phrase in group]) for group in (*groups, *synonyms)]
    stems = stems_of(phrase for group in groups for phrase in group)
    return WordWeights(bags, (range(len(source.phrases)), numbers.values(), range(len(groups), len(bags))), stems)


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
