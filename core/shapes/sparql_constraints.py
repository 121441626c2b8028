"""SPARQL-based constraints and constraint components (SHACL 5 and 6)."""

from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import partial
from itertools import product

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_iri, local_name, text
from ..rdf.vocabulary import SH
from ..sparql.algebra import QueryError, Solution, has_chance, solutions
from ..sparql.existence import has_solution, needed_steps
from .components import Context
from .results import Result, UndecidedError
from .set_components import SetContext
from .set_view import ValueNodes
from .syntax import TRUE, parameters_of, with_path


@dataclass(frozen=True)
class SparqlConstraint:
    shape: Term
    component: Term
    source: Term  # the node that has the query
    query: str
    is_ask: bool
    has_path: bool
    arguments: Mapping[str, Term]

    def __call__(self, run: Context, focus: Term, values: Collection[Term]) -> list[Result]:
        result = partial(Result, self.shape, self.component, focus, source=self.source)
        try:
            if self.is_ask:
                failing = (value for value in values if not self._solutions(run, this=focus, value=value))
                return [result(value, bindings=self.arguments) for value in failing]
            rows = {frozenset(row.items()): row for row in self._solutions(run, this=focus)}.values()
        except QueryError as error:
            return [result(error=str(error))]
        if any(row.get("failure") == TRUE for row in rows):
            return [result(error="its query reported a failure")]
        return [
            result(
                row.get("value", None if self.has_path else focus),
                row["path"] if is_iri(row.get("path", "_")) else None,
                bindings={**self.arguments, **row},
            )
            for row in rows
        ]

    def violators(self, run: SetContext, nodes: Set[Term], found: ValueNodes) -> Set[Term]:
        """The nodes that have a result. An error is reported wherever it stands, so it raises UndecidedError."""
        if not (self.is_ask or has_chance(self.query, run.view)):
            return set()
        failed = set()
        for step in () if self.is_ask else needed_steps(self.query, self._given({"this": ""}), "this"):
            nodes = nodes & run.sets.relation(step).nodes
        for node in nodes:
            values = found.values_of(node) if self.is_ask else ()
            if self.is_ask:
                passes = all(self._has_solution(run, this=node, value=value) for value in values)
            else:
                passes = self._has_solution(run, this=node) is False
            if not passes and (results := self(run, node, values)):
                if any(result.error for result in results):
                    raise UndecidedError
                failed.add(node)
        return failed

    def _has_solution(self, run: SetContext, **nodes: Term) -> bool | None:
        return run.limits.query(self.shape, self.query, partial(has_solution, self.query, run.sets, self._given(nodes)))

    def _solutions(self, run: Context, **nodes: Term) -> list[Solution]:
        return run.limits.query(self.shape, self.query, partial(solutions, self.query, run.view, self._given(nodes)))

    def _given(self, nodes: Mapping[str, Term]) -> dict[str, Term]:
        return {**self.arguments, "currentShape": self.shape, **nodes}


def sparql_constraints(shapes: Graph, shape: Term, components: Collection[Term]) -> Iterator[SparqlConstraint]:
    """A shape's sh:sparql, and a constraint for each combination of values that it gives these custom components."""
    has_path = SH.path in shapes.about(shape)

    def constraint(component: Term, source: Term, form: Term, arguments: dict[str, Term]) -> SparqlConstraint:
        query = with_path(text(shapes.value(source, form) or '""'), shapes, shape)
        return SparqlConstraint(shape, component, source, query, form == SH.ask, has_path, arguments)

    for source in shapes.objects(shape, SH.sparql):
        yield constraint(SH.SPARQLConstraintComponent, source, SH.select, {})
    for component in components:
        select = shapes.value(component, SH.propertyValidator if has_path else SH.nodeValidator)
        if validator := select or shapes.value(component, SH.validator):
            given = {local_name(key): shapes.objects(shape, key) for key in parameters_of(shapes, component)}
            given = {name: values for name, values in given.items() if values}
            for values in product(*given.values()):
                arguments = dict(zip(given, values, strict=True))
                yield constraint(component, validator, SH.select if select else SH.ask, arguments)
