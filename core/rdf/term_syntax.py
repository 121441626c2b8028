"""Checks that a text is an N-Triples term, and gives it the one spelling that the rest of the code compares."""

import re

from .terms import Term, literal
from .vocabulary import XSD

_IRI = r'<[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f<>"{}|^`\\\ud800-\udfff]*>'
BLANK_NODE = r"_:[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?"
_UNESCAPED = r'"[^\x00-\x1f\x7f"\\\ud800-\udfff\ufffe\uffff]*+"'
# Nearly every term is one of these, which have no other spelling to be put into.
_AS_IT_IS = re.compile(
    rf"{_IRI}|{BLANK_NODE}|{_UNESCAPED}(?:@[a-z]+(?:-[a-z0-9]+)*|\^\^(?!{re.escape(XSD.string)}){_IRI})?"
)
_LITERAL = re.compile(
    r"""\"((?:[^"\\]++|\\[btnfr"'\\]|\\u[0-9A-Fa-f]{4}|\\U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})*+)\""""
    rf"(?:@([A-Za-z]+(?:-[A-Za-z0-9]+)*)|\^\^({_IRI}))?"
)
_ESCAPE = re.compile(r"\\(?:u(.{4})|U(.{8})|(.))")
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def canonical(term: object) -> Term | None:
    """The one spelling of an N-Triples term, or None if it is not a term. A lexical form is never changed."""
    if not isinstance(term, str):
        return None
    if _AS_IT_IS.fullmatch(term):
        return str(term)
    found = _LITERAL.fullmatch(term)
    if found is None:
        return None
    lexical = _ESCAPE.sub(_unescaped, found[1])
    return None if _SURROGATE.search(lexical) else literal(lexical, found[3], found[2])


def _unescaped(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))
