"""A run's Turtle, as pages of text and as a graph to browse."""

from functools import cached_property
from itertools import chain
from typing import Any

from ...core.rdf.document import Document
from ...core.rdf.graph import Graph
from ...core.rdf.parse import parse
from .neighbourhood import Neighbourhoods, shortened

PAGE_LINES = 400
_LONGEST_LINE = 2000


class RunData:
    def __init__(self, turtle: str) -> None:
        self._turtle = turtle

    @cached_property
    def graph(self) -> Neighbourhoods:
        return Neighbourhoods(parse(self._turtle, "data.ttl") if self._turtle.strip() else Document("", Graph()))

    @cached_property
    def _lines(self) -> list[str]:
        return self._turtle.removesuffix("\n").split("\n")

    def page(self, number: int) -> dict[str, Any]:
        pages = -(-len(self._lines) // PAGE_LINES)
        number = min(number, pages - 1)
        lines = self._lines[number * PAGE_LINES : (number + 1) * PAGE_LINES]
        shown = [shortened(line, _LONGEST_LINE) for line in lines]
        where = {"page": number, "pages": pages, "first": number * PAGE_LINES + 1, "total": len(self._lines)}
        return where | {"lines": shown}

    def find(self, words: str, after: int) -> dict[str, Any] | None:
        """The page of the next line below `after` that holds the words. From the end it goes on at the top."""
        wanted, after = words.casefold(), min(after, len(self._lines))
        order = chain(range(after, len(self._lines)), range(after))
        at = next((at for at in order if wanted in self._lines[at].casefold()), None)
        return None if at is None else self.page(at // PAGE_LINES) | {"hit": at + 1}
