"""Find a node for a link: one of the input's individuals, a node that exists, or a new one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from ...rdf.paths import TYPE, Step
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import SKOS, is_built_in
from ...shapes.list_cells import NON_EMPTY_LIST, REST
from ...shapes.model import BLANK, Shape
from ..values import ValueSpec
from .clash import Clash
from .input_individuals import Members
from .link_targets import Preference, TargetChooser
from .new_nodes import known_addresses, new_node
from .objections import Objections
from .range_heuristics import LIST, WIDE, Role
from .refutation import Refuter
from .reuse import Reuse
from .value_options import Need
from .value_request import Change, Objection, ValueRequest
from .value_requirements import ValueRequirements
from .working_graph import triple_of

TRIED = 5
_CROWDED = 4  # links into one node, after which another like it is worth making
_SHALLOW = 16
_MANY_OWNERS = 200
_ROOMY, _MOST_NESTED = 300, 5  # nodes in all, and new nodes that each wait for the next
_HEAVY = 3  # the further burden at which a subclass is not preferred, though words single it out
_BLANK_NODE = Shape(kinds=frozenset({BLANK}))


class NodeSelector:
    def __init__(self, targets: TargetChooser, demands: ValueRequirements, base: str) -> None:
        self.targets, self.demands, self.base = targets, demands, base
        self.solver = solver = targets.solver
        self.working, self.hints, self.taxonomy = solver.working, solver.hints, solver.contract.taxonomy
        self.heuristics, self.orders = targets.heuristics, solver.orders
        self.objections = Objections(targets)
        self.refuter = Refuter(solver.contract, solver.hints, solver.short)
        self.members, self.reuse = Members(solver.contract, solver.hints), Reuse(targets)
        self.failed: Counter[Term] = Counter()  # classes that did not work out
        self.burden: Callable[[Term], float] = lambda _: 0  # counts against a class when a new node's type is chosen
        self.is_enough: Callable[[Term], bool] = lambda _: False  # whether a class is tried before its subclasses
        self._forcing: set[tuple[object, ...]] = set()  # the links that have been found to force a second class

    def forget(self) -> None:
        """Forget what earlier goals have taught, so that the next is solved as if it were the first."""
        for learnt in (self.failed, self._forcing, self.orders.circular):
            learnt.clear()

    def place(self, request: ValueRequest, need: Need, value: Term, spec: ValueSpec | None = None) -> None:
        triple = self.solver.link(request.node, request.step, value, spec)
        if request.added:
            self.working.put(self.working.added, triple)
        for shape in (*need.branches, *request.extra):
            self.solver.require(value, shape)

    def as_it_is(self, request: ValueRequest, need: Need, value: Term) -> None:
        """Use one of the input's individuals, and say nothing new of it."""
        with self.solver.without_inventing():
            clash = self.solver.attempt(partial(self.place, request, need, value))
        if clash:
            raise clash

    def objection(self, request: ValueRequest, value: Term, liked: Preference | None) -> Objection | None:
        """What speaks against a value that exists."""
        node, step = request.node, request.step
        if not self.solver.sensible:
            return Objection.CIRCLE if value == node else None
        if not (request.optional or self._has_room) and self.targets.around.is_own(value):
            return self.objections.to_any(node, step, value, self.orders.circular)
        objection = self.objections.to_value(node, step, value, liked)
        if request.added and node in self.targets.planned and value in self.targets.planned:
            return Objection.AGAINST
        return objection or (self.objections.to_optional(node, step, value) if request.optional else None)

    @property
    def _has_room(self) -> bool:
        """Whether a node may be made because those that exist suit a link less well.

        The nodes that it requires would do the same, so in a large scenario their number would explode.
        """
        if len(self.working.nodes) < _ROOMY:
            return len(self.solver.making) < _MOST_NESTED
        return self.solver.is_counted and not (self.solver.making or self.reuse.is_large)

    def sifted(
        self,
        request: ValueRequest,
        values: Iterable[Term],
        liked: Preference | None,
        change: Callable[[Term], None],
    ) -> Iterator[Change]:
        """The changes for a few of the values that make sense. Those for the others are put off."""

        def noted(value: Term) -> None:
            change(value)
            self._note_match(request, value, liked)

        def sensible() -> Iterator[Change]:
            for value in values:
                if (objection := self.objection(request, value, liked)) is None:
                    yield partial(noted, value)
                else:
                    request.put_off_change(objection, partial(self._despite, request, value, change))

        return islice(sensible(), TRIED)

    def _despite(self, request: ValueRequest, value: Term, change: Callable[[Term], None]) -> None:
        orders = self.orders
        closed = orders.closed_by(triple_of(request.node, request.step, value), orders.circular)
        if closed and not (self._has_room or request.added):
            orders.circular.update(closed)  # plain instances led back here, so the classes themselves form a circle
        elif closed and orders.refusing:
            orders.refused.update(closed)
            raise self.solver.clash(f"{self.solver.short(request.step.predicate)} would run in a circle")
        change(value)

    def _note_match(self, request: ValueRequest, value: Term, liked: Preference | None) -> None:
        if liked and liked.by_neighbour:
            self.working.put(self.working.matched, triple_of(request.node, request.step, value))

    def preference(self, request: ValueRequest, classes: Sequence[Term]) -> Preference | None:
        # Where hundreds of classes each name their own target, there is no more to learn, and looking is costly.
        is_spelt_out = len(self.targets.evidence.declared.by_owner(request.step)) > _MANY_OWNERS
        if not (classes and self.solver.sensible) or (is_spelt_out and not request.optional):
            return None
        liked = self.targets.preference(request.node, request.step, classes[0], request.optional)
        light = [target for target in liked.singled_out or () if self._is_light(target, classes[0])]
        return liked if len(light) == len(liked.singled_out or ()) else replace(liked, singled_out=light or None)

    def _is_light(self, cls: Term, family: Term) -> bool:
        return self.burden(cls) < self.burden(family) + _HEAVY

    def changes(self, request: ValueRequest, need: Need, role: Role, taken: Collection[Term]) -> Iterator[Change]:
        """The ways to a node in this role, the best first."""
        node, step, heuristics, solver = request.node, request.step, self.heuristics, self.solver
        if role.noun == LIST:
            inherited = tuple(filter(heuristics.suits_tail, self.working.values(node, TYPE))) if step == REST else ()
            for classes in dict.fromkeys((role.classes or inherited, role.classes)) if request.grow else ():
                yield partial(self._make, request, need, role, classes)
            return
        if request.optional and not self.targets.best(node, step, need, role).supports:
            return
        if role.peer:
            peers = tuple(self.working.values(node, TYPE))[:1]
            role = Role(peers if request.optional else tuple(map(self._wide_enough, peers)))
            # A relationship's "relation" is what it is about, and not another relationship.
            if not peers or self.targets.associations.shares_root(step.predicate, peers[0]):
                return
        liked = self.preference(request, role.classes)
        listed = any(heuristics.is_code_list(cls) for cls in role.classes)
        if listed and need.described and role.classes[0] != SKOS.Concept:
            members = self.reuse.sample(self.members.of_class(role.classes[0], need), taken)
            yield from self.sifted(request, members, liked, partial(self.as_it_is, request, need))
        existing = self.reuse.candidates(node, step, need, role, request.extra, taken, liked)
        recursion = solver.making.count(role)

        def reuse(values: Iterable[Term]) -> Iterator[Change]:
            change = partial(self._without_second_class, request, need)
            return self.sifted(request, values, liked, change)

        def make(only_uncovered: bool = False) -> Iterator[Change]:
            closed = any(heuristics.is_enumerated(cls) for cls in role.classes)
            closed |= request.optional and not personal and any(v in self.targets.planned for v in existing)
            closed |= request.optional and self.objections.gives_second_whole(node, step)
            for classes in [] if closed or not request.grow else self._classes(step, role, only_uncovered, liked):
                change = partial(self._make, request, need, role, classes, liked)
                if objection := liked and self.targets.against_kind(liked, classes[0]):
                    request.put_off_change(objection, change)
                else:
                    yield change

        eager = not listed and not recursion and solver.depth < _SHALLOW
        # Several values of its own at each level of a deep shape would multiply without end.
        multiplying = taken and solver.making and self.reuse.is_large
        personal = heuristics.is_personal_value(step, role) and not listed and not multiplying
        busy = all(len(self.working.values(value, step.reversed())) >= _CROWDED for value in existing[:1])
        crowded = busy and not self.targets.planned and not (existing and self.reuse.is_large)
        if liked and not (personal or role.noun) and existing[:1]:
            yield from reuse(set(existing[:1]).intersection(self.targets.around.in_common(node, step, role.classes[0])))
        if personal and not recursion:
            yield from reuse(value for value in existing if self._is_unclaimed(value))
        if eager or (personal and not recursion):
            yield from make(only_uncovered=not (personal or crowded))
        if not (personal and request.optional and not heuristics.joins_peers(step)):
            yield from reuse(existing)
        if recursion < 2 and not (request.optional and listed):
            yield from make()
        if not request.optional:
            if 2 <= recursion < 5:
                is_circular = any(place.order in self.orders.circular for place in self.orders.of(step.predicate))
                last = Objection.CIRCLE if is_circular or not self.orders.refusing else Objection.SECOND_CLASS
                for change in make():
                    request.put_off_change(last, change)
            yield from reuse([node] if node not in taken and not role.classes else [])
            # A node that exists may take on the role: one that is not yet of the class, or any where none is named.
            if solver.is_counted or (solver.retrying and not role.classes):
                for value in self.reuse.sample(self.working.own_nodes(), taken)[:TRIED]:
                    change = partial(self._despite, request, value, partial(self.place, request, need))
                    request.put_off_change(Objection.CIRCLE, change)

    def _is_unclaimed(self, value: Term) -> bool:
        working = self.working
        is_own = value in working.nodes and working.nodes[value].role == "new" and value not in self.targets.planned
        return is_own and not any(step.inverse and owners for step, owners in working.links[value].items())

    def _without_second_class(self, request: ValueRequest, need: Need, value: Term) -> None:
        """Link to a node that exists, unless that gives a node a second, unrelated class."""
        mixed = len(self.working.mixed)
        self.place(request, need, value)
        if self._has_mixed(request, mixed):
            request.put_off_change(Objection.SECOND_CLASS, partial(self._forced, request, self.place, need, value))
            raise self.solver.clash("a node would get a second class")

    def _link_kind(self, request: ValueRequest) -> tuple[object, ...]:
        return next(iter(self.working.values(request.node, TYPE)), None), request.step, request.extra

    def _forced(self, request: ValueRequest, change: Callable[..., None], *arguments: object) -> None:
        self._forcing.add(self._link_kind(request))
        change(request, *arguments)

    def _has_mixed(self, request: ValueRequest, before: int) -> bool:
        forced = not request.optional and self._link_kind(request) in self._forcing
        if forced or not self.solver.sensible:
            return False
        self.solver.propagate()
        return len(self.working.mixed) > before

    def _wide_enough(self, cls: Term) -> Term:
        """The nearest class above this one that has other instances."""
        return next((kind for kind in self.taxonomy.ancestors(cls) if len(self.working.pools[kind]) > 1), cls)

    def _classes(
        self, step: Step, role: Role, only_uncovered: bool, liked: Preference | None
    ) -> Iterator[tuple[Term, ...]]:
        """The types to try for a new node: of the subclasses that suit it, those with no instance yet come first."""
        plain = [role.classes, role.classes] if self.solver.retrying else [role.classes]
        if not role.classes or role.noun:
            yield from () if only_uncovered else plain
            return
        family = role.classes[0]
        # A subclass requires more than its class does, and far down a chain that may lead back to the chain's start.
        is_plain = self.solver.sensible and len(self.solver.making) >= (_MOST_NESTED if self._has_room else 1)
        if is_plain and not (liked and liked.singled_out) and not self.heuristics.is_abstract(family):
            if only_uncovered:
                return
            yield role.classes
        below, known = self.heuristics.concrete_below(role.classes), self.targets.associations.classes
        pools, rng = self.working.pools, self.solver.rng
        named = [cls for cls in (liked and liked.singled_out) or () if cls in known and cls != family]
        if not named and self.is_enough(family):
            if only_uncovered and pools[family]:
                return
            yield role.classes
        hopeful = [
            cls for cls in dict.fromkeys((*named, *(below if len(below) <= WIDE else ()))) if self.failed[cls] < 3
        ]
        hopeful = [c for c in hopeful if not self.heuristics.is_code_list(c) and not (only_uncovered and pools[c])]
        hopeful = [
            cls for cls in hopeful if cls in below or not (only_uncovered or self.hints.ontology.is_retired(cls))
        ]

        def rank(cls: Term) -> tuple[int, float]:
            objection = liked and self.targets.against_kind(liked, cls)
            reason = self.targets.reason(liked.types, step, cls).cost if liked else 0
            crowd = min(len(pools[cls]), 3) + (0 if cls in below else 1)
            return objection or 0, self.failed[cls] + crowd + reason + self.burden(cls) + rng.random()

        hopeful = sorted([cls for cls in hopeful if self._is_light(cls, family)] or hopeful, key=rank)
        yield from ((cls,) if cls in below else (cls, *role.classes[1:]) for cls in hopeful[:3])
        if only_uncovered:
            return
        if self.solver.retrying or family not in hopeful[:3] or len(role.classes) > 1:
            yield from plain
        # A class may be abstract without saying so in a way that can be read.
        others = [cls for cls in self.taxonomy.descendants(family) if cls != family and cls not in hopeful[:3]]
        others = [
            cls for cls in others if is_iri(cls) and not is_built_in(cls) and not self.hints.ontology.is_retired(cls)
        ]
        others.sort(key=lambda cls: (self.failed[cls], cls not in below, self.burden(cls)))
        yield from ((cls, *role.classes[1:]) for cls in others[:3])

    def _make(
        self,
        request: ValueRequest,
        need: Need,
        role: Role,
        classes: tuple[Term, ...],
        liked: Preference | None = None,
    ) -> None:
        """Settles on its own, so that the node's requirements are met while it counts as being made."""
        solver, parent = self.solver, self.working.nodes.get(request.node)
        unit = classes[0] if classes else parent.unit if parent else request.step.predicate
        is_cell = role.noun == LIST
        parts = (*need.parts, _BLANK_NODE) if is_cell and BLANK in need.kinds else need.parts
        # Nodes that each need many of their own kind can only be linked once there are enough of them.
        many_alike = role in solver.making and len(self.working.values(request.node, request.step)) > 1
        postponed = (solver.is_deep or many_alike) and not request.urgent
        mixing = solver.clash("a node would get a second class")

        def create() -> None:
            if not is_cell:
                solver.making += (role,)
            noun = self.heuristics.noun(self.demands.list_step(request.node, request.step)) if is_cell else role.noun
            if liked and liked.noun and classes == role.classes:
                noun = liked.noun
            known = [
                a for a in known_addresses(solver, classes, noun) if not self.targets.around.clashes(request.node, a)
            ]
            value = new_node(solver, self.base, classes, parts, unit, noun, known)
            mixed = len(self.working.mixed)
            self.place(request, need, value)
            self._note_match(request, value, liked)
            if liked and self._has_mixed(request, mixed):
                again = partial(self._forced, request, self._make, need, role, classes, liked)
                request.put_off_change(Objection.SECOND_CLASS, again)
                raise mixing
            if is_cell:
                solver.require(value, NON_EMPTY_LIST)
            if postponed:
                solver.postpone()

        # A clash in what is postponed would cost the whole goal, so after one the classes are examined first.
        wary = postponed and (solver.retrying or self.refuter.refuted)
        refuted = next(filter(None, map(self.refuter.of_class, classes)), None) if wary else None
        if clash := Clash(refuted.problem, *refuted.causes) if refuted else solver.attempt(create):
            self.failed.update(classes[:1] if clash is not mixing else ())
            raise clash
