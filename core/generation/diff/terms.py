"""The classes, properties and individuals that were added, removed, retired or restored."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from ...ontology import Ontology
from ...ontology.declarations import (
    declared_classes,
    described_properties,
    is_own_term,
    shape_classes,
    shape_properties,
    term_kinds,
)
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri, text
from ...rdf.vocabulary import OWL, RDF, SH
from ...shapes.schema import Schema
from ...shapes.syntax import shapes_in

TermChangeKind = Literal["added", "removed", "retired", "restored"]


@dataclass(frozen=True)
class TermChange:
    change: TermChangeKind
    term: str  # its IRI
    name: str  # the same with a prefix
    type: str  # class, property, concept or individual
    label: str


def term_changes(old: Schema, new: Schema, shorten: Callable[[Term], str]) -> Iterator[TermChange]:
    """A term that has only moved between a file and its imports is no change."""
    before, after = Ontology(old.graph), Ontology(new.graph)
    had, has = terms_of(old.own), terms_of(new.own)
    knew, knows = (terms_of(s.graph) if s.graph is not s.own else own for s, own in ((old, had), (new, has)))
    for term in sorted(had.keys() | has.keys()):
        change: TermChangeKind
        if term not in knows:
            change = "removed"
        elif after.is_retired(term) != before.is_retired(term):
            change = "retired" if after.is_retired(term) else "restored"
        elif term not in knew:
            change = "added"
        else:
            continue
        label = after.label(term) or before.label(term)
        yield TermChange(change, text(term), shorten(term), has.get(term) or had[term], label)


def terms_of(graph: Graph) -> dict[Term, str]:
    """Each term that a graph declares or that its shapes constrain, with what it is."""
    ontology = Ontology(graph)
    not_terms = {*shapes_in(graph), *graph.subjects(RDF.type, OWL.Ontology)}
    retired = [term for term in graph.all_subjects() if is_iri(term) and ontology.is_retired(term)]
    found = dict.fromkeys((term for term in retired if term not in not_terms), "term")
    found |= dict.fromkeys((term for term in ontology.individuals if term not in not_terms), "individual")
    used = {term for key in (SH.targetSubjectsOf, SH.targetObjectsOf, SH.inversePath) for _, term in graph.pairs(key)}
    properties = described_properties(graph) | shape_properties(graph) | set(filter(is_own_term, used))
    found |= dict.fromkeys(properties, "property") | dict.fromkeys(
        declared_classes(graph) | shape_classes(graph), "class"
    )
    return found | {term: kind.rpartition(" ")[2] for term, kind in term_kinds(graph).items()}
