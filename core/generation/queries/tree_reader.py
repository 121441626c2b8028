"""Read a query that `for_mirror` has accepted into a tree. rdflib's parser cannot read some, such as one with -1.5."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TypeVar

from ...rdf.paths import TYPE, Alternative, Chain, Path, Repeat, Step, reverse
from ...rdf.terms import Term, literal
from ...rdf.vocabulary import RDF
from ...sparql.parser import QueryReader
from .tree import (
    AGGREGATES,
    COMPARISONS,
    UNDEF,
    Bind,
    Exists,
    Filter,
    GraphPattern,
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
    in_scope,
)

T = TypeVar("T")
UNNAMED = "?unnamed__"  # starts the variable of a blank node, or of a grouping key without AS


def read_tree(query: str, prefixes: Mapping[str, str]) -> Select:
    """GRAPH is read as a plain group."""
    terms = QueryReader(query, prefixes, local=True)
    terms.prologue()
    return _TreeReader(terms).select()


class _TreeReader:
    def __init__(self, terms: QueryReader) -> None:
        self.terms, self.tokens = terms, terms.tokens
        self.unnamed = (f"{UNNAMED}{number}" for number in count())
        self.blanks: dict[str, Term] = {}

    def select(self) -> Select:
        tokens = self.tokens
        is_ask = tokens.expect("SELECT", "ASK") == "ASK"
        distinct, is_star = bool(tokens.accept("DISTINCT", "REDUCED")), bool(tokens.accept("*"))
        columns = self.several(self.column)
        tokens.accept("WHERE")
        where = self.group()
        keys = self.several(self.column) if tokens.accept("GROUP") and tokens.take() else ()
        having = self.several(self.primary) if tokens.accept("HAVING") else ()
        order = self.several(self.ordering) if tokens.accept("ORDER") and tokens.take() else ()
        numbers = {}
        while keyword := tokens.accept("LIMIT", "OFFSET"):
            numbers[keyword] = int(tokens.take().text)
        if tokens.accept("VALUES"):
            where = (self.values(), *where)
        if is_star:
            columns = tuple(Bind(name, name) for name in in_scope(where) if not name.startswith(UNNAMED))
        limit, offset = numbers.get("LIMIT"), numbers.get("OFFSET", 0)
        return Select(columns, where, distinct, keys, having, order, limit, offset, is_ask)

    def several(self, read: Callable[[], T]) -> tuple[T, ...]:
        found = []
        while self.tokens.next.kind == "variable" or self.terms.at_constraint() or self.tokens.at("ASC", "DESC"):
            found.append(read())
        return tuple(found)

    def listed(self, read: Callable[[], T]) -> tuple[T, ...]:
        """What stands in round brackets, with or without commas."""
        self.tokens.expect("(")
        found = []
        while not self.tokens.accept(")"):
            found.append(read())
            self.tokens.accept(",")
        return tuple(found)

    def column(self) -> Bind:
        is_bracketed = self.tokens.accept("(")
        value = self.expression() if is_bracketed else self.primary()
        name = self.terms.variable() if is_bracketed and self.tokens.accept("AS") else None
        if is_bracketed:
            self.tokens.expect(")")
        return Bind(value, name or (value if isinstance(value, str) and value[0] == "?" else next(self.unnamed)))

    def ordering(self) -> tuple[Operand, int]:
        sign = 1 if self.tokens.accept("ASC", "DESC") == "DESC" else -1
        return self.primary(), sign

    def values(self) -> ValuesBlock:
        def datum() -> Term:
            return self.tokens.accept(UNDEF) or self.terms.constant("a value")

        is_single = self.tokens.next.kind == "variable"
        names, rows = (self.terms.variable(),) if is_single else self.listed(self.terms.variable), []
        self.tokens.expect("{")
        while not self.tokens.accept("}"):
            rows.append((datum(),) if is_single else self.listed(datum))
        return ValuesBlock(names, tuple(rows))

    def group(self) -> Group:
        tokens, parts = self.tokens, list[GraphPattern]()
        tokens.expect("{")
        while not tokens.accept("}"):
            if tokens.at("SELECT"):
                parts.append(self.select())
            elif tokens.at("{") or (tokens.accept("GRAPH") and tokens.take()):
                parts.append(UnionPattern(self.separated("UNION", self.group)))
            elif keyword := tokens.accept("OPTIONAL", "MINUS"):
                parts.append(Minus(self.group()) if keyword == "MINUS" else OptionalPattern(self.group()))
            elif tokens.accept("FILTER"):
                parts.append(Filter(self.primary()))
            elif keyword := tokens.accept("BIND", "VALUES"):
                parts.append(self.column() if keyword == "BIND" else self.values())
            else:
                self.properties(self.node(parts), parts)
            tokens.accept(".")
        return tuple(parts)

    def separated(self, mark: str, read: Callable[[], T]) -> tuple[T, ...]:
        found = [read()]
        while self.tokens.accept(mark):
            found.append(read())
        return tuple(found)

    def properties(self, subject: Term, into: list[GraphPattern]) -> None:
        tokens = self.tokens
        while tokens.next.kind in ("variable", "iri", "name") or tokens.at("a", "^", "!", "("):
            path = Step(self.terms.variable()) if tokens.next.kind == "variable" else self.path()
            inner: list[GraphPattern] = []
            values = self.separated(",", partial(self.node, inner))
            into += (*(QueryTriple(subject, path, value) for value in values), *inner)
            if not tokens.at(";"):
                return
            while tokens.at(";"):
                tokens.take()

    def node(self, into: list[GraphPattern]) -> Term:
        tokens = self.tokens
        if tokens.next.kind == "variable":
            return self.terms.variable()
        if tokens.next.kind == "blank":
            return self.blanks.setdefault(tokens.take().text, next(self.unnamed))
        if tokens.accept("["):
            self.properties(node := next(self.unnamed), into)
            tokens.expect("]")
            return node
        if not tokens.at("("):
            return self.terms.constant("a term")
        rest = RDF.nil
        for member in reversed(self.listed(partial(self.node, into))):
            cell = next(self.unnamed)
            into += (QueryTriple(cell, Step(RDF.first), member), QueryTriple(cell, Step(RDF.rest), rest))
            rest = cell
        return rest

    def path(self) -> Path:
        chains = self.separated("|", lambda: self.separated("/", self.step))
        options = tuple(steps[0] if len(steps) == 1 else Chain(steps) for steps in chains)
        return options[0] if len(options) == 1 else Alternative(options)

    def step(self) -> Path:
        tokens = self.tokens
        is_inverse, is_negated = tokens.accept("^"), tokens.accept("!")
        is_backward = is_negated and tokens.accept("^")
        if tokens.accept("("):
            path = self.path()
            tokens.expect(")")
        else:
            path = TYPE if tokens.accept("a") else Step(self.terms.iri())
        path = _negated(reverse(path) if is_backward else path) if is_negated else path
        if mark := tokens.accept("?", "*", "+"):
            path = Repeat(path, optional=mark != "+", many=mark != "?")
        return reverse(path) if is_inverse else path

    def expression(self) -> Operand:
        return _joined("||", self.separated("||", lambda: _joined("&&", self.separated("&&", self.comparison))))

    def comparison(self) -> Operand:
        left = self.sum()
        if operator := self.tokens.accept(*COMPARISONS):
            return call(operator, left, self.sum())
        is_negated = self.tokens.accept("NOT")
        if self.tokens.accept("IN"):
            left = call("IN", left, *self.listed(self.expression))
        return call("!", left) if is_negated else left

    def sum(self) -> Operand:
        total = self.product()
        while operator := self.tokens.accept("+", "-"):
            total = call(operator, total, self.product())
        return total

    def product(self) -> Operand:
        product = self.primary()
        while operator := self.tokens.accept("*", "/"):
            product = call(operator, product, self.primary())
        self.tokens.split_operator()
        return product

    def primary(self) -> Operand:
        tokens = self.tokens
        if operator := tokens.accept("!", "+", "-", "NOT"):
            return call(operator.replace("NOT", "!"), self.primary())
        if tokens.at("("):
            return self.listed(self.expression)[0]
        if tokens.next.kind == "variable":
            return self.terms.variable()
        if tokens.accept("EXISTS"):
            return Exists(self.group())
        if tokens.at(*AGGREGATES):
            return self.aggregate()
        is_built_in = tokens.next.kind == "word" and not tokens.at("TRUE", "FALSE")
        name = tokens.take().key if is_built_in else self.terms.constant("an expression")
        return Operation(name, self.listed(self.expression)) if name[0] != '"' and tokens.at("(") else name

    def aggregate(self) -> Operation:
        tokens = self.tokens
        name, _, distinct = tokens.take().key, tokens.expect("("), bool(tokens.accept("DISTINCT"))
        found = Operation(name, () if tokens.accept("*") else (self.expression(),), distinct)
        if tokens.accept(";") and tokens.expect("SEPARATOR") and tokens.expect("="):
            found = replace(found, separator=literal(self.terms.string()))
        tokens.expect(")")
        return found


def _joined(operator: str, operands: tuple[Operand, ...]) -> Operand:
    return operands[0] if len(operands) == 1 else Operation(operator, operands)


def _negated(path: Path) -> Path:
    steps = [step for step in (path.parts if isinstance(path, Alternative) else (path,)) if isinstance(step, Step)]
    sides = ((side, "|".join(s.predicate for s in steps if s.inverse == side)) for side in (False, True))
    options = tuple(Step(f"!({listed})", side) for side, listed in sides if listed)
    return options[0] if len(options) == 1 else Alternative(options)
