"""Meet the requirements that leave a choice: alternatives, negations and missing values."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain

from ...rdf.paths import Alternative, Chain, Path, Repeat, Step, follow, may_stay, single_steps, spell, steps_in
from ...rdf.terms import Term, is_literal
from ...shapes.list_cells import REST
from ...shapes.model import RESOURCE, Property, Qualified, Shape, conjuncts
from ...text.english import counted
from ..given.seeding import how_near
from .clash import GaveUp
from .complement import exactly, other_than
from .evaluate import Evaluation, term_fits
from .negation import triple_breakers
from .new_nodes import MOST_NODES
from .path_unfolding import split
from .solver import Solver
from .value_request import ValueRequest
from .value_selection import ValueSelector
from .working_graph import Requirement


class Choices:
    def __init__(self, solver: Solver, selector: ValueSelector) -> None:
        self.solver, self.selector, self.working = solver, selector, solver.working

    def __call__(self, node: Term, requirement: Requirement) -> None:
        if isinstance(requirement, Property):
            self.fulfil(node, requirement)
        elif isinstance(requirement, Shape):
            self.decide(node, requirement)

    def decide(self, node: Term, shape: Shape) -> None:
        solver = self.solver
        for step in shape.loops:
            solver.link(node, step, node)
        if self._places_members(node, shape):
            # One cell holds one member, so all that want a place in this list are decided together.
            rivals = tuple(
                d for d in self.working.requirements[node] if isinstance(d, Shape) and self._places_members(node, d)
            )
            together = (Shape(all_of=need.branches) for need in self.selector.demands.options(rivals))
            solver.first_of((partial(solver.require, node, way) for way in together), "its list has no room")
        for group in shape.any_of:
            if not any(option in self.working.requirements[node] for option in group):
                branches = (partial(solver.require, node, option) for option in self.ranked(node, group))
                solver.first_of(
                    (partial(solver.lazily, branch) for branch in branches), "none of its alternatives can be met"
                )
        for banned in shape.none_of:
            if solver.watching(node, shape).holds(node, banned):
                ways = [] if is_literal(node) else list(triple_breakers(banned))
                solver.rng.shuffle(ways)
                classes = [solver.short(cls) for part in conjuncts([banned]) for cls in part.classes]
                problem = f"it must not be a {classes[0]}, and is" if classes else "it meets a shape that it must not"
                solver.first_of((partial(solver.require, node, way) for way in ways), problem)

    def _places_members(self, node: Term, shape: Shape) -> bool:
        """Whether a shape has undecided alternatives that all go on along a list."""
        undecided = (group for group in shape.any_of if self.working.requirements[node].keys().isdisjoint(group))
        return any(group and all(any(p.path == REST for p in o.properties) for o in group) for group in undecided)

    def ranked(self, node: Term, group: tuple[Shape, ...]) -> list[Shape]:
        """What the node already is comes first, and what asks for nothing last."""
        working, evaluation = self.working, Evaluation(self.working)

        def rank(option: Shape) -> tuple[int, float]:
            parts = conjuncts([option])
            classes = [cls for part in parts for cls in part.classes]
            if node in self.solver.given_nodes and (nearness := how_near(working, node, option)):
                return -nearness, 0
            if (classes or node not in working.nodes) and evaluation.plainly_meets(node, option):
                return 0, 0
            asks = classes or any(prop.floor for part in parts for prop in part.properties)
            # Late in a search, any branch may be the one that fits the rest.
            misfit = 0 if self.solver.retrying else self.selector.targets.around.misfit(node, classes)
            return (1 if asks or self.solver.retrying else 2), misfit + self.solver.rng.random()

        return sorted((o for o in group if all(term_fits(node, part) for part in conjuncts([o]))), key=rank)

    def fulfil(self, node: Term, prop: Property) -> None:
        solver, working = self.solver, self.working
        # A transitive property is written out, so that the data conforms without a reasoner too.
        path = prop.path.path if solver.contract.from_owl and isinstance(prop.path, Repeat) else prop.path
        each = (prop.each,) if prop.each else ()

        def reached() -> Collection[Term]:
            return follow(node, path, working.values)

        if prop.floor > MOST_NODES:
            needs = f"{spell(path, solver.short)} needs {counted(prop.floor, 'value')}"
            raise GaveUp(needs, solver.cause, limit=f"{MOST_NODES:,} values of one property")
        if working.is_given(node):
            self.restate(node, path)
        siblings = working.on_step[node].get(path, ()) if isinstance(path, Step) else ()
        siblings = [other for other in siblings if other.path == path or solver.contract.from_owl]
        fixed = [value for other in (prop, *siblings) for value in other.has_values]
        for value in (*fixed, *(value for step in prop.equals for value in working.values(node, step))):
            if working.includes(reached(), value):
                continue
            if solver.contract.from_owl and isinstance(path, Step) and self.selector.demands.full(node, path):
                solver.link(node, path, value)  # a superproperty that is full may have this very value
            else:
                self.extend(node, path, (*each, exactly(value, solver.contract.from_owl)))
        for qualified in prop.qualified:
            self.qualify(node, path, each, qualified)
        if isinstance(path, Chain) and len(path.parts) == 2 and len(reached()) + 1 < prop.least and solver.retrying:
            # The first step may allow only one value, which then has to lead to all that are needed.
            onward = Shape(kinds=RESOURCE, properties=(Property(path.parts[1], least=prop.least),))
            solver.attempt(partial(self.extend, node, path.parts[0], (onward,), urgent=True))
        while len(values := reached()) < prop.least:
            self.extend(node, path, (*each, *_unlike(path, values)))
        for qualified in prop.qualified:
            self.keep_within(node, prop, qualified)

    def restate(self, node: Term, path: Path) -> None:
        """Copy what the input says of its individual, so that the data conforms without the input."""
        for step in steps_in(path):
            for value in () if step.inverse else sorted(self.solver.hints.graph.objects(node, step.predicate)):
                if not value.startswith("_:"):
                    self.solver.link(node, Step(step.predicate), value)

    def qualify(self, node: Term, path: Path, each: tuple[Shape, ...], qualified: Qualified) -> None:
        solver, (shape, least, _) = self.solver, qualified
        meeting: dict[Term, None] = {}
        seen: set[Term] = set()
        while len(meeting) < least:
            values = list(follow(node, path, self.working.values))
            evaluation = Evaluation(self.working)
            for value in values:
                if value not in seen and len(meeting) < least:
                    seen.add(value)
                    if evaluation.plainly_meets(value, shape) and not solver.attempt(
                        partial(solver.require, value, shape)
                    ):
                        meeting[value] = None
            if len(meeting) < least:

                def adapt(value: Term) -> None:
                    solver.require(value, shape)
                    seen.discard(value)

                added = partial(self.extend, node, path, (*each, shape, *_unlike(path, values)))
                adapted = (partial(adapt, value) for value in values if value not in meeting)
                needs = f"{spell(path, solver.short)} needs {counted(least, 'such value')}"
                solver.first_of(chain([added], adapted), needs)

    def keep_within(self, node: Term, prop: Property, qualified: Qualified) -> None:
        """Make values break a shape until few enough meet it. A new node meets many shapes by having nothing."""
        solver, (shape, _, most) = self.solver, qualified
        while most is not None:
            meeting = solver.counted(follow(node, prop.path, self.working.values), shape, Evaluation(self.working))
            if len(meeting) <= most:
                return
            free = (value for value in reversed(meeting) if shape not in self.working.requirements.get(value, ()))
            if not any(solver.attempt(partial(solver.require, value, other_than(shape))) is None for value in free):
                raise solver.too_many(prop, most)

    def extend(self, node: Term, path: Path, shapes: tuple[Shape, ...], urgent: bool = False) -> None:
        """Give a path one more value."""
        if isinstance(path, Step):
            self.selector.add(ValueRequest(node, path._replace(told=False), shapes, urgent=urgent))
        else:
            routes = self.routes(node, path, shapes, urgent)
            self.solver.first_of(routes, f"{spell(path, self.solver.short)} leads nowhere")

    def routes(self, node: Term, path: Path, shapes: tuple[Shape, ...], urgent: bool) -> Iterator[Callable[[], None]]:
        values, extend = self.working.values, partial(self.extend, shapes=shapes, urgent=urgent)
        match path:
            case Alternative(parts):
                yield from (partial(extend, node, part) for part in self.solver.rng.sample(parts, len(parts)))
            case Repeat(inner, _, many):
                ends = [end for end in follow(node, path, values) if many and not is_literal(end)]
                yield from (partial(extend, start, inner) for start in dict.fromkeys([node, *ends]))
            case Chain((only,)):
                yield partial(extend, node, only)
            case Chain() if parts := split(path):
                first, rest = parts
                if may_stay(rest) and single_steps(path):
                    yield partial(extend, node, first)
                for middle in list(follow(node, first, values)):
                    if not is_literal(middle):
                        yield partial(extend, middle, rest)
                onward = Property(rest, qualified=(Qualified(Shape(all_of=shapes), 1),))
                yield partial(self.extend, node, first, (Shape(kinds=RESOURCE, properties=(onward,)),), urgent=True)


def _unlike(path: Path, values: Collection[Term]) -> tuple[Shape, ...]:
    """A step never repeats a value, but two routes along a longer path may end at the same one."""
    return () if isinstance(path, Step) or not values else (Shape(none_of=(Shape(among=tuple(values)),)),)
