"""Lay out the scenario: which nodes exist, how they are linked, and which values they will carry."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Literal

from ...rdf.paths import TYPE, Step, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple, is_blank, is_iri, is_literal
from ...rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ...shapes.contract import Contract
from ...shapes.model import LITERAL, Property, Shape, conjuncts
from ..given.seeding import seed_given
from ..inheritance import inherited_shapes
from ..iri_templates import template_properties
from ..rules_and_targets import AdvancedFeatures
from ..scope import Scope
from ..vocabulary_hints import VocabularyHints
from .choices import Choices
from .clash import Clash
from .connectivity import Connector
from .enrichment import Enricher
from .every_property import exhaust, use_somewhere
from .evidence import Evidence, LinkReason
from .goals import Goals, Progress
from .new_nodes import new_node
from .optional_properties import OptionalProperties
from .orders import Orders
from .plan_seeding import PlanSeeder
from .range_heuristics import RangeHeuristics, Role
from .search import DEPTH_LIMIT
from .selection import TargetSelector
from .solver import Solver
from .value_request import ValueRequest
from .value_selection import ValueSelector
from .working_graph import Node, Requirement, WorkingGraph

_SMALL_SCENARIO = 36  # a vocabulary with fewer classes than this gets several instances of each


@dataclass(frozen=True)
class ScenarioLayout:
    """A working graph that meets the contract with plain values. Nothing changes it any more."""

    working: WorkingGraph
    watchers: Mapping[tuple[Term, Step], Collection[tuple[Term, Requirement]]]
    units: Mapping[Term, list[Term]]  # the nodes that each class or shape is in charge of
    optionals: OptionalProperties
    planned: Mapping[str, Term]  # the node of each thing that the plan names
    refused: Sequence[str]  # the parts of the plan that could not be built, and why
    failures: Mapping[Term, Clash]  # classes, target nodes, properties and SPARQL targets that could not be used
    pinned: Collection[Term]  # predicates whose values decide which shapes apply, and so stay as they are
    copies: Mapping[Step, Sequence[Step]]  # the steps that a rule copies the values of each to
    planned_links: Collection[Triple]
    unfinished: Mapping[Term, Clash] = field(default_factory=dict)  # given nodes that could not be completed

    @property
    def evidence(self) -> Evidence:
        return self.optionals.evidence

    @property
    def orders(self) -> Orders:
        return self.optionals.solver.orders

    def origin(self, triple: Triple) -> Literal["planned", "required", "added"]:
        """Why a triple of the layout is there: the plan gave it, the shapes need it, or the solver added it."""
        return "planned" if triple in self.planned_links else "added" if triple in self.working.added else "required"

    def needs_model(self, triple: Triple) -> bool:
        """Whether a value is in the layout only for a model to write, and should be dropped if none does."""
        return triple in self.working.for_model

    def reason(self, triple: Triple) -> LinkReason:
        """The evidence for a link of the layout."""
        return self.optionals.targets.reason_for(triple[0], Step(triple[1]), triple[2])


def lay_out(
    contract: Contract,
    hints: VocabularyHints,
    prefixes: Prefixes,
    scope: Scope,
    features: AdvancedFeatures | None,
    progress: Progress,
) -> ScenarioLayout:
    builder = LayoutBuilder(contract, hints, prefixes, scope, progress)
    targets = TargetSelector(features, builder.optionals, builder.goals) if features else None
    unfinished = seed_given(builder.solver, builder.goals, scope.given)
    builder.populate()
    if targets:
        targets.reach_targets()
    builder.add_optional_facts()
    builder.add_labels_and_types()
    if targets and targets.bind_selected():
        builder.add_labels_and_types()
    builder.goals.explain()
    return replace(builder.layout(features), unfinished=unfinished)


class LayoutBuilder:
    def __init__(
        self, contract: Contract, hints: VocabularyHints, prefixes: Prefixes, scope: Scope, progress: Progress
    ) -> None:
        self.progress = progress
        self.contract, self.hints, self.scope, self.taxonomy = contract, hints, scope, contract.taxonomy
        self.solver = Solver(contract, hints, prefixes, scope.counts)
        self.solver.triple_rules.absent = dict.fromkeys(scope.absent)
        self.working = self.solver.working
        self.heuristics = RangeHeuristics(contract, hints, scope.classes)
        self.selector = ValueSelector(self.solver, self.heuristics, scope.base)
        self.solver.choose = Choices(self.solver, self.selector)
        self.optionals = OptionalProperties(self.selector, self._offered())
        self.goals = Goals(self.selector, scope, progress)
        self.failures = self.goals.failures
        self.seeder = PlanSeeder(self.optionals, scope.base)
        self.covers_all = scope.plan.covers_all and scope.covers_all
        self.selector.with_model = scope.with_model
        if contract.from_owl:
            self._learn_individuals()

    def layout(self, features: AdvancedFeatures | None) -> ScenarioLayout:
        units = defaultdict(list)
        for node, facts in self.working.nodes.items():
            if self.working.about(node):
                units[facts.unit].append(node)
        return ScenarioLayout(
            self.working,
            dict(self.solver.watchers),
            dict(units),
            self.optionals,
            self.seeder.nodes,
            self.seeder.refused,
            self.failures,
            features.selecting if features else (),
            self.selector.demands.copies,
            self.seeder.links,
        )

    def _offered(self) -> set[Term]:
        targeted = (step.predicate for step in self.contract.by_step if not self.contract.from_owl)
        return {*self.scope.properties, *targeted}

    def _learn_individuals(self) -> None:
        """What the ontology says of its individuals counts when definitions and limits are checked."""
        graph = self.hints.graph
        for predicate in sorted(p for p in graph.all_predicates() if not is_built_in(p)):
            held = self.contract.roles.implied(Step(predicate))
            if any(
                step in self.contract.by_step
                or step.reversed() in self.contract.by_step
                or step in self.selector.demands.keyed
                for step in held
            ) or self.hints.graph.subjects(OWL.onProperty, predicate):
                for s, o in sorted(graph.pairs(predicate)):
                    if self.hints.is_individual(s) and not is_blank(o):
                        self.working.hold(s, Step(predicate), o)

    def instantiate(self, classes: tuple[Term, ...], step: Step | None = None) -> Term:
        shapes = self.contract.by_step.get(step, []) if step else []
        if not classes and step:
            classes = tuple(cls for shape in conjuncts(shapes) for cls in shape.classes)
        noun = "" if classes or not step else self.heuristics.noun(step.reversed())
        return new_node(
            self.solver,
            self.scope.base,
            classes,
            shapes,
            classes[0] if classes else step.predicate if step else "",
            noun,
        )

    def add_instance(self, cls: Term) -> bool:
        return self.goals.achieve(cls, "class", partial(self.instantiate, (cls,)))

    def covered(self, cls: Term) -> bool:
        individuals = self.hints.individuals.get(cls, ())
        return bool(self.working.pools[cls]) or any(self.working.is_given(individual) for individual in individuals)

    def populate(self) -> None:
        """Everything that is required: counted classes, target nodes and an instance of each class."""
        scope = self.scope
        for node, shapes in self.contract.by_node.items():
            if maximums := _maximums(shapes):
                self.solver.attempt(partial(self.satisfy, node, [Shape(properties=maximums)]))
        self.goals.stream("plan")
        self.seeder.add_plan(scope.plan)
        for node, shapes in self.contract.by_node.items():
            self.goals.achieve(node, "node", partial(self.satisfy, node, shapes))
        if scope.seed_queries:
            scope.seed_queries(self.optionals, self.add_labels_and_types)
            return
        goals = sorted(filter(self.heuristics.is_concrete, scope.classes), key=self._weight)
        goals = [cls for cls in goals if not self.heuristics.is_code_list(cls)]
        self._meet_counts()
        if self.covers_all or (scope.covers_all and not self.working.own_nodes()):
            self._cover(goals)
        if scope.seed_recipe:
            self.goals.stream("recipe")
            scope.seed_recipe(self.optionals)

    def _cover(self, goals: list[Term]) -> None:
        scope, pools = self.scope, self.working.pools
        for cls in goals:
            if not pools[cls]:
                self.add_instance(cls)
        # What was too deep to build from scratch may be in reach once its parts exist.
        while [c for c in goals if not pools[c] and self.failures[c].limit == DEPTH_LIMIT and self.add_instance(c)]:
            pass
        if not self.working.own_nodes() and self.hints.code_lists.all_members:
            # The shapes describe nothing but the entries of a list, so those are the data that is asked for.
            self.solver.triple_rules.extensible.update(scope.classes)
            for cls in filter(self.heuristics.is_concrete, scope.classes):
                self.add_instance(cls)
        if scope.richness != "minimal" and not (self.seeder.nodes or len(scope.given)):
            with self.solver.without_inventing():
                self._add_further_instances(goals)
        self._cover_the_rest(lambda cls: not self.heuristics.is_code_list(cls))

    def _add_further_instances(self, goals: list[Term]) -> None:
        """Give a small vocabulary several of everything. What is pointed at comes first, so that it gets used."""
        above, pools = self.taxonomy.ancestors, self.working.pools
        free = [cls for cls in goals[::-1] if self.scope.counts.keys().isdisjoint(above(cls))]
        for each in range(2, min(3, _SMALL_SCENARIO // max(len(goals), 1)) + 1):
            for cls in free:
                if 0 < len(pools[cls]) < each and not (
                    self.heuristics.is_personal(Role((cls,))) or cls == SKOS.Concept
                ):
                    self.goals.stream(cls, each)
                    with self.solver.orders.refusing_circles():
                        self.solver.attempt(partial(self.instantiate, (cls,)))

    def satisfy(self, node: Term, shapes: list[Shape]) -> None:
        example = re.fullmatch(rf"<{re.escape(self.scope.base)}(.+)-(\d+)>", node)
        if example and node not in self.working.nodes and not self.hints.graph.about(node):
            new = Node("new", len(self.working.nodes), node, example[1].replace("-", " "), int(example[2]))
            self.working.put(self.working.nodes, node, new)
        elif not is_literal(node):
            self.solver.admit(node, node)
        for shape in shapes:
            self.solver.require(node, shape, top=True)

    def _weight(self, cls: Term) -> tuple[int, Term]:
        """Classes that require the most go first: their values then cover other classes, already linked."""
        shapes = inherited_shapes(self.contract, cls)
        return -sum(4 if prop.floor else 1 for shape in shapes for prop in shape.properties), cls

    def _meet_counts(self) -> None:
        counts, pools = self.scope.counts, self.working.pools
        for cls in sorted(counts, key=lambda cls: (-len(self.taxonomy.ancestors(cls)), self._weight(cls))):
            kinds = [kind for kind in self.heuristics.concrete_below((cls,)) if kind == cls or kind not in counts]
            kinds.sort(key=lambda kind: -len(self.taxonomy.ancestors(kind)))
            turn = count()
            for options in (kinds, [cls]):
                while options and len(pools[cls]) < counts[cls]:
                    kind = options[next(turn) % len(options)]
                    if not self.add_instance(kind):
                        options.remove(kind)

    def _cover_the_rest(self, allowed: Callable[[Term], bool]) -> None:
        """Classes that no concrete subclass came to stand for."""
        above = self.taxonomy.ancestors
        for cls in sorted(self.scope.classes, key=lambda cls: (-len(above(cls)), cls)):
            if allowed(cls) and not self.covered(cls) and (cls in self.failures or not self.add_instance(cls)):
                others = [c for c in self.taxonomy.descendants(cls) if c not in self.heuristics.wanted and is_iri(c)]
                if any(self.add_instance(other) for other in others[:5] if not self.hints.ontology.is_retired(other)):
                    del self.failures[cls]

    def add_optional_facts(self) -> None:
        scope, optionals = self.scope, self.optionals
        self.goals.stream("templates")
        for node in self.working.own_nodes():
            for step in template_properties(self.hints, self.working.shown[node]):
                if step in optionals.of(node) and not self.working.values(node, step):
                    optionals.use(node, step, optional=False)
        if scope.richness != "minimal":
            self.goals.stream("enrich")
            self.progress("Adding optional properties", 0, 0)
            with self.solver.without_inventing():
                Enricher(optionals, scope.richness, 3 + sum(scope.counts.values())).enrich()
        if self.covers_all:
            self._use_the_rest()

    def _use_the_rest(self) -> None:
        """Reach the targets, properties and code lists that are still unused, and connect the parts."""
        scope, optionals = self.scope, self.optionals
        self._reach_targets()
        if scope.richness == "rich":
            self.goals.stream("exhaust")
            self.failures |= exhaust(optionals, scope.properties, self.instantiate)
        self.goals.stream("connect")
        connector = Connector(optionals, self.instantiate)
        for cls in sorted(scope.classes, key=lambda cls: (-len(self.taxonomy.ancestors(cls)), cls)):
            if scope.richness != "minimal" and self.heuristics.is_code_list(cls) and not self.covered(cls):
                any(
                    connector.point_at(individual, cls) for individual in connector.some(self.hints.individuals[cls], 3)
                )
        if scope.richness != "minimal":
            self._cover_the_rest(lambda cls: not self.heuristics.is_enumerated(cls))
            self.progress("Connecting the parts", 0, 0)
            with self.solver.without_inventing():
                connector.connect()

    def _reach_targets(self) -> None:
        """Give a focus node to each shape that targets the subjects or objects of a predicate."""
        for target, shapes in () if self.contract.from_owl else self.contract.by_step.items():
            step = Step(target.predicate)
            says_something = any(
                s.properties or s.classes or s.any_of or s.patterns or s.datatypes for s in conjuncts(shapes)
            )
            if (
                self.working.uses[step.predicate]
                or not says_something
                or self.hints.ontology.is_retired(step.predicate)
            ):
                continue
            self.goals.stream(step)
            hosts = [node for node in self.working.own_nodes() if step in self.optionals.of(node)][:6]
            if clash := use_somewhere(self.optionals, step, hosts, self.instantiate):
                self.failures[step.predicate] = clash

    def add_labels_and_types(self, nodes: Collection[Term] | None = None) -> None:
        """Labels, and the supertypes that sh:class needs when no class tree is loaded."""
        working, solver = self.working, self.solver
        self.goals.stream("polish")
        for node in working.own_nodes() if nodes is None else nodes:
            about, facts = working.about(node), working.nodes[node]
            if facts.role == "new" and not facts.noun and self.selector.targets.around.acts_as_person(node):
                working.replace(working.nodes, node, replace(facts, noun="person"))
            is_ours = working.nodes[node].role == "new" or (about and not self.optionals.belongs_to_input(node))
            if is_ours and node != RDF.nil and RDF.first not in about and RDFS.label not in about:
                self._add_label(node)
            needed = (
                cls
                for requirement in working.requirements[node]
                if isinstance(requirement, Shape)
                for cls in requirement.classes
            )
            for cls in () if self.contract.from_owl else sorted(set(needed)):
                if cls not in working.values(node, TYPE):
                    solver.attempt(partial(solver.link, node, TYPE, cls))

    def _add_label(self, node: Term) -> None:
        """A label that only repeats the class says nothing, and is left to a model."""
        working = self.working
        has_name = self.hints.meanings.has_name(tuple(working.shown[node]), working.nodes[node].noun)
        if has_name or self.selector.with_model:
            request = ValueRequest(node, Step(RDFS.label), (_TEXT,), added=True)
            self.optionals.attempt_optional(partial(self.selector.add, request))
        for label in (
            () if has_name or node in self.selector.targets.planned else working.values(node, Step(RDFS.label))
        ):
            working.put(working.for_model, (node, RDFS.label, label))


def _maximums(shapes: list[Shape]) -> tuple[Property, ...]:
    """The upper bounds of a target node, which may be on the instances of a class and so have to be known first."""
    return tuple(
        Property(prop.path, prop.origin, most=prop.most, qualified=tuple(q._replace(least=0) for q in prop.qualified))
        for shape in conjuncts(shapes)
        for prop in shape.properties
        if not (shape.advisory or prop.advisory) and TYPE.reversed() in steps_in(prop.path)
    )


_TEXT = Shape(kinds=frozenset({LITERAL}))
