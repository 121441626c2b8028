"""Bounded views of a graph of any size: the nodes around one node, its statements, and search."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import nsmallest
from itertools import islice
from typing import Any

from ...core.ontology import Ontology
from ...core.rdf.document import Document
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import Term, is_blank, is_literal, local_name, text
from ...core.rdf.traversal import grouped
from ...core.rdf.vocabulary import OWL, RDF, is_built_in
from .vocabulary import Vocabulary

MOST_NODES, MOST_EXPANDED, MOST_EDGES = 16, 200, 1000
_MOST_NEAREST, _MOST_ADDED, _MOST_VALUES, _MOST_CLASSES, _LONGEST_TEXT = 10, 25, 20, 5, 500
_FILLERS = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.onClass)

Link = tuple[Term, Term]  # a predicate, and the term at its other end


def shortened(shown: str, longest: int) -> str:
    return f"{shown[:longest]}…" if len(shown) > longest else shown


def short_name(ontology: Ontology, term: Term) -> str:
    """A label, or else the local name as it is written, since the page shows the graph's own spelling."""
    return (ontology.label(term) or (term if is_blank(term) else local_name(term) or text(term)))[:_LONGEST_TEXT]


class Neighbourhoods:
    """A document as nodes and edges. Types and annotations are no edges, and a restriction is one, to its filler.

    `vocabulary` names its classes and properties. By default the document does that itself.
    """

    def __init__(self, document: Document, vocabulary: Vocabulary | None = None) -> None:
        self.graph, self.vocabulary = document.graph, vocabulary or Vocabulary(document.graph, {})
        self.prefixes = Prefixes(self.vocabulary.prefixes | dict(document.prefixes))
        self._ontology = Ontology(document.graph)
        self._out: dict[Term, list[Link]] = defaultdict(list)
        self._in: dict[Term, list[Link]] = defaultdict(list)
        self._undrawn = {RDF.type, *self.graph.subjects(RDF.type, OWL.AnnotationProperty)}
        subjects = dict.fromkeys(term for term in self.graph.all_subjects() if not self._is_syntax(term))
        for subject in subjects:
            for predicate, other in self._links(subject):
                self._out[subject].append((predicate, other))
                self._in[other].append((predicate, subject))
        self._nodes = subjects | dict.fromkeys(self._in)

    def __contains__(self, term: Term) -> bool:
        return term in self._nodes

    def around(self, centre: Term | None = None) -> dict[str, Any]:
        """Give the nodes and edges near `centre`, which comes first. With none, start from those that say most."""
        starts = [centre] if centre else nsmallest(MOST_NODES, self._nodes, key=self._start_order)
        nearest = [
            *starts[:1],
            *(other for start in starts[:1] for _, other in self._out.get(start, ())[:_MOST_NEAREST]),
        ]
        return self._picture([*dict.fromkeys([*nearest, *islice(self._walk(starts), MOST_NODES)])][:MOST_NODES])

    def expanded(self, shown: Iterable[Term], term: Term | None) -> dict[str, Any]:
        """Give a picture of these nodes, and of some more of the neighbours of `term`."""
        shown = dict.fromkeys(shown)
        hidden = (other for other in (self._neighbours(term) if term else ()) if other not in shown)
        return self._picture([*shown, *islice(hidden, min(_MOST_ADDED, MOST_EXPANDED - len(shown)))])

    @cached_property
    def members(self) -> dict[Term, list[Term]]:
        """The instances of each class and of its subclasses."""
        return grouped((cls, node) for node in self._nodes for cls in self._classes(node))

    def described_class(self, cls: Term) -> dict[str, Any]:
        names = {"term": cls, "label": self.vocabulary.class_name(cls), "name": self.prefixes.shorten(cls)}
        return names | {"count": len(self.members.get(cls, ()))}

    def describe(self, term: Term) -> dict[str, Any]:
        said = [(p, o) for _, p, o in self.graph.triples(term) if o not in self._nodes or p in self._undrawn]
        outgoing = [*((p, o) for p, o in said if not is_blank(o)), *self._out.get(term, ())]
        meaning = {"definition": self._ontology.definition(term), "retired": self._ontology.is_retired(term)}
        links = {"outgoing": self._rows(outgoing), "incoming": self._rows(self._in.get(term, ()))}
        return self.node(term) | meaning | links

    def search(self, words: str) -> dict[str, Any]:
        """Find nodes by label, IRI or class. The instances of a class of that name come first, then matching labels."""
        wanted = words.casefold().split()

        def holds(*names: str) -> bool:
            said = " ".join(names).casefold()
            return all(word in said for word in wanted)

        def is_named(cls: dict[str, Any]) -> bool:
            return " ".join(wanted) in (
                name.casefold() for name in (cls["label"], cls["name"], local_name(cls["term"]))
            )

        classes = [one for one in map(self.described_class, self.members) if holds(one["label"], one["name"])]
        classes.sort(key=lambda cls: (not is_named(cls), -cls["count"]))
        # A class of exactly that name is what was meant, and not each class whose name holds the word.
        meant = [*filter(is_named, classes)] or classes
        instances = {node for cls in meant for node in self.members[cls["term"]]}
        ranked = [
            (term not in instances, not holds(label), 0 if term in instances else len(label), self.natural(label), term)
            for term, label in zip(self._nodes, map(self.name, self._nodes), strict=True)
            if term in instances or holds(label, term, self.prefixes.shorten(term))
        ]
        nodes = [self.node(term) for *_, term in nsmallest(MOST_EXPANDED, ranked)]
        return {"total": len(ranked), "nodes": nodes, "classes": classes[:_MOST_CLASSES]}

    def name(self, term: Term) -> str:
        return short_name(self._ontology if self.graph.about(term) else self.vocabulary.ontology, term)

    @staticmethod
    def natural(label: str) -> str:
        """A key that sorts book-9 before book-10."""
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), label.casefold())

    def _picture(self, terms: Iterable[Term]) -> dict[str, Any]:
        """Each node says how many of its neighbours are not in the picture."""
        shown = dict.fromkeys(terms)
        edges = (
            {"source": term, "label": self.vocabulary.name(predicate), "target": other}
            for term in shown
            for predicate, other in self._out.get(term, ())
            if other in shown
        )
        nodes = [self.node(term) | {"hidden": len(self._neighbours(term).keys() - shown.keys())} for term in shown]
        return {"nodes": nodes, "edges": [*islice(edges, MOST_EDGES)], "total": len(self._nodes)}

    def _neighbours(self, term: Term) -> dict[Term, None]:
        return dict.fromkeys(other for _, other in (*self._out.get(term, ()), *self._in.get(term, ())))

    def _kinds(self, term: Term) -> list[Term]:
        graph = self.graph if self.graph.about(term) else self.vocabulary.graph
        return [kind for kind in graph.objects(term, RDF.type) if not (is_built_in(kind) or is_blank(kind))]

    def _classes(self, term: Term) -> dict[Term, None]:
        """Only what the data itself types counts as an instance, and not an individual that it points at."""
        kinds = self._kinds(term) if self.graph.about(term) else ()
        return dict.fromkeys(cls for kind in kinds for cls in self.vocabulary.ancestors(kind))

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
                    turns += (neighbours, iter(self._neighbours(term)))

    def _links(self, subject: Term) -> Iterator[Link]:
        graph = self.graph
        for _, predicate, other in graph.triples(subject):
            if is_blank(other) and (restricted := graph.value(other, OWL.onProperty)):
                ends = [(restricted, filler) for kind in _FILLERS for filler in graph.objects(other, kind)]
            else:
                ends = [(predicate, end) for end in (graph.items(other) if self._is_cell(other) else [other])]
            for p, end in ends:
                if not (p in self._undrawn or is_literal(end) or self._is_syntax(end)):
                    yield p, end

    def _is_cell(self, term: Term) -> bool:
        return is_blank(term) and RDF.first in self.graph.about(term)

    def _is_syntax(self, term: Term) -> bool:
        if not is_blank(term):
            return is_built_in(term)
        return self._is_cell(term) or any(map(is_built_in, self.graph.objects(term, RDF.type)))

    def _start_order(self, term: Term) -> tuple[int, int]:
        """Most kinds of link first. A node that many only point at, such as a country, shows little of the data."""
        links = (*self._out.get(term, ()), *self._in.get(term, ()))
        return -len({predicate for predicate, _ in links}) - len(
            {predicate for predicate, _ in self._out.get(term, ())}
        ), -len(links)

    def node(self, term: Term) -> dict[str, str]:
        """Describe a node. Its group is its class, or else its namespace, which tells merged ontologies apart."""
        name, split, kinds = self.prefixes.shorten(term), self.prefixes.split(term), self._kinds(term)
        group = self.vocabulary.class_name(kinds[0]) if kinds else f"{split[0]}: terms" if split else "Untyped"
        return {"term": term, "label": self.name(term), "name": name, "group": group}

    def value(self, term: Term) -> dict[str, str]:
        """A node with its term, or else only the text to show."""
        if term in self._nodes:
            return {"term": term, "label": self.name(term)}
        shown = text(term) if is_literal(term) else self.prefixes.shorten(term)
        return {"label": shortened(shown, _LONGEST_TEXT)}

    def _rows(self, links: Iterable[Link]) -> list[dict[str, Any]]:
        return [
            {
                "predicate": self.prefixes.shorten(predicate),
                "label": self.vocabulary.name(predicate),
                "values": [*map(self.value, others[:_MOST_VALUES])],
                "more": max(len(others) - _MOST_VALUES, 0),
            }
            for predicate, others in grouped(links).items()
        ]
