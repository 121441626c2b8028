"""Read a SPARQL constraint as Core shapes, where it has a simple form.

Retrying cannot stumble on a triple that is missing, so the solver is told beforehand about the common
form: triple patterns that fan out from $this, with FILTER NOT EXISTS, !BOUND or a simple test of a value. Every
other query is left to validation and repair.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rdflib import Literal, URIRef, Variable

from ..rdf.graph import Graph
from ..rdf.paths import Path, reverse
from ..rdf.patterns import PatternError, compile_pattern
from ..rdf.terms import Term, iri, literal, text
from ..rdf.vocabulary import SH
from ..sparql.algebra import prepare
from ..sparql.property_paths import to_path
from ..sparql.rdflib_bridge import rdflib_alone
from .model import IRI, LITERAL, Limit, Property, Qualified, Shape

Pattern = tuple[Any, Any, Any]
_THIS = Variable("this")
_TEXT_TESTS = {"Builtin_STRSTARTS": "^{}", "Builtin_STRENDS": "{}$", "Builtin_CONTAINS": "{}", "Builtin_REGEX": ""}
_KIND_TESTS = {"Builtin_isIRI": IRI, "Builtin_isURI": IRI, "Builtin_isLITERAL": LITERAL}


class OtherForm(Exception):
    pass


def requirements(shapes: Graph, node: Term, name: str) -> list[Shape]:
    found = []
    for constraint in shapes.objects(node, SH.sparql):
        query = text(shapes.value(constraint, SH.select) or '""')
        if "filter" in query.lower():
            with rdflib_alone():
                algebra = prepare(query).algebra
            try:
                shape = _Translation(algebra, f"a SPARQL constraint of {name}").shape()
            except OtherForm:
                continue
            found.append(shape)
    return found


def predicates_in(query: str) -> list[Term]:
    """The IRIs that a query mentions."""
    with rdflib_alone():
        return sorted({iri(str(part)) for part in _leaves(prepare(query).algebra) if isinstance(part, URIRef)})


def _leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict | list | tuple):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(branch)
    elif hasattr(tree, "__dict__"):  # a property path
        yield from _leaves(vars(tree))


class _Translation:
    def __init__(self, algebra: Any, origin: str) -> None:
        self.origin = origin
        self.present: list[Pattern] = []
        self.optional: list[list[Pattern]] = []
        self.absent: list[list[Pattern]] = []
        self.tests: dict[Any, list[Shape]] = defaultdict(list)
        self.escapes: list[tuple[Any, Shape]] = []  # a variable, and a value of it that the filter lets by
        self.read(algebra.p)

    def read(self, part: Any) -> None:
        match part.name:
            case "BGP":
                self.present += part.triples
            case "Project" | "Distinct" | "Extend" | "OrderBy":
                self.read(part.p)
            case "Join":
                self.read(part.p1)
                self.read(part.p2)
            case "LeftJoin":
                self.read(part.p1)
                self.optional += [part.p2.triples] if part.p2.name == "BGP" else []
            case "Filter":
                self.read(part.p)
                self.read_filter(part.expr)
            case _:
                raise OtherForm

    def read_filter(self, test: Any) -> None:
        name = getattr(test, "name", "")
        if name == "ConditionalAndExpression":
            for operand in (test.expr, *test.other):
                self.read_filter(operand)
        elif name == "ConditionalOrExpression":
            # Any one test is enough to fail, so the value must exist and pass all the others.
            self.read_filter(test.expr)
            for variable, shape in filter(None, map(failing_values, test.other)):
                self.tests[variable].append(shape)
        elif name == "Builtin_NOTEXISTS":
            self.absent.append(_patterns(test.graph))
        elif name == "UnaryNot" and getattr(test.expr, "name", "") == "Builtin_BOUND":
            blocks = [block for block in self.optional if any(test.expr.arg in pattern for pattern in block)]
            self.absent.append(_only(blocks))
        elif opposite := failing_values(test):
            self.escapes.append(opposite)
        else:
            raise OtherForm

    def shape(self) -> Shape:
        bound = {_THIS, *(term for pattern in self.present for term in pattern if isinstance(term, Variable))}
        anchors = {term for block in self.absent for pattern in block for term in pattern if term in bound}
        self.anchor = _only([*anchors | {variable for variable, _ in self.escapes}])
        if self.anchor not in bound:
            raise OtherForm
        unread = list(self.present)
        shape = self.passing(_THIS, unread)
        if unread:
            raise OtherForm
        return shape

    def passing(self, variable: Any, unread: list[Pattern]) -> Shape:
        """The shape of a node for which the query has no solution."""
        ways = [self.having(variable, list(block), whole=True) for block in self.absent if variable == self.anchor]
        ways += [Shape(all_of=(shape, *self.tests[v])) for v, shape in self.escapes if v == variable]
        for step, end in take_patterns(variable, unread):
            if isinstance(end, Variable):
                each = self.passing(end, unread)
                ways.append(
                    Shape(properties=(Property(step, each=each) if each.among != () else Property(step, most=0),))
                )
            else:
                ways.append(Shape(none_of=(Shape(properties=(Property(step, has_values=(term_of(end),)),)),)))
        ways = [way for way in ways if way.among != ()]
        if len(ways) == 1:
            return Shape(self.origin, all_of=(ways[0],))
        # "Not none of them" binds the node to no way in particular, until the condition comes true.
        return Shape(self.origin, none_of=(Shape(none_of=tuple(ways)),)) if ways else Shape(self.origin, among=())

    def having(self, variable: Any, unread: list[Pattern], whole: bool = False) -> Shape:
        properties = []
        for step, end in take_patterns(variable, unread):
            if isinstance(end, Variable):
                inner = self.having(end, unread)
                each = Shape(all_of=tuple(self.tests[end])) if self.tests[end] else None
                further = (Qualified(inner, 1),) if inner.properties else ()
                properties.append(Property(step, least=1, each=each, qualified=further))
            else:
                properties.append(Property(step, has_values=(term_of(end),)))
        if whole and unread:
            raise OtherForm
        return Shape(properties=tuple(properties))


def failing_values(test: Any) -> tuple[Any, Shape] | None:
    """For a simple test of one variable: the variable, and the values for which the test is false."""
    name, inner = getattr(test, "name", ""), getattr(test, "expr", None)
    operator = getattr(inner, "name", "")
    if inner is None:
        return None
    if name == "UnaryNot" and operator in _KIND_TESTS:
        return inner.arg, Shape(kinds=frozenset({_KIND_TESTS[operator]}))
    if name == "UnaryNot" and operator in _TEXT_TESTS:
        subject, part = (inner.text, inner.pattern) if operator == "Builtin_REGEX" else (inner.arg1, inner.arg2)
        variable = subject.arg if getattr(subject, "name", "") == "Builtin_STR" else subject
        if isinstance(variable, Variable) and isinstance(part, Literal):
            pattern = str(part) if operator == "Builtin_REGEX" else _TEXT_TESTS[operator].format(re.escape(str(part)))
            with suppress(PatternError):
                compile_pattern(pattern, flags := str(inner.flags or ""))
                return variable, Shape(patterns=((pattern, flags),))
    if name == "RelationalExpression" and operator == "Builtin_DATATYPE" and test.op == "!=":
        return inner.arg, Shape(datatypes=(term_of(test.other),))
    if name == "RelationalExpression" and isinstance(inner, Variable) and isinstance(test.other, Literal):
        limit = (Limit(term_of(test.other), inclusive="=" not in test.op),)
        if test.op[0] in "<>":
            return inner, Shape(lows=limit) if test.op[0] == "<" else Shape(highs=limit)
    return None


def take_patterns(variable: Any, unread: list[Pattern]) -> list[tuple[Path, Any]]:
    """Remove the patterns that touch a variable, and return each one's step and far end."""
    touching = sorted((pattern for pattern in unread if variable in (pattern[0], pattern[2])), key=str)
    unread[:] = [pattern for pattern in unread if pattern not in touching]
    steps = [(_path(p), o) if s == variable else (reverse(_path(p)), s) for s, p, o in touching]
    ends = [variable, *(end for _, end in steps if isinstance(end, Variable))]
    if len(set(ends)) < len(ends):
        raise OtherForm  # the patterns form a cycle, which no tree of shapes can say
    return steps


def _path(path: Any) -> Path:
    def refuse() -> Path:
        raise OtherForm

    return to_path(path, refuse)


def _patterns(part: Any) -> list[Pattern]:
    if part.name == "Join":
        return _patterns(part.p1) + _patterns(part.p2)
    if part.name != "BGP":
        raise OtherForm
    return list(part.triples)


def _only(items: list[Any]) -> Any:
    if len(items) != 1:
        raise OtherForm
    return items[0]


def term_of(node: Any) -> Term:
    if isinstance(node, Literal):
        return literal(str(node), node.datatype and iri(str(node.datatype)), node.language)
    if not isinstance(node, URIRef):
        raise OtherForm
    return iri(str(node))
