"""Divides a JSON-LD file into small documents: by the items of its top-level array and of each @graph."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import InputError
from .content import MAX_NESTING, too_deep, too_large

_SPACE = re.compile(r"[ \t\n\r]*")
_DECODER = json.JSONDecoder()
_PIECE = 1 << 19  # characters
_IDS = ("@id", "id")  # contexts commonly make the second an alias
_TOO_LONG = object()


def json_pieces(open_blocks: Callable[[], Iterator[str]], name: str, limit: int) -> Iterator[Any]:
    """Documents that together say what the file says. No single node may be longer than `limit`."""
    # The context and the name of a graph may follow its nodes, so the file is first read for those alone.
    frames: dict[int, dict[str, Any]] = {}
    reader = _Reader(open_blocks(), name, limit)
    try:
        deque(_documents(reader, frames, is_root=True), maxlen=0)
    except RecursionError as error:
        raise too_deep(name, None, 2 * MAX_NESTING) from error
    reader.take("")
    yield from _documents(_Reader(open_blocks(), name, limit), frames, is_root=True)


def _documents(reader: "_Reader", frames: dict[int, dict[str, Any]], is_root: bool = False) -> Iterator[Any]:
    """The parts of the array or object at hand. `frames` has the context and name of each object, by its position."""
    if reader.peek() == "[":
        yield from _batches(reader, frames)
        return
    position, others, has_graph = reader.position, {}, False
    for key in reader.member_names():
        if key == "@graph" and reader.peek() == "[":
            has_graph = True
            yield from (frames.get(position, {}) | {"@graph": nodes} for nodes in _batches(reader, frames))
        else:
            others[key] = reader.value()
    is_default_graph = is_root and others.keys() <= {"@context"}
    if has_graph and not is_default_graph and others.keys().isdisjoint(_IDS):
        others["@id"] = f"_:graph-at-{position}"
    frames[position] = {key: value for key, value in others.items() if key in ("@context", *_IDS)}
    if not (has_graph and is_default_graph):
        yield others


def _batches(reader: "_Reader", frames: dict[int, dict[str, Any]]) -> Iterator[list[Any]]:
    """The items of an array, some at a time. A long object among them is divided in turn."""
    items, start = [], reader.position
    for _ in reader.members("[", "]"):
        if (item := reader.value(_PIECE if reader.peek() == "{" else None)) is _TOO_LONG:
            yield from ([part] for part in _documents(reader, frames))
        else:
            items.append(item)
        if reader.position - start > _PIECE:
            yield items
            items, start = [], reader.position
    yield items


class _Reader:
    """Reads one JSON value after another, and holds only the text of the one at hand."""

    def __init__(self, blocks: Iterator[str], name: str, limit: int) -> None:
        self._blocks, self._name, self._limit = blocks, name, limit
        self._text, self._at, self._passed, self._lines = "", 0, 0, 0

    @property
    def position(self) -> int:
        return self._passed + self._at

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # pyright: ignore[reportOptionalMemberAccess]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, *expected: str) -> str:
        if (found := self.peek()) not in expected:
            raise self._error(f"expecting {' or '.join(one or 'the end' for one in expected)}", self._at)
        self._at += len(found)
        return found

    def value(self, longest: int | None = None) -> Any:
        """The next value, or _TOO_LONG if it goes on beyond `longest` characters and the text at hand."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if may_be_cut and longest and len(self._text) - self._at > longest:
                    return _TOO_LONG
                if not (may_be_cut and self._read_more()):
                    raise self._error(error.msg.removesuffix(" at"), error.pos) from error
            except RecursionError as error:
                raise too_deep(self._name, None, 2 * MAX_NESTING) from error
            except ValueError as error:
                raise self._error("a number has too many digits", self._at) from error
            else:
                if end < len(self._text) - 2 or not self._read_more():  # a number may go on
                    self._at = end
                    return value

    def member_names(self) -> Iterator[str]:
        """The keys of an object. The caller reads the value of each."""
        for _ in self.members("{", "}"):
            if self.peek() != '"':
                self.take('"')
            key = self.value()
            self.take(":")
            yield key

    def members(self, opener: str, closer: str) -> Iterator[None]:
        self.take(opener)
        if self.peek() == closer:
            self.take(closer)
            return
        yield
        while self.take(",", closer) == ",":
            yield

    def _read_more(self) -> bool:
        """Double the unread text, so that a long value is not decoded over and over."""
        rest, more, size = self._text[self._at :], [], 0
        if len(rest) > self._limit:
            raise too_large(self._name, self._limit, " in a single JSON value")
        while size <= len(rest) and (block := next(self._blocks, None)) is not None:
            more.append(block)
            size += len(block)
        if size:
            self._lines += self._text.count("\n", 0, self._at)
            self._text, self._passed, self._at = "".join([rest, *more]), self._passed + self._at, 0
        return size > 0

    def _error(self, cause: str, position: int) -> InputError:
        line = self._lines + self._text.count("\n", 0, position) + 1
        return InputError(f"JSON syntax error: {cause}.", self._name, line)
