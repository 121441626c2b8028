"""Compiles a CONSTRUCT rule to a union of conjunctions (SPARQL 1.1, section 18.2), and refuses a non-monotonic one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import count
from typing import Any, NamedTuple

import rdflib
from rdflib.plugins.sparql.parserutils import CompValue

from ..rdf.path_search import any_but, is_open
from ..rdf.paths import Alternative, Chain, Path, Repeat, Step, reverse
from ..sparql.algebra import QueryError, nodes, parts
from ..sparql.rdflib_bridge import to_term
from .rule_expressions import compile_expression
from .rule_plans import Branch, InlineData, RulePlan, Test, TriplePattern
from .rule_syntax import parse_rule

MAX_BRANCHES = 256

# These can have a value although a variable in them is unbound.
_LENIENT = {"Builtin_BOUND", "Builtin_COALESCE", "Builtin_IF", "ConditionalOrExpression", "ConditionalAndExpression"}
_NEGATES = "depends on an OPTIONAL not matching, so a later fact could take a conclusion back"


class _Scope(NamedTuple):
    name: Callable[[Any], str]  # our name for a variable, which keeps those of a subquery or EXISTS apart
    outer: frozenset[str] = frozenset()  # what an EXISTS sees of the solution around it


def compile_rule(query: str) -> RulePlan:
    tree, prologue = parse_rule(query)
    # In CONSTRUCT WHERE, one list of triples is both.
    blocks = [tree.template] if tree.template else [] if tree.where is None else _short_form(tree.where)
    compiler, scope = _Compiler(prologue), _Scope(lambda variable: f"?{variable}")
    branches = compiler.query(tree, scope) if blocks else []
    blanks: dict[Any, str] = {}

    def slot(node: Any) -> str:
        if isinstance(node, rdflib.BNode):
            return blanks.setdefault(node, f"_:{len(blanks)}")
        return f"?{node}" if isinstance(node, rdflib.Variable) else to_term(node)

    template = [(slot(s), slot(p), slot(o)) for block in blocks for s, p, o in _triples(block)]
    if not template:
        raise QueryError("has an empty template, so it concludes nothing")
    used = {name for triple in template for name in triple if name[0] == "?"}
    if branches and (unbound := used.difference(*(branch.names for branch in branches))):
        raise QueryError(f"has {min(unbound)} in its template, which its WHERE clause never binds")
    if blanks and any(used & branch.optional for branch in branches):
        raise QueryError("has both a blank node and an OPTIONAL variable in its template. Make it two rules")
    computed = {test.target for branch in branches for test in branch.tests}
    return RulePlan(branches, template, bool(blanks or used & computed))


def _short_form(where: Any) -> list[Any]:
    return [block.triples for block in where.part or ()] if where.name == "FakeGroupGraphPatten" else []


def _triples(block: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, Any, Any]]:
    flat = [node for chunk in block for node in chunk]
    return zip(flat[::3], flat[1::3], flat[2::3], strict=True)


class _Compiler:
    def __init__(self, prologue: Any) -> None:
        self._prologue, self._numbers = prologue, count()

    def query(self, tree: Any, scope: _Scope) -> list[Branch]:
        branches = self._group(tree.where, scope)
        return _join(branches, self._values(tree.valuesClause, scope)) if tree.valuesClause is not None else branches

    def _group(self, group: Any, scope: _Scope, before: Sequence[Branch] = (Branch(),)) -> list[Branch]:
        """``before`` is joined to the group ahead of its filters, which is how those of an OPTIONAL see it."""
        if group.name == "SubSelect":
            return _join(before, self._subquery(group, scope))
        branches, filters = [Branch()], []
        for part in group.part or ():
            match part.name:
                case "Filter":
                    filters.append(part.expr)
                case "Bind":
                    branches = [self._bind(branch, part.expr, part.var, scope) for branch in branches]
                case "OptionalGraphPattern":
                    branches = [each for branch in branches for each in self._optional(branch, part.graph, scope)]
                case "GroupOrUnionGraphPattern":
                    branches = _join(branches, [each for inner in part.graph for each in self._group(inner, scope)])
                case "InlineData":
                    branches = _join(branches, self._values(part, scope))
                case _:
                    branches = _join(branches, [self._patterns(part.triples, scope)])
            _check_size(len(branches))
        branches = _join(before, branches)
        for expression in filters:
            branches = self._filter(branches, expression, scope)
        return branches

    def _patterns(self, block: Any, scope: _Scope) -> Branch:
        def slot(node: Any) -> str:
            if isinstance(node, rdflib.BNode):
                return f"?[{node}]"
            return scope.name(node) if isinstance(node, rdflib.Variable) else to_term(node)

        def link(node: Any) -> str | Path:
            path = None if isinstance(node, rdflib.Variable) else _path(node)
            if isinstance(path, Step) and not path.inverse and not is_open(path):
                return path.predicate
            return path or slot(node)

        patterns = tuple(TriplePattern(slot(s), link(p), slot(o)) for s, p, o in _triples(block))
        names = (name for pattern in patterns for name in pattern if isinstance(name, str) and name[0] == "?")
        return Branch(patterns, names=frozenset(names))

    def _values(self, data: Any, scope: _Scope) -> list[Branch]:
        """Rows with UNDEF in the same places make one table."""
        tables: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for row in data.value or ():
            variables, cells = data.var or [], row if isinstance(row, list) else [row]
            if len(cells) != len(variables):
                raise QueryError(f"has a row of {len(cells)} VALUES for {len(variables)} variables")
            given = {scope.name(v): to_term(c) for v, c in zip(variables, cells, strict=True) if type(c) is not str}
            tables.setdefault(tuple(given), []).append(tuple(given.values()))
        return [Branch((InlineData(names, rows),), names=frozenset(names)) for names, rows in tables.items()]

    def _optional(self, left: Branch, group: Any, scope: _Scope) -> list[Branch]:
        """The left side alone concludes a part of what it concludes with a match, so it can be kept beside them."""
        matched = self._group(group, scope, [left])
        optional = left.optional.union(*(branch.names - left.names | branch.optional for branch in matched))
        return [replace(branch, optional=optional) for branch in (left, *matched)]

    def _subquery(self, select: Any, scope: _Scope) -> list[Branch]:
        if select.projection:
            shown, number, around = {item.var or item.evar for item in select.projection}, next(self._numbers), scope
            scope = _Scope(lambda name: around.name(name) if name in shown else f"?{name}/{number}", around.outer)
        branches = self.query(select, scope)
        for item in select.projection or ():
            if item.evar:
                branches = [self._bind(branch, item.expr, item.evar, scope) for branch in branches]
        return branches

    def _bind(self, branch: Branch, expression: Any, variable: Any, scope: _Scope) -> Branch:
        target = scope.name(variable)
        if target in branch.names | branch.optional:
            raise QueryError(f"has a BIND for ?{variable}, which is already bound")
        optional = {target} if self._mentions_optional(branch, expression, scope) else set()
        test = self._test(branch, expression, scope, target)
        return Branch(branch.sources, (*branch.tests, test), branch.names | {target}, branch.optional | optional)

    def _filter(self, branches: list[Branch], expression: Any, scope: _Scope) -> list[Branch]:
        kind = expression.name if isinstance(expression, CompValue) else ""
        operands = [expression.expr, *expression.other] if kind.startswith("Conditional") else []
        if kind == "ConditionalAndExpression":
            return reduce(lambda kept, operand: self._filter(kept, operand, scope), operands, branches)
        if kind == "ConditionalOrExpression" and _has(expression, {"Builtin_EXISTS"}):
            found = [branch for operand in operands for branch in self._filter(branches, operand, scope)]
        elif kind == "Builtin_EXISTS":
            found = [each for branch in branches for each in self._exists(branch, expression.graph, scope)]
        else:
            found = [replace(each, tests=(*each.tests, self._test(each, expression, scope))) for each in branches]
        _check_size(len(found))
        return found

    def _exists(self, branch: Branch, group: Any, scope: _Scope) -> list[Branch]:
        """As a join, whose own variables nothing else sees. Conclusions are a set, so repeats do no harm."""
        if self._mentions_optional(branch, group, scope):
            raise QueryError(_NEGATES)
        seen, number = branch.names | scope.outer, next(self._numbers)
        inner = _Scope(lambda name: ours if (ours := scope.name(name)) in seen else f"?{name}/{number}", seen)
        return [
            replace(branch, sources=branch.sources + found.sources, tests=branch.tests + found.tests)
            for found in self._group(group, inner)
        ]

    def _test(self, branch: Branch, expression: Any, scope: _Scope, target: str | None = None) -> Test:
        if _has(expression, {"Builtin_EXISTS"}):
            raise QueryError("uses EXISTS as a value. It can only be a FILTER's condition, alone or with && and ||")
        is_membership = any(part.op in ("IN", "NOT IN") for part in parts(expression))
        if self._mentions_optional(branch, expression, scope) and (is_membership or _has(expression, _LENIENT)):
            raise QueryError(_NEGATES)
        variables = (node for node in nodes(expression) if isinstance(node, rdflib.Variable))
        inputs = {name: ours for name in variables if (ours := scope.name(name)) in branch.names | scope.outer}
        return Test(
            tuple(inputs.values()), compile_expression(expression, inputs, self._prologue, as_filter=not target), target
        )

    def _mentions_optional(self, branch: Branch, tree: Any, scope: _Scope) -> bool:
        return any(isinstance(node, rdflib.Variable) and scope.name(node) in branch.optional for node in nodes(tree))


def _join(lefts: Sequence[Branch], rights: Sequence[Branch]) -> list[Branch]:
    _check_size(len(lefts) * len(rights))
    pairs = [(left, right) for left in lefts for right in rights]
    if any(a.optional & (b.names | b.optional) or b.optional & a.names for a, b in pairs):
        raise QueryError(_NEGATES)
    return [
        Branch(a.sources + b.sources, a.tests + b.tests, a.names | b.names, a.optional | b.optional) for a, b in pairs
    ]


def _check_size(branches: int) -> None:
    if branches > MAX_BRANCHES:
        raise QueryError(f"has more than {MAX_BRANCHES} combinations of UNION and OPTIONAL. Split it")


def _has(tree: Any, kinds: set[str]) -> bool:
    return any(part.name in kinds for part in parts(tree))


def _path(node: Any) -> Path:
    if isinstance(node, rdflib.URIRef):
        return Step(to_term(node))
    inner = node.part if isinstance(node.part, list) else [] if node.part is None else [node.part]
    if node.name == "PathNegatedPropertySet":
        return any_but(map(to_term, inner))
    first, *others = map(_path, inner)
    if others:
        return (Chain if node.name == "PathSequence" else Alternative)((first, *others))
    if node.name == "PathEltOrInverse":
        return reverse(first)
    return Repeat(first, optional=node.mod != "+", many=node.mod != "?") if node.mod else first
