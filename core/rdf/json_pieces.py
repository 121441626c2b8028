"""Divides a JSON-LD file into small documents: a list of nodes, or an object whose @graph is one."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ..errors import InputError
from .content import MAX_NESTING, too_deep, too_large

_SPACE = re.compile(r"[ \t\n\r]*")
_DECODER = json.JSONDecoder()
_PIECE = 1 << 19  # characters


def json_pieces(open_blocks: Callable[[], Iterator[str]], name: str, limit: int) -> Iterator[Any]:
    """Documents that together say what the file says. No single node may be longer than `limit`."""
    reader = _Reader(open_blocks(), name, limit)
    if reader.peek() == "[":
        yield from reader.batches()
        reader.take("")
        return
    # The context and the name of the graph may follow the nodes, so the file is read twice.
    others, has_nodes = {}, False
    for key in reader.member_names():
        if key == "@graph" and reader.peek() == "[":
            has_nodes = sum(map(len, reader.batches())) > 0
        else:
            others[key] = reader.value()
    reader.take("")
    if not has_nodes:
        yield others
        return
    if others.keys() - {"@context"} and not _has_id(others):
        others["@id"] = "_:graph-of-the-document"
    reader = _Reader(open_blocks(), name, limit)
    for key in reader.member_names():
        if key == "@graph" and reader.peek() == "[":
            yield from (others | {"@graph": nodes} for nodes in reader.batches())
        else:
            reader.value()


def _has_id(node: dict[str, Any]) -> bool:
    """Contexts commonly make "id" an alias. One that does not, ignores the key."""
    return "@id" in node or "id" in node


class _Reader:
    """Reads one JSON value after another, and holds only the text of the one at hand."""

    def __init__(self, blocks: Iterator[str], name: str, limit: int) -> None:
        self._blocks, self._name, self._limit = blocks, name, limit
        self._text, self._at, self._passed, self._lines = "", 0, 0, 0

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

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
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
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                self.take('"')
            key = self.value()
            self.take(":")
            yield key

    def batches(self) -> Iterator[list[Any]]:
        """The items of an array, some at a time."""
        items, start = [], self._passed + self._at
        for _ in self._members("[", "]"):
            items.append(self.value())
            if self._passed + self._at - start > _PIECE:
                yield items
                items, start = [], self._passed + self._at
        yield items

    def _members(self, opener: str, closer: str) -> Iterator[None]:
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
