"""Looks up a store's classes and properties by a word, with their definitions, parents, domains and ranges."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..ontology import Ontology
from ..ontology.declarations import described_classes, described_properties, used_classes
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import SH
from ..store import Store
from ..text.stemming import singular_words
from .linking import check_search
from .store_indexes import names_of
from .typed_terms import named_term

Kind = Literal["class", "property"]

_BY_DEFINITION = 0.2


@dataclass(frozen=True)
class TermEntry:
    iri: Term
    kind: Kind
    label: str | None
    score: float
    definition: str | None
    parents: tuple[Term, ...]
    domain: tuple[Term, ...] = ()
    range: tuple[Term, ...] = ()
    functional: bool = False
    # Of a class: those whose domain it falls in, and those that an adopted shape gives it.
    properties: tuple[Term, ...] = ()
    retired: bool = False


def lookup(store: Store, phrase: str, kind: Kind | None = None, limit: int = 10) -> list[TermEntry]:
    """Best first: by label and local name, and then by the words of a definition."""
    check_search(phrase, limit)
    with store.reading() as graph:
        ontology = Ontology(graph)
        kinds: dict[Term, Kind] = {}
        if kind != "property":
            kinds |= dict.fromkeys(described_classes(graph) | used_classes(graph), "class")
        if kind != "class":
            kinds |= dict.fromkeys(described_properties(graph).union(graph.all_predicates()), "property")
        if (exact := named_term(phrase, store.prefixes, graph)) is not None:
            scores = {exact: 1.0} if exact in kinds else {}
        else:
            scores = {name.term: score for score, name in names_of(store).search(phrase, kinds.__contains__)}
            if len(scores) < limit and (requested := set(singular_words(phrase))):
                defined = (t for t in sorted(kinds) if requested <= set(singular_words(ontology.definition(t))))
                scores = dict.fromkeys(defined, _BY_DEFINITION) | scores
        best = sorted(scores, key=lambda term: -scores[term])[:limit]
        return [_entry(ontology, store.shapes, term, kinds[term], scores[term]) for term in best]


def _entry(ontology: Ontology, shapes: Graph, term: Term, kind: Kind, score: float) -> TermEntry:
    def named(terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(sorted(set(filter(is_iri, terms)) - {term}))

    parents = named(ontology.parents(term))
    lineage, retired = (term, *parents), ontology.is_retired(term)
    common = (term, kind, ontology.label(term) or None, score, ontology.definition(term) or None, parents)
    if kind == "property":
        functional = any(ontology.single_valued(Step(p)) for p in lineage)
        domains = named(cls for p in lineage for cls in ontology.domains(p))
        ranges = named(cls for p in lineage for cls in ontology.ranges(p))
        return TermEntry(*common, domains, ranges, functional, retired=retired)
    holders = [shape for cls in lineage for shape in (cls, *shapes.subjects(SH.targetClass, cls))]
    paths = {
        p for shape in holders for part in shapes.objects(shape, SH.property) for p in shapes.objects(part, SH.path)
    }
    paths.update(p for p in ontology.properties if any(cls in lineage for cls in ontology.domains(p)))
    return TermEntry(*common, properties=tuple(sorted(filter(is_iri, paths))), retired=retired)
