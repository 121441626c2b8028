"""Checks that a text is an N-Triples term, and gives it the one spelling that the rest of the code compares."""

import re

from ..errors import InputError
from .terms import Term, literal
from .vocabulary import XSD

_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f<>"{}|^`\\\ud800-\udfff]*>'
BLANK_NODE = r"_:[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?"
_UNESCAPED = r'"[^\x00-\x1f\x7f"\\\ud800-\udfff\ufffe\uffff]*+"'
# Nearly every term is one of these, which have no other spelling to be put into.
_AS_IT_IS = re.compile(
    rf"{_IRI}|{BLANK_NODE}|{_UNESCAPED}(?:@[a-z]+(?:-[a-z0-9]+)*|\^\^(?!{re.escape(XSD.string)}){_IRI})?"
)
_LITERAL = re.compile(rf'"((?:[^"\\]++|\\.)*+)"(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^({_IRI}))?')
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})|(.))", re.DOTALL)
_MEANINGS = dict(zip("tbnrf\"'\\", "\t\b\n\r\f\"'\\", strict=True))
_SURROGATE = re.compile("[\ud800-\udfff]")


def canonical(term: object) -> Term | None:
    """The one spelling of an N-Triples term, or None if it is not a term. A lexical form is never changed."""
    if not isinstance(term, str):
        return None
    if _AS_IT_IS.fullmatch(term):
        return str(term)
    found = _LITERAL.fullmatch(term)
    if found is None or _SURROGATE.search(term):
        return None
    try:
        return literal(unescaped(found[1]), found[3], found[2])
    except InputError:
        return None


def unescaped(written: str) -> str:
    """The characters that the inside of a Turtle or SPARQL string stands for. An illegal escape raises InputError."""

    def meaning(found: re.Match[str]) -> str:
        if found[3] in _MEANINGS:
            return _MEANINGS[found[3]]
        code = int(found[1] or found[2] or "-1", 16)
        if not (0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF):
            raise InputError(f"{found[0]} is not an escape. Write a backslash as two.")
        return chr(code)

    return _ESCAPE.sub(meaning, written)
