"""Find one more value for a property: a constant, a free value, a node that exists or a new one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ...rdf.paths import TYPE, Alternative, Chain, Repeat, Step, follow, spell
from ...rdf.terms import Term, is_blank, is_iri
from ...rdf.vocabulary import RDF, SKOS, XSD, is_built_in
from ...shapes.list_cells import FIRST, NON_EMPTY_LIST, REST
from ...shapes.model import BLANK, IRI, LITERAL, Shape
from ...text.english import counted
from ..values import ValueSpec, witnesses
from .clash import Clash
from .evaluate import Evaluation
from .further_values import FurtherValues
from .input_individuals import Members
from .new_nodes import new_node
from .range_heuristics import LIST, WIDE, RangeHeuristics, Role
from .refutation import Refuter
from .reuse import SAMPLE, Reuse
from .solver import Solver
from .value_options import Need
from .value_requirements import ValueRequirements

Change = Callable[[], None]
_TRIED = 5
_CROWDED = 4  # links into one node, after which another like it is worth making
_SHALLOW = 16
_USUAL_LIST, _LONG_LIST = 2, 30
_BLANK_NODE = Shape(kinds=frozenset({BLANK}))
_WHOLE_LIST = Chain((Repeat(Alternative((REST, REST.reversed())), optional=True, many=True), FIRST))


@dataclass(frozen=True)
class ValueRequest:
    node: Term
    step: Step
    extra: tuple[Shape, ...] = ()
    optional: bool = False  # then only a natural choice will do
    grow: bool = True  # whether nodes may be made for it
    urgent: bool = False  # a longer path goes on from the value, so what the value requires cannot be postponed


class ValueSelector:
    def __init__(self, solver: Solver, heuristics: RangeHeuristics, base: str) -> None:
        self.solver, self.heuristics, self.base = solver, heuristics, base
        self.working, self.hints, self.taxonomy = solver.working, solver.hints, solver.contract.taxonomy
        self.demands = ValueRequirements(solver)
        self.failed: Counter[Term] = Counter()  # classes that did not work out
        # The nodes that a plan names. It says how many there are, and how they relate to each other.
        self.planned: Collection[Term] = ()
        self.refuter = Refuter(solver.contract, solver.hints, solver.short)
        self.members, self.reuse = Members(solver.contract, solver.hints), Reuse(solver, heuristics)
        self._further = FurtherValues()

    def add(self, request: ValueRequest) -> None:
        solver, node, step = self.solver, request.node, request.step
        name = spell(step, solver.short)
        if full := self.demands.full(node, step):
            problem = f"{name} allows at most {counted(full.most or 0, 'value')} and needs more"
            raise solver.clash(problem, self.working.requirements[node].get(full) or (full.origin, None))
        needs = self.demands.needs(node, step, request.extra)
        changes = (change for need in self._ordered(node, step, needs) for change in self._changes(request, need))
        changes = changes if request.urgent else (partial(solver.lazily, change) for change in changes)
        props, requirements = self.demands.constraints(node, step), self.working.requirements[node]
        # The node's own restrictions on the value are part of whatever goes wrong with it.
        own = [
            requirements[prop]
            for prop in props
            if prop in requirements and (prop.each or prop.most == 1) and not prop.origin
        ]
        general = [(prop.origin, None) for prop in props if prop.each and prop.origin]
        try:
            solver.first_of(changes, f"no value of {name} meets all that is asked of it", *general)
        except Clash as clash:
            clash.causes = (*own[:3], *clash.causes) if len(clash.causes) < _TRIED * 2 else clash.causes
            raise

    def place(self, request: ValueRequest, need: Need, value: Term, spec: ValueSpec | None = None) -> None:
        self.solver.link(request.node, request.step, value, spec)
        for shape in (*need.branches, *request.extra):
            self.solver.require(value, shape)

    def _ordered(self, node: Term, step: Step, needs: Sequence[Need]) -> Sequence[Need]:
        """Links at random, and before literals; literals in their author's order, but XSD's types first."""
        ends = [need for need in needs if need.among == (RDF.nil,)]
        length = len(self.reuse.chain(node, REST.reversed(), _LONG_LIST)) if step == REST else 0
        if length >= _LONG_LIST:
            # A cell that asks of its tail what was asked of it brings the end no nearer.
            earlier = next(iter(self.working.values(node, REST.reversed())))
            if ends or self.demands.shapes(earlier, REST) == self.demands.shapes(node, REST):
                return ends
        if len(needs) < 2 or (step == REST and not ends):
            return needs

        def rank(need: Need) -> float:
            if need in ends:
                return -1 if length >= _USUAL_LIST else 2
            if self.heuristics.roles(step, need) or need.among is not None:
                return self.solver.rng.random() * 1.2
            return 1.0 if not need.datatypes or need.datatypes[0] in XSD else 1.5

        return sorted(needs, key=rank)[: None if self.solver.retrying else SAMPLE]

    def _changes(self, request: ValueRequest, need: Need) -> Iterator[Change]:
        node, step = request.node, request.step
        if step == FIRST:
            yield from self._options(request, need, follow(node, _WHOLE_LIST, self._within_list))
            if any(prop.unique_members for prop in self.demands.constraints(node, step)):
                return
        taken = self.working.values(node, step)
        yield from self._options(
            request, need, {*taken, *apart} if (apart := self.demands.apart(node, step)) else taken
        )

    def _within_list(self, cell: Term, step: Step) -> Collection[Term]:
        return () if cell == RDF.nil else self.working.values(cell, step)

    def _options(self, request: ValueRequest, need: Need, taken: Collection[Term]) -> Iterator[Change]:
        """The ways to a value other than those taken, the best first."""
        node, step, rng, sample = request.node, request.step, self.solver.rng, self.reuse.sample
        if need.among is not None or step == TYPE:
            constants = need.among if need.among is not None else sorted(self.heuristics.wanted)
            yield from self._constants(request, need, [v for v in constants if not self.working.includes(taken, v)])
            return
        stated = [value for value in self.members.values(node, step) if not is_blank(value)]
        picked = self.members.picked(need)
        for known in (stated, picked.fitting, picked.others):
            yield from (partial(self._as_it_is, request, need, value) for value in sample(known, taken)[:_TRIED])
        if picked.closed or (picked.fitting and request.optional):
            lacking = sample([*picked.fitting, *picked.others], taken)[:_TRIED] if self.solver.may_invent else ()
            yield from (partial(self._amended, request, need, member) for member in lacking)
            yield partial(self._refuse, f"{spell(step, self.solver.short)} needs a member that its code list lacks")
            return
        roles = (Role((node,)),) if step == TYPE.reversed() and is_iri(node) else self.heuristics.roles(step, need)
        hinted = [role for role in roles if role.classes]
        for role in (*rng.sample(hinted, len(hinted))[:_TRIED], *(role for role in roles if not role.classes)):
            yield from self._nodes(request, need, role, taken)
        if need.classes or step.inverse or (roles and request.optional and not roles[0].peer):
            return
        if LITERAL in need.kinds or (IRI in need.kinds and not need.described):
            yield from self._free_values(request, need, taken)
        if not (roles or request.optional) and need.kinds != {LITERAL}:
            yield from self._nodes(request, need, Role(noun=self.heuristics.noun(step)), taken)

    def _constants(self, request: ValueRequest, need: Need, values: list[Term]) -> Iterator[Change]:
        """Those of which the input says all that is needed come first."""
        self.solver.rng.shuffle(values)
        if len(values) > 1 and any(not part.is_about_the_term for part in need.parts):
            known = [v for v in values if self.hints.describes(v) and self.members.fits(v, need)]
            yield from (partial(self._as_it_is, request, need, value) for value in known[:_TRIED])
        tried = values if self.solver.retrying else values[: 2 * SAMPLE]
        yield from (partial(self.place, request, need, value) for value in tried)

    def _as_it_is(self, request: ValueRequest, need: Need, value: Term) -> None:
        with self.solver.without_inventing():
            clash = self.solver.attempt(partial(self.place, request, need, value))
        if clash:
            raise clash

    def _amended(self, request: ValueRequest, need: Need, member: Term) -> None:
        """Use a member of a code list, with whatever the shapes demand of it and the input leaves out."""
        self.working.put(self.solver.constants, member)
        self.place(request, need, member)

    def _refuse(self, problem: str) -> None:
        raise self.solver.clash(problem)

    def _free_values(self, request: ValueRequest, need: Need, taken: Collection[Term]) -> Iterator[Change]:
        node, step = request.node, request.step
        # A value that has to differ from those of other cells is not swapped for another later.
        fixed = any(prop.unique_members for prop in self.demands.constraints(node, step))

        def usable(value: Term) -> bool:
            return not self.working.includes(taken, value) and self._suits(request, need, value)

        for spec in self.demands.specs(node, step, need):
            narrowed, place = self.demands.in_order(node, step, spec), partial(self.place, request, need)
            drawn = filter(usable, witnesses(narrowed, self.solver.rng) if len(taken) < 2 * SAMPLE else ())
            offered = 0
            for value in islice(drawn, 2 * _TRIED):
                offered += 1
                yield partial(place, value, None if fixed else spec)
            if spec.unique or (taken and offered < 2 * _TRIED):
                used = len(self.working.uses[step.predicate] if spec.unique else taken)
                unused = (v for v in self._further.of(narrowed, max(used - 4 * SAMPLE, 0)) if v not in taken)
                unused = (v for v in unused if not (spec.unique and self.working.values(v, step.reversed())))
                further = filter(usable, islice(unused, 2 * SAMPLE))
                yield from (partial(place, value, None if fixed else spec) for value in islice(further, _TRIED))

    def _suits(self, request: ValueRequest, need: Need, value: Term) -> bool:
        """Rule out a drawn value cheaply, where that can be done before it is linked."""
        evaluation = Evaluation(self.working)
        banned = (shape for part in need.parts for shape in part.none_of if not shape.properties)
        return value not in self.working.nodes and not any(evaluation.holds(value, shape) for shape in banned)

    def _nodes(self, request: ValueRequest, need: Need, role: Role, taken: Collection[Term]) -> Iterator[Change]:
        node, step, heuristics, solver = request.node, request.step, self.heuristics, self.solver
        if role.peer:
            peers = tuple(self.working.values(node, TYPE))[:1]
            role = Role(tuple(self._wide_enough(cls) for cls in peers))
            if not peers:
                return
        if role.noun == LIST:
            inherited = tuple(filter(heuristics.suits_tail, self.working.values(node, TYPE))) if step == REST else ()
            for classes in dict.fromkeys((role.classes or inherited, role.classes)) if request.grow else ():
                yield partial(self._make, request, need, role, classes)
            return
        listed = any(heuristics.is_code_list(cls) for cls in role.classes)
        sifted = listed and need.described and role.classes[0] != SKOS.Concept
        members = self.members.of_class(role.classes[0], need) if sifted else ()
        yield from (partial(self._as_it_is, request, need, v) for v in self.reuse.sample(members, taken)[:_TRIED])
        avoided = self.planned if request.optional and heuristics.joins_peers(step) else ()
        natural, circular = self.reuse.candidates(node, step, need, role, request.extra, taken, avoided)
        recursion = solver.making.count(role)

        def reuse(values: Iterable[Term]) -> Iterator[Change]:
            return (partial(self.place, request, need, value) for value in islice(values, _TRIED))

        def make(only_uncovered: bool = False) -> Iterator[Change]:
            closed = any(heuristics.is_enumerated(cls) for cls in role.classes)
            for classes in [] if closed or not request.grow else self._classes(step, role, only_uncovered):
                yield partial(self._make, request, need, role, classes)

        eager = not listed and not recursion and solver.depth < _SHALLOW
        # Several values of its own at each level of a deep shape would multiply without end.
        multiplying = taken and solver.making and self.reuse.is_large
        personal = heuristics.is_personal(role) and not listed and not multiplying
        busy = all(len(self.working.values(value, step.reversed())) >= _CROWDED for value in natural[:1])
        crowded = busy and not self.planned and not (natural and self.reuse.is_large)
        if eager or (personal and not recursion):
            yield from make(only_uncovered=not (personal or (crowded and not request.optional)))
        if not (personal and request.optional and not heuristics.joins_peers(step)):
            yield from reuse(natural)
        if recursion < 2 and not (request.optional and (natural or listed)):
            yield from make()
        if not request.optional:
            # A link that closes a circle, as in a part of its own part, is the last resort.
            yield from reuse(value for value in circular if value != node)
            if 2 <= recursion < 5:
                yield from make()
            yield from reuse([node] if node not in taken and (node in circular or not role.classes) else [])
            # A node that exists may take on the role: one that is not yet of the class, or any where none is named.
            if solver.caps or (solver.retrying and not role.classes):
                yield from reuse(self.reuse.sample(self.working.own_nodes(), taken))

    def _wide_enough(self, cls: Term) -> Term:
        """The nearest class above this one that has other instances."""
        return next((kind for kind in self.taxonomy.ancestors(cls) if len(self.working.pools[kind]) > 1), cls)

    def _classes(self, step: Step, role: Role, only_uncovered: bool) -> Iterator[tuple[Term, ...]]:
        """The types to try for a new node: subclasses that have no instance yet come first."""
        plain = [role.classes, role.classes] if self.solver.retrying else [role.classes]
        if not role.classes or role.noun:
            yield from () if only_uncovered else plain
            return
        below = self.heuristics.concrete_below(role.classes)
        pools, rng = self.working.pools, self.solver.rng
        hopeful = [] if len(below) > WIDE else [cls for cls in below if self.failed[cls] < 3]
        hopeful = [c for c in hopeful if not self.heuristics.is_code_list(c) and not (only_uncovered and pools[c])]
        hopeful.sort(
            key=lambda cls: (
                self.failed[cls]
                + min(len(pools[cls]), 3)
                - self.heuristics.affinity(cls, step.predicate)
                + below[cls] / 4
                + rng.random()
            )
        )
        yield from ((cls,) for cls in hopeful[:3])
        if only_uncovered:
            return
        yield from plain
        # A class may be abstract without saying so in a way that can be read.
        others = [cls for cls in self.taxonomy.descendants(role.classes[0]) if cls not in hopeful[:3]][1:]
        others = [
            cls for cls in others if is_iri(cls) and not is_built_in(cls) and not self.hints.ontology.is_retired(cls)
        ]
        others.sort(key=lambda cls: (self.failed[cls], cls not in below))
        yield from ((cls, *role.classes[1:]) for cls in others[:3])

    def _make(self, request: ValueRequest, need: Need, role: Role, classes: tuple[Term, ...]) -> None:
        """Settles on its own, so that the node's requirements are met while it counts as being made."""
        solver, parent = self.solver, self.working.nodes.get(request.node)
        unit = classes[0] if classes else parent.unit if parent else request.step.predicate
        is_cell = role.noun == LIST
        parts = (*need.parts, _BLANK_NODE) if is_cell and BLANK in need.kinds else need.parts
        # Nodes that each need many of their own kind can only be linked once there are enough of them.
        many_alike = role in solver.making and len(self.working.values(request.node, request.step)) > 1
        postponed = (solver.is_deep or many_alike) and not request.urgent

        def create() -> None:
            if not is_cell:
                solver.making += (role,)
            noun = self.heuristics.noun(self.demands.list_step(request.node, request.step)) if is_cell else role.noun
            value = new_node(solver, self.base, classes, parts, unit, noun)
            self.place(request, need, value)
            if is_cell:
                solver.require(value, NON_EMPTY_LIST)
            if postponed:
                solver.postpone()

        # A clash in what is postponed would cost the whole goal, so after one the classes are examined first.
        wary = postponed and (solver.retrying or self.refuter.refuted)
        refuted = next(filter(None, map(self.refuter.of_class, classes)), None) if wary else None
        if clash := Clash(refuted.problem, *refuted.causes) if refuted else solver.attempt(create):
            self.failed.update(classes[:1])
            raise clash
