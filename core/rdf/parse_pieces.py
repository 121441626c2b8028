"""Parses a file of any size a piece at a time, to the same terms as `parse_quads` gives, but for blank node labels."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from ..errors import InputError
from ..text.decoding import decoded_blocks
from .content import HEAD_SIZE, extension, family, too_large
from .document import Dataset
from .json_pieces import json_pieces
from .parse import parse_quads
from .read_jsonld import Fetch, read_json_ld_pieces
from .read_turtle import read_turtle_pieces
from .read_xml import opens_with_rdf, read_rdf_xml, xml_pieces
from .relative_iris import Location
from .terms import Term

BLOCK = 1 << 20  # bytes
# Opens the file anew, and gives its unpacked content in blocks.
OpenBlocks = Callable[[], Iterator[bytes]]

_BLOCKS_READ_WHOLE = 2
_MADE_UP = re.compile(r"_:[1-9a-f][0-9a-f]{19,31}")  # pyoxigraph's label for a node that has none: 128 random bits
_PLAIN = re.compile(r"_:\w+", re.ASCII)


def parse_pieces(open_blocks: OpenBlocks, name: str, location: Location, fetch: Fetch, limit: int) -> Iterator[Dataset]:
    """The quads of a file in reading order, in datasets of some thousands. One may come again in a later piece.

    A small file is one piece. So is a file in OBO, in an OWL syntax or in N3 beyond Turtle, which may not be longer
    than `limit` bytes.
    """
    start = [*islice(open_blocks(), _BLOCKS_READ_WHOLE + 1)]
    is_large, base, labels = len(start) > _BLOCKS_READ_WHOLE, location.base, _BlankLabels()
    syntax = family(b"".join(start), name) if is_large else None

    def text() -> Iterator[str]:
        return decoded_blocks(open_blocks(), name)

    if syntax == "turtle" and (extension(name) != ".n3" or _parses(read_turtle_pieces(text(), name, base, "b"))):
        pieces = read_turtle_pieces(text(), name, base, labels.of)
    elif syntax == "xml" and opens_with_rdf(b"".join(start)[:HEAD_SIZE]):
        pieces = (read_rdf_xml(root, name, base, labels.of) for root in xml_pieces(open_blocks(), name))
    elif syntax == "json":
        context = cache(lambda url: fetch(location.address(url)))
        pieces = read_json_ld_pieces(json_pieces(text, name, limit), name, base, labels.of, context, limit)
    else:
        yield parse_quads(_whole(open_blocks(), name, limit), name, location, fetch=fetch, max_size=limit)
        return
    del start
    yield from map(location.resolved, pieces)


def _parses(pieces: Iterator[Dataset]) -> bool:
    try:
        deque(pieces, maxlen=0)
    except InputError:
        return False
    return True


def _whole(blocks: Iterator[bytes], name: str, limit: int) -> bytes:
    content = bytearray()
    for block in blocks:
        content += block
        if len(content) > limit:
            raise too_large(name, limit)
    return bytes(content)


class _BlankLabels:
    """Labels that hold across pieces, are the same in every run, and are legal in every syntax.

    A label of the file's own is respelt. Only one that the parser made up has to be remembered.
    """

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def of(self, written: str) -> Term:
        if _MADE_UP.fullmatch(written):
            return f"_:b{self._numbers.setdefault(int(written[2:], 16), len(self._numbers) + 1)}"
        return f"_:b_{written[2:]}" if _PLAIN.fullmatch(written) else f"_:x{written[2:].encode().hex()}"
