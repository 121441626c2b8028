"""Read SHACL's SPARQL targets and rules for the solver, which cannot evaluate them itself."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ..rdf import traversal
from ..rdf.graph import Graph
from ..rdf.paths import Step, steps_in
from ..rdf.terms import Term, is_blank, is_iri, text
from ..rdf.vocabulary import RDF, RDFS, SH, is_built_in
from ..shapes.contract import Contract
from ..shapes.model import Shape, reachable
from ..shapes.sparql_as_shapes import predicates_in
from ..shapes.syntax import TRUE
from ..shapes.targets import sparql_target
from ..shapes.validator import Validator
from ..sparql.algebra import construction, parts, prepare
from .solver.complement import tests_term
from .solver.query_patterns import pattern_shape
from .solver.working_graph import WorkingGraph

_ONTOLOGY_LINKS = (RDFS.subClassOf, RDFS.subPropertyOf)


class QueryTarget(NamedTuple):
    name: Term
    shape: Shape  # what a selected node has to meet
    pattern: Shape  # what a node needs in order to be selected
    terms: Collection[Term]  # the IRIs in the query and its parameters

    @property
    def wants_example(self) -> bool:
        """Not if it selects classes or properties of the ontology, or if its shape only holds rules."""
        shapes = reachable([self.pattern])
        steps = (step for shape in shapes for prop in shape.properties for step in steps_in(prop.path))
        on_ontology = any(s.predicate in _ONTOLOGY_LINKS for s in steps) or any(map(is_built_in, self.pattern.classes))
        return not on_ontology and (self.shape.incomplete or tests_term(self.shape) or not self.shape.is_about_the_term)


class _Rule(NamedTuple):
    writes: Collection[Term]
    reads: Collection[Term]  # the IRIs in its query, expressions and conditions
    copy: tuple[Term, Term] | None  # from one predicate of the focus node to another


class AdvancedFeatures:
    def __init__(self, contract: Contract, validator: Validator) -> None:
        self.contract, self.validator, self._shapes = contract, validator, validator.shapes
        queries = (
            (name, shape, *sparql_target(self._shapes, target))
            for name, shape in contract.by_query.items()
            for target in self._shapes.objects(name, SH.target)
        )
        self.targets = [
            QueryTarget(name, shape, pattern_shape(query, given), {*predicates_in(query), *given.values()})
            for name, shape, query, given in queries
        ]
        active = (rule for _, rule in self._shapes.pairs(SH.rule) if (rule, SH.deactivated, TRUE) not in self._shapes)
        self._rules = [self._read(rule) for rule in dict.fromkeys(active)]
        self.written = {predicate for rule in self._rules for predicate in rule.writes}

    @cached_property
    def copies(self) -> dict[Step, list[Step]]:
        """For a predicate, those that a rule copies its values to."""
        pairs = sorted({rule.copy for rule in self._rules if rule.copy})
        return traversal.grouped((Step(source), Step(target)) for source, target in pairs)

    @cached_property
    def selecting(self) -> set[Term]:
        """The IRIs that decide which nodes are targeted, beyond what Core targets read of the data itself."""
        targeted = {RDF.type, *(step.predicate for step in self.contract.by_step)}
        queried = {term for target in self.targets for term in target.terms}
        return queried | self.premises(targeted | queried)

    @property
    def adds_focus_nodes(self) -> bool:
        targeted = (RDF.type, *(step.predicate for step in self.contract.by_step))
        return bool(self.targets) or not self.written.isdisjoint(targeted)

    def premises(self, predicates: Collection[Term]) -> set[Term]:
        """The IRIs that are read by the rules which write these predicates, directly or through other rules."""

        def read_for(predicate: Term) -> Iterator[Term]:
            return (term for rule in self._rules if predicate in rule.writes for term in rule.reads)

        return set(traversal.reachable((term for p in predicates for term in read_for(p)), read_for))

    def unbound(self, working: WorkingGraph) -> list[tuple[Term, Shape]]:
        """Each node that a shape targets, by a query or through a rule, and that the solver has not bound to it."""
        data = Graph(triple for node in working.nodes for triple in working.triples(node))
        known = self.contract.shapes
        pairs = ((node, known.get(name)) for node, names in self.validator.targeted(data).items() for name in names)
        return [(node, shape) for node, shape in pairs if shape and shape not in working.requirements.get(node, ())]

    def _read(self, rule: Term) -> _Rule:
        shapes = self._shapes
        conditions = [term for condition in shapes.objects(rule, SH.condition) for term in self._mentioned(condition)]
        if query := shapes.value(rule, SH.construct):
            template = construction(text(query))[0]
            writes = [p for _, p, _ in template if is_iri(p)]
            copy = None if conditions else _copy(text(query))
            return _Rule(writes, {*predicates_in(text(query)), *conditions} - {*writes}, copy)
        subject, predicate, value = (
            shapes.value(rule, part) or SH.this for part in (SH.subject, SH.predicate, SH.object)
        )
        reads = {term for node in (subject, value) if is_blank(node) for term in self._mentioned(node)}
        source = shapes.value(value, SH.path) if len(shapes.about(value)) == 1 and subject == SH.this else None
        is_copy = source and is_iri(source) and not conditions
        return _Rule([predicate], {*reads, *conditions}, (source, predicate) if source and is_copy else None)

    def _mentioned(self, start: Term) -> Iterator[Term]:
        """The IRIs in the paths and comparisons of a shape or node expression, and of those within it."""
        triples, nesting = self._shapes.triples, (SH.node, SH.property, SH["not"], RDF.first)
        nodes = traversal.reachable([start], lambda n: (o for _, p, o in triples(n) if is_blank(o) or p in nesting))
        return (o for node in nodes for _, p, o in triples(node) if is_iri(o) and p not in (RDF.type, SH.targetClass))


def _copy(query: str) -> tuple[Term, Term] | None:
    """The two predicates of CONSTRUCT { $this q ?v } WHERE { $this p ?v }."""
    template, algebra = construction(query)[0], prepare(query).algebra
    patterns = [triple for part in parts(algebra) if part.name == "BGP" for triple in part.triples]
    if len(template) != 1 or len(patterns) != 1 or any(part.name == "Filter" for part in parts(algebra)):
        return None
    (s, target, o), (start, source, end) = template[0], (term.n3() for term in patterns[0])
    return (source, target) if (s, o) == (start, end) and s == "?this" and is_iri(target) and is_iri(source) else None
