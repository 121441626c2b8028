"""Find the class, property or individual behind a name: an IRI, a prefixed name, a local name or a label."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from ...ontology import Ontology
from ...ontology.declarations import is_own_term
from ...rdf.paths import steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.term_syntax import canonical
from ...rdf.terms import Term, iri, is_iri, local_name
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL, RDF, RDFS
from ...shapes.model import reachable
from ...shapes.schema import Schema
from .document import Written, shown, suggestion

_ALWAYS = (RDFS.label, RDFS.comment, RDFS.seeAlso, OWL.sameAs)
_ANY_CLASS = (RDFS.Resource, OWL.Thing, OWL.NamedIndividual)
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|(?:urn|mailto|tel|geo|tag|did|doi):")


def folded(name: str) -> str:
    """A name without what spreadsheets and typists vary.

    >>> folded("Unit price") == folded("unitPrice")
    True
    """
    return re.sub(r"[\s_-]+", "", name.casefold())


def written_iri(name: str, prefixes: Prefixes) -> Term | None:
    """The IRI that a text spells, in brackets, with a prefix or in full."""
    if name.startswith("<"):
        return canonical(name)
    return canonical(prefixes.expand(name) or (iri(name) if _ABSOLUTE.match(name) else None))


class TermIndex:
    """The terms of one kind, by each of their names."""

    def __init__(self, kind: str, terms: Iterable[Term], prefixes: Prefixes, ontology: Ontology) -> None:
        self.kind, self.terms, self._prefixes, self._ontology = kind, set(terms), prefixes, ontology

    @cached_property
    def by_name(self) -> Mapping[str, list[Term]]:
        def names(term: Term) -> set[str]:
            return {*map(folded, (local_name(term), self._prefixes.shorten(term), self._ontology.label(term)))} - {""}

        return grouped((name, term) for term in sorted(self.terms) for name in names(term))

    def matches(self, name: str, preferred: Collection[Term] = ()) -> list[Term]:
        if exact := {written_iri(name, self._prefixes), iri(name)} & self.terms:
            return sorted(filter(None, exact))
        found = self.by_name.get(folded(name), [])
        found = [term for term in found if term in preferred] or found
        return [term for term in found if local_name(term) == name] or found

    def find(self, name: Written, preferred: Collection[Term] = (), others: Iterable[str] = ()) -> Term:
        """Of several terms with the name, a `preferred` one is meant. `others` are further names to suggest."""
        text, short = name.text(f"the name of a {self.kind}"), self._prefixes.shorten
        found = self.matches(text, preferred)
        if len(found) > 1:
            choices = " or ".join(map(short, found))
            raise name.error(f"the {self.kind} name {shown(text)} is ambiguous: write {choices}.")
        if found:
            return found[0]
        local = folded(local_name(iri(text.strip("<>"))))
        near, far = ({folded(local_name(t)): short(t) for t in sorted(terms)} for terms in (preferred, self.terms))
        hint = suggestion(local, near) or suggestion(local, far | {folded(other): other for other in others})
        prefix, colon, _ = text.partition(":")
        if colon and not written_iri(text, self._prefixes):
            raise name.error(f"the prefix of {shown(text)} is not declared. Add {shown(prefix)} to prefixes.{hint}")
        raise name.error(f"the input has no {self.kind} {shown(text)}.{hint}")


class RecipeNames:
    """The terms that a recipe may name: the input's, and those that it declares."""

    def __init__(
        self, schema: Schema, prefixes: Prefixes, classes: Iterable[Term] = (), properties: Iterable[Term] = ()
    ) -> None:
        contract, graph, ontology = schema.contract, schema.graph, Ontology(schema.graph)
        shapes = reachable([*contract.targeted(), *contract.shapes.values()])
        steps = [*contract.by_step, *(s for shape in shapes for prop in shape.properties for s in steps_in(prop.path))]
        own_classes = {*ontology.classes, *contract.by_class, *(cls for shape in shapes for cls in shape.classes)}
        own_classes |= set() if contract.by_class else set(filter(is_own_term, contract.shapes))
        own_properties = {*ontology.properties, *(step.predicate for step in steps), *_ALWAYS} - {RDF.type}
        listed = {value for shape in shapes for value in shape.among or ()}
        individuals = {s for s, cls in graph.pairs(RDF.type) if is_own_term(cls) or cls == OWL.NamedIndividual}
        self.prefixes, self.ontology = prefixes, ontology
        self.classes = TermIndex("class", filter(is_iri, {*own_classes, *classes, *_ANY_CLASS}), prefixes, ontology)
        self.properties = TermIndex("property", filter(is_iri, {*own_properties, *properties}), prefixes, ontology)
        self.individuals = TermIndex("individual", filter(is_iri, individuals | listed), prefixes, ontology)
