"""Confirm each case with pySHACL, on the text that is written and as its command line would read it."""

import re
import warnings
from typing import Any, NamedTuple

import rdflib
from pyshacl import ShapesGraph
from pyshacl.pytypes import SHACLExecutor

from ...rdf.graph import Graph
from ...rdf.patterns import to_python
from ...rdf.terms import Term, Triple, literal, text
from ...rdf.vocabulary import SH
from ...shapes.data_view import View
from ...shapes.targets import Targets
from ...shapes.time_limits import TimeLimits
from ...sparql.algebra import prepare_for_pyshacl
from ...sparql.query_text import escaped_for_pyshacl
from ...sparql.rdflib_bridge import to_node, to_term

_FIELDS = [to_node(key) for key in (SH.sourceShape, SH.sourceConstraintComponent, SH.sourceConstraint)]


class ResultKey(NamedTuple):
    """What tells one constraint's results from another's."""

    shape: Term
    component: Term
    query: Term | None


class _Data(rdflib.Graph):
    """pySHACL sends the same query for every case, and parsing it takes far longer than running it."""

    def query(self, query_object: Any, *arguments: Any, **options: Any) -> Any:
        return super().query(prepare_for_pyshacl(query_object), *arguments, **options)


class _Shapes(rdflib.Graph):
    """pySHACL reads a shape's lists again for each node that it checks."""

    def __init__(self, shapes: Graph) -> None:
        super().__init__(bind_namespaces="none")
        for triple in shapes:
            s, p, o = _readable(triple)
            self.add((to_node(s), to_node(p), to_node(o)))
        self._lists: dict[Any, tuple[Any, ...]] = {}

    def items(self, list: Any) -> Any:
        if list not in self._lists:
            self._lists[list] = tuple(super().items(list))
        return iter(self._lists[list])


def _readable(triple: Triple) -> Triple:
    """The triple, respelt if pySHACL would refuse it."""
    s, p, o = triple
    if p in (SH.select, SH.ask):
        return s, p, literal(escaped_for_pyshacl(text(o)))
    if p == SH.pattern:
        try:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                re.compile(text(o))
        except re.error:
            return s, p, literal(to_python(text(o)))
    return triple


class Confirmer:
    """Reads the shapes once, which is most of what one run of pySHACL on a small graph costs."""

    def __init__(self, shapes: Graph, targets: Targets) -> None:
        self._shapes = {to_term(shape.node): shape for shape in ShapesGraph(_Shapes(shapes)).shapes}
        self._targets = targets

    def reports(self, turtle: str) -> set[ResultKey] | None:
        """None if pySHACL gives up, as it does on deep recursion and on values that have no order."""
        try:
            return self._reports(_Data(bind_namespaces="none").parse(data=turtle, format="turtle"))
        except Exception:  # rdflib raises anything from within a query
            return None

    def _reports(self, data: rdflib.Graph) -> set[ResultKey]:
        view = View(Graph((to_term(s), to_term(p), to_term(o)) for s, p, o in data))
        # Most shapes target nothing in a small graph, and asking each would take longer than the rest.
        concerned = {shape for shapes in self._targets.find(view).values() for shape in shapes}
        found: set[ResultKey] = set()
        for shape in sorted(concerned & self._shapes.keys()):
            _, results = self._shapes[shape].validate(SHACLExecutor(), data)
            found.update(_report(node, triples) for _, node, triples in results)
        # pySHACL runs SPARQL targets only in its advanced mode, so it is told which nodes they select.
        for node, shapes in self._targets.selected(view, TimeLimits()).items() if self._targets.has_queries else ():
            for shape in self._shapes.keys() & shapes:
                _, results = self._shapes[shape].validate(SHACLExecutor(), data, focus=[to_node(node)])
                found.update(_report(result, triples) for _, result, triples in results)
        return found


def _report(result: Any, triples: list[Any]) -> ResultKey:
    about = {p: to_term(o[1] if isinstance(o, tuple) else o) for s, p, o in triples if s == result and p in _FIELDS}
    shape, component, query = _FIELDS
    is_query = about[component] == SH.SPARQLConstraintComponent
    return ResultKey(about[shape], about[component], about.get(query) if is_query else None)
