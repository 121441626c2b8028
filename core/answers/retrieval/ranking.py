"""Rank the terms and individuals that a question is about.

Each word of the question votes for what it may mean. The votes then spread: from an individual or a value to the
classes and properties around it, and along the ways through the schema that join the terms found.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice

from ...ontology.annotation_properties import is_naming
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, text
from .concept_graph import ConceptGraph
from .hits import Hit, Retrieval
from .lexical import LexicalIndex, LexicalMatch, Word, question_words
from .searchable_terms import SearchableTerms
from .vectors import Likeness, Scores

_CANDIDATES, _SEEDS, _SAMPLE = 60, 8, 200
_UNUSED = 0.55
_BY_DEFINITION, _BY_THING, _BY_ROUTE, _BY_NEIGHBOUR = 0.3, 0.7, 0.6, 0.3
_REPEAT, _OWN = 0.6, 0.5
_BY_WORD, _BY_QUESTION = 0.8, 0.5
# Below these cosines, a likeness is taken for chance.
_TERM_FLOOR, _THING_FLOOR, _QUESTION_FLOOR = 0.3, 0.5, 0.15
_NAMED = re.compile(r"<[^\s<>]+>|[\w.-]*:[^\s,;?!()\"'`]+")


class Ranker:
    """It changes nothing once built, so threads may share it."""

    def __init__(
        self,
        searchable: SearchableTerms,
        concepts: ConceptGraph,
        prefixes: Prefixes,
        merged: Mapping[Term, Sequence[Term]],
    ) -> None:
        self._merged_into = {other: term for term, others in merged.items() for other in others}
        self._searchable, self._concepts, self._prefixes = searchable, concepts, prefixes
        self._terms = LexicalIndex((term, name) for term in searchable.terms for name in searchable.names(term))
        self._definitions = LexicalIndex(
            (term, searchable.ontology.definition(term)[:300]) for term in searchable.terms
        )
        self._individuals = LexicalIndex(
            (one, name) for one in searchable.individuals for name in searchable.names(one)
        )
        self._values = LexicalIndex((value, text(value)) for value in searchable.values)
        self.weights = _weights(searchable)

    def values(self, question: str) -> list[Term]:
        """The literals that the question names, best first."""
        words = question_words(question)
        return list(_diverse(self._values.search(words, self._known(words), _CANDIDATES), {}, 10))

    def rank(self, question: str, k: int, near: tuple[Likeness, Likeness], by_spelling: bool = True) -> Retrieval:
        """``near`` holds what vectors say of the terms, and of the individuals."""
        words, searchable = question_words(question) if by_spelling else [], self._searchable
        known = self._known(words)
        named, values, defined, labelled = (
            index.search(words, known, max(k, _CANDIDATES))
            for index in (self._individuals, self._values, self._definitions, self._terms)
        )
        named += (
            LexicalMatch(thing, alike**0.25, {place: alike})
            for place, cosines in near[1].by_word.items()
            for thing, alike in _above(cosines, _THING_FLOOR).items()
            if not (by_spelling and known[place])
        )
        votes = _votes(labelled, defined, near[0])
        things = _diverse(named, searchable.individuals, max(k, 5))
        for matches, best in ((named, list(things)[:5]), (values, _diverse(values, {}, 5))):
            for match in (match for match in matches if match.key in best):
                # A name votes once, however many words it has.
                _raise(votes[max(match.words)], _scaled(self._around(match.key), _BY_THING * match.coverage))
        whole = self._weighted(_scaled(_above(near[0].whole, _QUESTION_FLOOR), _BY_QUESTION))
        terms = _either(*map(self._contested, votes.values()), whole)
        things = _either(things, _scaled(_above(near[1].whole, _THING_FLOOR), _BY_QUESTION))
        for exact in self._exact(question):
            if exact in searchable.terms or exact in searchable.individuals:
                (terms if exact in searchable.terms else things)[exact] = 1
        return Retrieval(self._hits(self._spread(terms), k), self._hits(things, k))

    def _known(self, words: Sequence[Word]) -> list[bool]:
        return [any(index.has(word) for index in (self._terms, self._individuals, self._values)) for word in words]

    def _exact(self, question: str) -> Iterable[Term]:
        for found in _NAMED.findall(question):
            name = found.rstrip(".")
            yield name if name.startswith("<") else self._prefixes.expand(name) or f"<{name}>"

    def _weighted(self, scores: Scores) -> Scores:
        return {term: score * self.weights[term] for term, score in scores.items()}

    def _contested(self, scores: Scores) -> Scores:
        """One word's votes, with the weaker ones scaled down against the best, since a word means one thing."""
        weighted = self._weighted(scores)
        best = max(weighted.values(), default=0)
        return {term: 0.9 * score * (score / best) ** 2 for term, score in weighted.items() if score}

    def _around(self, thing: Term) -> Scores:
        """The terms that a query about an individual or a value is likely to need."""
        searchable, graph = self._searchable, self._searchable.graph
        leading = searchable.values.get(thing) or [p for p in self._concepts.objects if graph.subjects(p, thing)]
        around = {p: _OWN for p in graph.about(thing) if p in searchable.terms}
        around |= dict.fromkeys(searchable.types(thing), 0.8)
        around |= {p: _OWN if is_naming(p) else len(leading) ** -0.25 for p in leading}
        for p in leading:
            holders = Counter(cls for s in islice(graph.subjects(p, thing), _SAMPLE) for cls in searchable.types(s))
            _raise(around, {cls: 0.7 * around[p] for cls, _ in holders.most_common(1)})
        return around

    def _spread(self, scores: Scores) -> Scores:
        seeds = _best(scores, _SEEDS)
        routes = {seed: self._concepts.routes(seed, self.weights) for seed in seeds}
        joining: Scores = {}
        for a, b in combinations(seeds, 2):
            if way := routes[a].get(b):
                strength = _BY_ROUTE * math.sqrt(scores[a] * scores[b] / len(way))
                _raise(joining, self._weighted(dict.fromkeys(way, strength)))
        near = []
        for seed in seeds:
            others = self._concepts.neighbours[seed]
            strength = _BY_NEIGHBOUR * scores[seed] / math.pow(max(len(others), 1), 0.25)
            near.append(self._weighted(dict.fromkeys(others, strength)))
        return _either(scores, joining, *near) | {term: 1.0 for term in seeds if scores[term] == 1}

    def _hits(self, scores: Scores, k: int) -> list[Hit]:
        searchable, scores = self._searchable, dict(scores)
        for term in [term for term in scores if term in self._merged_into]:
            _raise(scores, {self._merged_into[term]: scores.pop(term)})
        return [Hit(t, searchable.label(t), searchable.kind(t), round(scores[t], 4)) for t in _best(scores, k)]


