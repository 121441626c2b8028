"""Constraint propagation and backtracking over a working graph that only grows.

Each node has *requirements*: the shapes that it must meet. Registering one never chooses anything. Checks then push
consequences to values and catch conflicts, and run again when something they read changes. Last come the choices
(which branch, which value), each inside an `attempt` that is undone if it clashes.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from random import Random

from ...rdf.paths import TYPE, Repeat, Step, follow, single_steps, spell, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.vocabulary import RDF, is_built_in
from ...shapes.contract import Contract, Implication
from ...shapes.list_cells import FIRST, NON_EMPTY_LIST, REST
from ...shapes.model import Key, Property, Shape, conjuncts, reachable
from ...text.english import counted
from ..values import ValueSpec
from ..vocabulary_hints import VocabularyHints
from .clash import Clash
from .complement import other_than
from .evaluate import ANY_STEP, Evaluation, term_fits
from .negation import as_ceiling, triple_breakers
from .node_facts import disjoint_groups
from .ontology_facts import OntologyFacts
from .orders import Orders
from .path_unfolding import limits_along, list_for
from .search import Search
from .triple_rules import TripleRules
from .working_graph import Cause, Node, Requirement, WorkingGraph, triple_of


class Solver(Search):
    def __init__(
        self, contract: Contract, hints: VocabularyHints, prefixes: Prefixes, caps: Mapping[Term, int]
    ) -> None:
        super().__init__(WorkingGraph(contract, hints.classes_of))
        self.contract, self.hints, self.short, self.caps = contract, hints, cache(prefixes.shorten), caps
        self.prefixes, self.orders = prefixes, Orders(self.working, hints)
        self.ontology_facts = OntologyFacts(self.working, hints)
        self.rng = Random(0)
        self.sensible = True  # whether to prefer the choices that make sense. The last tries at a goal take any.
        self.lenient = False  # skip shapes that only warn
        self.retrying = False  # an earlier try at this goal has failed
        self.settled = 0  # nodes older than this may not gain classes
        self.given_nodes: Collection[Term] = ()  # those of the data that the run starts from
        self.may_invent = True  # whether the data may say of a term of the input what the input does not
        # Who read what: (node, step) to the requirements that must be checked again when it changes.
        self.watchers: dict[tuple[Term, Step], dict[tuple[Term, Requirement], None]] = defaultdict(dict)
        self.groups = disjoint_groups(contract)
        self._rules: dict[Term | None, list[Implication]] = defaultdict(list)
        for rule in contract.rules:
            self._rules[next((cls for part in conjuncts([rule.condition]) for cls in part.classes), None)].append(rule)
        self.shapes = reachable([*contract.targeted(), *(r.consequence for r in contract.rules if r.consequence)])
        props = [prop for shape in self.shapes for prop in shape.properties]
        # Terms that the shapes themselves demand: there is no alternative to making them fit.
        self.constants = dict.fromkeys((RDF.nil, *contract.by_node, *(v for prop in props for v in prop.has_values)))
        self.constants |= dict.fromkeys(value for shape in self.shapes for value in shape.among or ())
        self.triple_rules = TripleRules(self.working, hints, self.short, self.constants, caps)
        self._counts_instances = any(TYPE.reversed() in steps_in(prop.path) for prop in props)

    @property
    def is_counted(self) -> bool:
        """Whether numbers of instances were asked for. A count of zero only rules a class out."""
        return any(self.caps.values())

    @contextmanager
    def without_inventing(self) -> Iterator[None]:
        outer, self.may_invent = self.may_invent, False
        try:
            yield
        finally:
            self.may_invent = outer

    def _defer(self, node: Term, requirement: Requirement) -> None:
        """Branches first, since they add requirements; then fixed values; then the most specific demands."""
        if isinstance(requirement, Property):
            above = self.contract.taxonomy.ancestors
            depth = max((len(above(cls)) for q in requirement.qualified for cls in q.shape.classes), default=0)
            narrow = max((len(self.contract.roles.implied(step)) for step in single_steps(requirement.path)), default=0)
            rank = (1 if requirement.has_values else 2, -narrow, not requirement.qualified, -depth)
        else:
            rank = (0, 0, 0, 0)
        if self.retrying:
            rank = (min(rank[0], 2), self.rng.randrange(100), 0, 0)
        if isinstance(requirement, Property) and requirement.path in (FIRST, REST):
            rank = (0, 1, 0, 0)  # a path along the cells must not end the list before it is long enough
        heapq.heappush(self._choices, ((*rank, next(self._order)), node, requirement))

    def reconsider(self, node: Term, requirement: Requirement) -> None:
        """Queue the choices for a requirement that is registered already."""
        self._defer(node, requirement)

    def admit(self, node: Term, unit: Term) -> None:
        """Make a node of a term that the input names."""
        if node not in self.working.nodes:
            given = self.hints.describes(node)
            self.working.put(
                self.working.nodes, node, Node("given" if given else "named", len(self.working.nodes), unit)
            )
            for cls in sorted(self.hints.graph.objects(node, RDF.type)):
                self._classify(node, cls)
                if self._counts_instances and not is_built_in(cls):
                    self.link(node, TYPE, cls)  # the validator sees this type, so a bound on the class has to

    def link(self, node: Term, step: Step, value: Term, spec: ValueSpec | None = None) -> Triple:
        """Write a triple, and return it."""
        working = self.working
        triple = s, p, o = triple_of(node, step, self._usual_spelling(node, step, value))
        if problem := self.triple_rules.problem(triple, self.may_invent):
            raise self.clash(problem)
        if self.sensible and triple not in self.triple_rules.given and (problem := self.ontology_facts.against(triple)):
            raise self.clash(f"{self.short(p)} {problem}")
        unit = working.nodes[node].unit if node in working.nodes else p
        self.admit(s, unit)
        if p != RDF.type and self.hints.describes(o):
            self.admit(o, unit)
        if working.is_given(s) and not self._restates(s, p, o):
            self._reopen(s)
        if p == RDF.type and self._is_unrelated(s, o):
            working.push(working.mixed, s)
        elif p != RDF.type and o in working.nodes:
            self.orders.record(triple)
        working.state(triple, spec)
        self._wake(s, ANY_STEP, o)
        holding = working.hold(s, Step(p), o)
        if p == RDF.type:
            self._classify(s, o, written=True)
        if p in (RDF.first, RDF.rest):
            self.require(s, NON_EMPTY_LIST)
        for held in holding:
            for start, end, taken in ((s, o, held), (o, s, held.reversed())):
                self._target(start, self.contract.by_step.get(taken, ()))
                self._wake(start, taken, end)
        return triple

    def _is_unrelated(self, node: Term, cls: Term) -> bool:
        above = self.contract.taxonomy.ancestors(cls)
        return cls not in self.working.kinds[node] and any(
            kind not in above for kind in self.working.values(node, TYPE)
        )

    def _usual_spelling(self, node: Term, step: Step, value: Term) -> Term:
        """The spelling that a value already has on this node or with this property, so that it is counted once."""
        working = self.working
        others = [other for other in working.spellings(value) if other != value]
        triple = node, step.predicate, value
        if not others or triple in self.hints.graph or triple in self.triple_rules.given:
            return value
        on_node = (o for o in others for held in self.contract.roles.implied(step) if o in working.values(node, held))
        return next(chain(on_node, (other for other in others if working.values(other, step.reversed()))), value)

    def _restates(self, s: Term, p: Term, o: Term) -> bool:
        return (s, p, o) in self.hints.graph or (p == RDF.type and o in self.working.kinds[s])

    def _reopen(self, node: Term) -> None:
        """Say something new about an individual of the input, which then has to conform like any node."""
        working = self.working
        if node not in self.constants or not self.may_invent:
            raise self.clash(f"the input does not say that of {self.short(node)}")
        old = working.nodes[node]
        working.replace(working.nodes, node, Node("named", old.serial, old.unit))
        for requirement in working.requirements[node]:
            if isinstance(requirement, Shape | Property):
                self._defer(node, requirement)
        for cls in list(working.kinds[node]):
            self._check_disjointness(node, cls)
        for cls in sorted(self.hints.graph.objects(node, RDF.type)):
            if not is_built_in(cls):
                self.link(node, TYPE, cls)
        # These already hold, so no choice would write them, and derived shapes see only what is written.
        for _, p, value in sorted(self.hints.graph.triples(node)) if self.contract.from_owl else ():
            if value in working.values(node, Step(p)):
                self.link(node, Step(p), value)

    def _wake(self, node: Term, step: Step, value: Term | None) -> None:
        for prop in self.working.on_step.get(node, {}).get(step, ()):
            self._checks.append((node, prop, value))
        self._checks.extend((focus, requirement, None) for focus, requirement in self.watchers.get((node, step), ()))

    def _classify(self, node: Term, cls: Term, written: bool = False, proven: Shape | None = None) -> None:
        """Put a node in a class. The definition that proved it a member asks nothing more of it."""
        working, contract, given = self.working, self.contract, self.working.is_given(node)
        above = contract.taxonomy.ancestors(cls)
        gained = [kind for kind in above if working.put(working.kinds[node], kind, self.cause)]
        shown = [kind for kind in above if written and working.put(working.shown[node], kind)]
        for kind in () if given else gained:
            self._check_disjointness(node, kind)
        for kind in () if given else shown:
            working.push(working.pools[kind], node)
            if kind in self.caps and len(working.pools[kind]) > self.caps[kind]:
                raise self.clash(f"{self.short(kind)} is limited to {counted(self.caps[kind], 'instance')}")
        # OWL's axioms hold for every class that a node is in, and SHACL's targets for those that are written.
        for kind in dict.fromkeys((*shown, *gained) if contract.from_owl else shown):
            self._target(node, (shape for shape in contract.by_class.get(kind, ()) if proven not in shape.all_of))
        self._target(node, contract.everywhere if written else ())
        if RDF.List in gained and not given and node != RDF.nil:
            self.require(node, NON_EMPTY_LIST)
        for kind in () if given or not gained else (*gained, None):
            for rule in self._rules.get(kind, ()):
                self._register(node, rule)
        self._checks.extend((focus, requirement, None) for focus, requirement in self.watchers.get((node, TYPE), ()))

    def _check_disjointness(self, node: Term, cls: Term) -> None:
        groups = self.working.groups[node]
        for index in self.groups.get(cls, ()):
            if not self.working.put(groups, index, cls):
                raise Clash(
                    f"it would be both a {self.short(groups[index])} and a {self.short(cls)}, which are disjoint",
                    (self.contract.disjoint[index].origin, None),
                    *(self._lineage(node, clashing) for clashing in (groups[index], cls)),
                )

    def _lineage(self, node: Term, cls: Term) -> Cause:
        """Why a node is in a class, with the subclass link that put it there."""
        cause = self.working.kinds[node][cls]
        above = self.contract.taxonomy.ancestors
        narrow = next(kind for kind in self.working.kinds[node] if cls in above(kind))
        return cause if narrow == cls else (f"{self.short(narrow)} SubClassOf {self.short(cls)}", cause)

    def _target(self, node: Term, shapes: Iterable[Shape]) -> None:
        # An ontology answers for its own individuals: only what is added to them is checked.
        vouched = self.contract.from_owl and self.working.is_given(node)
        for shape in shapes:
            if not (self.lenient and shape.advisory):
                self.require(node, shape, top=True, vouched=vouched)

    def require(self, node: Term, shape: Shape, top: bool = False, vouched: bool = False) -> None:
        """Bind a node to a shape."""
        outer, waiting = self.cause, [(shape, self.cause)]
        try:
            while waiting:
                part, cause = waiting.pop()
                if part not in self.working.requirements.get(node, ()):
                    self.cause = cause = (part.origin, cause) if part.origin else cause
                    self._bind(node, part, top and part is shape, vouched)
                    waiting += [(inner, cause) for inner in reversed(part.all_of)]
        finally:
            self.cause = outer

    def _bind(self, node: Term, shape: Shape, top: bool, vouched: bool) -> None:
        """Register a shape's own constraints."""
        working = self.working
        if not term_fits(node, shape):
            raise self.clash(f"{self.short(node) if node not in working.nodes else 'a node'} is not an allowed value")
        if is_literal(node) and shape.classes:
            raise self.clash(f"a literal cannot be a {self.short(shape.classes[0])}")
        if shape.is_about_the_term:
            return
        working.put(working.requirements[node], shape, self.cause)
        for cls in shape.classes:
            self._require_class(node, cls)
        for prop in (*shape.properties, *filter(None, map(as_ceiling, shape.none_of))):
            if not (top and self.lenient and prop.advisory):
                self._register(node, prop, vouched)
        for key in () if vouched else shape.keys:
            self._register(node, key)
        if shape.properties and node in working.nodes and not top:
            working.push(working.pools[shape], node)
        if shape.any_of or shape.loops:
            self._defer(node, shape)
        if shape.none_of or shape.closed is not None:
            self._checks.append((node, shape, None))

    def _require_class(self, node: Term, cls: Term) -> None:
        working = self.working
        self.admit(node, cls)
        if cls in working.shown[node]:
            return
        if working.is_given(node) and cls in working.kinds[node]:
            # Derived shapes know the input's individuals. Published ones need the type written.
            clash = None if self.contract.from_owl else self.attempt(partial(self.link, node, TYPE, cls))
            if clash and node not in self.constants:
                raise clash
            if clash:
                working.state((node, RDF.type, cls))
        elif working.nodes[node].serial < self.settled and cls not in working.kinds[node]:
            raise self.clash(f"{self.short(node)} is not a {self.short(cls)}")
        else:
            self.link(node, TYPE, cls)

    def _register(self, node: Term, requirement: Property | Implication | Key, vouched: bool = False) -> None:
        working = self.working
        cause = (requirement.origin, self.cause) if requirement.origin else self.cause
        if not working.put(working.requirements[node], requirement, cause):
            return
        if not isinstance(requirement, Property):
            self._checks.append((node, requirement, None))
            return
        for step in single_steps(requirement.path):
            working.push(working.on_step[node].setdefault(step, []), requirement)
        if requirement.equals or requirement.less or requirement.disjoint:
            working.push(working.comparisons[node], requirement)
        if isinstance(requirement.path, Step) and (requirement.floor or requirement.most is not None):
            self._compare_counts(node, requirement.path)
        if vouched:
            return
        for part in limits_along(requirement):
            self._register(node, part)
        if not isinstance(requirement.path, Step) or requirement.equals or working.values(node, requirement.path):
            self._checks.append((node, requirement, None))
        if cells := list_for(requirement):
            self.require(node, cells)
        elif requirement.floor:
            self._defer(node, requirement)

    def _compare_counts(self, node: Term, step: Step) -> None:
        props = self.working.on_step[node][step]
        low = max((prop for prop in props if prop.path == step), key=lambda prop: prop.floor)
        for high in props:
            if high.most is not None and high.most < low.floor:
                needs = f"needs at least {counted(low.floor, 'value')}"
                raise Clash(
                    f"{spell(step, self.short)} {needs} and allows at most {high.most}",
                    *(self.working.requirements[node][prop] for prop in (low, high)),
                )

    def watching(self, node: Term, requirement: Requirement) -> Evaluation:
        def values(read: Term, step: Step) -> Collection[Term]:
            self.watchers[read, step][node, requirement] = None
            return self.working.values(read, step)

        return Evaluation(self.working, values)

    def _check(self, node: Term, requirement: Requirement, new: Term | None) -> None:
        evaluation = self.watching(node, requirement)
        match requirement:
            case Property():
                self._check_property(node, requirement, new, evaluation)
            case Shape():
                if requirement.closed is not None and not evaluation.stays_within(node, requirement.closed):
                    extra = next(p for p in self.working.about(node) if p not in requirement.closed)
                    raise self.clash(f"a closed shape does not allow {self.short(extra)}")
                if any(evaluation.holds(node, banned) for banned in requirement.none_of):
                    self._defer(node, requirement)
            case Key():
                if not evaluation.key_holds(node, requirement):
                    raise self.clash("two nodes would share a key")
            case Implication():
                if requirement.cls not in self.working.kinds[node] and evaluation.proves(
                    node, requirement.condition, self.groups
                ):
                    self._fire(node, requirement)

    def _fire(self, node: Term, rule: Implication) -> None:
        if rule.cls:
            self._classify(node, rule.cls, proven=rule.condition)
        elif rule.consequence:
            self.require(node, rule.consequence)

    def _check_property(self, node: Term, prop: Property, new: Term | None, evaluation: Evaluation) -> None:
        if self.contract.from_owl and isinstance(prop.path, Repeat) and prop.each is None:
            return  # a transitive property has no maximum, and its required values are written out
        direct = isinstance(prop.path, Step)
        values = follow(node, prop.path, self.working.values if direct else evaluation.values)
        if prop.most is not None and len(values) > prop.most:
            raise self.clash(
                f"{spell(prop.path, self.short)} allows at most {counted(prop.most, 'value')} and needs more"
            )
        if problem := evaluation.conflict(node, prop, values):
            raise self.clash(f"{spell(prop.path, self.short)}: {problem}")
        if prop.each:
            for value in (new,) if direct and new else list(values):
                self.require(value, prop.each)
        for shape, _, most in prop.qualified:
            if most is not None and len(self.counted(values, shape, evaluation)) > most:
                if self.contract.from_owl or not triple_breakers(shape):
                    raise self.too_many(prop, most)
                self._defer(node, prop)
        for step in prop.equals:
            for value in [value for value in values if value not in evaluation.values(node, step)]:
                self.link(node, step, value)
            if len(evaluation.values(node, step)) > len(values):
                self._defer(node, prop)

    def counted(self, values: Collection[Term], shape: Shape, evaluation: Evaluation) -> list[Term]:
        """The values that meet a shape, but for those that are bound to break it."""
        excused, requirements = other_than(shape), self.working.requirements
        return [
            value for value in values if evaluation.meets(value, shape) and excused not in requirements.get(value, ())
        ]

    def too_many(self, prop: Property, most: int) -> Clash:
        return self.clash(f"{spell(prop.path, self.short)} allows at most {counted(most, 'value')} of that kind")
