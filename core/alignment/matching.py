"""Which entities of two ontologies are the same, and how likely, from evidence alone."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ..rdf.terms import Term
from . import clues
from .clues import Pair, Side
from .identifiers import lend_names, same_identifiers
from .lexicon import Lexicon, Overlap
from .ontology import Ontology
from .phrases import Phrase, family, languages, phrases_of, vocabulary, with_compounds_split
from .structure import Structure, Surroundings, same_shapes
from .vectors import Embed, similar_meanings

# Less likely pairs are not reported.
_PLAUSIBLE = 0.02
_ROUNDS = 2
_HOPELESS = -4.5
# However unlike two names are, they may be synonyms.
_UNLIKE = -6.0


@dataclass(frozen=True)
class Candidate:
    source: Term
    target: Term
    # Allows for the rival candidates of both entities. Above 0.5, the pair is a match unless more is learnt.
    probability: float
    # Settled by a name or an IRI that the two share with each other alone.
    exact: bool
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Matching:
    # The likeliest first.
    candidates: list[Candidate]
    notes: list[str]


def match(
    source: Ontology, target: Ontology, *, background: Sequence[Ontology] = (), embed: Embed | None = None
) -> Matching:
    """Find and weigh the plausible pairs. ``embed`` turns texts into rows of unit length."""
    spoken, other_spoken = languages(source), languages(target)
    left, right = _sides(source, target, spoken, other_spoken)
    synonyms = [group for ontology in background for group in lend_names((left, right), ontology)]
    same = clues.same_names(left, right)
    exact = _settled(left, right, same)
    pairs = _Pairs(left, right, exact, synonyms)
    for pair, phrases in same.items():
        pairs.add(pair, [phrases])
    pairs.search(background)

    foreign = _is_foreign(left, right, spoken, other_spoken, len(same))
    if embed:
        pairs.note("meaning", similar_meanings(*pairs.open_sides(), embed, foreign=foreign))
    elif foreign:
        shapes = same_shapes(source, target)
        pairs.note("shape", ((p, 5 * like, f"alike in their hierarchies ({like:.0%})") for p, like in shapes))
    notes = [_foreign_note(spoken, other_spoken, embedded=bool(embed))] if foreign else []
    return Matching(pairs.weigh(), notes)


def _sides(source: Ontology, target: Ontology, spoken: set[str | None], other: set[str | None]) -> tuple[Side, Side]:
    def phrases(ontology: Ontology, own: set[str | None], others: set[str | None]) -> dict[Term, list[Phrase]]:
        unwanted = own - others - {None} if None not in others and own & others else ()
        return {iri: phrases_of(entity, unwanted) for iri, entity in ontology.entities.items()}

    left, right = phrases(source, spoken, other), phrases(target, other, spoken)
    words, other_words = vocabulary(left), vocabulary(right)
    return (
        Side(source, with_compounds_split(left, words, other_words)),
        Side(target, with_compounds_split(right, other_words, words)),
    )


def _settled(source: Side, target: Side, same: dict[Pair, tuple[Phrase, Phrase]]) -> dict[Term, Term]:
    shared = {iri: iri for iri in source.phrases if iri in target.phrases}
    rest = {pair: phrases for pair, phrases in same.items() if pair[0] not in shared and pair[1] not in shared}
    return shared | dict(clues.unambiguous(rest))


def _is_foreign(source: Side, target: Side, spoken: set[str | None], other: set[str | None], same: int) -> bool:
    """Whether the two share no language. Names without a tag are judged by the words that they share."""
    if (spoken & other) - {None}:
        return False
    if None not in spoken | other:
        return True
    words, other_words = vocabulary(source.phrases), vocabulary(target.phrases)
    return 20 * len(words & other_words) < min(len(words), len(other_words))


def _foreign_note(spoken: set[str | None], other: set[str | None], *, embedded: bool) -> str:
    left, right = (", ".join(sorted(tag or "untagged" for tag in tags)) for tags in (spoken, other))
    cause = f"The two ontologies {'seem to ' if None in spoken | other else ''}share no language ({left} and {right})"
    if embedded:
        return f"{cause}, so names were compared through the embeddings. Their model must be a multilingual one."
    return f"{cause}, so names say little. Pass --embeddings with a multilingual model, or a model (--local, --api)."


class _Pairs:
    """The pairs under consideration, and the evidence for each."""

    def __init__(self, source: Side, target: Side, exact: dict[Term, Term], synonyms: list[list[Phrase]]) -> None:
        self._source, self._target, self._exact = source, target, exact
        self._taken = set(exact.values())
        self._around = Surroundings(source.ontology), Surroundings(target.ontology)
        groups = [found + target.phrases[exact[i]] if i in exact else found for i, found in source.phrases.items()]
        groups += [found for iri, found in target.phrases.items() if iri not in self._taken]
        self._lexicon = Lexicon([dict.fromkeys(phrase.bag for phrase in group) for group in groups + synonyms])
        self._implied = [_implied(side, around) for side, around in zip((source, target), self._around, strict=True)]
        self._names: dict[Pair, tuple[float, tuple[Phrase, Phrase, Overlap] | None]] = {}
        self._clues: dict[Pair, dict[str, tuple[float, str]]] = {}

    def open_sides(self) -> tuple[Side, Side]:
        """The entities that no exact match has settled."""
        left, right = (
            Side(side.ontology, {iri: found for iri, found in side.phrases.items() if iri not in settled})
            for side, settled in ((self._source, self._exact), (self._target, self._taken))
        )
        return left, right

    def add(self, pair: Pair, names: Iterable[tuple[Phrase, Phrase]] = ()) -> bool:
        """Weigh a pair's names, all with all unless some are given. False if the pair cannot be a match."""
        if pair in self._names:
            return True
        iri, other_iri = pair
        is_open = iri not in self._exact and other_iri not in self._taken
        if not (clues.comparable(self._source, self._target, pair) if is_open else self._exact.get(iri) == other_iri):
            return False
        implied = self._implied[0](iri), self._implied[1](other_iri)
        best = _UNLIKE, None
        for one, other in names or product(self._source.phrases[iri][:3], self._target.phrases[other_iri][:3]):
            overlap = self._lexicon.overlap(one.words, other.words, *implied)
            if (weight := clues.name_weight(one, other, overlap)) > best[0]:
                best = weight, (one, other, overlap)
        self._names[pair] = best
        return True

    def note(self, kind: str, found: Iterable[tuple[Pair, float, str]]) -> None:
        """Only the strongest clue of a kind counts for a pair."""
        for pair, weight, evidence in found:
            if self.add(pair):
                known = self._clues.setdefault(pair, {})
                known[kind] = max(known.get(kind, (weight, evidence)), (weight, evidence))

    def search(self, background: Sequence[Ontology]) -> None:
        left, right = self.open_sides()
        for pair, names in clues.similar_names(left.phrases, right.phrases, self._lexicon).items():
            self.add(pair, names)
        self.note("IRI", ((pair, 12, "same IRI") for pair in self._exact.items() if pair[0] == pair[1]))
        self.note("identifier", same_identifiers(self._source, self._target, background))
        entities = [[side.ontology.entities[iri] for iri in side.phrases] for side in (left, right)]
        found = clues.similar_texts(entities[0], entities[1], clues.definition_words, 0.3)
        self.note("definition", ((p, 8 * (like - 0.2), f"definitions overlap by {like:.0%}") for p, like in found))
        found = clues.similar_texts(entities[0], entities[1], clues.instance_names, 0.05)
        self.note("instances", ((p, 8 * like**0.5, f"instances overlap by {like:.0%}") for p, like in found))

    def weigh(self) -> list[Candidate]:
        priors = _priors(self._source.ontology, self._target.ontology, self._exact)
        entities = self._source.ontology.entities

        def alone(pair: Pair) -> float:
            prior = priors[family(entities[pair[0]])]
            return self._names[pair][0] + prior + sum([weight for weight, _ in self._clues.get(pair, {}).values()])

        hopeful = {pair: weight for pair in self._names if (weight := alone(pair)) > _HOPELESS}
        chances = _marginals(hopeful)
        for _ in range(_ROUNDS):
            structure = Structure(*self._around, dict(pair for pair, chance in chances.items() if chance > 0.5))
            self.note("code", structure.abbreviations())
            hopeful |= {pair: alone(pair) for pair in (*structure.suggestions(), *self._clues) if self.add(pair)}
            findings = {pair: structure.findings(pair) for pair in hopeful}
            weights = {pair: weight + sum([f[0] for f in findings[pair]]) for pair, weight in hopeful.items()}
            chances = _marginals(weights)
        source, target = self._source.ontology, self._target.ontology
        candidates = []
        for pair, chance in chances.items():
            if chance >= _PLAUSIBLE:
                names = self._names[pair][1]
                evidence = [clues.name_evidence(*names)] if names else []
                evidence += [wording for _, wording in self._clues.get(pair, {}).values()]
                evidence += [w.format(f"'{source.label(a)}'", f"'{target.label(b)}'") for _, w, a, b in findings[pair]]
                exact = self._exact.get(pair[0]) == pair[1] and weights[pair] > 2
                candidates.append(Candidate(*pair, round(chance, 4), exact, tuple(evidence)))
        return sorted(candidates, key=lambda found: (-found.probability, found.source, found.target))


