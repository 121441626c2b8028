"""Searching one service, page by page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from ...core.errors import InputError
from ...core.graph.lookup_results import Found, one_line
from .connection import Connection

MAX_TEXT = 256  # GitHub's limit. Wikipedia's is 300.
MAX_LIMIT = 200
_MAX_PAGES = 10

# Given the text and how many entries are wanted. A page is asked for only when the one before was not enough.
Pages = Callable[[Connection, str, int], Iterator[list[Found]]]


@dataclass(frozen=True)
class Lookup:
    connection: Connection
    pages: Pages

    @property
    def name(self) -> str:
        return self.connection.name

    @property
    def summary(self) -> str:
        return self.connection.service.summary

    @property
    def hosts(self) -> tuple[str, ...]:
        return self.connection.service.hosts(self.connection.settings)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.connection.service.variables

    def search(self, text: str, limit: int = 5) -> list[Found]:
        """The best entries, each once. Raises LookupFailed if the service gives no usable answer."""
        text = checked(text, limit)
        found: dict[str, Found] = {}
        with self.connection.reading():
            for page in islice(self.pages(self.connection, text, limit), _MAX_PAGES):
                for each in page:
                    found.setdefault(each.id, each)
                if len(found) >= limit:
                    break
        return [*found.values()][:limit]


def checked(text: str, limit: int = 1) -> str:
    text = one_line(text)
    if not 0 < len(text) <= MAX_TEXT:
        raise InputError(f"the text to look up must have 1 to {MAX_TEXT} characters, and has {len(text):,}.")
    if not 0 < limit <= MAX_LIMIT:
        raise InputError(f"the limit must be from 1 to {MAX_LIMIT}.")
    return text
