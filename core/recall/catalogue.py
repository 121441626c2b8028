"""The things of a graph that a question can name: classes, properties, individuals and short values."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ..graph.names import best_text, is_label, label_of
from ..graph.vocabulary import described_classes, described_properties, used_classes, used_properties
from ..owl.hierarchy import DOMAIN_INCLUDES, RANGE_INCLUDES
from ..rdf.graph import Graph
from ..rdf.terms import Term, is_iri, is_literal, language, local_name, split_words, text, words
from ..rdf.vocabulary import DCT, OWL, RDF, RDFS, SH, SKOS, Namespace, is_built_in
from .hits import Kind

DEFINITIONS = (
    SKOS.definition,
    Namespace("http://purl.obolibrary.org/obo/").IAO_0000115,
    RDFS.comment,
    DCT.description,
    SH.description,
)
LONGEST_VALUE, LONGEST_NAME = 100, 300
_WORD = re.compile(r"[^\W_]+")
_NOT_INDIVIDUALS = (OWL.Ontology, RDFS.Datatype, SH.NodeShape, SH.PropertyShape)


class Catalogue:
    """Of the asserted triples. Every order in it is independent of the hash seed."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        shaped = [o for p in (SH.targetClass, SH["class"]) for _, o in graph.pairs(p)]
        paths = [o for _, o in graph.pairs(SH.path)] + [s for p in DOMAIN_INCLUDES for s, _ in graph.pairs(p)]
        classes = described_classes(graph) | used_classes(graph) | set(filter(_is_own, shaped))
        properties = described_properties(graph) | used_properties(graph) | set(filter(_is_own, paths))
        self.terms: dict[Term, Kind] = dict.fromkeys(sorted(classes - properties), "class")
        self.terms.update((term, "property") for term in sorted(properties))

    @cached_property
    def individuals(self) -> dict[Term, int]:
        """Each with the number of triples that point at it."""
        graph = self.graph
        others = {term for kind in _NOT_INDIVIDUALS for term in graph.subjects(RDF.type, kind)}.union(self.terms)
        described = [s for s in graph.all_subjects() if _is_own(s) and s not in others]
        pointed = Counter(o for s in described for p, values in graph.about(s).items() if _is_own(p) for o in values)
        pointed.update(o for _, o in graph.pairs(OWL.hasValue))
        # OBO files of the older style give each synonym and definition an IRI.
        named = {*described, *filter(_is_own, pointed)} - others - self._name_holders
        return {term: pointed[term] for term in sorted(named)}

    @cached_property
    def _name_holders(self) -> set[Term]:
        predicates = [p for p in self.graph.all_predicates() if _is_synonym(p) or local_name(p) == "hasDefinition"]
        return {o for p in predicates for _, o in self.graph.pairs(p)}

    @cached_property
    def uses(self) -> Counter[Term]:
        """For a class, its individuals and those of the classes below it. For a property, its triples in the data."""
        graph, uses = self.graph, Counter[Term]()
        for s in graph.all_subjects():
            if s in self.individuals or not is_iri(s):
                for p, values in graph.about(s).items():
                    uses.update(list(values) if p == RDF.type else {p: len(values)})
        for cls, count in list(uses.items()):
            above, seen = [cls], {cls}
            for lower in above:
                above += (new := [parent for parent in self.parents(lower) if parent not in seen])
                seen.update(new)
            uses.update(dict.fromkeys(above[1:], count))
        return uses

    @cached_property
    def values(self) -> dict[Term, list[Term]]:
        """The short literals of individuals, each with the properties that have it."""
        found: dict[Term, dict[Term, None]] = {}
        for s in self.individuals:
            for p, values in self.graph.about(s).items():
                for value in values if p in self.terms else ():
                    if is_literal(value) and len(text(value)) <= LONGEST_VALUE:
                        found.setdefault(value, {})[p] = None
        return {value: list(properties) for value, properties in found.items()}

    def words(self) -> frozenset[str]:
        found: set[str] = set()
        for term in {term for triple in self.graph for term in triple}:
            if is_iri(term):
                found.update(_WORD.findall(f"{local_name(term)} {words(term)}".casefold()))
            elif is_literal(term) and len(written := text(term)) <= LONGEST_VALUE:
                found.update(_WORD.findall(f"{written} {split_words(written)}".casefold()))
        long_names = (o for p in filter(is_label, self.graph.all_predicates()) for _, o in self.graph.pairs(p))
        return frozenset(
            found.union(*(_WORD.findall(text(o).casefold()) for o in long_names if len(o) > LONGEST_VALUE))
        )

    def term_words(self) -> frozenset[str]:
        """The words in the names of classes and properties."""
        names = (f"{local_name(term)} {words(term)} {self.label(term)}" for term in self.terms)
        return frozenset(word for name in names for word in _WORD.findall(name.casefold()))

    def name_words(self) -> frozenset[str]:
        """The words in the names of individuals, but for a name such as "Pump 1", which only counts its class."""
        graph, found = self.graph, set[str]()
        naming = {p for p in graph.all_predicates() if is_label(p) or "name" in local_name(p).lower()}
        for term in (s for s in graph.all_subjects() if s in self.individuals or not is_iri(s)):
            about = graph.about(term)
            names = [text(o) for p in naming.intersection(about) for o in about[p] if is_literal(o)]
            for name in names or ([words(term)] if is_iri(term) else []):
                spelt = re.findall(r"[^\W\d_]+", name.casefold())
                if not (re.search(r"\d", name) and " ".join(spelt) in self._class_names(term)):
                    found.update(spelt)
        return frozenset(found)

    def _class_names(self, individual: Term) -> set[str]:
        classes = self.graph.objects(individual, RDF.type)
        return {name.casefold() for cls in classes if is_iri(cls) for name in (words(cls), self.label(cls))}

    def kind(self, term: Term) -> Kind:
        return self.terms.get(term, "individual")

    def label(self, term: Term) -> str:
        if not is_iri(term):
            return text(term) if is_literal(term) else term
        about, local = self.graph.about(term), words(term)
        tags = {language(value) or "en" for p in filter(is_label, about) for value in about[p]}
        # An English ontology may keep its names in its IRIs, and use labels only for translations.
        is_translation = not any(tag.startswith("en") for tag in tags) and local.replace(" ", "").isalpha()
        return local if is_translation and self._is_english else label_of(self.graph, term) or local or text(term)

    @cached_property
    def _is_english(self) -> bool:
        tags = [tag for p in DEFINITIONS for _, o in self.graph.pairs(p) if (tag := language(o))]
        return 2 * sum(tag.startswith("en") for tag in tags) > len(tags)

    def names(self, term: Term) -> list[str]:
        """Labels, synonyms and notations in every language, and then the local name."""
        return list(dict.fromkeys(name[:LONGEST_NAME] for name in (*self._written(term), words(term)) if name))

    def _written(self, term: Term) -> Iterator[str]:
        for p, values in self.graph.about(term).items():
            if is_label(p) or _is_synonym(p) or p == SKOS.notation:
                for value in values:
                    held = (value,) if is_literal(value) else self.graph.objects(value, RDFS.label)
                    yield from map(text, filter(is_literal, held))

    def definition(self, term: Term) -> str:
        return " ".join((best_text(self.graph, term, DEFINITIONS) or "").split())

    def parents(self, term: Term) -> list[Term]:
        above = (o for p in (RDFS.subClassOf, RDFS.subPropertyOf) for o in self.graph.objects(term, p))
        return [parent for parent in above if parent in self.terms and parent != term]

    def types(self, individual: Term) -> list[Term]:
        return [cls for cls in self.graph.objects(individual, RDF.type) if cls in self.terms]

    def ends(self, prop: Term) -> tuple[list[Term], list[Term]]:
        """The declared domains and ranges, which may be expressions."""
        domains, ranges = (
            [o for p in predicates for o in self.graph.objects(prop, p)]
            for predicates in ((RDFS.domain, *DOMAIN_INCLUDES), (RDFS.range, *RANGE_INCLUDES))
        )
        return domains, ranges


def _is_own(term: Term) -> bool:
    return is_iri(term) and not is_built_in(term)


def _is_synonym(predicate: Term) -> bool:
    return predicate.endswith(("ynonym>", "alternateName>", "IAO_0000118>"))
