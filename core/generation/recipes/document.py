"""A recipe as it was written: texts, lists and tables with their lines, from YAML 1.2 or from a mapping.

Only the parser's events are used, so no tag ever builds an object, and a scalar keeps its spelling.

>>> parse_yaml("a: [NO, 1.50]", "r.yaml").table()["a"].items()[1].text()
'1.50'
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from ...errors import InputError
from ...rdf.content import line_at
from ...text.fuzzy import closest

MOST_CHARACTERS = 2_000_000
MOST_ENTRIES = 200_000  # keys and values, with each alias counted as all that it stands for
MOST_DEPTH = 16
_NULLS = ("", "~", "null", "Null", "NULL")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"is nested deeper than the limit of {MOST_DEPTH} levels."
_TOO_LONG = f"is longer than the limit of {MOST_CHARACTERS:,} characters, with its aliases written out."
_TOO_MANY = f"has more than the limit of {MOST_ENTRIES:,} keys and values, with its aliases written out."


@dataclass(frozen=True)
class Written:
    """One part of a document. `content` is a text, a list of parts, a table of (key, value) parts, or None."""

    content: "str | list[Written] | dict[str, tuple[Written, Written]] | None"
    source: str
    line: int | None = None
    quoted: bool = False
    place: str = ""  # the keys that lead to it, for a document that has no lines

    def error(self, cause: str) -> InputError:
        return InputError(cause, f"{self.source}, at {self.place}" if self.place else self.source, self.line)

    def _wanted(self, what: str) -> InputError:
        found = {list: "a list", dict: "a table", type(None): "nothing"}.get(type(self.content))
        return self.error(f"expected {what}, but found {found or shown(str(self.content))}.")

    @property
    def is_table(self) -> bool:
        return isinstance(self.content, dict)

    def text(self, what: str = "a text") -> str:
        if not isinstance(self.content, str):
            raise self._wanted(what)
        return self.content

    def items(self) -> list["Written"]:
        """A list's members. Anything else stands for a list of one, and nothing for an empty list."""
        return self.content if isinstance(self.content, list) else [] if self.content is None else [self]

    def pair(self, what: str) -> tuple["Written", "Written"]:
        if not isinstance(self.content, list) or len(self.content) != 2:
            raise self.error(f"expected a list of two: {what}.")
        return self.content[0], self.content[1]

    def entries(self, what: str = "a table of keys and values") -> list[tuple["Written", "Written"]]:
        if self.content is not None and not isinstance(self.content, dict):
            raise self._wanted(what)
        return [*(self.content or {}).values()]

    def table(self, keys: Collection[str] | None = None, of: str = "") -> dict[str, "Written"]:
        """The values by key. With `keys`, any other is an error that suggests the nearest."""
        entries = self.entries(f"the keys of {of}" if of else "a table of keys and values")
        for key, _ in entries if keys is not None else ():
            if keys is not None and key.text() not in keys:
                hint = suggestion(key.text(), {name: name for name in keys}) or f" There are: {', '.join(keys)}."
                raise key.error(f"{of} has no key {shown(key.text())}.{hint}")
        return {key.text(): value for key, value in entries}

    def number(self, what: str, low: float = 0, high: float = 1e15) -> Decimal:
        try:
            number = Decimal(self.text(what))
        except InvalidOperation:
            raise self._wanted(what) from None
        if not (number.is_finite() and low <= number <= high):
            raise self._wanted(what)
        return number

    def whole(self, what: str, low: int = 0, high: int = 10**12) -> int:
        number = self.number(what, low, high)
        if number != int(number):
            raise self._wanted(what)
        return int(number)

    def flag(self) -> bool:
        if self.text("true or false").lower() not in ("true", "false"):
            raise self._wanted("true or false")
        return self.text().lower() == "true"


def shown(text: str) -> str:
    """A user's text for a message: quoted, on one line, and not too long."""
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


def suggestion(name: str, known: Mapping[str, str]) -> str:
    """A question that offers the nearest of the known names, each as it should be written. Empty if none is near."""
    near = dict.fromkeys(known[match] for match in closest(name[:100].casefold(), known, limit=2))
    return f" Did you mean {' or '.join(near)}?" if near else ""


class _Size:
    """Counts what a document holds, and raises at a limit."""

    def __init__(self, source: str) -> None:
        self.source, self.entries, self.characters = source, 0, 0

    def add(self, content: object, depth: int, line: int | None = None) -> None:
        self.entries += 1
        self.characters += len(content) if isinstance(content, str) else 0
        if depth > MOST_DEPTH:
            raise InputError(_TOO_DEEP, self.source, line)
        if self.entries > MOST_ENTRIES or self.characters > MOST_CHARACTERS:
            raise InputError(_TOO_MANY if self.entries > MOST_ENTRIES else _TOO_LONG, self.source, line)
        if isinstance(content, str) and _SURROGATE.search(content):
            raise InputError("has a text that is not valid Unicode.", self.source, line)

    def add_again(self, part: Written, depth: int, line: int) -> None:
        self.add(part.content, depth, line)
        inner = [one for pair in part.entries() for one in pair] if part.is_table else part.items()
        for one in inner if not isinstance(part.content, str) else ():
            self.add_again(one, depth + 1, line)


