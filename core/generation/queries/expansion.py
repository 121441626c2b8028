"""Turn a query into one case: pick among its alternatives, and unfold its paths, subqueries and groups."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from ...rdf.paths import Alternative, Chain, Path, Repeat, Step, steps_in
from ...rdf.terms import Term, Triple, is_iri, is_literal
from ...rdf.vocabulary import OWL, RDFS
from ...sparql.functions import compared
from .cases import ImpossibleCase, Picker, QueryCase, all_cases
from .grouping import group_sizes, per_member, ranks_for, without_aggregates
from .tree import (
    COMPARISONS,
    FALSE,
    TRUE,
    UNDEF,
    Bind,
    Exists,
    Filter,
    Group,
    Minus,
    Operand,
    Operation,
    OptionalPattern,
    QueryTriple,
    Select,
    UnionPattern,
    ValuesBlock,
    call,
    is_variable,
    substituted,
    variables,
    walk,
)

MOST_MEMBERS = 500  # of one group, or rows that an OFFSET skips
_AXIOMS = (RDFS.subClassOf, RDFS.subPropertyOf, RDFS.domain, RDFS.range)


@dataclass(frozen=True)
class ExpansionContext:
    is_declared: Callable[[Group], bool]  # whether the input has all the classes and properties of some patterns
    is_link: Callable[[Term], bool]
    is_near_miss: bool = False


def cases_of(query: Select, context: ExpansionContext) -> Iterator[QueryCase]:
    sizes = group_sizes(query, MOST_MEMBERS)

    def expand(pick: Picker) -> QueryCase:
        expansion = _Expansion(context, pick, sizes, count())
        # Which rows come first matters to a near miss, and not to whether there is an answer.
        expansion.select(query, is_ranked=context.is_near_miss)
        return expansion.finished()

    return all_cases(expand)


def is_axiom(predicate: Term) -> bool:
    return predicate in _AXIOMS or (predicate in OWL and predicate not in (OWL.sameAs, OWL.differentFrom))


class _Expansion:
    def __init__(self, context: ExpansionContext, pick: Picker, sizes: list[int], numbers: Iterator[int]) -> None:
        self.context, self.pick, self.sizes, self.numbers = context, pick, sizes, numbers
        self.case = QueryCase()
        self.defined: dict[Term, Operand] = {}  # by BIND, VALUES or an equality
        self.negated: list[Group] = []

    def fresh(self) -> Term:
        return f"?v__{next(self.numbers)}"

    @property
    def bound(self) -> set[Term]:
        return {*variables((self.case.triples, self.case.about_input)), *self.defined}

    def resolved(self, value: Operand) -> Operand:
        """An expression without defined variables. One with EXISTS is left, as only terms fit into its patterns."""
        match value:
            case Operation("BOUND", (name,)):
                return TRUE if name in self.bound else FALSE
            case Operation():
                return replace(value, arguments=tuple(map(self.resolved, value.arguments)))
        return self.resolved(self.defined[value]) if isinstance(value, str) and value in self.defined else value

    def unify(self, left: Operand, right: Operand) -> None:
        left, right = self.resolved(left), self.resolved(right)
        name, value = (left, right) if is_variable(left) else (right, left)
        if left == right:
            return
        if isinstance(name, str) and is_variable(name) and name not in variables(value):
            self.defined[name] = value
        elif isinstance(left, str) and isinstance(right, str):
            raise ImpossibleCase
        else:
            self.case.conditions.append(call("=", left, right))

    def group(self, group: Group) -> None:
        for part in group:
            match part:
                case QueryTriple(subject, path, value):
                    self.path(subject, path, value)
                case OptionalPattern(inner) if self.context.is_declared(inner):
                    self.pick([self.group, self.negated.append])(inner)
                case Minus(inner):
                    self.negated.append(inner)
                case UnionPattern(branches):
                    self.group(self.pick(sorted(branches, key=lambda branch: not self.context.is_declared(branch))))
                case Bind(value, name):
                    self.unify(name, value)
                    self.case.computed.append(self.resolved(value))
                case ValuesBlock(names, rows):
                    for name, value in zip(names, self.pick(rows), strict=True):
                        self.unify(name, name if value == UNDEF else value)
                case Select():
                    self.select(part, is_ranked=True)
        for part in group:
            if isinstance(part, Filter):
                self.demand(self.resolved(part.test), True)

    def path(self, start: Term, path: Path, end: Term) -> None:
        if all(is_axiom(step.predicate) for step in steps_in(path)):
            self.case.about_input.append(QueryTriple(start, path, end))
            return
        match path:
            case Step(predicate, inverse):
                if predicate.startswith("!"):
                    excluded, predicate = predicate[2:-1].split("|"), self.fresh()
                    self.case.conditions.append(call("!", call("IN", predicate, *excluded)))
                self.case.triples.append((end, predicate, start) if inverse else (start, predicate, end))
            case Alternative(parts):
                self.path(start, self.pick(parts), end)
            case Chain(parts):
                stops = [start, *(self.fresh() for _ in parts[1:]), end]
                for at, part in enumerate(parts):
                    self.path(stops[at], part, stops[at + 1])
            case Repeat(inner, optional, many):
                lengths: list[int] = [1, *([0] if optional else []), *([2, 3] if many else [])]
                if length := self.pick(lengths):
                    self.path(start, Chain((inner,) * length), end)
                else:
                    self.unify(start, end)

    def demand(self, test: Operand, truth: bool) -> None:
        """Make a resolved expression true, or false."""
        match test:
            case Operation("!", (inner,)):
                self.demand(inner, not truth)
            case Operation("&&" | "||" as name, operands):
                for operand in operands if (name == "&&") == truth else [self.pick(operands)]:
                    self.demand(operand, truth)
            case Exists(group) if truth:
                self.group(self.localised(group))
            case Exists(group):
                self.negated.append(group)
            case Operation("IN", (value, *members)) if truth:
                self.demand(call("=", value, self.pick(members)), True)
            case Operation(name, (str(left), str(right))) if name in COMPARISONS and not variables(test):
                if compared(name, left, right) != truth:
                    raise ImpossibleCase
            # A literal may be equal to one that is spelt otherwise, and its property decides the datatype.
            case Operation("=" | "!=" | "SAMETERM" as name, (str(left), str(right))) if truth == (name != "!=") and (
                name == "SAMETERM" or not (is_literal(left) or is_literal(right))
            ):
                self.unify(left, right)
            case str() if test in (TRUE, FALSE):
                if (test == TRUE) != truth:
                    raise ImpossibleCase
            case _:
                self.case.conditions.append(test if truth else call("!", test))

    def localised(self, group: Group) -> Group:
        """A group with new names for the variables that are its own."""
        bound = self.bound
        return substituted(group, {name: self.fresh() for name in variables(group) if name not in bound})

    def negate(self, group: Group) -> None:
        """Keep a group from matching: leave out one of its triples, or let it match but for one of its filters."""
        parts = list(_flattened(group))
        for branch in (branch for part in parts if isinstance(part, UnionPattern) for branch in part.branches):
            self.negated.append(branch)
        bound = self.bound
        for test in (part.test for part in parts if isinstance(part, Filter)):
            self.case.ranks += _unsurpassed(test, bound)
        touching = (self.first_steps(part, bound) for part in parts if isinstance(part, QueryTriple))
        stated = set(self.case.triples)
        options: list[list[Triple] | Group] = [found for found in touching if found and stated.isdisjoint(found)]
        for at, part in enumerate(parts):
            if isinstance(part, Filter):
                options.append((*parts[:at], Filter(call("!", part.test)), *parts[at + 1 :]))
        if isinstance(option := self.pick([*options, []]), list):
            self.case.absent += option
        else:
            self.group(self.localised(option))

    def first_steps(self, pattern: QueryTriple, bound: set[Term]) -> list[Triple]:
        """The triples by which a pattern would leave a node of the case."""
        subject, path, value = pattern.subject, pattern.path, pattern.object
        is_forward = subject in bound or (value not in bound and not is_variable(subject))
        if not (is_forward or value in bound):
            return []
        while not isinstance(path, Step | Alternative):
            path = path.path if isinstance(path, Repeat) else path.parts[0 if is_forward else -1]
            subject, value = (subject, self.fresh()) if is_forward else (self.fresh(), value)
        steps = (step for step in steps_in(path) if is_iri(step.predicate))
        return [
            (value, step.predicate, subject) if step.inverse else (subject, step.predicate, value) for step in steps
        ]

    def select(self, query: Select, is_ranked: bool) -> None:
        """Add the rows of a query or a subquery: one, or the members of one group, and those that OFFSET skips."""
        body = _Expansion(self.context, self.pick, self.sizes, self.numbers)
        body.group((*query.where, *(key for key in query.keys if key.value != key.variable)))
        case = body.finished()
        keys = variables([body.resolved(key.variable) for key in query.keys])
        aggregates = {found: body.resolved(found) for found in query.aggregates}
        own = per_member(case.triples, keys, list(aggregates.values()), self.context.is_link, self.pick)
        has_nodes = any(s in own or (o in own and self.context.is_link(p)) for s, p, o in case.triples)
        size = self.pick(self.sizes if has_nodes else sorted(self.sizes)) if own else 1
        for row in range(min(query.offset, MOST_MEMBERS) + 1):
            shared = {name: self.fresh() for name in variables(case)}
            members = [shared | {name: self.fresh() for name in own} for _ in range(size)]
            for names in members:
                self.case.extend(case.substituted(names))
            results: dict[Term, Operand] = {}

            def value(expression: Operand, members: list = members, results: dict = results) -> Operand:
                found = body.resolved(substituted(expression, results) if not isinstance(expression, Exists) else TRUE)
                return without_aggregates(found, members, self.case, is_ranked)

            for column in query.columns:
                if column.value != column.variable or column.variable in body.bound:
                    results[column.variable] = value(column.value)
                    self.case.computed.append(results[column.variable])
            for test in query.having:
                self.demand(value(test), True)
            for key, sign in query.order[:1] if is_ranked and query.limit is not None else ():
                self.case.ranks += ranks_for(value(key), sign)
            for name, result in results.items() if not row else ():
                self.unify(name, result)

    def finished(self) -> QueryCase:
        while self.negated:
            self.negate(self.negated.pop(0))
        case, values = self.case, {name: self.resolved(name) for name in self.defined}
        matched = variables((case.triples, case.about_input))
        terms = {name: value for name, value in values.items() if isinstance(value, str)}
        conditions = [*map(self.resolved, case.conditions)]
        conditions += [call("=", name, values[name]) for name in matched if name in values and name not in terms]
        computed = [value for value in map(self.resolved, case.computed) if isinstance(value, Operation)]
        return replace(case, conditions=conditions, computed=computed).substituted(terms)


def _flattened(group: Group) -> Iterator:
    for part in group:
        if isinstance(part, UnionPattern) and len(part.branches) == 1:
            yield from _flattened(part.branches[0])
        else:
            yield from _flattened(part.where) if isinstance(part, Select) else (part,)


def _unsurpassed(test: Operand, bound: set[Term]) -> Iterator[tuple[Term, int]]:
    """Where nothing may be greater than a variable of the case, that has to be the greatest."""
    for node in walk(test):
        if (
            isinstance(node, Operation)
            and node.name[0] in "<>"
            and node.name in COMPARISONS
            and len(variables(node)) == 2
        ):
            sign = 1 if node.name[0] == ">" else -1
            sides = zip(node.arguments, (-sign, sign), strict=True)
            yield from ((name, rank) for side, rank in sides for name in variables(side) if name in bound)
