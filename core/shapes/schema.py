"""The ontologies and shapes of one job, and the contract and validator that they amount to."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from ..errors import InputError
from ..ontology.class_hierarchy import Taxonomy
from ..ontology.declarations import declared_classes, declared_properties
from ..ontology.inferred_hierarchy import Reasoner
from ..rdf.document import Document, Loaded, MissingImport
from ..rdf.graph import Graph, from_lines, to_lines
from ..rdf.imports import BUILT_IN, declared_keys, imported_iris, ontology_key
from ..rdf.invented_prefixes import with_prefixes_for
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_iri
from ..rdf.traversal import reachable
from ..rdf.triple_table import TripleTable
from ..rdf.vocabulary import RDF, RDFS, SH, is_built_in
from .contract import Contract
from .from_owl.axioms import derive_contract
from .from_owl.shacl_writer import SHAPES_NAMESPACE, to_shacl
from .model import Shape
from .reader import read_contract
from .time_limits import QUERY_SECONDS
from .unknown_terms import likely_mistakes
from .validator import Validator

FORMAT = 1
EXAMPLE_TARGETS = "example targets"
TARGETS = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target)
_SHAPES_NOT_APPLIED = "the ontology's own SHACL shapes were not applied"

# Returns the text stored under a key, or makes and stores it.
Cache = Callable[[str, Callable[[], str]], str]


@dataclass(frozen=True)
class Inputs:
    ontologies: Loaded
    shapes: Loaded

    @property
    def documents(self) -> tuple[Document, ...]:
        return self.ontologies.roots + self.shapes.roots + self.ontologies.imports + self.shapes.imports

    @property
    def names(self) -> str:
        return ", ".join(dict.fromkeys(document.name for document in self.ontologies.roots + self.shapes.roots))

    @property
    def prefixes(self) -> dict[str, str]:
        """Where two files bind one prefix, the first counts."""
        declared: dict[str, str] = {}
        for document in self.documents:
            declared |= {prefix: name for prefix, name in document.prefixes.items() if prefix not in declared}
        return declared

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.ontologies.paths + self.shapes.paths

    @property
    def missing(self) -> list[MissingImport]:
        return list({missing.iri: missing for missing in self.ontologies.missing + self.shapes.missing}.values())

    def sorted_by_content(self) -> "Inputs":
        """A file given as an ontology is the contract if it is mostly shapes, as Brick is."""
        if self.shapes.roots:
            return self
        graph = _merged(self.ontologies.roots)
        classes = declared_classes(graph)
        shaped = classes & {*graph.subjects(RDF.type, SH.NodeShape), *(cls for _, cls in graph.pairs(SH.targetClass))}
        has_targets = shaped or any(target in graph.all_predicates() for target in TARGETS)
        has_targets = has_targets or (not classes and graph.subjects(RDF.type, SH.NodeShape))
        return Inputs(Loaded(), self.ontologies) if has_targets and 2 * len(shaped) >= len(classes) else self

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT, "ontologies": self.ontologies.to_json(), "shapes": self.shapes.to_json()})

    @classmethod
    def loads(cls, text: str) -> "Inputs":
        stored = json.loads(text)
        if stored["format"] > FORMAT:
            raise InputError("these inputs were stored by a newer owlsmith. Upgrade to use them.")
        return cls(Loaded.from_json(stored["ontologies"]), Loaded.from_json(stored["shapes"]))


def _merged(documents: tuple[Document, ...]) -> Graph:
    return documents[0].graph if len(documents) == 1 else Graph(t for document in documents for t in document.graph)


def _requirements(shapes: Graph, node: Term, name: str) -> list[Shape]:
    if not shapes.objects(node, SH.sparql):
        return []
    from .sparql_as_shapes import requirements  # loads rdflib's SPARQL parser, which takes a while

    return requirements(shapes, node, name)


class Schema:
    """Published shapes are the contract. Without any, it is derived from the ontologies."""

    def __init__(
        self,
        inputs: Inputs,
        reasoner: Reasoner = "owl",
        cache: Cache = lambda _, make: make(),
        query_seconds: float = QUERY_SECONDS,
    ) -> None:
        self.inputs, self._cache, self._query_seconds = inputs, cache, query_seconds
        self.reasoner: Reasoner = reasoner
        self.published = bool(inputs.shapes.roots)
        self.graph = _merged(inputs.documents)
        self.own = _merged(inputs.ontologies.roots + inputs.shapes.roots)
        self.typed_strings: frozenset[Term] = frozenset().union(*(d.typed_strings for d in inputs.documents))
        terms = (
            *declared_classes(self.own),
            *declared_properties(self.own),
            *(o for _, o in self.own.pairs(RDFS.range)),
        )
        declared = with_prefixes_for(filter(is_iri, terms), inputs.prefixes, self.graph)
        self.prefixes = Prefixes(declared | ({} if self.published else {"shape": SHAPES_NAMESPACE}) | declared)

    @property
    def notes(self) -> list[str]:
        if self.published:
            examples = any(document.name == EXAMPLE_TARGETS for document in self.inputs.documents)
            said = ["No shape has a target, so each outermost shape was applied to example nodes named after it."]
            return (said if examples else []) + likely_mistakes(self.shapes, self.prefixes)
        if not self._has_unapplied_shapes:
            return []
        return ["The ontology also holds SHACL shapes, which were not applied. Give it with --shapes to apply them."]

    @property
    def _has_unapplied_shapes(self) -> bool:
        return not self.published and any(key in self.own.all_predicates() for key in (*TARGETS, SH.property))

    @property
    def skipped_shapes(self) -> list[dict[str, str]]:
        return [{"shape": shape.name, "reason": shape.reason} for shape in self.validator.left_out]

    @property
    def unchecked(self) -> list[str]:
        """Each reason why a verdict under this schema does not cover all that the input demands."""
        return [
            *(f"the import {missing.iri} could not be loaded" for missing in self.inputs.missing),
            *self.validator.unchecked,
            *([_SHAPES_NOT_APPLIED] if self._has_unapplied_shapes else []),
        ]

    def unread_imports(self, data: Graph) -> list[str]:
        """A reason for each import of the data that is none of the input's files, and so is not checked against."""
        given = BUILT_IN.union(*(declared_keys(document.graph) for document in self.inputs.documents))
        given |= declared_keys(data) | {ontology_key(address) for address in imported_iris(self.graph)}
        unread = (address for address in imported_iris(data) if ontology_key(address) not in given)
        return [f"the data imports {address}, which was not given with --ontology" for address in unread]

    def with_individuals(self, data: TripleTable) -> TripleTable:
        """The data, and what the input says of the individuals that it leads to."""

        def facts(node: Term) -> list[Triple]:
            is_individual = is_iri(node) and any(not is_built_in(cls) for cls in self.graph.objects(node, RDF.type))
            return [triple for triple in self.graph.triples(node) if triple[1] != RDF.type] if is_individual else []

        described = set(self.graph.all_subjects())
        linked = (node for p in data.all_predicates() if p != RDF.type for node in described & data.relation(p).values)
        reached = reachable(sorted(linked), lambda node: (o for _, _, o in facts(node)))
        more = [triple for node in reached for triple in facts(node)]
        return TripleTable([*data.rows, *more]) if more else data

    def validator_for(self, data: Document) -> Validator:
        """The input's own individuals are not validated, unless their file is itself given as the data."""
        others = tuple(d for d in self.inputs.documents if d.path is None or d.path != data.path)
        if len(others) == len(self.inputs.documents):
            return self.validator
        return Validator(self.shapes, _merged(others), self.prefixes, self._query_seconds)

    @cached_property
    def contract(self) -> Contract:
        if not self.published:
            return derive_contract(self.graph, self.reasoner, self.prefixes)
        shapes = self.validator.shapes
        return read_contract(shapes, Taxonomy.asserted(self.graph), self.prefixes, partial(_requirements, shapes))

    @cached_property
    def shapes(self) -> Graph:
        if self.published:
            return _merged(self.inputs.shapes.documents)
        return Graph(
            from_lines(self._cache(self.reasoner, lambda: to_lines(to_shacl(self.contract, self.graph, self.prefixes))))
        )

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.shapes, self.graph, self.prefixes, self._query_seconds)
