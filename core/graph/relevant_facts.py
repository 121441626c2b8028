"""Ranks a store's facts by their relevance to a text, for an agent's memory."""

from collections.abc import Iterator
from itertools import islice

from ..ontology.annotation_properties import is_defining
from ..ontology.same_as import same_as_group
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_iri
from ..rdf.vocabulary import is_built_in
from ..store import Fact, Store
from ..store.facts import inferred_fact
from ..text.stemming import singular, singular_words
from ..text.stop_words import stop_words
from .store_indexes import names_of, values_of

_STOP_WORDS = frozenset(map(singular, stop_words("en"))) | {"know"}
_LONGEST_TURN = 8000
_TERMS = 30
_OF_A_KIND = 20
# A fact about what is mentioned says more than one that only points at it, or only shares its predicate.
_PLACES = (1.0, 0.7, 0.9)

# For one term: how strongly each word of the text points to it.
Evidence = dict[str, float]


def recall(store: Store, turn: str, top: int = 8) -> list[Fact]:
    """Best first. A fact scores for each word of the turn that names one of its terms, and more for a rare word."""
    half = _LONGEST_TURN // 2
    turn = turn if len(turn) <= _LONGEST_TURN else f"{turn[:half]} {turn[-half:]}"
    requested = dict.fromkeys(stem for stem in singular_words(turn) if stem not in _STOP_WORDS)
    with store.reading() as graph:
        evidence: dict[Term, Evidence] = {}
        names = names_of(store)
        for index in (names, values_of(store)):
            for name in index.sharing(requested, lambda term: not is_built_in(term)):
                own = set(name.stems) - _STOP_WORDS
                shared, found = sorted(own & requested.keys()), evidence.setdefault(name.term, {})
                for stem in shared:
                    found[stem] = max(found.get(stem, 0), index.rarity(stem) * len(shared) / len(own))
        best = sorted(evidence, key=lambda term: (-sum(evidence[term].values()), term))[:_TERMS]
        for defined, definition in list(_defined_properties(graph, best)):
            evidence[defined] = evidence[definition] | evidence.get(defined, {})
        for term in list(filter(is_iri, best)):
            for alias in same_as_group(graph, term)[:_OF_A_KIND]:
                evidence[alias] = evidence.get(alias, {}) | evidence[term]
                best.append(alias)
        places: dict[Triple, int] = {}
        for term in dict.fromkeys(best):
            for place, triple in _around(graph, term, max(top, _OF_A_KIND)):
                places[triple] = min(place, places.get(triple, place))
        scores = {triple: _score(triple, evidence) for triple in places}
        # Among equals, the first value of every property comes before the second value of any.
        ranked = sorted(places, key=lambda triple: (-scores[triple], places[triple], triple))[: 10 * top]
        facts = [_most_trusted(store, triple) for triple in ranked]
        return sorted(facts, key=lambda fact: (-scores[fact.triple], places[fact.triple], fact.by == "rule"))[:top]


def _defined_properties(graph: Graph, texts: list[Term]) -> Iterator[tuple[Term, Term]]:
    """A question often uses the words of a property's definition, such as "employer" for worksFor."""
    for definition in texts:
        for p in filter(is_defining, graph.all_predicates()):
            defined = islice(graph.subjects(p, definition), _OF_A_KIND)
            yield from ((term, definition) for term in defined if term in graph.all_predicates())


def _around(graph: Graph, term: Term, most: int) -> Iterator[tuple[int, Triple]]:
    for p, objects in graph.about(term).items():
        yield from enumerate((term, p, o) for o in islice(objects, most))
    for p in graph.all_predicates():
        yield from enumerate((s, p, term) for s in islice(graph.subjects(p, term), most))
    yield from enumerate((s, term, o) for s, o in islice(graph.pairs(term), most))


def _score(triple: Triple, evidence: dict[Term, Evidence]) -> float:
    words: Evidence = {}
    for term, weight in zip(triple, _PLACES, strict=True):
        for stem, strength in evidence.get(term, {}).items():
            words[stem] = max(words.get(stem, 0), weight * strength)
    return round(sum(words.values()), 6)


def _most_trusted(store: Store, triple: Triple) -> Fact:
    """A triple with the source that a reader should hear of: a model's if it rests on a model's word alone."""
    proof = store.why(*triple)
    assert proof
    if independent := next((source for source in proof.sources if source.by != "model"), None):
        return Fact(*triple, independent.graph, independent.source, independent.by)
    if source := proof.unsupported_model_source():
        return Fact(*triple, None, source, "model")
    return inferred_fact(triple, proof.rule or "")
