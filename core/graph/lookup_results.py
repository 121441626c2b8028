"""The results of outside lookup services, and the Normalized Google Distance (arXiv cs/0412098) over their counts."""

import html
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from ..errors import InputError

# Only tags that HTML has, as a definition may well hold "<5 mm" or "List<T>".
_INLINE = re.compile(r"</?(?:a|b|code|em|font|i|mark|small|span|strong|su[bp]|tt|u)(?:\s[^<>]*)?>", re.I)
_BLOCK = re.compile(r"</?(?:br|div|h[1-6r]|img|li|[ou]l|p|pre|table|t[dhr])(?:\s[^<>]*)?/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


@dataclass(frozen=True)
class Found:
    """One entry of an outside service, in plain text. ``id`` is an IRI or a URL, and ``url`` a page about it."""

    service: str
    id: str
    label: str
    description: str = ""
    synonyms: tuple[str, ...] = ()
    url: str = ""


class LookupFailed(InputError):
    """A service gave no usable answer. ``source`` is its name."""


class SearchProvider(Protocol):
    def search(self, text: str, limit: int = 5) -> list[Found]: ...

    def count(self, *phrases: str) -> int:
        """How many documents hold all of the phrases."""
        ...

    def size(self) -> int:
        """How many documents there are."""
        ...


def one_line(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return _BLANK.sub(" ", text).strip()


def plain(markup: str) -> str:
    """
    >>> plain('the <span class="searchmatch">heart</span> &amp; vessels<br>of <5 mm')
    'the heart & vessels of <5 mm'
    """
    bare = _BLOCK.sub(" ", _INLINE.sub("", markup))
    return one_line(_ENTITY.sub(lambda entity: html.unescape(entity[0]), bare))


def entry(service: str, id: str, names: Iterable[str], description: str = "", url: str = "") -> Found:
    """The first name is the label, and the others are synonyms."""
    address = one_line(id)
    label, *synonyms = [*dict.fromkeys(filter(None, map(plain, names)))] or [address]
    return Found(service, address, label, plain(description), tuple(synonyms), one_line(url) or address)


def normalised_google_distance(x: str, y: str, provider: SearchProvider) -> float | None:
    """0 for phrases that always occur together, infinity for those that never do, None if one does not occur."""
    fewer, more = sorted((provider.count(x), provider.count(y)))
    if fewer == 0:
        return None
    # The counts of a search engine are estimates, and can give a pair more hits than one of its halves.
    both = min(provider.count(x, y), fewer)
    if both == 0:
        return math.inf
    size = provider.size()
    if size < more:
        raise InputError(f"the index cannot hold {size:,} documents, as one of the phrases is in {more:,}.")
    return 0.0 if both == more else math.log(more / both) / math.log(size / fewer)