def _votes(labelled: Sequence[LexicalMatch], defined: Sequence[LexicalMatch], near: Likeness) -> dict[int, Scores]:
    """For each word of the question, the terms that it may name."""
    votes: dict[int, Scores] = defaultdict(dict)
    for match in labelled:
        for place, alike in match.words.items():
            votes[place][match.key] = (0.5 + alike / 2) * (0.3 + 0.7 * match.coverage)
    for match in defined:
        for place, alike in match.words.items():
            _raise(votes[place], {match.key: _BY_DEFINITION * alike})
    for place, cosines in near.by_word.items():
        _raise(
            votes[place], {term: _BY_WORD * math.sqrt(alike) for term, alike in _above(cosines, _TERM_FLOOR).items()}
        )
    return votes


def _weights(searchable: SearchableTerms) -> Scores:
    """Where there is data, a term counts for more if the data uses it, or at least its vocabulary."""
    spaces = {term: re.sub(r"[^#/:]*$", "", term) for term in searchable.terms}
    by_space = Counter[str]()
    for term, space in spaces.items():
        by_space[space] += searchable.uses[term]
    most = max(by_space.values(), default=0)
    # A few individuals, as many ontologies have, say little about what people will ask.
    trust = (1 - _UNUSED) * most / (most + len(spaces) + 1)
    return {
        term: 1 - trust * (1 - math.sqrt(by_space[space] / (most or 1)) * (1 if searchable.uses[term] else 0.7))
        for term, space in spaces.items()
    }


def _diverse(matches: Sequence[LexicalMatch], links: Mapping[Term, int], k: int) -> Scores:
    """The best in turn, where a word counts for less each time that it has been used. Well-linked things win ties."""
    left: dict[int, float] = defaultdict(lambda: 1.0)
    waiting, chosen = list(matches), {}

    def worth(match: LexicalMatch) -> float:
        amount = sum(alike * left[place] for place, alike in match.words.items())
        return amount * match.coverage**2 * (1 + math.log1p(links.get(match.key, 0)) / 20)

    while waiting and len(chosen) < k:
        waiting.remove(best := max(waiting, key=worth))
        chosen.setdefault(best.key, 1 - math.exp(-1.5 * worth(best)))
        for place in best.words:
            left[place] *= _REPEAT
    return chosen


def _either(*opinions: Scores) -> Scores:
    """Scores taken as independent chances that a term is meant."""
    scores: Scores = {}
    for opinion in opinions:
        for term, score in opinion.items():
            scores[term] = 1 - (1 - scores.get(term, 0)) * (1 - score)
    return scores


def _above(cosines: Scores, floor: float) -> Scores:
    return {term: min((cosine - floor) / (1 - floor), 1) for term, cosine in cosines.items() if cosine > floor}


def _scaled(scores: Scores, factor: float) -> Scores:
    return {term: score * factor for term, score in scores.items()}


def _raise(scores: Scores, others: Scores) -> None:
    scores.update({term: score for term, score in others.items() if score > scores.get(term, 0)})


def _best(scores: Scores, k: int) -> list[Term]:
    return sorted((term for term in scores if scores[term] > 0), key=lambda term: (-scores[term], term))[:k]
