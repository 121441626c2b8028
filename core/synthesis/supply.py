"""Find one more value for a property: a constant, a free value, a node that exists or a new one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import RDF, XSD, is_built_in
from ..shapes.model import BLANK, IRI, LITERAL, Shape
from ..shapes.paths import TYPE, Alternative, Chain, Repeat, Step, follow, spell
from .casting import LIST, WIDE, Casting, Role
from .clash import Clash, amount
from .demands import Demands
from .evaluate import Evaluation, term_fits
from .minting import mint
from .needs import Need
from .solver import Solver
from .unfolding import FIRST, REST
from .values import Want, witnesses

Change = Callable[[], None]
_SAMPLE = 24  # candidates looked at, so that a large pool costs no more than a small one
_TRIED = 5
_CROWDED = 4  # links into one node, after which another like it is worth making
_SHALLOW = 16
_BLANK_NODE = Shape(kinds=frozenset({BLANK}))


@dataclass(frozen=True)
class Request:
    node: Term
    step: Step
    extra: tuple[Shape, ...] = ()
    optional: bool = False  # then only a natural choice will do
    grow: bool = True  # whether nodes may be made for it


class Supply:
    def __init__(self, solver: Solver, casting: Casting, base: str) -> None:
        self.solver, self.casting, self.base = solver, casting, base
        self.world, self.glossary, self.taxonomy = solver.world, solver.glossary, solver.contract.taxonomy
        self.demands = Demands(solver)
        self.failed: Counter[Term] = Counter()  # classes that did not work out
        # The nodes that a plan names. It says how many there are, and how they relate to each other.
        self.planned: Collection[Term] = ()
        self._making: list[Role] = []

    def add(
        self, node: Term, step: Step, extra: tuple[Shape, ...] = (), optional: bool = False, grow: bool = True
    ) -> None:
        solver, request = self.solver, Request(node, step, extra, optional, grow)
        name = spell(step, solver.short)
        if full := self.demands.full(node, step):
            problem = f"{name} allows at most {amount(full.most or 0, 'value')} and needs more"
            raise solver.clash(problem, self.world.duties[node].get(full) or (full.origin, None))
        needs = self.demands.needs(node, step, extra)
        changes = (change for need in self._ordered(step, needs) for change in self._changes(request, need))
        props, duties = self.demands.constraints(node, step), self.world.duties[node]
        # The node's own restrictions on the value are part of whatever goes wrong with it.
        own = [duties[prop] for prop in props if prop in duties and (prop.each or prop.most == 1) and not prop.origin]
        general = [(prop.origin, None) for prop in props if prop.each and prop.origin]
        try:
            solver.first_of(changes, f"no value of {name} meets all that is asked of it", *general)
        except Clash as clash:
            clash.causes = (*own[:3], *clash.causes) if len(clash.causes) < _TRIED * 2 else clash.causes
            raise

    def place(self, request: Request, need: Need, value: Term, want: Want | None = None) -> None:
        self.solver.link(request.node, request.step, value, want)
        for shape in (*need.branches, *request.extra):
            self.solver.require(value, shape)

    def _ordered(self, step: Step, needs: Sequence[Need]) -> Sequence[Need]:
        """Links at random, and before literals; literals in their author's order, but XSD's types first."""
        if len(needs) < 2:
            return needs

        def rank(need: Need) -> float:
            if step == REST and need.among is not None:
                return -1  # a list ends as soon as it may
            if self.casting.roles(step, need) or need.among is not None:
                return self.solver.rng.random() * 1.2
            return 1.0 if not need.datatypes or need.datatypes[0] in XSD else 1.5

        return sorted(needs, key=rank)[:_SAMPLE]

    def _changes(self, request: Request, need: Need) -> Iterator[Change]:
        node, step, rng = request.node, request.step, self.solver.rng
        taken = self._taken(node, step)
        if need.among is not None or step == TYPE:
            constants = need.among if need.among is not None else sorted(self.casting.wanted)
            unused = [value for value in constants if value not in taken]
            yield from (
                partial(self.place, request, need, v) for v in rng.sample(unused, min(len(unused), 2 * _SAMPLE))
            )
            return
        members = [member for member in self._sample(self.casting.members(need)) if member not in taken]
        yield from (partial(self.place, request, need, member) for member in members[:_TRIED])
        roles = self.casting.roles(step, need)
        hinted = [role for role in roles if role.classes]
        for role in (*rng.sample(hinted, len(hinted))[:_TRIED], *(role for role in roles if not role.classes)):
            yield from self._nodes(request, need, role)
        if need.classes or step.inverse or (roles and request.optional and not roles[0].peer):
            return
        if LITERAL in need.kinds or (IRI in need.kinds and not need.described):
            for want in self.demands.wants(node, step, need):
                drawn = witnesses(self.demands.in_order(node, step, want), rng)
                fitting = (value for value in drawn if value not in taken and self._suits(request, need, value))
                yield from (partial(self.place, request, need, value, want) for value in islice(fitting, 2 * _TRIED))
        if not (roles or request.optional) and need.kinds != {LITERAL}:
            yield from self._nodes(request, need, Role(noun=self.casting.noun(step)))

    def _taken(self, node: Term, step: Step) -> Collection[Term]:
        """The values that the node has. For a cell, those that its list has."""
        if step != FIRST:
            return self.world.values(node, step)
        either_way = Repeat(Alternative((REST, REST.reversed())), optional=True, many=True)
        return follow(node, Chain((either_way, FIRST)), lambda n, s: () if n == RDF.nil else self.world.values(n, s))

    def _suits(self, request: Request, need: Need, value: Term) -> bool:
        """Rule out a drawn value cheaply, where that can be done before it is linked."""
        look = Evaluation(self.world)
        banned = (shape for part in need.parts for shape in part.none_of if not shape.properties)
        return value not in self.world.nodes and not any(look.holds(value, shape) for shape in banned)

    def _nodes(self, request: Request, need: Need, role: Role) -> Iterator[Change]:
        node, step, casting = request.node, request.step, self.casting
        if role.peer:
            peers = tuple(self.world.values(node, TYPE))[:1]
            role = Role(tuple(self._wide_enough(cls) for cls in peers))
            if not peers:
                return
        existing = [] if role.noun == LIST else self._existing(request, need, role)
        # A link that closes a circle, as in a part of its own part, is the last resort.
        natural = [value for value in existing if node not in self._chain(value, step)]
        recursion = 0 if role.noun == LIST else self._making.count(role)

        def reuse(values: Iterable[Term]) -> Iterator[Change]:
            return (partial(self.place, request, need, value) for value in islice(values, _TRIED))

        def make(only_uncovered: bool = False) -> Iterator[Change]:
            closed = any(casting.is_enumerated(cls) for cls in role.classes)
            for classes in [] if closed or not request.grow else self._classes(step, role, only_uncovered):
                yield partial(self._make, request, need, role, classes)

        listed = any(casting.is_code_list(cls) for cls in role.classes)
        eager = not listed and not recursion and self.solver.depth < _SHALLOW
        personal = casting.is_personal(role) and not listed
        crowded = not self.planned and all(
            len(self.world.values(value, step.reversed())) >= _CROWDED for value in natural[:1]
        )
        if eager or (personal and not recursion):
            yield from make(only_uncovered=not (personal or (crowded and not request.optional)))
        if not (personal and request.optional and not casting.joins_peers(step)):
            yield from reuse(natural)
        if recursion < 2 and not (request.optional and (natural or listed)):
            yield from make()
        if not request.optional:
            yield from reuse(value for value in existing if value not in natural and value != node)
            if 2 <= recursion < 5:
                yield from make()
            yield from reuse([node] if node in existing or not role.classes else [])
            # A node that exists may take on the role: one that is not yet of the class, or any where none is named.
            if self.solver.caps or (self.solver.retrying and not role.classes):
                yield from reuse(
                    v for v in self._sample(self.world.own_nodes()) if v not in self.world.values(node, step)
                )

    def _wide_enough(self, cls: Term) -> Term:
        """The nearest class above this one that has other instances."""
        return next((kind for kind in self.taxonomy.ancestors(cls) if len(self.world.pools[kind]) > 1), cls)

    def _sample(self, pool: Sequence[Term]) -> list[Term]:
        return self.solver.rng.sample(pool, min(len(pool), _SAMPLE))

    def _existing(self, request: Request, need: Need, role: Role) -> list[Term]:
        """Nodes and individuals that already are what the role asks for, the most suitable first."""
        world, node, step, rng = self.world, request.node, request.step, self.solver.rng
        if role.noun:
            # One property may mean different things to different classes, as dct:type does.
            alike = set(world.values(node, TYPE))
            used = [
                t
                for t in world.uses[step.predicate][-_SAMPLE:]
                if not alike or step.inverse or alike & set(world.values(t[0], TYPE))
            ]
            pool = [end for s, _, o in used if (end := s if step.inverse else o) in world.nodes]
            pool += [] if role.classes else [n for part in need.parts for n in self._sample(world.pools.get(part, ()))]
        else:
            pool = self._sample(min((world.pools[cls] for cls in role.classes), key=len))
            # What was made as one property's code is no use to another, unless the counts leave no choice.
            pool = [other for other in pool if self.solver.caps or not world.nodes[other].noun]
        individuals = min((self.glossary.individuals.get(cls, []) for cls in role.classes), key=len, default=[])
        if not role.noun:
            pool += self._sample(individuals)
        taken, near = self._taken(node, step), set(islice(world.neighbours(node), 200))
        below = self.taxonomy.descendants(role.classes[0]) if role.classes else {}
        listed = any(self.casting.is_code_list(cls) for cls in role.classes)
        look = Evaluation(world)

        def cost(value: Term) -> float:
            given = value not in world.nodes or world.is_given(value)
            types = self.glossary.graph.objects(value, TYPE.predicate) if given else world.values(value, TYPE)
            return (
                (0 if given == listed else 3)
                + 4 * (value in near)
                + 20 * (not all(look.meets(value, part) for part in request.extra) and not given)
                + min((below[cls] for cls in types if cls in below), default=0) / 2
                - max((self.casting.affinity(cls, step.predicate) for cls in types), default=0)
                + min(len(world.values(value, step.reversed())), 6)
                + 2 * len(self._chain(value, step))
                + rng.random()
            )

        def fits(value: Term) -> bool:
            typed = value not in world.nodes or all(cls in world.classes(value) for cls in role.classes)
            # To call something a version or a part of a planned thing would change the story.
            unasked = request.optional and value in self.planned and self.casting.joins_peers(step)
            return value not in taken and typed and not unasked and all(term_fits(value, part) for part in need.parts)

        return sorted(filter(fits, dict.fromkeys(pool)), key=cost)

    def _chain(self, value: Term, step: Step) -> list[Term]:
        """A node and those that it reaches by repeating a step, as far as is worth looking."""
        reached = [value]
        if step.reversed() not in self.solver.contract.roles.implied(step):
            for current in reached:
                ends = islice(self.world.values(current, step), _SAMPLE - len(reached))
                reached += [end for end in ends if end not in reached]
        return reached

    def _classes(self, step: Step, role: Role, only_uncovered: bool) -> list[tuple[Term, ...]]:
        """The types to try for a new node: subclasses that have no instance yet come first."""
        if not role.classes or role.noun:
            return [] if only_uncovered else [role.classes] * (1 + self.solver.retrying)
        below = self.casting.concrete_below(role.classes)
        pools, rng = self.world.pools, self.solver.rng
        hopeful = [] if len(below) > WIDE else [cls for cls in below if self.failed[cls] < 3]
        hopeful = [c for c in hopeful if not self.casting.is_code_list(c) and not (only_uncovered and pools[c])]
        hopeful.sort(
            key=lambda cls: (
                self.failed[cls]
                + min(len(pools[cls]), 3)
                - self.casting.affinity(cls, step.predicate)
                + below[cls] / 4
                + rng.random()
            )
        )
        options = [(cls,) for cls in hopeful[:3]]
        if only_uncovered:
            return options
        # A class may be abstract without saying so in a way that can be read.
        others = [cls for cls in self.taxonomy.descendants(role.classes[0]) if cls not in hopeful[:3]][1:]
        others = [cls for cls in others if is_iri(cls) and not is_built_in(cls) and not self.glossary.is_retired(cls)]
        others.sort(key=lambda cls: (self.failed[cls], cls not in below))
        plain = [role.classes] * (1 + self.solver.retrying)
        return [*options, *plain, *((cls, *role.classes[1:]) for cls in others[:3])]

    def _make(self, request: Request, need: Need, role: Role, classes: tuple[Term, ...]) -> None:
        """Settles on its own, so that the node's requirements are met while it counts as being made."""
        parent = self.world.nodes.get(request.node)
        unit = classes[0] if classes else parent.unit if parent else request.step.predicate

        cell = [_BLANK_NODE] * (role.noun == LIST and BLANK in need.kinds)

        def create() -> None:
            self.place(request, need, mint(self.solver, self.base, classes, (*need.parts, *cell), unit, role.noun))

        self._making.append(role)
        try:
            clash = self.solver.attempt(create)
        finally:
            self._making.pop()
        if clash:
            self.failed.update(classes[:1])
            raise clash
