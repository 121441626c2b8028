"""Runs pySHACL's constraint components, which decide every result, without its driver.

That driver rebuilds each component for each node, writes a report for results that an enclosing sh:or throws
away, and gives up on deep or recursive shapes. Here a component is built once, and a node is checked once against a
shape. Nothing in pySHACL or rdflib is patched: only objects made here are changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

from pyshacl import Shape, ShapesGraph
from pyshacl.constraints import CONSTRAINT_PARAMETERS_MAP
from pyshacl.constraints.sparql.sparql_based_constraint_components import (
    AskConstraintValidator,
    BoundShapeValidatorComponent,
    SelectConstraintValidator,
)
from pyshacl.pytypes import SHACLExecutor

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import SH
from .bridge import Bridge, to_node, to_term
from .syntax import TRUE
from .view import View

_COMPONENTS = {to_term(key): kind for key, kind in CONSTRAINT_PARAMETERS_MAP.items() if to_term(key) != SH.property}
# The core parameters that a property with no values can violate.
_FAIL_WHEN_ABSENT = {SH.minCount, SH.hasValue, SH.qualifiedMinCount, SH.equals, SH.sparql}
# Shapes nested deeper than this wait their turn, so a long chain cannot exhaust Python's stack.
_NESTING = 24
# Recursion through sh:not may have no stable answer, and SHACL leaves it undefined.
_CHANGES_OF_MIND = 8


class Check(NamedTuple):
    shape: Term
    node: Term


@dataclass(frozen=True)
class Result:
    shape: Term
    component: Term
    focus: Term
    value: Term | None = None
    path: Term | None = None  # where it is not the shape's own
    source: Term | None = None  # the SPARQL constraint or validator
    bindings: Mapping[str, Term] = field(default_factory=dict)
    error: str = ""  # why pySHACL could not decide


# Empty when the node conforms. A check stands for the results of a property shape that failed.
Outcome = Sequence[Result | Check]


class Engine(ShapesGraph):
    """A usable shapes graph, each shape of which is loaded when the data first needs it."""

    system_triples = []  # noqa: RUF012  (pySHACL would write these into the graph; Targets covers their purpose)

    def __init__(self, shapes: Graph) -> None:
        super().__init__(Bridge(View(shapes)))
        self.source = shapes
        self._loaded: dict[Term, _Shape] = {}
        custom = {to_term(parameter.path()) for kind in self.custom_constraints for parameter in kind.parameters}
        self.fail_when_absent = _FAIL_WHEN_ABSENT | custom
        # The property shapes that have nothing to say about a node without their predicate.
        self.optional = {
            shape: path
            for shape, path in shapes.pairs(SH.path)
            if is_iri(path) and self.fail_when_absent.isdisjoint(shapes.about(shape))
        }

    def load(self, shape: Term) -> "_Shape":
        if shape not in self._loaded:
            self._loaded[shape] = _Shape(self, shape)
        return self._loaded[shape]

    def lookup_shape_from_node(self, node: Any) -> Shape:
        return self.load(to_term(node))


class _Shape(Shape):
    def __init__(self, engine: Engine, term: Term) -> None:
        path: Any = engine.source.value(term, SH.path)
        super().__init__(engine, to_node(term), p=path is not None, path=path and to_node(path))  # pyright: ignore[reportArgumentType]
        self.engine, self.term = engine, term
        self.predicate: Term | None = path if path and is_iri(path) else None

    def validate(self, executor: Any, target_graph: Any, focus: Any = None, _evaluation_path: Any = None) -> Any:
        """What sh:node, sh:or and their like ask of the shapes they refer to."""
        return not executor.validator.outcome(Check(self.term, to_term(focus))), []

    @cached_property
    def components(self) -> list[Any]:
        kinds = dict.fromkeys(_COMPONENTS[key] for key in self.engine.source.about(self.term) if key in _COMPONENTS)
        built: list[Any] = [kind(self) for kind in kinds]
        for component in built:
            component.make_v_result = partial(self._result, to_term(component.shacl_constraint_component))
            for query in getattr(component, "sparql_constraints", ()):
                _trust(query)
        for kind in self.find_custom_constraints():
            built += self._custom(kind)
        return built

    def _custom(self, kind: Any) -> Iterator[Any]:
        """One constraint for each value of a parameter (SHACL 2.1.1), of which pySHACL would pick one by chance."""
        selects = kind.property_validators if self.is_property_shape else kind.node_validators
        (node,) = selects or kind.validators
        validator = (SelectConstraintValidator if selects else AskConstraintValidator)(self.sg, node)
        given = {key.localname: values for key in kind.parameters if (values := list(self.objects(key.path())))}
        for values in product(*given.values()):
            component: Any = BoundShapeValidatorComponent(kind, self, validator)
            component.shacl_constraint_component = kind.node
            component.query_helper.param_bind_map = bound = dict(zip(given, values, strict=True))
            component.make_v_result = partial(
                self._result, to_term(kind.node), source_constraint=node, bound_vars=bound
            )
            _trust(component.query_helper)
            yield component

    def _result(
        self,
        component: Term,
        _graph: Any,
        focus: Any,
        value_node: Any = None,
        result_path: Any = None,
        constraint_component: Any = None,
        source_constraint: Any = None,
        extra_messages: Any = None,
        bound_vars: Any = None,
    ) -> tuple[str, Result, list]:
        """Stands in for ``make_v_result``, and keeps its form of text, result and triples."""
        value, path, source, exact = (
            None if node is None else to_term(node)
            for node in (value_node, result_path, source_constraint, constraint_component)
        )
        variables = bound_vars[-1] if isinstance(bound_vars, tuple) else bound_vars or {}
        bindings = {name: to_term(node) for name, node in variables.items()}
        return "", Result(self.term, exact or component, to_term(focus), value, path, source, bindings), []


def _trust(query: Any) -> None:
    """A usable query has been checked and declares its prefixes, and its messages are filled in later."""
    query.check_invalid_sparql = lambda *_, **__: True
    query.prefixes = {}
    query.unbound_messages = set()


class Run:
    """The checks made on one state of the data.

    A check that is under way or waiting is taken to pass. If it then fails, the checks that relied on it are made
    again. So a cycle conforms unless something on it is wrong, wherever the run enters it.
    """

    def __init__(self, engine: Engine, view: View) -> None:
        self.view = view
        self._engine, self._graph, self._executor = engine, Bridge(view), SHACLExecutor(validator=self)
        self._outcomes: dict[Check, Outcome] = {}
        self._under_way: list[Check] = []
        self._waiting: list[Check] = []
        self._stale: dict[Check, None] = {}
        self._readers: dict[Check, list[Check]] = defaultdict(list)
        self._changes: dict[Check, int] = defaultdict(int)

    def outcome(self, check: Check) -> Outcome:
        if check not in self._outcomes:
            self._outcomes[check] = ()
            if len(self._under_way) < _NESTING:
                self._make(check)
            else:
                self._waiting.append(check)
        if self._under_way:
            self._readers[check].append(self._under_way[-1])
        else:
            while self._waiting or self._stale:
                self._make(self._waiting.pop() if self._waiting else self._stale.popitem()[0])
        return self._outcomes[check]

    def results(self, check: Check) -> Iterator[tuple[Result, Term]]:
        """The results of a check and of its property shapes, each with the nearest named shape."""
        waiting, followed = [(check, check.shape)], set()
        for parent, root in waiting:
            for entry in self.outcome(parent):
                if isinstance(entry, Result):
                    yield entry, root
                elif (parent, entry) not in followed:
                    followed.add((parent, entry))
                    waiting.append((entry, entry.shape if is_iri(entry.shape) else root))

    def own_results(self, check: Check) -> list[Result]:
        """The results of the shape's constraints other than sh:property."""
        shape, found = self._engine.load(check.shape), []
        if not shape.components:
            return found
        values = {to_node(check.node): set(map(to_node, self.values(check)))}
        for component in shape.components:
            try:
                found += (entry[1] for entry in component.evaluate(self._executor, self._graph, values, [])[1])
            except RecursionError:
                raise
            except Exception as error:
                # pySHACL raises for values that have no order, such as blank nodes and NaN, and rdflib raises
                # anything from within a query. What cannot be shown to conform is a result.
                cause = str(getattr(error, "message", error)).partition("\n")[0] or type(error).__name__
                found.append(Result(shape.term, to_term(component.shacl_constraint_component), check.node, error=cause))
        return found

    def property_checks(self, shapes: Iterable[Term], node: Term) -> list[Check]:
        """The checks that these property shapes call for, less those that cannot fail."""
        present, optional = self.view.predicates(node), self._engine.optional
        return [Check(shape, node) for shape in shapes if shape not in optional or optional[shape] in present]

    def values(self, check: Check) -> Sequence[Term]:
        shape = self._engine.load(check.shape)
        if shape.predicate:
            return list(self.view.objects(check.node, shape.predicate))
        if not shape.is_property_shape:
            return [check.node]
        (found,) = shape.value_nodes(self._graph, [to_node(check.node)]).values()
        return sorted(map(to_term, found))

    def _make(self, check: Check) -> None:
        if (check.shape, SH.deactivated, TRUE) in self._engine.source:
            return
        self._under_way.append(check)
        outcome: list[Result | Check] = [*self.own_results(check)]
        if properties := self._engine.source.objects(check.shape, SH.property):
            for value in self.values(check):
                outcome += filter(self.outcome, self.property_checks(properties, value))
        self._under_way.pop()
        if bool(outcome) != bool(self._outcomes[check]):
            self._changes[check] += 1
            if self._changes[check] > _CHANGES_OF_MIND:
                return
            self._stale.update(dict.fromkeys(self._readers.pop(check, ())))
        self._outcomes[check] = outcome or ()
