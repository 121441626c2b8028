"""What generation takes from the ontology model: nouns for terms, units, individuals to reuse and expected classes."""

from collections import defaultdict
from functools import cache

from ..ontology import Ontology
from ..ontology.class_hierarchy import EVERYTHING, Taxonomy
from ..ontology.embedded_examples import embedded_examples
from ..ontology.inferred_hierarchy import listed, property_tree
from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_iri, is_literal, local_name, text
from ..rdf.vocabulary import OWL, RDF, RDFS, is_built_in
from ..shapes.from_owl.datatypes import schema_org_datatypes
from .code_lists import CodeLists
from .inheritance import with_ancestors
from .values import Meanings

_UNIT_NAMES = frozenset(
    {"unit", "hasUnit", "unitOfMeasure", "hasUnitOfMeasure", "unitCode", "unitText", "applicableUnit"}
)


class VocabularyHints:
    def __init__(
        self, graph: Graph, taxonomy: Taxonomy, language: str = "en", prefixes: Prefixes | None = None
    ) -> None:
        self.graph, self.taxonomy, self.language = graph, taxonomy, language.split("-")[0].lower()
        self.ontology = Ontology(graph)
        self.terms = {term for triple in graph for term in triple if is_iri(term)}
        self.individuals: dict[Term, list[Term]] = defaultdict(list)
        for individual, cls in sorted(graph.pairs(RDF.type)):
            if is_iri(individual) and not self.ontology.is_retired(individual) and not is_built_in(individual):
                for ancestor in taxonomy.ancestors(RDFS.Class if cls == OWL.Class else cls):
                    if self.individuals[ancestor][-1:] != [individual]:
                        self.individuals[ancestor].append(individual)
        self.properties = property_tree(graph, "owl")  # also where published shapes take no notice of it
        self.examples = embedded_examples(graph, (prefixes or Prefixes()).namespaces)
        self.meanings = Meanings(self.ontology, self.examples)
        self.datatypes = schema_org_datatypes(graph)  # classes whose instances are written as literals
        self.code_lists = CodeLists(self.ontology, taxonomy)
        self.given_names: dict[Term, str] = {}  # what the nodes of the user's own data are called
        self.name = self.meanings.name
        self.listed_values = cache(self._listed_values)
        self.expected = cache(self._expected)

    def label(self, term: Term) -> str:
        """A term's label in the locale's language, or else in English."""
        return self.given_names.get(term) or self.ontology.label(term, self.language, any_language=False)

    def definition(self, term: Term) -> str:
        """In English, the only language in which the rules for values read it."""
        return self.ontology.definition(term, any_language=False)

    def unit(self, predicate: Term) -> str:
        units = (v for p, values in self.graph.about(predicate).items() if local_name(p) in _UNIT_NAMES for v in values)
        unit = min(units, default=None)
        return "" if unit is None else text(unit) if is_literal(unit) else self.label(unit) or local_name(unit)

    def is_individual(self, term: Term) -> bool:
        return is_iri(term) and RDF.type in self.graph.about(term)

    def describes(self, term: Term) -> bool:
        """Whether the input says anything of a term, if only that a code list has it."""
        return is_iri(term) and (bool(self.graph.about(term)) or term in self.code_lists.all_members)

    def classes_of(self, individual: Term) -> set[Term]:
        return set(with_ancestors(self.taxonomy, self.graph.objects(individual, RDF.type)))

    def _listed_values(self, predicate: Term) -> list[Term]:
        """The individuals that a property's range, or a restriction on it, lists."""
        fillers = (*self.ontology.ranges(predicate), *self._fillers(predicate))
        return sorted({member for cls in fillers for member in listed(self.graph, cls, OWL.oneOf) if is_iri(member)})

    def _fillers(self, predicate: Term) -> list[Term]:
        nodes = self.graph.subjects(OWL.onProperty, predicate)
        return [has.filler for node in nodes for has in self.ontology.restrictions_at(node) if has.kind != "value"]

    def _expected(self, predicate: Term, side: str) -> tuple[Term, ...]:
        """The named classes and datatypes that the input suggests as a "domain" or "range"."""
        said = self.ontology.domains(predicate) if side == "domain" else self.ontology.ranges(predicate)
        if not said and side == "range":
            said = self._fillers(predicate)
        members = {member for cls in said for member in (cls, *listed(self.graph, cls, OWL.unionOf)) if is_iri(member)}
        return tuple(sorted(m for m in members - EVERYTHING if is_datatype(m) or not is_built_in(m)))
