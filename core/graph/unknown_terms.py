""" "Did you mean" notes for IRIs that a store has never seen. A mistyped IRI is legal RDF, so no check refuses it."""

from collections.abc import Iterable
from functools import cached_property

from ..ontology.declarations import described_classes, described_properties
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_iri, local_name
from ..rdf.vocabulary import RDF
from ..sparql.parser import for_mirror
from ..store import Store
from ..store.closure import Closure
from ..text.fuzzy import closest
from .results import Results
from .typed_terms import is_mentioned

_MOST = 5
_SIMILARITY = 0.82


def absent(store: Store, terms: Iterable[Term]) -> list[str]:
    """Why a claim or a pattern may have found nothing."""
    with store.reading() as graph:
        known, notes = _KnownTerms(graph), []
        for term in _unseen(graph, terms)[:_MOST]:
            # Of other things, only by case: item17 is no hint for item18.
            meant = known.similar_term(term) or graph.same_but_for_case(term)
            hint = f" Did you mean {store.prefixes.shorten(meant)}?" if meant else ""
            notes.append(f"{store.prefixes.shorten(term)} is not in the graph.{hint}")
        return notes


def why_not_held(store: Store, triple: Triple) -> list[str]:
    """Notes on a triple that the store lacks: that it was retracted, or else the IRIs that look mistyped."""
    for entry in store.history(*triple, limit=1):
        if entry.correction:
            return [
                f"It was retracted in revision {entry.revision}: {entry.correction_in_words(store.prefixes.shorten)}."
            ]
    return absent(store, triple)


def absent_from_query(store: Store, query: str, results: Results) -> list[str]:
    return [] if results else absent(store, for_mirror(query, store.prefixes.namespaces).pattern_terms)


def lookalikes(store: Store, triples: Iterable[Triple]) -> list[str]:
    """New properties and classes that resemble old ones. Ask before the write, which makes them known."""
    with store.reading() as graph:
        known, shorten = _KnownTerms(graph), store.prefixes.shorten
        return [
            f"{shorten(term)} is new to the graph, which already has {shorten(meant)}. Did you mean that?"
            for term in _unseen(graph, (o if p == RDF.type else p for _, p, o in triples))
            if (meant := known.similar_term(term))
        ][:_MOST]


def _unseen(graph: Graph, terms: Iterable[Term]) -> list[Term]:
    return [
        term for term in dict.fromkeys(terms) if is_iri(term) and term != RDF.type and not is_mentioned(graph, term)
    ]


class _KnownTerms:
    def __init__(self, graph: Closure) -> None:
        self._graph = graph

    @cached_property
    def _by_local_name(self) -> dict[str, Term]:
        graph = self._graph
        used = {*graph.all_predicates(), *filter(is_iri, graph.distinct_objects(RDF.type))}
        terms = sorted(used | described_classes(graph) | described_properties(graph))
        return {local_name(term).casefold(): term for term in terms}

    def similar_term(self, term: Term) -> Term | None:
        """A class or a property, in any namespace, since the wrong prefix is as common as a wrong letter."""
        close = closest(local_name(term).casefold(), self._by_local_name, _SIMILARITY)
        return self._by_local_name[close[0]] if close else None
