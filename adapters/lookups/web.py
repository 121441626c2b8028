"""Searching pages: MediaWiki sites, Tavily and Google Custom Search."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from ...core.graph.lookup_results import Found, entry
from .connection import Connection, bare_words, first, listed, texts
from .lookup import Lookup, checked

_WIKI_QUERY = {"action": "query", "format": "json", "formatversion": 2}
_TAVILY_RESULTS = 20
_GOOGLE_PAGE, _GOOGLE_RESULTS = 10, 100


def mediawiki(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    if not (query := bare_words(text)):
        return
    continuation = {}
    while continuation is not None:
        reply = _wiki_search(connection, query, limit, continuation)
        yield [
            entry(
                connection.name,
                urljoin(connection.address, f"index.php?curid={page['pageid']:d}"),
                [page["title"], *texts(page.get("redirecttitle"))],
                first(page.get("snippet")),
            )
            for page in listed(reply["query"]["search"])
        ]
        continuation = reply.get("continue")


def _wiki_search(connection: Connection, query: str, limit: int, continuation: dict[str, Any]) -> Any:
    # Without srwhat, a wiki that lacks CirrusSearch searches titles only.
    search = {"list": "search", "srsearch": query, "srwhat": "text", "srlimit": limit, "srinfo": "totalhits"}
    return connection.get("", continuation | _WIKI_QUERY | search | {"srprop": "snippet|redirecttitle"})


def tavily(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    body = {"query": text, "max_results": min(limit, _TAVILY_RESULTS), "search_depth": "basic"}
    reply = connection.post("/search", body, {"authorization": f"Bearer {connection.keys['TAVILY_API_KEY']}"})
    yield [
        entry(connection.name, page["url"], texts(page.get("title")), first(page.get("content")))
        for page in listed(reply["results"])
    ]


def google(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    if not (query := bare_words(text)):
        return
    size = min(limit, _GOOGLE_PAGE)
    for start in range(1, _GOOGLE_RESULTS + 1, size):
        total, items = _google_search(connection, query, start, min(size, _GOOGLE_RESULTS + 1 - start))
        yield [entry(connection.name, it["link"], texts(it.get("title")), first(it.get("snippet"))) for it in items]
        if not items or start + size > total:
            return


def _google_search(connection: Connection, query: str, start: int, size: int) -> tuple[int, list[Any]]:
    params = {"cx": connection.keys["GOOGLE_CSE_CX"], "q": query, "start": start, "num": size}
    # As a parameter, the key would be written to logs, and could be carried along by a redirect.
    reply = connection.get("", params, {"x-goog-api-key": connection.keys["GOOGLE_API_KEY"]})
    return _whole(reply["searchInformation"]["totalResults"]), listed(reply.get("items", []))


@dataclass(frozen=True)
class WikiSearch(Lookup):
    def count(self, *phrases: str) -> int:
        query = _all_of(phrases)
        with self.connection.reading():
            return (
                _whole(_wiki_search(self.connection, query, 1, {})["query"]["searchinfo"]["totalhits"]) if query else 0
            )

    def size(self) -> int:
        """All pages. The count of articles leaves out those with no link, which a search does find."""
        with self.connection.reading():
            reply = self.connection.get("", _WIKI_QUERY | {"meta": "siteinfo", "siprop": "statistics"})
            return _whole(reply["query"]["statistics"]["pages"])


@dataclass(frozen=True)
class GoogleSearch(Lookup):
    def count(self, *phrases: str) -> int:
        query = _all_of(phrases)
        with self.connection.reading():
            return _google_search(self.connection, query, 1, 1)[0] if query else 0

    def size(self) -> int:
        return self.connection.options.google_cse_size


def _all_of(phrases: tuple[str, ...]) -> str:
    """A query for pages with all of the phrases. Empty if one has no words, and so occurs nowhere."""
    bare = dict.fromkeys(bare_words(checked(phrase)) for phrase in phrases)
    return " ".join(f'"{phrase}"' for phrase in bare) if all(bare) else ""


def _whole(count: int | str) -> int:
    if not str(count).isdecimal():
        raise ValueError(count)
    return int(count)
