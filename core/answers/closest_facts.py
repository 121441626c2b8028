"""Choose the facts to show for a question that has no answer."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ..ontology.annotation_properties import is_naming
from ..rdf.terms import Term, Triple, is_blank, is_iri
from ..rdf.vocabulary import OWL, RDF, RDFS, is_built_in
from ..text.stemming import singular_words, verb_stem
from .classification import Classifier
from .question_words import FUNCTION_WORDS
from .verbalisation import Verbaliser

_EACH_PROPERTY, _MOST_TERMS, _MOST_FACTS = 25, 30, 12
# Each further fact of one term, and of one of its properties, counts for less, so that neither fills the list.
_SAME_TERM, _SAME_PROPERTY = 0.9, 0.75


def closest_facts(ontology: Classifier, wording: Verbaliser, question: str, terms: Sequence[Term]) -> list[Triple]:
    asked = {verb_stem(stem) for stem in singular_words(question) if stem not in FUNCTION_WORDS}
    ranks = {term: 1 / (1 + place / 3) for place, term in enumerate(list(dict.fromkeys(terms))[:_MOST_TERMS])}
    shared: dict[Term, set[str]] = {}

    def overlap(term: Term) -> set[str]:
        if term not in shared:
            name = wording.verb(term) if term in ontology.properties or is_built_in(term) else wording.name(term)
            shared[term] = asked.intersection(map(verb_stem, singular_words(name)))
        return shared[term]

    def relevance(triple: Triple) -> float:
        s, p, o = triple
        words = len(overlap(s) | overlap(p) | overlap(o)) + bool(overlap(p) - overlap(s))
        return 1 + 2 * words + sum(ranks.get(term, 0) for term in triple) + (p in (RDFS.comment, RDFS.subClassOf)) / 2

    scores: dict[Triple, float] = {}
    for term, rank in ranks.items():
        seen: dict[Term, int] = {}
        for place, fact in enumerate(sorted(dict.fromkeys(_around(ontology, term)), key=lambda t: (-relevance(t), t))):
            seen[fact[1]] = seen.get(fact[1], -1) + 1
            score = relevance(fact) * rank**0.5 * _SAME_TERM**place * _SAME_PROPERTY ** seen[fact[1]]
            scores[fact] = max(score, scores.get(fact, 0))
    return sorted(scores, key=lambda fact: (-scores[fact], fact))[:_MOST_FACTS]


def _around(ontology: Classifier, term: Term) -> Iterator[Triple]:
    graph = ontology.graph
    near = [(term, p, o) for p, values in graph.about(term).items() for o in islice(values, _EACH_PROPERTY)]
    near += [(s, p, term) for p in graph.all_predicates() for s in islice(graph.subjects(p, term), _EACH_PROPERTY)]
    near += [(s, term, o) for s, o in islice(graph.pairs(term), 3)]
    for s, p, o in near:
        if is_blank(s) and p in (OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.onProperty):
            yield from ((c, RDFS.subClassOf, s) for c in islice(graph.subjects(RDFS.subClassOf, s), 1) if is_iri(c))
        elif is_iri(s) and not is_naming(p) and not (p in (RDF.type, RDFS.subClassOf) and is_built_in(o)) and s != o:
            yield s, p, o
    if not any(is_iri(s) and not is_naming(p) and not is_built_in(o) for s, p, o in near):
        yield from graph.triples(term)[:2]
