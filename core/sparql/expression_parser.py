"""The terms and expressions of a SPARQL query, rewritten for sealed literals."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from ..rdf.literals import INTEGER_LIMITS
from ..rdf.quads import ABSOLUTE, legal_iri
from ..rdf.terms import Term, iri, literal
from ..rdf.vocabulary import XSD
from .exact_literals import OWN, SEAL, seal
from .query_text import resolve_iri
from .scanner import Scanner

# Each function with the least and the most arguments that it takes.
_ARITIES = {
    name: arity
    for arity, names in {
        (0, 0): "RAND NOW UUID STRUUID",
        (0, 1): "BNODE",
        (0, None): "CONCAT COALESCE",
        (1, 1): "STR LANG DATATYPE BOUND IRI URI ABS CEIL FLOOR ROUND STRLEN UCASE LCASE ENCODE_FOR_URI YEAR MONTH DAY "
        "HOURS MINUTES SECONDS TIMEZONE TZ MD5 SHA1 SHA256 SHA384 SHA512 ISIRI ISURI ISBLANK ISLITERAL ISNUMERIC",
        (2, 2): "LANGMATCHES CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER STRLANG STRDT SAMETERM",
        (2, 3): "SUBSTR REGEX",
        (3, 3): "IF",
        (3, 4): "REPLACE",
    }.items()
    for name in names.split()
}
_ON_VALUES = re.compile("ABS|CEIL|FLOOR|ROUND|YEAR|MONTH|DAY|HOURS|MINUTES|SECONDS|TIMEZONE|TZ|ISNUMERIC|SUBSTR")
_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_NATIVE_CASTS = re.compile(
    "string|boolean|integer|decimal|float|double|dateTime|date|time|gYear|gYearMonth|gMonth|gMonthDay|gDay"
    "|duration|yearMonthDuration|dayTimeDuration"
)


class Expression(NamedTuple):
    """Two texts: one gives the term as it was written, perhaps sealed, and the other something to compute with."""

    term: str
    value: str


def _computed(text: str) -> Expression:
    return Expression(text, text)


def _maybe_sealed(text: str) -> Expression:
    return Expression(text, f"{OWN.value}({text})")


class ExpressionReader(ABC):
    """Each method reads the production that it is named after, and returns its new text."""

    def __init__(self, query: str, prefixes: Mapping[str, str], local: bool) -> None:
        self.tokens, self.local = Scanner(query), local
        self.base = ""
        self.known = prefixes
        self.declared: dict[str, str] = {}
        self.variables: dict[str, None] = {}
        self.pattern_terms: list[Term] = []

    @abstractmethod
    def group(self) -> str: ...

    def variable(self) -> str:
        name = self.tokens.expect_kind("variable", "a variable")[1:]
        self.variables[name] = None
        return f"?{name}"

    def iri(self) -> Term:
        kind, written, _ = self.tokens.next
        if kind == "iri":
            address = self.tokens.unquoted()
            if not ABSOLUTE.match(address):
                if self.local and not self.base:
                    raise self.tokens.error(f"{written} is a relative IRI. Write it in full, or declare a BASE.")
                address = self._resolved(address)
        elif kind == "name":
            prefix, _, name = written.partition(":")
            namespace = self.declared.get(prefix, self.known.get(prefix))
            if namespace is None and self.local:
                known = ", ".join(f"{known}:" for known in sorted({*self.known, *self.declared})[:40])
                raise self.tokens.error(f"the prefix {prefix}: is not declared. These are: {known}")
            address = (namespace or "") + name.replace("\\", "")
        else:
            raise self.tokens.expected("an IRI")
        self.tokens.take()
        return iri(legal_iri(address))

    def _resolved(self, address: str) -> str:
        try:
            return resolve_iri(self.base, address)
        except ValueError as error:
            raise self.tokens.error(f"<{address}> is not an IRI.") from error

    def constant(self, what: str) -> Term:
        tokens = self.tokens
        kind, written, _ = tokens.next
        if kind in ("iri", "name"):
            return self.iri()
        if kind == "number":
            tokens.take()
            return literal(
                written, XSD["double" if "e" in written.lower() else "decimal" if "." in written else "integer"]
            )
        if tokens.at("TRUE", "FALSE"):
            return literal(tokens.take().text.lower(), XSD.boolean)
        if kind != "string":
            raise tokens.expected(what)
        lexical = self.string()
        if tokens.next.kind == "language":
            return literal(lexical, language=tokens.take().text[1:])
        return literal(lexical, self.iri() if tokens.accept("^^") else None)

    def string(self) -> str:
        if self.tokens.next.kind != "string":
            raise self.tokens.expected("a string")
        lexical = self.tokens.unquoted()
        self.tokens.take()
        return lexical

    def expression(self) -> Expression:
        operands = [self._conjunction()]
        while self.tokens.accept("||"):
            operands.append(self._conjunction())
        return _joined(operands, "||")

    def _conjunction(self) -> Expression:
        operands = [self._comparison()]
        while self.tokens.accept("&&"):
            operands.append(self._comparison())
        return _joined(operands, "&&")

    def _comparison(self) -> Expression:
        left = self._sum()
        if operator := self.tokens.accept("=", "!=", "<", ">", "<=", ">="):
            return _joined([left, self._sum()], operator)
        if not self.tokens.at("IN", "NOT"):
            return left
        operator = f"{self.tokens.accept('NOT')} {self.tokens.expect('IN')}"
        return _computed(f"({left.value} {operator} ({', '.join(member.value for member in self._arguments())}))")

    def _sum(self) -> Expression:
        total = self._product()
        while operator := self.tokens.accept("+", "-"):
            total = _joined([total, self._product()], operator)
        return total

    def _product(self) -> Expression:
        product = self._unary()
        while operator := self.tokens.accept("*", "/"):
            product = _joined([product, self._unary()], operator)
        self.tokens.split_operator()
        return product

    def _unary(self) -> Expression:
        operator = self.tokens.accept("!", "+", "-")
        return _computed(f"({operator}({self.primary().value}))") if operator else self.primary()

    def primary(self) -> Expression:
        tokens = self.tokens
        if tokens.accept("("):
            inner = self.expression()
            tokens.expect(")")
            return inner
        if tokens.next.kind == "variable":
            name = self.variable()
            # Most terms are not sealed, and asking in SPARQL is several times quicker than a call to Python.
            is_sealed = f'isLiteral({name}) && !isNumeric({name}) && STRSTARTS(STR(DATATYPE({name})), "{SEAL}")'
            return Expression(name, f"IF({is_sealed}, {OWN.value}({name}), {name})")
        if tokens.at("NOT", "EXISTS"):
            return _computed(f"({tokens.accept('NOT')} {tokens.expect('EXISTS')} {self.group()})")
        if tokens.at(*_AGGREGATES):
            return self._aggregate()
        if tokens.next.key in _ARITIES:
            return self._built_in()
        term = self.constant("an expression")
        if term[0] == "<" and tokens.at("("):
            return _call(term, self._arguments())
        return Expression(seal(term), term)

    def at_constraint(self) -> bool:
        token = self.tokens.next
        return token.kind in ("iri", "name") or token.key in (*_ARITIES, *_AGGREGATES, "(", "NOT", "EXISTS")

    def _arguments(self) -> list[Expression]:
        self.tokens.expect("(")
        if not self.local:  # an endpoint may have aggregates of its own
            self.tokens.accept("DISTINCT")
        arguments = [] if self.tokens.at(")") else [self.expression()]
        while self.tokens.expect(",", ")") == ",":
            arguments.append(self.expression())
        return arguments

    def _built_in(self) -> Expression:
        name = self.tokens.take().key
        arguments, (least, most) = self._arguments(), _ARITIES[name]
        if len(arguments) < least or (most is not None and len(arguments) > most):
            raise self.tokens.error(f"{name} takes {least if least == most else f'{least} or {most}'} argument(s).")
        terms, values = (", ".join(argument[side] for argument in arguments) for side in (0, 1))
        match name:
            case "IF":
                condition, then, otherwise = arguments
                return Expression(*(f"IF({condition.value}, {then[side]}, {otherwise[side]})" for side in (0, 1)))
            case "COALESCE":
                return Expression(f"COALESCE({terms})", f"COALESCE({values})")
            case "DATATYPE":
                return _computed(f"{OWN.datatype}(DATATYPE({terms}))")
            case "STRDT":
                return _maybe_sealed(f"{OWN.typed}({terms})")
        return _computed(f"{name}({values if _ON_VALUES.fullmatch(name) else terms})")

    def _aggregate(self) -> Expression:
        tokens = self.tokens
        name = tokens.take().key
        tokens.expect("(")
        distinct = tokens.accept("DISTINCT")
        argument = _computed("*") if name == "COUNT" and tokens.accept("*") else self.expression()
        separator = " "
        if name == "GROUP_CONCAT" and tokens.accept(";"):
            tokens.expect("SEPARATOR")
            tokens.expect("=")
            separator = self.string()
        tokens.expect(")")
        match name:
            case "MIN" | "MAX":
                return _maybe_sealed(f"{OWN[name.lower()]}({argument.term})")
            case "SAMPLE":
                return _maybe_sealed(f"SAMPLE({distinct} {argument.term})")
            case "GROUP_CONCAT":  # without STR, pyoxigraph gives nothing for numbers and IRIs
                return _computed(f"GROUP_CONCAT({distinct} STR({argument.term}); SEPARATOR={literal(separator)})")
        return _computed(f"{name}({distinct} {argument.term if name == 'COUNT' else argument.value})")


def _joined(operands: list[Expression], operator: str) -> Expression:
    if len(operands) == 1:
        return operands[0]
    return _computed(f"({f' {operator} '.join(operand.value for operand in operands)})")


def _call(function: Term, arguments: list[Expression]) -> Expression:
    values = ", ".join(argument.value for argument in arguments)
    if function not in XSD or _NATIVE_CASTS.fullmatch(function[len(str(XSD)) + 1 : -1]):
        return _computed(f"{function}({values})")
    # As in XPath, a cast to a derived type goes through the type that it is derived from.
    through = XSD.integer if function in INTEGER_LIMITS else XSD.string
    return _maybe_sealed(f"{OWN.cast}(STR({through}({values})), {function})")
