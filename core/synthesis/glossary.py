"""What the input says its terms mean: names, definitions, examples, individuals and expected values."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from ..owl.hierarchy import listed
from ..rdf.graph import Graph
from ..rdf.literals import is_datatype
from ..rdf.terms import Term, is_iri, is_literal, language, local_name, split_words, text, words
from ..rdf.vocabulary import DCT, OWL, RDF, RDFS, SCHEMA_ORG, SKOS, Namespace, is_built_in
from ..shapes.taxonomy import EVERYTHING, Taxonomy
from .code_lists import CodeLists

_OBO = Namespace("http://purl.obolibrary.org/obo/")
_NAMES = (SKOS.prefLabel, RDFS.label, DCT.title, *(schema.name for schema in SCHEMA_ORG))
_DEFINITIONS = (SKOS.definition, _OBO.IAO_0000115, RDFS.comment, DCT.description)
_EXAMPLES = (SKOS.example, Namespace("http://purl.org/vocab/vann/").example, _OBO.IAO_0000112)
_UNIT_NAMES = frozenset(
    {"unit", "hasUnit", "unitOfMeasure", "hasUnitOfMeasure", "unitCode", "unitText", "applicableUnit"}
)
_WORDY = re.compile(r"[^\W\d_]{3}")
_SERIAL = re.compile(r"\d{4}")
_CODE = re.compile(r"^[A-Z]{1,3}\d+[a-z]? |^[a-z]\d+[a-z]? ")


class Glossary:
    def __init__(self, graph: Graph, taxonomy: Taxonomy, tongue: str = "en") -> None:
        self.graph, self.taxonomy, self.tongue = graph, taxonomy, tongue.split("-")[0].lower()
        self.terms = {term for triple in graph for term in triple if is_iri(term)}
        self.individuals: dict[Term, list[Term]] = defaultdict(list)
        for individual, cls in sorted(graph.pairs(RDF.type)):
            if is_iri(individual) and not self.is_retired(individual) and not is_built_in(individual):
                for ancestor in taxonomy.ancestors(RDFS.Class if cls == OWL.Class else cls):
                    if self.individuals[ancestor][-1:] != [individual]:
                        self.individuals[ancestor].append(individual)
        self._includes = {
            side: [p for p in graph.all_predicates() if local_name(p) == f"{side}Includes"]
            for side in ("domain", "range")
        }
        self.code_lists = CodeLists(graph, taxonomy)
        self.name = cache(self._name)
        self.expected = cache(self._expected)

    def _best(self, term: Term, predicates: Iterable[Term], tongue: str = "en") -> str:
        for predicate in predicates:
            texts = [
                value for value in self.graph.objects(term, predicate) if is_literal(value) and text(value).strip()
            ]
            for wanted in (tongue, "en", ""):
                if found := [value for value in texts if (language(value) or "").split("-")[0] == wanted]:
                    return " ".join(text(min(found)).split())
        return ""

    def label(self, term: Term) -> str:
        """A term's name as the input spells it, in the locale's language if it has one."""
        return self._best(term, _NAMES, self.tongue)

    def _name(self, term: Term) -> str:
        """A class or property as words. Its local name is the steadier guide, unless that is a code."""
        name = _CODE.sub("", words(term))
        if not _WORDY.search(name) or _SERIAL.search(name):
            labels = (text(v) for p in _NAMES for v in self.graph.objects(term, p) if is_literal(v))
            name = split_words(self._best(term, _NAMES) or min(labels, default="")) or name
        return name or "thing"

    def definition(self, term: Term) -> str:
        return self._best(term, _DEFINITIONS)

    def examples(self, term: Term) -> tuple[Term, ...]:
        return tuple(sorted(v for p in _EXAMPLES for v in self.graph.objects(term, p) if is_literal(v) or is_iri(v)))

    def unit(self, predicate: Term) -> str:
        units = (v for p, values in self.graph.about(predicate).items() if local_name(p) in _UNIT_NAMES for v in values)
        unit = min(units, default=None)
        return "" if unit is None else text(unit) if is_literal(unit) else self.label(unit) or local_name(unit)

    def is_retired(self, term: Term) -> bool:
        about = self.graph.about(term)
        return (
            any(text(flag) in ("true", "1") for flag in about.get(OWL.deprecated, ()))
            or any(schema.supersededBy in about for schema in SCHEMA_ORG)
            or any(kind in about.get(RDF.type, ()) for kind in (OWL.DeprecatedClass, OWL.DeprecatedProperty))
        )

    def is_individual(self, term: Term) -> bool:
        return is_iri(term) and RDF.type in self.graph.about(term)

    def describes(self, term: Term) -> bool:
        """Whether the input says anything of a term, if only that a code list has it."""
        return is_iri(term) and (bool(self.graph.about(term)) or term in self.code_lists.all_members)

    def classes_of(self, individual: Term) -> set[Term]:
        return {kind for cls in self.graph.objects(individual, RDF.type) for kind in self.taxonomy.ancestors(cls)}

    def declared_as(self, predicate: Term, kind: Term) -> bool:
        return (predicate, RDF.type, kind) in self.graph

    def _expected(self, predicate: Term, side: str) -> tuple[Term, ...]:
        """The named classes and datatypes that the input suggests as a "domain" or "range"."""
        said = [c for p in (RDFS[side], *self._includes[side]) for c in self.graph.objects(predicate, p)]
        if not said and side == "range":
            restrictions = self.graph.subjects(OWL.onProperty, predicate)
            fillers = (OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass)
            said = [c for restriction in restrictions for p in fillers for c in self.graph.objects(restriction, p)]
        members = {member for cls in said for member in (cls, *listed(self.graph, cls, OWL.unionOf)) if is_iri(member)}
        return tuple(sorted(m for m in members - EVERYTHING if is_datatype(m) or not is_built_in(m)))
