"""The terms and expressions of a SPARQL query, rewritten for sealed literals and long numbers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from ..rdf.literals import INTEGER_LIMITS
from ..rdf.quads import ABSOLUTE, legal_iri
from ..rdf.terms import Term, datatype, iri, is_literal, literal
from ..rdf.vocabulary import XSD
from .exact_literals import OWN, SEAL, is_long_number, seal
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
_GIVES_NUMBER = re.compile("RAND|STRLEN|YEAR|MONTH|DAY|HOURS|MINUTES|SECONDS")
_ON_VALUES = re.compile("YEAR|MONTH|DAY|HOURS|MINUTES|SECONDS|TIMEZONE|TZ|ISNUMERIC|SUBSTR")
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_COMPARISONS = {"=": "eq", "!=": "ne", "<": "lt", ">": "gt", "<=": "le", ">=": "ge"}
_NUMBERS = (XSD.decimal, XSD.float, XSD.double, *INTEGER_LIMITS)
_AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")
_NATIVE_CASTS = re.compile(
    "string|boolean|integer|decimal|float|double|dateTime|date|time|gYear|gYearMonth|gMonth|gMonthDay|gDay"
    "|duration|yearMonthDuration|dayTimeDuration"
)


class Expression(NamedTuple):
    """Two texts: one gives the term as it was written, perhaps sealed, and the other something to compute with."""

    term: str
    value: str
    # Of arithmetic: all of it in the engine's operators, and all of it in our exact functions. `value` tries both.
    native: str = ""
    exact: str = ""
    may_be_number: bool = True


def _computed(text: str) -> Expression:
    return Expression(text, text)


def _test(text: str) -> Expression:
    return Expression(text, text, may_be_number=False)


def _maybe_sealed(text: str) -> Expression:
    return Expression(text, f"{OWN.value}({text})")


class ExpressionReader(ABC):
    """Each method reads the production that it is named after, and returns its new text."""

    def __init__(self, query: str, prefixes: Mapping[str, str], local: bool, is_exact: bool = False) -> None:
        """With `is_exact`, each operation on numbers falls back on a function that takes numbers of any length."""
        self.tokens, self.local, self.is_exact = Scanner(query), local, is_exact
        self.needs_exactness = False  # whether the query itself can bring a long number about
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
        term = self._constant(what)
        self.needs_exactness |= is_long_number(term)
        return term

    def _constant(self, what: str) -> Term:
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
        return self._logical(operands, "||")

    def _conjunction(self) -> Expression:
        operands = [self._comparison()]
        while self.tokens.accept("&&"):
            operands.append(self._comparison())
        return self._logical(operands, "&&")

    def _logical(self, operands: list[Expression], operator: str) -> Expression:
        return _test(f"({f' {operator} '.join(map(self.truth, operands))})") if operands[1:] else operands[0]

    def truth(self, operand: Expression) -> str:
        """Text for the effective boolean value."""
        if not self.is_exact or not operand.may_be_number:
            return operand.value
        return self._numeric("IF({}, true, false)", "truth", operand).value

    def _comparison(self) -> Expression:
        left = self._sum()
        if operator := self.tokens.accept(*_COMPARISONS):
            return _test(self._numeric(f"({{}} {operator} {{}})", _COMPARISONS[operator], left, self._sum()).value)
        if not self.tokens.at("IN", "NOT"):
            return left
        negation = "!" if self.tokens.accept("NOT") else ""
        self.tokens.expect("IN")
        members = self._arguments()
        form = f"({{}} IN ({', '.join('{}' for _ in members)}))"
        return _test(f"({negation}{self._numeric(form, 'among', left, *members, needs=1).value})")

    def _sum(self) -> Expression:
        total = self._product()
        while operator := self.tokens.accept("+", "-"):
            total = self._arithmetic(total, operator, self._product())
        return total

    def _product(self) -> Expression:
        product = self._unary()
        while operator := self.tokens.accept("*", "/"):
            product = self._arithmetic(product, operator, self._unary())
        self.tokens.split_operator()
        return product

    def _arithmetic(self, left: Expression, operator: str, right: Expression) -> Expression:
        self.needs_exactness = True
        return self._numeric(f"({{}} {operator} {{}})", _ARITHMETIC[operator], left, right)

    def _unary(self) -> Expression:
        match self.tokens.accept("!", "+", "-"):
            case "":
                return self.primary()
            case "!":
                return _test(f"(!({self.truth(self.primary())}))")
            case sign:
                return self._numeric(f"({sign}({{}}))", "minus" if sign == "-" else "plus", self.primary())

    def _numeric(self, form: str, function: str, *operands: Expression, needs: int | None = None) -> Expression:
        """The engine's operation, and where that fails ours, which `needs` so many operands to be numbers."""
        plain = form.format(*(operand.value for operand in operands))
        # The label of a blank node may stand in one pattern only, so an EXISTS that has one cannot be written twice.
        if not self.is_exact or not all(operand.may_be_number for operand in operands[:needs]) or " _:" in plain:
            return _computed(plain)
        native = form.format(*(operand.native or operand.value for operand in operands))
        exact = f"{OWN[function]}({', '.join(operand.exact or operand.value for operand in operands)})"
        either = f"COALESCE({native}, {exact})"
        return Expression(either, either, native=native, exact=exact)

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
            return _test(f"({tokens.accept('NOT')} {tokens.expect('EXISTS')} {self.group()})")
        if tokens.at(*_AGGREGATES):
            return self._aggregate()
        if tokens.next.key in _ARITIES:
            return self._built_in()
        term = self.constant("an expression")
        if term[0] == "<" and tokens.at("("):
            return self._call(term, self._arguments())
        return Expression(seal(term), term, may_be_number=is_literal(term) and datatype(term) in _NUMBERS)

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
        terms, values = (
            ", ".join(argument.term for argument in arguments),
            ", ".join(each.value for each in arguments),
        )
        match name:
            case "IF":
                condition, then, otherwise = arguments
                start = f"IF({self.truth(condition)}"
                return Expression(
                    f"{start}, {then.term}, {otherwise.term})", f"{start}, {then.value}, {otherwise.value})"
                )
            case "ABS" | "CEIL" | "FLOOR" | "ROUND":
                return self._numeric(f"{name}({{}})", name.lower(), *arguments)
            case "ISNUMERIC" if self.is_exact:
                return _test(f"{OWN.isnumeric}({values})")
            case "COALESCE":
                return Expression(f"COALESCE({terms})", f"COALESCE({values})")
            case "DATATYPE":
                return _computed(f"{OWN.datatype}(DATATYPE({terms}))")
            case "STRDT":
                self.needs_exactness = True
                return _maybe_sealed(f"{OWN.typed}({terms})")
        call = f"{name}({values if _ON_VALUES.fullmatch(name) else terms})"
        return Expression(call, call, may_be_number=bool(_GIVES_NUMBER.fullmatch(name)))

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
            case "SUM" | "AVG":
                self.needs_exactness |= name == "AVG"
                inside = f"({distinct} {argument.value})"
                exact = f"{OWN[f'{name}{distinct}'.lower()]}({argument.value})"  # pyoxigraph has no DISTINCT for ours
                has_two = self.is_exact and " _:" not in inside
                return _computed(f"COALESCE({name}{inside}, {exact})" if has_two else name + inside)
            case "SAMPLE":
                return _maybe_sealed(f"SAMPLE({distinct} {argument.term})")
            case "GROUP_CONCAT":  # without STR, pyoxigraph gives nothing for numbers and IRIs
                return _computed(f"GROUP_CONCAT({distinct} STR({argument.term}); SEPARATOR={literal(separator)})")
        return _computed(f"COUNT({distinct} {argument.term})")

    def _call(self, function: Term, arguments: list[Expression]) -> Expression:
        values = ", ".join(argument.value for argument in arguments)
        if len(arguments) == 1 and function == XSD.boolean:
            return _test(self._numeric(f"{function}({{}})", "truth", *arguments).value)
        if len(arguments) == 1 and function in (XSD.integer, XSD.decimal, XSD.float, XSD.double):
            self.needs_exactness = True
            has_two = self.is_exact and " _:" not in values
            native = f"{function}({values})"
            return _computed(f"COALESCE({native}, {OWN.convert}({values}, {function}))" if has_two else native)
        if function not in XSD or _NATIVE_CASTS.fullmatch(function[len(str(XSD)) + 1 : -1]):
            return _computed(f"{function}({values})")
        # As in XPath, a cast to a derived type goes through the type that it is derived from.
        through = self._call(XSD.integer if function in INTEGER_LIMITS else XSD.string, arguments)
        return _maybe_sealed(f"{OWN.cast}(STR({through.value}), {function})")
