"""Unpacks a file's bytes within the size limit, and recognises its syntax."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO, Literal, TypeVar, cast

from ..errors import InputError
from ..text.decoding import excerpt

MAX_SIZE = 256_000_000
# Brackets in Turtle and the OWL syntaxes. XML and JSON spend two levels on each, and may have twice as many.
MAX_NESTING = 128

Content = TypeVar("Content", bytes, str, bytes | str)
Family = Literal["turtle", "xml", "json", "ofn", "omn", "obo"]

_GZIP = b"\x1f\x8b"
_NOT_RDF = {b"PK\x03\x04": "a zip archive: unpack it first", b"%PDF-": "a PDF document, not RDF"}
HEAD_SIZE = 1 << 18
_COMMENTS = re.compile(r"(?:\s+|[#!][^\r\n]*)*+")
_HTML = re.compile(
    r"(?:\s+|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+html|html[\s>]|(?:head|body)>\s*<\w+[\s>].*</)", re.I | re.S
)
# A bare <name> could be a relative IRI in Turtle, so a tag shows itself by an attribute or by being closed.
_XML = re.compile(r"<[?!]|<[\w.:-]+\s+[\w.:-]+\s*=|<([\w.:-]+)>.*</\1>", re.S)
_STARTS: dict[Family, re.Pattern[str]] = {
    "xml": _XML,
    "json": re.compile(r'(?:\[\s*)?\{\s*(?:"|\}\s*\]?\s*$)|\[\s*\]\s*$'),
    "ofn": re.compile(r"(?:Prefix|Ontology)\s*\("),
    "omn": re.compile(r"(?:Prefix|Ontology|Class|ObjectProperty|DataProperty|Individual):(?:\s|<|$)"),
    "obo": re.compile(
        r"(?:format-version|data-version|ontology|default-namespace):\s|format-version:[0-9]"
        # A header may start with any tag, and Turtle with a prefixed name. Only OBO has stanzas.
        r"|(?:[\w-]+:.*\n(?:(?:[\w-]+:.*|!.*|[^\S\n]*)\n)*+)?\[(?:Term|Typedef|Instance)\]"
    ),
}
_LFS_POINTER = "version https://git-lfs"


def too_large(name: str, limit: int, when: str = "") -> InputError:
    size = f"{limit / 1e6:g} MB" if limit >= 1e6 else f"{limit} bytes"
    return InputError(f"is larger than the limit of {size}{when}. OWLSMITH_MAX_FILE_SIZE raises the limit.", name)


def too_deep(name: str, line: int | None, limit: int = MAX_NESTING) -> InputError:
    return InputError(f"is nested more than {limit} levels deep, which is the limit.", name, line)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def extension(name: str) -> str:
    """A file name's extension in lower case, looking through ``.gz``."""
    found = re.search(r"\.\w+$", name.lower().removesuffix(".gz"))
    return found[0] if found else ""


def unpacked(content: Content, name: str, limit: int) -> Content:
    """The content itself, or what it holds if it is gzipped. Never unpacks more than the limit."""
    if len(content) > limit:
        raise too_large(name, limit)
    if isinstance(content, str) or not content.startswith(_GZIP):
        return content
    try:
        inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise _damaged(name, error) from error
    if len(inner) > limit:
        raise too_large(name, limit, " once unpacked")
    return cast("Content", inner)


def unpacked_blocks(file: BinaryIO, name: str, size: int) -> Iterator[bytes]:
    """The content of a file that can seek, or what it holds if it is gzipped, a block at a time."""
    is_packed = file.read(len(_GZIP)) == _GZIP
    file.seek(0)
    try:
        yield from iter(partial((gzip.GzipFile(fileobj=file) if is_packed else file).read, size), b"")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _damaged(name, error) from error


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"is a damaged or incomplete gzip file ({error}).", name)


def head(content: bytes | str) -> str:
    """The start of a file, good enough to recognise it by."""
    return excerpt(content, HEAD_SIZE)


def family(content: bytes | str, name: str) -> Family:
    """Tell the syntaxes apart by how the content starts."""
    for signature, kind in _NOT_RDF.items():
        if isinstance(content, bytes) and content.startswith(signature):
            raise InputError(f"is {kind}.", name)
    text = head(content)
    if not text.strip() and len(content) <= HEAD_SIZE:
        raise InputError("is empty.", name)
    if _HTML.match(text):
        raise InputError("is an HTML page, not RDF. Use the page's raw or download link.", name)
    if text.startswith(_LFS_POINTER):
        raise InputError("is a Git LFS pointer, not the file itself. Run `git lfs pull`.", name)
    comments = _COMMENTS.match(text)
    start = comments.end() if comments else 0
    for found, pattern in _STARTS.items():
        if pattern.match(text, start):
            return found
    # Broken JSON can start like TriG, and is better explained by the JSON parser.
    if extension(name) in (".json", ".jsonld") and text.startswith("{", start):
        return "json"
    return "obo" if extension(name) == ".obo" and re.match(r"[\w-]+:\s", text[start:]) else "turtle"