def _priors(source: Ontology, target: Ontology, exact: dict[Term, Term]) -> dict[str, float]:
    """The more of two ontologies matches exactly, the likelier it is that the rest matches too."""
    sizes, other_sizes = (Counter(map(family, side.entities.values())) for side in (source, target))
    matched = Counter(family(source.entities[iri]) for iri in exact)
    shares = {kind: (matched[kind] + 3) / (min(sizes[kind], other_sizes[kind]) + 10) for kind in sizes}
    return {kind: min(max(math.log(2 * share / (1 - share)) / 2, -1.5), 1) for kind, share in shares.items()}


def _implied(side: Side, around: Surroundings) -> Callable[[Term], frozenset[str]]:
    """The words of the names just above an entity."""

    @cache
    def words(iri: Term) -> frozenset[str]:
        entity = side.ontology.entities[iri]
        context = (*around.near(iri), *entity.domains, *entity.ranges)
        return frozenset(word for term in context for phrase in side.phrases.get(term, ())[:1] for word in phrase.words)

    return words


def _marginals(weights: dict[Pair, float]) -> dict[Pair, float]:
    """The chance of each pair if no entity has two counterparts, by belief propagation."""
    rows, columns = (np.unique([pair[end] for pair in weights], return_inverse=True)[1] for end in (0, 1))
    odds = np.exp(np.minimum(np.fromiter(weights.values(), float), 20))
    claims = odds
    for _ in range(30):
        offers = odds / (1 + np.bincount(rows, claims)[rows] - claims)
        claims = odds / (1 + np.bincount(columns, offers)[columns] - offers)
    chances = 0.95 * claims / (1 + np.bincount(rows, claims)[rows]) + 0.05 * odds / (1 + odds)
    return dict(zip(weights, chances.tolist(), strict=True))
