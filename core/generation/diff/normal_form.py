"""What shapes ask of a node, without the names and the nesting that do not change it.

sh:node, sh:and and sh:property only gather constraints, so they are flattened. What is left is the constraints on the
node and on its paths, and for each path the same again for its values.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.paths import SELF, Alternative, Chain, Path, Repeat, spell
from ...rdf.terms import Term, is_iri
from ...rdf.traversal import grouped
from ...rdf.vocabulary import SH
from ...shapes.components import COMPONENTS
from ...shapes.syntax import LIST_PARAMETERS
from ...shapes.targets import sparql_target
from ...sparql.query_text import normalised
from ..counterexamples.constraints import OF_A_VALUE, Constraint, ConstraintIndex, Hop
from ..counterexamples.seed_solver import Target

_OF_EACH_VALUE = {*OF_A_VALUE, *LIST_PARAMETERS, SH.node, SH["and"], SH["or"], SH.xone, SH["not"], SH.closed}
Hops = tuple[Hop, ...]
Given = tuple[Path, Term, Term]  # a path, a parameter and its value: what is known of a node without any shape


class ShapeUse(NamedTuple):
    shape: Term
    of_values: bool = False  # a property shape, as it applies to each of its values
    severity: Term | None = None  # that of the constraint around it, which is reported in its place


class NodeDemand(NamedTuple):
    """A constraint as it applies to a node. The hops lead to its shape from that of the use."""

    constraint: Constraint
    path: Path  # SELF for a constraint on the node itself
    severity: Term
    use: ShapeUse | None = None
    hops: Hops = ()


@dataclass(eq=False, repr=False)
class NodeDemands:
    """All that some shapes ask of one node."""

    form: "ShapesNormalForm"
    uses: tuple[ShapeUse, ...]
    given: tuple[Given, ...]
    by_path: dict[Path, list[NodeDemand]] = field(default_factory=dict)
    # What applies to the values of each path, with the use that it is reached from, and how.
    of_values: dict[Path, dict[ShapeUse, tuple[ShapeUse, Hops]]] = field(default_factory=dict)
    named: list[Term] = field(default_factory=list)  # the named node shapes that were flattened into this

    @property
    def demands(self) -> Iterator[NodeDemand]:
        return (demand for demands in self.by_path.values() for demand in demands)

    def values(self, path: Path) -> "NodeDemands":
        return self.form.demands(tuple(self.of_values.get(path, ())))

    def own(self, parameter: Term, path: Path = SELF) -> list[Constraint]:
        return [demand.constraint for demand in self.by_path.get(path, ()) if demand.constraint.parameter == parameter]


class ShapesNormalForm:
    """Of one shapes graph. The taxonomy is the one by which a class target reaches subclasses."""

    def __init__(self, index: ConstraintIndex, taxonomy: Taxonomy) -> None:
        self.index, self.taxonomy = index, taxonomy
        self.path = cache(lambda shape: _ordered(index.path(shape)))
        self._demands = cache(self._flattened)
        declared = [(target, shape) for shape in index.targets.shapes for target in index.targets.of(shape)]
        self.targets = sorted({target for target, _ in declared})
        self._by_target = grouped((self.target_key(target), shape) for target, shape in declared)

    def demands(self, uses: Iterable[ShapeUse], given: tuple[Given, ...] = ()) -> NodeDemands:
        """The same object for the same shapes."""
        return self._demands(tuple(sorted(set(uses), key=str)), given)

    def of_shape(self, shape: Term) -> NodeDemands:
        return self.demands([ShapeUse(shape)])

    def members(self, constraint: Constraint) -> list[NodeDemands]:
        return [self.of_shape(member) for member in self.index.members(constraint)]

    def target_key(self, target: Target) -> Hashable:
        if target[0] != SH.target:
            return target
        query, given = sparql_target(self.index.shapes, target[1])
        return normalised(query), frozenset(given.items())

    def targeting(self, key: Hashable) -> list[ShapeUse]:
        """The shapes that declare a target."""
        return [ShapeUse(shape) for shape in self._by_target.get(key, ())]

    def of_class(self, cls: Term) -> list[ShapeUse]:
        """The shapes that target a class or one above it."""
        return [use for above in self.taxonomy.ancestors(cls) for use in self.targeting((SH.targetClass, above))]

    def severity(self, shape: Term) -> Term:
        return self.index.shapes.value(shape, SH.severity) or SH.Violation

    def _flattened(self, uses: tuple[ShapeUse, ...], given: tuple[Given, ...]) -> NodeDemands:
        found, index = NodeDemands(self, uses, given), self.index
        for path, parameter, value in given:
            constraint = Constraint("_:given", parameter, value, COMPONENTS[parameter])
            found.by_path.setdefault(path, []).append(NodeDemand(constraint, path, SH.Violation))
        waiting, seen = [(use, use, Hops()) for use in uses], set(uses)
        for use, start, hops in waiting:
            shape = use.shape
            if not index.is_active(shape):
                continue
            severity, has_path = use.severity or self.severity(shape), self.path(shape) != SELF
            path = SELF if use.of_values else self.path(shape)
            for constraint in index.of(shape):
                is_here = not has_path or (constraint.parameter in _OF_EACH_VALUE) == use.of_values
                if is_here and not self._only_gathers(constraint):
                    found.by_path.setdefault(path, []).append(NodeDemand(constraint, path, severity, start, hops))
            if path != SELF:
                about = index.shapes.about(shape)
                if SH.property in about or not _OF_EACH_VALUE.isdisjoint(about):
                    found.of_values.setdefault(path, {})[use._replace(of_values=True)] = start, hops
                continue
            if is_iri(shape) and not has_path:
                found.named.append(shape)
            for hop in index.hops(shape):
                inner = ShapeUse(hop.child, severity=severity if hop.constraint else use.severity)
                if inner not in seen and (hop.constraint is None or self._only_gathers(hop.constraint)):
                    seen.add(inner)
                    waiting.append((inner, start, (*hops, hop)))
        return found

    def _only_gathers(self, constraint: Constraint) -> bool:
        if constraint.parameter in (SH["or"], SH.xone):
            return len(self.index.members(constraint)) == 1
        return constraint.parameter in (SH.node, SH["and"])


def _ordered(path: Path) -> Path:
    """With the alternatives in one order."""
    match path:
        case Alternative(parts):
            inner = {one for part in parts for one in alternatives(_ordered(part))}
            return Alternative(tuple(sorted(inner, key=spell))) if len(inner) > 1 else inner.pop()
        case Chain(parts):
            return Chain(tuple(map(_ordered, parts)))
        case Repeat(inner, optional, many):
            return Repeat(_ordered(inner), optional, many)
    return path


def alternatives(path: Path) -> tuple[Path, ...]:
    return path.parts if isinstance(path, Alternative) else (path,)
