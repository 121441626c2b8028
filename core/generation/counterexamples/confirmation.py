"""Confirm each case with pySHACL, on the text that is written and as its command line would read it."""

import re
import warnings
from collections.abc import Hashable
from typing import Any, NamedTuple, cast

import rdflib
from pyshacl import ShapesGraph
from pyshacl.pytypes import SHACLExecutor
from rdflib.namespace import NamespaceManager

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
from .cached_checks import CheckCache, Question
from .constraints import Constraint

_FIELDS = [to_node(key) for key in (SH.sourceShape, SH.sourceConstraintComponent, SH.sourceConstraint)]


class ResultKey(NamedTuple):
    """What tells one constraint's results from another's."""

    shape: Term
    component: Term
    query: Term | None


def result_key(constraint: Constraint) -> ResultKey:
    query = constraint.value if constraint.parameter == SH.sparql else None
    return ResultKey(constraint.shape, constraint.component, query)


class _NoPrefixes(NamespaceManager):
    """pySHACL words every result, even in an sh:or that holds, and shortening IRIs for that is a third of its work."""

    def bind(self, *_: Any, **__: Any) -> None:
        pass

    def normalizeUri(self, rdfTerm: str) -> str:
        return f"<{rdfTerm}>"


class _ReadOnly(rdflib.Graph):
    """Remembers each look-up, since pySHACL makes the same ones again for each node and shape. Fill it first."""

    def __init__(self) -> None:
        super().__init__(bind_namespaces="none")
        self.namespace_manager = _NoPrefixes(self, "none")
        self.reads: dict[Question, Hashable] | None = None  # where to record them
        self._found: dict[Any, tuple[Any, ...]] = {}

    def triples(self, triple: Any) -> Any:
        found = self.answer(("triples", triple))
        if self.reads is not None:
            self.reads["triples", triple] = found
        return iter(found[0])

    def answer(self, question: Question) -> tuple[Any, ...]:
        """The triples, and which have an ill-formed literal: rdflib may spell that like a well-formed one."""
        if (found := self._found.get(question)) is None:
            triples = tuple(super().triples(cast(Any, question[1])))
            found = self._found[question] = triples, tuple(getattr(o, "ill_typed", None) for _, _, o in triples)
        return found


class _Data(_ReadOnly):
    """pySHACL sends the same query for every case, and parsing it takes far longer than running it."""

    def query(self, query_object: Any, *arguments: Any, **options: Any) -> Any:
        return super().query(prepare_for_pyshacl(query_object), *arguments, **options)


class _Shapes(_ReadOnly):
    """pySHACL reads a shape's lists again for each node that it checks."""

    def __init__(self, shapes: Graph) -> None:
        super().__init__()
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
        self._targets, self._cache = targets, CheckCache[ResultKey]()

    def reports(self, turtle: str) -> set[ResultKey] | None:
        """None if pySHACL gives up, as it does on deep recursion and on values that have no order."""
        try:
            data = _Data()
            data.parse(data=turtle, format="turtle")
            return self._reports(data)
        except Exception:  # rdflib raises anything from within a query
            return None

    def _reports(self, data: _Data) -> set[ResultKey]:
        view = View(Graph((to_term(s), to_term(p), to_term(o)) for s, p, o in data))
        # Most shapes target nothing in a small graph, and asking each would take longer than the rest.
        concerned = {shape for shapes in self._targets.find(view).values() for shape in shapes}
        found: set[ResultKey] = set()
        for shape in sorted(concerned & self._shapes.keys()):
            found.update(key for node in self._shapes[shape].focus_nodes(data) for key in self._at(shape, node, data))
        # pySHACL runs SPARQL targets only in its advanced mode, so it is told which nodes they select.
        for node, shapes in self._targets.selected(view, TimeLimits()).items() if self._targets.has_queries else ():
            for shape in self._shapes.keys() & shapes:
                found.update(self._at(shape, to_node(node), data))
        return found

    def _at(self, shape: Term, node: Any, data: _Data) -> list[ResultKey]:
        """pySHACL's results for one node. It is not asked again while all that it read for them is the same."""
        if (found := self._cache.recall((shape, node), data.answer)) is None:
            data.reads = reads = {}
            _, results = self._shapes[shape].validate(SHACLExecutor(), data, focus=[node])
            data.reads = None
            found = [_report(result, triples) for _, result, triples in results]
            self._cache.keep((shape, node), reads, found)
        return found


def _report(result: Any, triples: list[Any]) -> ResultKey:
    about = {p: to_term(o[1] if isinstance(o, tuple) else o) for s, p, o in triples if s == result and p in _FIELDS}
    shape, component, query = _FIELDS
    is_query = about[component] == SH.SPARQLConstraintComponent
    return ResultKey(about[shape], about[component], about.get(query) if is_query else None)
