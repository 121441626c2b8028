"""Read the pattern of a SPARQL target as a shape that the solver can build a node towards.

It is a guide only. Whatever has no simple reading is passed over, and the query itself decides what is selected.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from rdflib import Literal, URIRef, Variable
from rdflib.plugins.sparql.parserutils import CompValue

from ...rdf.paths import TYPE, steps_in
from ...rdf.terms import Term
from ...shapes.model import Limit, Property, Qualified, Shape
from ...shapes.sparql_as_shapes import OtherForm, Pattern, failing_values, take_patterns, term_of
from ...sparql.algebra import prepare
from ...sparql.rdflib_bridge import rdflib_alone, to_node
from .complement import exactly, other_than

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


def pattern_shape(query: str, bindings: Mapping[str, Term]) -> Shape:
    with rdflib_alone():
        reader = _Reader({Variable(name): to_node(value) for name, value in bindings.items()})
        reader.read(prepare(query).algebra.p)
        return reader.shape(Variable("this"))


class _Reader:
    def __init__(self, given: Mapping[Variable, Any]) -> None:
        self.given = given
        self.patterns: list[Pattern] = []
        self.tests: dict[Any, list[Shape]] = defaultdict(list)

    def bound(self, node: Any) -> Any:
        return self.given.get(node, node) if isinstance(node, Variable) else node

    def read(self, part: Any) -> None:
        if part.name == "BGP":
            self.patterns += [(self.bound(s), self.bound(p), self.bound(o)) for s, p, o in part.triples]
        elif part.name == "values":
            for variable, value in part.res[0].items() if part.res else ():
                self.tests[variable] += [exactly(term_of(value))] if isinstance(value, URIRef | Literal) else []
        elif part.name in ("Join", "LeftJoin", "Minus", "Union"):
            self.read(part.p1)
            if part.name == "Join":
                self.read(part.p2)
        elif isinstance(part.p, CompValue):
            self.read(part.p)
            if part.name == "Filter":
                self.read_filter(part.expr)

    def read_filter(self, test: Any) -> None:
        name = getattr(test, "name", "")
        if name == "ConditionalAndExpression":
            for operand in (test.expr, *test.other):
                self.read_filter(operand)
        elif name == "ConditionalOrExpression":
            self.read_filter(test.expr)
        elif name == "Builtin_EXISTS":
            self.read(test.graph)
        elif name == "RelationalExpression":
            self.read_comparison(self.bound(test.expr), test.op, test.other)
        elif name and (passing := failing_values(CompValue("UnaryNot", expr=test))):
            self.tests[passing[0]].append(passing[1])

    def read_comparison(self, left: Any, operator: str, right: Any) -> None:
        right = self.bound(right[0] if operator == "IN" and isinstance(right, list) and right else right)
        if isinstance(right, Variable):
            left, operator, right = right, _MIRRORED.get(operator, operator), left
        if not (isinstance(left, Variable) and isinstance(right, URIRef | Literal)):
            return
        value = term_of(right)
        limit = (Limit(value, inclusive="=" in operator),)
        if operator in ("=", "IN", "!="):
            self.tests[left].append(other_than(exactly(value)) if operator == "!=" else exactly(value))
        elif operator in _MIRRORED:
            self.tests[left].append(Shape(lows=limit) if ">" in operator else Shape(highs=limit))

    def shape(self, variable: Any) -> Shape:
        try:
            steps = take_patterns(variable, self.patterns)
        except OtherForm:
            steps = []
        shape = Shape(all_of=tuple(self.tests[variable]))
        for path, end in steps:
            if not isinstance(end, URIRef | Literal):
                shape.properties += (Property(path, qualified=(Qualified(self.shape(end), 1),)),)
            elif next(steps_in(path)) == TYPE:
                shape.classes += (term_of(end),)
            else:
                shape.properties += (Property(path, has_values=(term_of(end),)),)
        return shape
