"""The stanzas and clauses of an OBO flat file, in the formats 1.0 to 1.4.

Published files often break the 1.4 grammar, with spaces in an xref or braces in a comment. So a value is split only
as far as its tag needs, and what is not clearly syntax is text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_STANZA = re.compile(r"\[([^\[\]]+)\]\s*(?:!.*)?")
_CLAUSE = re.compile(r"((?:[^\s:\\\"]|\\.)++)\s*:\s*(.*)", re.S)
_BEFORE_COMMENT = re.compile(rf"(?:[^\"\\!]++|\\.?|{_STRING}|\"|(?<=\S)!)*+", re.S)
_PAIR = rf"""\s*([^\s={{}},"]++)\s*=\s*({_STRING}|[^\s{{}},"]++)\s*"""
_QUALIFIERS = re.compile(rf"(?:(?<=[\s\"\]])|^)\{{((?:{_PAIR},?)++)\}}\s*\Z", re.S)
_WORD = re.compile(rf"{_STRING}|(?:[^\s\\]++|\\.?)++", re.S)
_OPEN_STRING = re.compile(r'(?:[^\s"]+\s+)?"(?:[^"\\]++|\\.)*+', re.S)
_QUOTED_TEXT = re.compile(rf'({_STRING}|".*?"(?=[^"\[]*(?:\[.*\])?\Z))([^"\[]*)(?:\[(.*)\])?', re.S)
_XREF_ITEM = re.compile(rf"(?:[^,\"\\]++|\\.?|{_STRING}|\")++", re.S)
_DESCRIBED = re.compile(rf"(.*?\S)\s*({_STRING})", re.S)
# In the value of any other tag, a ! or a { with no space before it is text, as in a pattern or a URL.
_IDENTIFIERS = re.compile(
    r"(?:alt_)?id|is_\w+|relationship|subset|domain|range|consider|\w+_(?:of|to|from|by|over|chain)"
)
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}
_WITH_STRINGS = ("def", "synonym", "property_value")


class Clause(NamedTuple):
    tag: str
    value: str  # as written, without its qualifiers and its comment
    qualifiers: tuple[tuple[str, str], ...]
    line: int

    @property
    def text(self) -> str:
        return unescaped(self.value)

    @property
    def words(self) -> list[str]:
        """As written. A quoted string is one word."""
        return _WORD.findall(self.value)


@dataclass
class Stanza:
    kind: str  # empty for the header
    line: int
    clauses: list[Clause] = field(default_factory=list)

    def texts(self, tag: str) -> list[str]:
        return [clause.text for clause in self.clauses if clause.tag == tag and clause.value]


class Xref(NamedTuple):
    id: str
    description: str | None
    qualifiers: tuple[tuple[str, str], ...] = ()


def read_stanzas(text: str, name: str) -> list[Stanza]:
    """The header comes first, even if it is empty."""
    stanzas = [Stanza("", 1)]
    for number, line in _logical_lines(text):
        if start := _STANZA.fullmatch(line):
            stanzas.append(Stanza(start[1].strip(), number))
        elif found := _CLAUSE.fullmatch(line):
            value = found[2]
            if ("!" in value or "{" in value) and _IDENTIFIERS.fullmatch(found[1]):
                value = re.sub(rf"\\.|{_STRING}|([!{{])", lambda mark: f" {mark[1]}" if mark[1] else mark[0], value)
            if "!" in value and (before := _BEFORE_COMMENT.match(value)):
                value = before[0]
            stanzas[-1].clauses.append(Clause(unescaped(found[1]), *_qualified(value), number))
        else:
            raise InputError(f'not valid OBO format: "{line[:40]}" is not a tag, a colon and a value.', name, number)
    return stanzas


def unescaped(written: str) -> str:
    if "\\" not in written:
        return written
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), written, flags=re.S)


def unquoted(word: str) -> str:
    return unescaped(word[1:-1] if is_quoted(word) else word)


def is_quoted(word: str) -> bool:
    return len(word) > 1 and word[0] == word[-1] == '"'


def quoted_text(value: str) -> tuple[str, list[str], list[Xref]]:
    """The text of a definition or synonym, the words after it, and its xrefs. With no quotes, all is text.

    >>> quoted_text('"a pump" EXACT [ISBN:1 "A, B"]')
    ('a pump', ['EXACT'], [Xref(id='ISBN:1', description='A, B', qualifiers=())])
    """
    if not (found := _QUOTED_TEXT.fullmatch(value)):
        return unescaped(value), [], []
    items = filter(None, map(str.strip, _XREF_ITEM.findall(found[3] or "")))
    return unquoted(found[1]), [*map(unescaped, found[2].split())], [*map(xref, items)]


def xref(written: str) -> Xref:
    written, qualifiers = _qualified(written)
    if written.endswith('"') and (found := _DESCRIBED.fullmatch(written)):
        return Xref(unescaped(found[1]), unquoted(found[2]), qualifiers)
    return Xref(unescaped(written), None, qualifiers)


def _qualified(value: str) -> tuple[str, tuple[tuple[str, str], ...]]:
    value = value.rstrip()
    if not (value.endswith("}") and (found := _QUALIFIERS.search(value))):
        return value, ()
    pairs = re.findall(_PAIR, found[1], re.S)
    return value[: found.start()].rstrip(), tuple((unescaped(key), unquoted(word)) for key, word in pairs)


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """A line goes on after a backslash at its end, and inside a string if no tag or stanza follows."""
    lines, at = [*text.split("\n"), "[End]"], 0
    while at < len(lines) - 1:
        number, line, at = at + 1, lines[at].lstrip(), at + 1
        if not line or line[0] in "!#":
            continue
        while at < len(lines) - 1:
            if (len(line) - len(line.rstrip("\\"))) % 2:
                line = line[:-1] + lines[at]
            elif _is_in_string(line) and not _starts_something(lines[at].strip()):
                line += "\n" + lines[at]
            else:
                break
            at += 1
        yield number, line.rstrip()


def _is_in_string(line: str) -> bool:
    return line.startswith(_WITH_STRINGS) and bool(_OPEN_STRING.fullmatch(line.partition(":")[2].lstrip()))


def _starts_something(line: str) -> bool:
    return bool(_STANZA.fullmatch(line) or re.match(r"[a-z_]+:\s", line))
