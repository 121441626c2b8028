"""Splits SPARQL 1.1 into tokens (section 19.8)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InputError
from ..rdf.content import line_at
from ..rdf.literals import NAME_REST, NAME_START
from ..rdf.term_syntax import unescaped

MAX_QUERY = 200_000

_CHARS = NAME_REST.replace("\\-.", "\\-")
_ESCAPED = r"%[0-9A-Fa-f]{2}|\\[_~.\-!$&'()*+,;=/?#@%]"
_PREFIX = f"(?!_)[{NAME_START}](?:[{NAME_REST}]*[{_CHARS}])?"
_LOCAL = f"(?:[{NAME_START}:0-9]|{_ESCAPED})(?:(?:[{NAME_REST}:]|{_ESCAPED})*(?:[{_CHARS}:]|{_ESCAPED}))?"
_STRINGS = (
    *(rf"{q}{q}{q}(?:{q}{{0,2}}(?:[^{q}\\]|\\.))*+{q}{q}{q}" for q in "\"'"),
    *(rf"{q}(?:[^{q}\\\n\r]|\\.)*+{q}" for q in "\"'"),
)
_KINDS = {
    "iri": r'<(?:[^<>"{}|^`\\\x00-\x20]|\\[uU])*+>',
    "string": "|".join(_STRINGS),
    "variable": f"[?$][{NAME_START}0-9][{NAME_START}0-9\xb7\u0300-\u036f\u203f-\u2040]*",
    "blank": f"_:[{NAME_START}0-9](?:[{NAME_REST}]*[{_CHARS}])?",
    "name": f"(?:{_PREFIX})?:(?:{_LOCAL})?",
    "language": "@[A-Za-z]+(?:-[A-Za-z0-9]+)*",
    "number": r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)[eE][+-]?[0-9]+|[0-9]*\.[0-9]+|[0-9]+)",
    "word": "[A-Za-z][A-Za-z0-9_]*",
    "mark": r"\^\^|&&|\|\||[<>!]=|.",
    "end": "",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.DOTALL)
_SPACE = re.compile(r"(?:[ \t\r\n]+|#[^\r\n]*)*+")


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def key(self) -> str:
        """Keywords are case-insensitive, except for `a`."""
        return self.text.upper() if self.kind == "word" and self.text != "a" else self.text

    @property
    def prefix(self) -> str | None:
        return self.text.partition(":")[0] if self.kind == "name" else None

    @property
    def variable(self) -> str | None:
        return self.text[1:] if self.kind == "variable" else None


def tokenise(text: str) -> Iterator[Token]:
    """The tokens of any text, without spaces and comments. A character that starts no token is a mark."""
    position = 0
    while (token := _token_at(text, position)).kind != "end":
        if token.kind == "iri" and "&&" in token.text and "//" not in token.text:  # as in ?a<?b&&?c>1
            token = Token("mark", "<", token.start)
        yield token
        position = token.start + len(token.text)


def unquoted(token: str) -> str:
    """The characters that a string or an IRI token stands for. Raises InputError for an illegal escape."""
    quotes = 3 if token[:3] in ('"""', "'''") else 1
    return unescaped(token[quotes:-quotes])


def _token_at(text: str, position: int) -> Token:
    start = _SPACE.match(text, position).end()  # pyright: ignore[reportOptionalMemberAccess]
    found = _TOKEN.match(text, start)
    assert found and found.lastgroup  # "mark" and "end" leave nothing unmatched
    return Token(found.lastgroup, found[0], start)


class Scanner:
    """The tokens of a query for a parser, with one token of lookahead in ``next``."""

    def __init__(self, query: str) -> None:
        if len(query) > MAX_QUERY:
            raise InputError(f"the query is longer than the limit of {MAX_QUERY:,} characters.")
        if re.search("[\ud800-\udfff]", query):
            raise InputError("the query is not valid Unicode.")
        self._query = query
        self.next = _token_at(query, 0)

    def take(self) -> Token:
        token = self.next
        self.next = _token_at(self._query, token.start + len(token.text))
        return token

    def at(self, *keys: str) -> bool:
        return self.next.key in keys

    def accept(self, *keys: str) -> str:
        """Take the next token if it is one of these. Otherwise give the empty string."""
        return self.take().key if self.at(*keys) else ""

    def expect(self, *keys: str) -> str:
        if not self.at(*keys):
            raise self.expected(" or ".join(f"'{key}'" for key in keys))
        return self.take().key

    def expect_kind(self, kind: str, what: str) -> str:
        if self.next.kind != kind:
            raise self.expected(what)
        return self.take().text

    def split_operator(self) -> None:
        """After an operand, `<1&&2>` does not start an IRI, nor `-1` a number."""
        kind, text, start = self.next
        if kind == "iri" or (kind == "number" and text[0] in "+-"):
            self.next = Token("mark", "<=" if text.startswith("<=") else text[0], start)

    def unquoted(self) -> str:
        """The characters that the next token, a string or an IRI, stands for."""
        try:
            return unquoted(self.next.text)
        except InputError as error:
            raise self.error(error.cause) from None

    def expected(self, what: str) -> InputError:
        rest = self._query[self.next.start : self.next.start + 40].partition("\n")[0].strip()
        return self.error(f"expected {what}, but found {repr(rest) if rest else 'the end'}.")

    def error(self, cause: str) -> InputError:
        return InputError(cause, "query", line_at(self._query, self.next.start))
