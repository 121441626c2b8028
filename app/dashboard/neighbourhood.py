"""Bounded views of a graph of any size: the nodes around one node, its statements, and search."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import islice
from typing import Any

from ...core.ontology import Ontology
from ...core.rdf.document import Document
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import Term, is_blank, is_literal, local_name, text
from ...core.rdf.traversal import grouped
from ...core.rdf.vocabulary import OWL, RDF, is_built_in

MOST_NODES, MOST_EDGES = 50, 300
_MOST_VALUES, _MOST_FOUND, _LONGEST_TEXT = 20, 12, 500
_FILLERS = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.onClass)

Link = tuple[Term, Term]  # a predicate, and the term at its other end


def shortened(shown: str, longest: int) -> str:
    return f"{shown[:longest]}…" if len(shown) > longest else shown


def short_name(ontology: Ontology, term: Term) -> str:
    """A label, or else the local name as it is written, since the page shows the graph's own spelling."""
    return (ontology.label(term) or (term if is_blank(term) else local_name(term) or text(term)))[:_LONGEST_TEXT]


class Neighbourhoods:
    """A document as nodes and edges. Types and annotations are no edges, and a restriction is one, to its filler."""

    def __init__(self, document: Document) -> None:
        self._graph, self._prefixes = document.graph, Prefixes(document.prefixes)
        self._ontology = Ontology(document.graph)
        self._out: dict[Term, list[Link]] = defaultdict(list)
        self._in: dict[Term, list[Link]] = defaultdict(list)
        self._undrawn = {RDF.type, *self._graph.subjects(RDF.type, OWL.AnnotationProperty)}
        subjects = dict.fromkeys(term for term in self._graph.all_subjects() if not self._is_syntax(term))
        for subject in subjects:
            for predicate, other in self._links(subject):
                self._out[subject].append((predicate, other))
                self._in[other].append((predicate, subject))
        self._nodes = subjects | dict.fromkeys(self._in)

    def __contains__(self, term: Term) -> bool:
        return term in self._nodes

    def around(self, centre: Term | None = None) -> dict[str, Any]:
        """Give the nodes and edges near `centre`, which comes first. With none, start from the busiest nodes."""
        starts = [centre] if centre else nsmallest(MOST_NODES, self._nodes, key=lambda term: -self._degree(term))
        shown = dict.fromkeys(islice(self._walk(starts), MOST_NODES))
        edges = (
            {"source": term, "label": short_name(self._ontology, predicate), "target": other}
            for term in shown
            for predicate, other in self._out.get(term, ())
            if other in shown
        )
        return {"nodes": [*map(self._node, shown)], "edges": [*islice(edges, MOST_EDGES)], "total": len(self._nodes)}

    def describe(self, term: Term) -> dict[str, Any]:
        said = [(p, o) for _, p, o in self._graph.triples(term) if o not in self._nodes or p in self._undrawn]
        outgoing = [*((p, o) for p, o in said if not is_blank(o)), *self._out.get(term, ())]
        meaning = {"definition": self._ontology.definition(term), "retired": self._ontology.is_retired(term)}
        links = {"outgoing": self._rows(outgoing), "incoming": self._rows(self._in.get(term, ()))}
        return self._node(term) | meaning | links

    def search(self, words: str) -> list[dict[str, str]]:
        """Find nodes by label or IRI. Labels that hold the words come first, the shortest of them at the top."""
        wanted = words.casefold().split()

        def ranked() -> Iterator[tuple[bool, int, Term]]:
            for term in self._nodes:
                label = short_name(self._ontology, term).casefold()
                names = f"{label} {term} {self._prefixes.shorten(term)}".casefold()
                if all(word in names for word in wanted):
                    yield not all(word in label for word in wanted), len(label), term

        return [self._node(term) for *_, term in nsmallest(_MOST_FOUND, ranked())]

    def _walk(self, starts: Iterable[Term]) -> Iterator[Term]:
        """Visit nodes round-robin, one neighbour of each at a time, so that a hub cannot fill the picture."""
        seen: set[Term] = set()
        for start in starts:
            turns = deque([iter([start])])
            while turns:
                neighbours = turns.popleft()
                if term := next((other for other in neighbours if other not in seen), None):
                    seen.add(term)
                    yield term
                    turns += (neighbours, (other for _, other in (*self._out.get(term, ()), *self._in.get(term, ()))))

    def _links(self, subject: Term) -> Iterator[Link]:
        graph = self._graph
        for _, predicate, other in graph.triples(subject):
            if is_blank(other) and (restricted := graph.value(other, OWL.onProperty)):
                ends = [(restricted, filler) for kind in _FILLERS for filler in graph.objects(other, kind)]
            else:
                ends = [(predicate, end) for end in (graph.items(other) if self._is_cell(other) else [other])]
            for p, end in ends:
                if not (p in self._undrawn or is_literal(end) or self._is_syntax(end)):
                    yield p, end

    def _is_cell(self, term: Term) -> bool:
        return is_blank(term) and RDF.first in self._graph.about(term)

    def _is_syntax(self, term: Term) -> bool:
        if not is_blank(term):
            return is_built_in(term)
        return self._is_cell(term) or any(map(is_built_in, self._graph.objects(term, RDF.type)))

    def _degree(self, term: Term) -> int:
        return len(self._out.get(term, ())) + len(self._in.get(term, ()))

    def _node(self, term: Term) -> dict[str, str]:
        """Describe a node. Its group is its class, or else its namespace, which tells merged ontologies apart."""
        name, split = self._prefixes.shorten(term), self._prefixes.split(term)
        kinds = [kind for kind in self._graph.objects(term, RDF.type) if not (is_built_in(kind) or is_blank(kind))]
        group = short_name(self._ontology, kinds[0]) if kinds else f"{split[0]}: terms" if split else "Untyped"
        return {"term": term, "label": short_name(self._ontology, term), "name": name, "group": group}

    def _rows(self, links: Iterable[Link]) -> list[dict[str, Any]]:
        return [
            {
                "predicate": self._prefixes.shorten(predicate),
                "values": [*map(self._value, others[:_MOST_VALUES])],
                "more": max(len(others) - _MOST_VALUES, 0),
            }
            for predicate, others in grouped(links).items()
        ]

    def _value(self, term: Term) -> dict[str, str]:
        if term in self._nodes:
            return {"term": term, "label": short_name(self._ontology, term)}
        shown = text(term) if is_literal(term) else self._prefixes.shorten(term)
        return {"label": shortened(shown, _LONGEST_TEXT)}
