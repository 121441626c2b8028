"""The part of a refutation that looks at a node's required values: whether they can exist, and fit its maximums."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...rdf.paths import Path, Step, single_steps, spell
from ...rdf.traversal import reachable
from ...shapes.model import Limit, Property, Qualified, Shape
from ...text.english import counted
from .clash import Unsatisfiable
from .complement import other_than
from .node_facts import Applied, Consequences, NodeFacts, demands
from .term_space import TermSpace
from .working_graph import Cause

# Can a node meet all of these shapes? The flag says that a target applies the shape.
Question = Sequence[tuple[Shape, bool]]
# Yields questions about other nodes, is sent each one's refutation or None, and raises if it finds a clash.
Proof = Generator[Question, Unsatisfiable | None, None]
Asking = Generator[Question, Unsatisfiable | None, Unsatisfiable | None]

_MOST_COMPARED = 30
_BECAUSE = " is possible: "


class Demand(NamedTuple):
    """Some values that the node has to have."""

    path: Path
    paths: frozenset[Path]  # every path that reaches them
    number: int
    shapes: list[Applied]  # what each of them meets
    cause: Cause


class ValueCounts:
    def __init__(self, known: Consequences, terms: TermSpace) -> None:
        self._known, self._terms = known, terms
        self._linked_from = cache(_linked_from)

    def examine(self, facts: NodeFacts) -> Proof:
        on_path: dict[Path, list[tuple[Property, Cause]]] = {}
        for prop, cause in facts.properties.items():
            for path in dict.fromkeys((self._known.path(prop), *single_steps(prop.path))):
                on_path.setdefault(path, []).append((prop, cause))
        required = [
            self._demand(facts, on_path, self._known.path(prop), shape, number, cause)
            for prop, cause in facts.properties.items()
            for shape, number in demands(prop)
        ]
        for demand in required:
            self._compare(facts, demand, on_path)
        for demand in required:
            if clash := (yield from _ask(demand.shapes)):
                # Along a chain of required values, only the first link is named.
                problem = f"no value of {self._name(demand.path)}{_BECAUSE}{clash.problem.rpartition(_BECAUSE)[2]}"
                raise Unsatisfiable(problem, *clash.causes[:6], demand.cause)
            self._check_size(demand)
        for path, props in on_path.items():
            within = [demand for demand in required if path in demand.paths]
            for prop, cause in props if within else ():
                if prop.most is not None:
                    yield from self._check_maximum(prop, prop.most, within, cause)
                for shape, _, most in prop.qualified:
                    if most is not None and most < sum(demand.number for demand in within):
                        meeting = yield from _all_meeting(within, shape)
                        yield from self._check_maximum(prop, most, meeting, cause, " of that kind")
                self._check_order(prop, cause, within, required)

    def _demand(
        self,
        facts: NodeFacts,
        on_path: dict[Path, list[tuple[Property, Cause]]],
        path: Path,
        shape: Shape | None,
        number: int,
        cause: Cause,
    ) -> Demand:
        def wider(reached: Path) -> Iterator[Path]:
            yield from self._known.implied(reached) if isinstance(reached, Step) else ()
            for prop, _ in on_path.get(reached, ()):
                yield from (self._known.path(prop), *prop.equals)
            yield from (prop.path for prop in facts.properties if reached in prop.equals)

        paths = reachable([path], wider)
        shapes: list[Applied] = [(shape, None, False)] if shape else []
        for prop, why in (entry for reached in paths for entry in on_path.get(reached, ())):
            shapes += [(prop.each, why, False)] if prop.each else []
            shapes += [(other_than(q.shape), why, False) for q in prop.qualified if q.most == 0]
        if isinstance(path, Step):
            shapes += self._known.of_step(path.reversed(), None)
            if self._looks_back(path, shapes):
                classes = self._known.contract.taxonomy.narrowest(facts.classes)
                shapes.append((self._linked_from(path, *classes), None, False))
        return Demand(path, frozenset(paths), number, shapes, cause)

    def _looks_back(self, step: Step, shapes: Iterable[Applied]) -> bool:
        """Whether a value limits the nodes that lead to it, so that it matters what this node is."""
        try:
            value = NodeFacts(self._known).extended(shapes)
        except Unsatisfiable:
            return False
        back = self._known.implied(step.reversed())
        return any(
            self._known.path(prop) in back and (prop.each or prop.most is not None or _has_maximum(prop.qualified))
            for prop in value.properties
        )

    def _compare(self, facts: NodeFacts, demand: Demand, on_path: dict[Path, list[tuple[Property, Cause]]]) -> None:
        """The clashes that need no look at the values."""
        name = self._name(demand.path)
        for path, props in on_path.items():
            for prop, cause in props if path in demand.paths else ():
                if prop.most is not None and prop.most < demand.number:
                    problem = f"{name} needs at least {counted(demand.number, 'value')} and allows at most {prop.most}"
                    raise Unsatisfiable(problem, demand.cause, cause)
                if not demand.paths.isdisjoint((*prop.disjoint, *(order.than for order in prop.less if order.strict))):
                    raise Unsatisfiable(f"a value of {name} would have to differ from itself", demand.cause, cause)
        written = [path.predicate for path in demand.paths if isinstance(path, Step) and not path.inverse]
        for shape, cause in facts.shapes.items():
            if shape.closed is not None and (extra := min({*written} - shape.closed, default=None)):
                raise Unsatisfiable(f"a closed shape does not allow {self._known.short(extra)}", cause, demand.cause)

    def _check_size(self, demand: Demand) -> None:
        if demand.number > 1:
            value = NodeFacts(self._known).extended(demand.shapes)
            if (size := self._terms.size(value.need)) is not None and size < demand.number:
                needs = f"{self._name(demand.path)} needs {counted(demand.number, 'value')}"
                raise Unsatisfiable(f"{needs} and only {size} are allowed", demand.cause, *value.shapes.values())

    def _check_maximum(
        self, prop: Property, most: int, within: Sequence[Demand], cause: Cause, kind: str = ""
    ) -> Proof:
        """Count demands of which no two can share a value. Where only one value is allowed, it has to meet all."""
        if sum(demand.number for demand in within) <= most:
            return
        apart: list[Demand] = []
        reasons: list[Cause] = []
        for demand in sorted(within, key=lambda demand: -demand.number)[:_MOST_COMPARED]:
            clashes = []
            for other in apart:
                clashes.append((yield from _ask([*demand.shapes, *other.shapes])))
            if all(clashes):
                apart.append(demand)
                reasons += (why for clash in clashes for why in clash.causes[:3])
        shared = (yield from _ask([s for demand in within for s in demand.shapes])) if most == 1 else None
        if shared or sum(demand.number for demand in apart) > most:
            problem = f"{self._name(prop.path)} allows at most {counted(most, 'value')}{kind} and needs more"
            needs = (demand.cause for demand in (within if shared else apart))
            raise Unsatisfiable(problem, cause, *needs, *(shared.causes if shared else reasons))

    def _check_order(self, prop: Property, cause: Cause, within: Sequence[Demand], required: Sequence[Demand]) -> None:
        for step, strict in prop.less:
            for lower, upper in ((a, b) for a in within for b in required if step in b.paths):
                lows = NodeFacts(self._known).extended(lower.shapes).need.lows
                highs = NodeFacts(self._known).extended(upper.shapes).need.highs
                pairs = ((Limit(low.value, low.inclusive and not strict), high) for low in lows for high in highs)
                if not all(self._terms.may_precede(*pair) for pair in pairs):
                    problem = f"the bounds of {self._name(prop.path)} do not let it lie below {self._name(step)}"
                    raise Unsatisfiable(problem, cause, lower.cause, upper.cause)

    def _name(self, path: Path) -> str:
        return spell(path, self._known.short)


def _ask(shapes: Sequence[Applied]) -> Asking:
    """The refutation of a value, with the reasons why these shapes apply to it."""
    clash = yield list(dict.fromkeys((shape, targeted) for shape, _, targeted in shapes))
    return clash and Unsatisfiable(clash.problem, *clash.causes, *(cause for _, cause, _ in shapes if cause))


def _all_meeting(within: Sequence[Demand], shape: Shape) -> Generator[Question, Unsatisfiable | None, list[Demand]]:
    """The demands whose values cannot fail a shape."""
    found = []
    for demand in within:
        if (yield from _ask([*demand.shapes, (other_than(shape), None, False)])):
            found.append(demand)
    return found


def _has_maximum(qualified: Iterable[Qualified]) -> bool:
    return any(meeting.most is not None for meeting in qualified)


def _linked_from(step: Step, *classes: str) -> Shape:
    return Shape(properties=(Property(step.reversed(), qualified=(Qualified(Shape(classes=classes), 1),)),))