def parse_yaml(text: str, source: str) -> Written:
    # A run with no recipe should not wait for these.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError
    from ruamel.yaml.reader import ReaderError

    if len(text) > MOST_CHARACTERS:
        raise InputError(_TOO_LONG, source)
    try:
        return _Composer(YAML(typ="safe", pure=True).parse(text), source).document()
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        began = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        hint = "Indent with spaces." if "\\t" in str(error.problem) else "Quote a text that has any of : ? # , [ {"
        raise InputError(f"is not YAML: {error.problem}{began}. {hint}", source, line) from error
    except ReaderError as error:
        raise InputError("is not YAML: it has a control character.", source, line_at(text, error.position)) from error
    except InputError:
        raise
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:  # a %YAML version, or an escape like \U9
        raise InputError(f"is not YAML 1.2 ({str(error).partition(chr(10))[0]}).", source) from error


class _Composer:
    def __init__(self, stream: Iterator[Any], source: str) -> None:
        self._stream, self._source, self._size = stream, source, _Size(source)
        self._anchors: dict[str, Written] = {}

    def document(self) -> Written:
        from ruamel.yaml import events

        found = [self._part(event, 1) for event in self._stream if isinstance(event, events.NodeEvent)]
        found = [part for part in found if part.content is not None]
        if len(found) > 1:
            raise found[1].error("a second YAML document starts here. A file holds one recipe.")
        return found[0] if found else Written(None, self._source)

    def _part(self, event: Any, depth: int) -> Written:
        from ruamel.yaml import events

        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"the alias *{event.anchor} has no finished anchor before it.", self._source, line)
            self._size.add_again(self._anchors[event.anchor], depth, line)
            return self._anchors[event.anchor]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise InputError(f"a recipe has no YAML tags, such as {shown(str(event.tag))}.", self._source, line)
        self._size.add(getattr(event, "value", None), depth, line)
        if isinstance(event, events.ScalarEvent):
            quoted = bool(event.style or event.tag)
            part = Written(None if event.value in _NULLS and not quoted else event.value, self._source, line, quoted)
        else:
            inner = []
            while not isinstance(following := next(self._stream), events.CollectionEndEvent):
                inner.append(self._part(following, depth + 1))
            is_table = isinstance(event, events.MappingStartEvent)
            part = Written(_table(inner[::2], inner[1::2]) if is_table else inner, self._source, line)
        if event.anchor:
            self._anchors[event.anchor] = part
        return part


def _table(keys: list[Written], values: list[Written]) -> dict[str, tuple[Written, Written]]:
    merged, own = {}, {}
    for key, value in zip(keys, values, strict=True):
        name = key.text("a name as a key")
        if name == "<<" and not key.quoted:
            merged = {k.text(): (k, v) for table in reversed(value.items()) for k, v in table.entries()} | merged
        elif name in own:
            first = f", first on line {own[name][0].line}" if key.line else ""
            raise key.error(f"the key {shown(name)} is given twice{first}.")
        else:
            # The parser places an empty value at whatever follows it.
            own[name] = (key, replace(value, line=key.line) if value.content is None else value)
    return merged | own


def from_mapping(mapping: Mapping[Any, Any], source: str) -> Written:
    """A recipe that is Python's or JSON's values, under the same limits."""
    size = _Size(source)

    def part(value: Any, place: str, depth: int) -> Written:
        size.add(value, depth)
        if isinstance(value, Mapping):
            places = [f"{place} > {key}"[-200:].removeprefix(" > ") for key in value]
            keys = [part(key, place, depth + 1) for key in value]
            values = [part(inner, at, depth + 1) for inner, at in zip(value.values(), places, strict=True)]
            return Written(_table(keys, values), source, place=place)
        if isinstance(value, list | tuple):
            return Written([part(inner, place, depth + 1) for inner in value], source, place=place)
        if value is None or isinstance(value, str):
            return Written(value, source, quoted=True, place=place)
        if isinstance(value, bool | date):
            return Written(value.isoformat() if isinstance(value, date) else str(value).lower(), source, place=place)
        if isinstance(value, int | float | Decimal):
            number = Decimal(repr(value) if isinstance(value, float) else value)
            return Written(format(number, "f" if abs(number.adjusted()) < 400 else "e"), source, place=place)
        raise Written(None, source, place=place).error(f"a recipe cannot hold a {type(value).__name__}.")

    return part(mapping, "", 1)
