"""Lay out the scenario: which nodes exist, how they are linked, and which values they will carry."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, is_literal
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ..shapes.contract import Contract
from ..shapes.model import LITERAL, Property, Shape, conjuncts
from ..shapes.paths import TYPE, Step, steps_in
from .advanced_features import AdvancedFeatures
from .brief import Brief
from .casting import Casting, Role
from .choices import Choices
from .clash import Clash, NoRoom, Unsatisfiable, amount
from .connect import Connector
from .enrich import HOSTS_TRIED, enrich, exhaust, use_somewhere
from .glossary import Glossary
from .minting import NODE_LIMIT, mint
from .offers import Offers
from .search import DEPTH_LIMIT
from .seeding import Seeder
from .solver import Solver
from .supply import Request, Supply
from .templates import template_properties
from .world import Duty, Node, World

# Is told what is being done, and how many of how many parts of it are done. A total of 0 is not known.
Progress = Callable[[str, int, int], None]
Refute = Callable[[Term], Unsatisfiable | None]
_TRIES = 8
_NODES_PER_REPORT = 500
_SMALL_SCENARIO = 36  # a vocabulary with fewer classes than this gets several instances of each


@dataclass(frozen=True)
class Layout:
    """A world that meets the contract with plain values. Nothing changes it any more."""

    world: World
    watchers: Mapping[tuple[Term, Step], Collection[tuple[Term, Duty]]]
    units: Mapping[Term, list[Term]]  # the nodes that each class or shape is in charge of
    offers: Offers
    planned: Mapping[str, Term]  # the node of each thing that the plan names
    refused: Sequence[str]  # the parts of the plan that could not be built, and why
    failures: Mapping[Term, Clash]  # classes, target nodes, properties and SPARQL targets that could not be used
    pinned: Collection[Term]  # predicates whose values decide which shapes apply, and so stay as they are


def lay_out(
    contract: Contract,
    glossary: Glossary,
    prefixes: Prefixes,
    brief: Brief,
    features: AdvancedFeatures | None,
    progress: Progress,
) -> Layout:
    builder = _Builder(contract, glossary, prefixes, brief, progress)
    if features:
        builder.supply.demands.copies = features.copies
        builder.solver.constants |= dict.fromkeys(term for target in features.targets for term in sorted(target.terms))
    builder.populate()
    if features:
        builder.reach_query_targets(features)
    builder.embellish()
    builder.polish()
    if features and builder.bind_selected(features):
        builder.polish()
    builder.explain()
    world = builder.world
    units = defaultdict(list)
    for node, facts in world.nodes.items():
        if world.about(node):
            units[facts.unit].append(node)
    return Layout(
        world,
        dict(builder.solver.watchers),
        dict(units),
        builder.offers,
        builder.seeder.nodes,
        builder.seeder.refused,
        builder.failures,
        features.selecting if features else (),
    )


class _Builder:
    def __init__(
        self, contract: Contract, glossary: Glossary, prefixes: Prefixes, brief: Brief, progress: Progress
    ) -> None:
        self.progress, self._reported = progress, 0
        self.contract, self.glossary, self.brief, self.taxonomy = contract, glossary, brief, contract.taxonomy
        self.solver = Solver(contract, glossary, prefixes, brief.counts)
        self.world = self.solver.world
        self.casting = Casting(contract, glossary, brief.classes)
        self.supply = Supply(self.solver, self.casting, brief.base)
        self.solver.choose = Choices(self.solver, self.supply)
        self.offers = Offers(self.supply, self._offered())
        self.refuter = self.supply.refuter
        self.failures: dict[Term, Clash] = {}
        self._tried_classes: set[Term] = set()
        self.seeder = Seeder(self.offers, self.instantiate)
        if contract.from_owl:
            self._learn_individuals()

    def _offered(self) -> set[Term]:
        targeted = (step.predicate for step in self.contract.by_step if not self.contract.from_owl)
        return {*self.brief.properties, *targeted}

    def _learn_individuals(self) -> None:
        """What the ontology says of its individuals counts when definitions and limits are checked."""
        graph = self.glossary.graph
        for predicate in sorted(p for p in graph.all_predicates() if not is_built_in(p)):
            held = self.contract.roles.implied(Step(predicate))
            if any(
                step in self.contract.by_step
                or step.reversed() in self.contract.by_step
                or step in self.supply.demands.keyed
                for step in held
            ) or self.glossary.graph.subjects(OWL.onProperty, predicate):
                for s, o in sorted(graph.pairs(predicate)):
                    if self.glossary.is_individual(s) and not is_blank(o):
                        self.world.hold(s, Step(predicate), o)

    def stream(self, *purpose: object) -> None:
        self.solver.rng.seed("|".join(map(str, (self.brief.seed, *purpose))))

    def insist(self, goal: Term, change: Callable[[], object], refute: Refute) -> bool:
        """Try for a goal several times, and at last without the shapes that only warn."""
        solver, first = self.solver, None
        for turn in range(_TRIES):
            # One impossible class may be needed by many, and a refutation finds that sooner than a search.
            if (turn == 1 or (turn == 0 and self.refuter.refuted)) and (proof := refute(goal)):
                self.failures[goal] = proof
                return False
            self.stream(goal, len(self.world.pools[goal]), turn)
            solver.retrying, solver.lenient = turn > 0, turn >= _TRIES - 2 and not self.contract.from_owl
            clash = solver.attempt(change)
            solver.retrying = solver.lenient = False
            if clash is None:
                self.failures.pop(goal, None)
                self._report_progress()
                return True
            first = clash if turn == _TRIES - 2 else first or clash
            if clash.limit == NODE_LIMIT:
                self.failures[goal] = clash
                return False
        if first:
            self.failures[goal] = self._blame_counts(change) or _after_tries(first)
        return False

    def _report_progress(self) -> None:
        if len(self.world.nodes) >= self._reported + _NODES_PER_REPORT:
            self._reported, classes = len(self.world.nodes), self.brief.classes
            done = sum(bool(self.world.pools.get(cls)) for cls in classes)
            self.progress(f"Laying out the scenario: {self._reported:,} nodes", done, len(classes))

    def explain(self) -> None:
        """Replace each failed search by a refutation, where there is one. A refuted class may help to refute others."""
        known, refuter = -1, self.refuter
        while known < (known := len(refuter.refuted)):
            for goal, clash in self.failures.items():
                if isinstance(clash, Unsatisfiable) or goal in self.contract.by_query:
                    continue
                if goal in self.contract.by_node and goal not in self.casting.wanted:
                    proof = refuter.of_node(goal)
                elif goal in self._tried_classes:
                    proof = refuter.of_class(goal, thorough=True)
                else:
                    proof, clash = refuter.of_property(goal), _after_tries(clash, f"{HOSTS_TRIED} nodes to use it on")
                self.failures[goal] = proof or clash

    def _blame_counts(self, change: Callable[[], object]) -> Clash | None:
        """A goal that can be met once the counts are lifted is not the input's fault."""
        solver, mark = self.solver, len(self.world.trail)
        caps, solver.caps = solver.caps, {}
        possible = caps and solver.attempt(change) is None
        exceeded = [cls for cls, number in caps.items() if len(self.world.pools[cls]) > number]
        self.world.undo(mark)
        solver.caps = caps
        limits = (f"{solver.short(cls)} is limited to {amount(caps[cls], 'instance')}" for cls in exceeded)
        return NoRoom(" and ".join(limits)) if possible and exceeded else None

    def instantiate(self, classes: tuple[Term, ...], step: Step | None = None) -> Term:
        shapes = self.contract.by_step.get(step, []) if step else []
        if not classes and step:
            classes = tuple(cls for shape in conjuncts(shapes) for cls in shape.classes)
        noun = "" if classes or not step else self.casting.noun(step.reversed())
        return mint(
            self.solver,
            self.brief.base,
            classes,
            shapes,
            classes[0] if classes else step.predicate if step else "",
            noun,
        )

    def add_instance(self, cls: Term) -> bool:
        self._tried_classes.add(cls)
        return self.insist(cls, partial(self.instantiate, (cls,)), self.refuter.of_class)

    def covered(self, cls: Term) -> bool:
        individuals = self.glossary.individuals.get(cls, ())
        return bool(self.world.pools[cls]) or any(self.world.is_given(individual) for individual in individuals)

    def populate(self) -> None:
        """Everything that is required: counted classes, target nodes and an instance of each class."""
        brief, pools = self.brief, self.world.pools
        for node, shapes in self.contract.by_node.items():
            if maximums := _maximums(shapes):
                self.solver.attempt(partial(self._satisfy, node, [Shape(properties=maximums)]))
        self.stream("plan")
        self.seeder.sow(brief.plan)
        for node, shapes in self.contract.by_node.items():
            self.insist(node, partial(self._satisfy, node, shapes), self.refuter.of_node)
        goals = sorted(filter(self.casting.is_concrete, brief.classes), key=self._weight)
        goals = [cls for cls in goals if not self.casting.is_code_list(cls)]
        self._meet_counts()
        for cls in goals:
            if not pools[cls]:
                self.add_instance(cls)
        # What was too deep to build from scratch may be in reach once its parts exist.
        while [c for c in goals if not pools[c] and self.failures[c].limit == DEPTH_LIMIT and self.add_instance(c)]:
            pass
        if not self.world.own_nodes() and self.glossary.code_lists.all_members:
            # The shapes describe nothing but the entries of a list, so those are the data that is asked for.
            self.solver.triple_rules.extensible.update(brief.classes)
            for cls in filter(self.casting.is_concrete, brief.classes):
                self.add_instance(cls)
        if brief.richness != "minimal" and not self.seeder.nodes:
            with self.solver.without_inventing():
                self._pad(goals)
        self._cover_the_rest(lambda cls: not self.casting.is_code_list(cls))

    def _pad(self, goals: list[Term]) -> None:
        """Give a small vocabulary several of everything. What is pointed at comes first, so that it gets used."""
        above, pools = self.taxonomy.ancestors, self.world.pools
        free = [cls for cls in goals[::-1] if self.brief.counts.keys().isdisjoint(above(cls))]
        for each in range(2, min(3, _SMALL_SCENARIO // max(len(goals), 1)) + 1):
            for cls in free:
                if 0 < len(pools[cls]) < each and not (self.casting.is_personal(Role((cls,))) or cls == SKOS.Concept):
                    self.stream(cls, each)
                    self.solver.attempt(partial(self.instantiate, (cls,)))

    def _satisfy(self, node: Term, shapes: list[Shape]) -> None:
        example = re.fullmatch(rf"<{re.escape(self.brief.base)}(.+)-(\d+)>", node)
        if example and node not in self.world.nodes and not self.glossary.graph.about(node):
            new = Node("new", len(self.world.nodes), node, example[1].replace("-", " "), int(example[2]))
            self.world.put(self.world.nodes, node, new)
        elif not is_literal(node):
            self.solver.admit(node, node)
        for shape in shapes:
            self.solver.require(node, shape, top=True)

    def _weight(self, cls: Term) -> tuple[int, Term]:
        """Classes that require the most go first: their values then cover other classes, already linked."""
        shapes = conjuncts(s for kind in self.taxonomy.ancestors(cls) for s in self.contract.by_class.get(kind, ()))
        return -sum(1 + 3 * bool(prop.floor) for shape in shapes for prop in shape.properties), cls

    def _meet_counts(self) -> None:
        counts, pools = self.brief.counts, self.world.pools
        for cls in sorted(counts, key=lambda cls: (-len(self.taxonomy.ancestors(cls)), self._weight(cls))):
            kinds = [kind for kind in self.casting.concrete_below((cls,)) if kind == cls or kind not in counts]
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
        for cls in sorted(self.brief.classes, key=lambda cls: (-len(above(cls)), cls)):
            if allowed(cls) and not self.covered(cls) and (cls in self.failures or not self.add_instance(cls)):
                others = [c for c in self.taxonomy.descendants(cls) if c not in self.casting.wanted and is_iri(c)]
                if any(self.add_instance(other) for other in others[:5] if not self.glossary.is_retired(other)):
                    del self.failures[cls]

    def reach_query_targets(self, features: AdvancedFeatures) -> None:
        """Give each SPARQL target a focus node, before optional values can stand in the way of its shape."""
        world, solver = self.world, self.solver
        if targets := [target for target in features.targets if target.wants_example]:
            self.bind_selected(features)
        for name, shape, pattern, _ in targets:
            if any(shape in duties for duties in world.duties.values()):
                continue
            both = Shape(all_of=(pattern, shape))
            classes = pattern.classes or self._classes_with(pattern)
            hosts = [node for cls in classes[:1] for node in world.pools[cls]][:HOSTS_TRIED]
            self.stream(name)
            if not any(self.offers.gently(partial(solver.require, host, both)) is None for host in hosts):
                noun = "" if classes else self.glossary.name(name).removesuffix(" shape") if is_iri(name) else "node"
                self.insist(name, partial(self._example, both, classes, name, noun), lambda _: None)

    def _classes_with(self, pattern: Shape) -> tuple[Term, ...]:
        """A class whose shapes mention a property of the pattern, if there is one."""
        steps = (step for prop in pattern.properties for step in steps_in(prop.path) if not step.inverse)
        return tuple(cls for step in steps for cls in self.casting.users.get(step.predicate, ()))[:1]

    def _example(self, shape: Shape, classes: tuple[Term, ...], unit: Term, noun: str) -> None:
        self.solver.require(mint(self.solver, self.brief.base, classes, (shape,), unit, noun), shape)

    def bind_selected(self, features: AdvancedFeatures) -> bool:
        """Make the nodes that a query or a rule brings under a shape meet it. Returns whether data was added."""
        world, solver, tried = self.world, self.solver, set()
        start = size = sum(map(len, world.uses.values()))
        for _ in range(_TRIES if features.adds_focus_nodes else 0):
            for node, shape in [pair for pair in features.unbound(world) if pair not in tried]:
                tried.add((node, shape))
                self.stream(node, shape.origin)
                solver.attempt(partial(solver.require, node, shape, top=True))
            before, size = size, sum(map(len, world.uses.values()))
            if size == before:
                break
        return size > start

    def embellish(self) -> None:
        brief, offers = self.brief, self.offers
        self.stream("templates")
        for node in self.world.own_nodes():
            for step in template_properties(self.glossary, self.world.shown[node]):
                if step in offers.of(node) and not self.world.values(node, step):
                    offers.use(node, step)
        if brief.richness != "minimal":
            self.stream("enrich")
            self.progress("Adding optional properties", 0, 0)
            with self.solver.without_inventing():
                enrich(offers, brief.richness, 3 + sum(brief.counts.values()))
        self._reach_targets()
        if brief.richness == "rich":
            self.stream("exhaust")
            self.failures |= exhaust(offers, brief.properties, self.instantiate)
        self.stream("connect")
        connector = Connector(offers, self.instantiate)
        for cls in sorted(brief.classes, key=lambda cls: (-len(self.taxonomy.ancestors(cls)), cls)):
            if brief.richness != "minimal" and self.casting.is_code_list(cls) and not self.covered(cls):
                any(
                    connector.point_at(individual, cls)
                    for individual in connector.some(self.glossary.individuals[cls], 3)
                )
        if brief.richness != "minimal":
            self._cover_the_rest(lambda cls: not self.casting.is_enumerated(cls))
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
            if self.world.uses[step.predicate] or not says_something or self.glossary.is_retired(step.predicate):
                continue
            self.stream(step)
            hosts = [node for node in self.world.own_nodes() if step in self.offers.of(node)][:6]
            if clash := use_somewhere(self.offers, step, hosts, self.instantiate):
                self.failures[step.predicate] = clash

    def polish(self) -> None:
        """Labels, and the supertypes that sh:class needs when no class tree is loaded."""
        world, solver = self.world, self.solver
        self.stream("polish")
        for node in world.own_nodes():
            about = world.about(node)
            is_ours = world.nodes[node].role == "new" or (about and not self.offers.belongs_to_input(node))
            if is_ours and node != RDF.nil and RDF.first not in about and RDFS.label not in about:
                self.offers.gently(partial(self.supply.add, Request(node, Step(RDFS.label), (_TEXT,))))
            needed = (cls for duty in world.duties[node] if isinstance(duty, Shape) for cls in duty.classes)
            for cls in () if self.contract.from_owl else sorted(set(needed)):
                if cls not in world.values(node, TYPE):
                    solver.attempt(partial(solver.link, node, TYPE, cls))


def _after_tries(clash: Clash, tries: str = f"{_TRIES} tries") -> Clash:
    return clash if clash.limit else Clash(clash.problem, *clash.causes, limit=tries)


def _maximums(shapes: list[Shape]) -> tuple[Property, ...]:
    """The upper bounds of a target node, which may be on the instances of a class and so have to be known first."""
    return tuple(
        Property(prop.path, prop.origin, most=prop.most, qualified=tuple(q._replace(least=0) for q in prop.qualified))
        for shape in conjuncts(shapes)
        for prop in shape.properties
        if not (shape.advisory or prop.advisory) and TYPE.reversed() in steps_in(prop.path)
    )


_TEXT = Shape(kinds=frozenset({LITERAL}))
