"""A quick reader for N-Triples as programs write it: one triple a line, with single spaces.

Large files are nearly all of this form. Any other text is left to the Turtle reader, which also words the errors.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter

from .document import Quad
from .quads import SPELT_OUT
from .terms import Term, literal
from .vocabulary import XSD

_BLOCK = 1 << 20  # characters
_LONGEST_TERM = 1 << 20  # well within what the Turtle reader takes
_IRI = rf'<[A-Za-z][A-Za-z0-9+.-]*+:[^\x00-\x20\x7f<>"{{}}|^`\\\s]*+(?<!{SPELT_OUT})>'
_UNESCAPED = r'[^"\\\x00-\x1f\x7f\ufffe\uffff]'
_IS_TERM = re.compile(
    rf'{_IRI}|"(?:{_UNESCAPED}++|\\[btnfr"\\])*+"(?:\^\^(?!{re.escape(XSD.string)}){_IRI}|@[a-z]++(?:-[a-z0-9]++)*+)?'
).fullmatch
_BLANK_NODE = re.compile(r"_:\w(?:[\w.-]*\w)?", re.ASCII)
_ESCAPE = re.compile(r"""\\(?:u((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})|U(000[1-9A-Fa-f][0-9A-Fa-f]{4})|([btnfr"'\\]))""")
_LITERAL = re.compile(
    rf'"(?P<text>(?:[^"\\\n]|{_ESCAPE.pattern})*+)"(?P<tail>\^\^{_IRI}|@[A-Za-z]+(?:-[A-Za-z0-9]+)*)?'
)
_SHORT_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_NO_TRIPLE = re.compile(r"^(?:#.*)?\n", re.MULTILINE)  # an empty line or a comment


class _Terms(dict[str, Term]):
    """Each term by its spelling in the file, so that it is checked once and kept once."""

    def __init__(self, respelt: Callable[[str], Term]) -> None:
        self._respelt = respelt

    def __missing__(self, written: str) -> Term:
        if len(written) > _LONGEST_TERM:
            raise ValueError("a very long term")
        if _IS_TERM(written):
            term = written
        elif _BLANK_NODE.fullmatch(written):
            term = self._respelt(written)
        elif found := _LITERAL.fullmatch(written):
            term = self._respelt(literal(_ESCAPE.sub(_character, found["text"])) + (found["tail"] or ""))
        else:
            raise ValueError("not a term of N-Triples")
        self[written] = term
        return term


def plain_lines(text: str, respelt: Callable[[str], Term]) -> list[Quad] | None:
    """The triples of the text, or None unless it is all of the plain form.

    `respelt` gives the term for a blank node, and for a literal whose datatype or language may need another spelling.
    """
    terms, quads = _Terms(respelt), []
    for block in _blocks(text):
        if (found := _read(block, terms)) is None and (found := _read(_NO_TRIPLE.sub("", block), terms)) is None:
            return None
        quads += found
    subjects, predicates = ({term[0] for term in set(map(itemgetter(place), quads))} for place in (0, 1))
    return quads if subjects <= {"<", "_"} and predicates == {"<"} else None


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, some at a time."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        block, start = text[start:end], end
        yield block if block.endswith("\n") else f"{block}\n"


def _read(block: str, terms: _Terms) -> Sequence[Quad] | None:
    *lines, rest = block.split(" .\n")
    try:
        found = [(terms[s], terms[p], terms[o], None) for s, p, o in map(str.split, lines, repeat(" "), repeat(2))]
    except ValueError:
        return None
    return None if rest else found


def _character(escape: re.Match[str]) -> str:
    return _SHORT_ESCAPES.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))
