"""Reading XML safely, and RDF/XML from it.

lxml deals with encodings and entities, which pyoxigraph's XML reader does only in part.
"""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, cast
from xml.sax.saxutils import escape

import pyoxigraph as ox
from lxml import etree

from ..errors import InputError
from .content import MAX_NESTING, too_deep
from .document import Dataset
from .quads import SPELT_OUT, Collector, Scope, explained
from .vocabulary import RDF

Element = etree._Element  # lxml's only name for the class

_RDF = f"{{{RDF}}}"
# RDF/XML, section 6.1.4: old documents may write these without a namespace.
_BARE = ("about", "ID", "resource", "parseType", "type")
_REFERENCES = (f"{_RDF}about", f"{_RDF}resource")
_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
    # Only so that a namespace may be an IRI, which libxml2 calls an invalid URI. Other errors are raised from the log.
    "recover": True,
}


def xml_root(content: bytes | str, name: str) -> Element:
    """Parse XML with internal entities only, within libxml2's limits on depth and expansion."""
    # Text has outlived its declaration of an encoding.
    parser = etree.XMLParser(encoding="utf-8" if isinstance(content, str) else None, **_OPTIONS)
    try:
        root = etree.fromstring(content.encode() if isinstance(content, str) else content, parser)
    except etree.XMLSyntaxError:
        root = None
    _raise_first(parser.error_log, name)
    if root is None:
        raise InputError("is XML with no content.", name)
    return root


def opens_with_rdf(start: bytes) -> bool:
    """Whether the start of a file shows rdf:RDF as its root, so that `xml_pieces` can divide it."""
    parser: Any = etree.XMLPullParser(events=("start",), **_OPTIONS)
    try:
        parser.feed(start)
    except etree.XMLSyntaxError:
        return False
    return next((element.tag for _, element in parser.read_events()), None) == f"{_RDF}RDF"


def xml_pieces(blocks: Iterable[bytes], name: str) -> Iterator[Element]:
    """Copies of the root rdf:RDF, each with the descriptions that one more block of the file completes."""
    parser: Any = etree.XMLPullParser(events=("start",), tag=f"{_RDF}RDF", **_OPTIONS)
    root: Any = None
    try:
        for block in blocks:
            parser.feed(block)
            _raise_first(parser.feed_error_log, name)
            opened = [element for _, element in parser.read_events()]
            root = opened[0] if root is None and opened else root
            if root is not None and len(root) > 1:
                piece = etree.Element(root.tag, dict(root.attrib), root.nsmap)
                piece.extend(root[:-1])  # the last may still be open
                yield piece
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _refusal(error.msg, name, error.lineno or 0) from error
    _raise_first(parser.feed_error_log, name)
    if root is not None:
        yield root


def _raise_first(log: Any, name: str) -> None:
    for error in log:
        if error.level_name != "WARNING" and error.type_name != "WAR_NS_URI":
            raise _refusal(error.message.strip(), name, error.line)


def attributes(element: Element) -> list[tuple[str, str]]:
    return cast("list[tuple[str, str]]", element.items())


def line_of(element: Element) -> int | None:
    return cast("int | None", element.sourceline)


def line_reached(root: Element, start: bytes) -> int | None:
    """The user's line for the last element that opens in the start of ``root``, as we serialised it."""
    opened = start.count(b"<") - start.count(b"</")
    return line_of(next(islice(root.iter(), max(opened - 1, 0), None)))


def _refusal(message: str, name: str, line: int) -> InputError:
    if re.search(r"amplification|entity reference loop|entity nesting", message, re.I):
        return InputError("its XML entities expand beyond the limit (an entity bomb).", name, line)
    if "xmlParseEntityRef" in message or "EntityRef: expecting" in message:
        message = "an & must be written &amp;"
    if "Excessive depth" in message:
        return too_deep(name, line, 2 * MAX_NESTING)
    if "XML_PARSE_HUGE" in message:
        return InputError("holds a single value larger than the limit of 10 MB.", name, line)
    if re.match(r"Entity '.*' not defined", message):
        message += ". Define it in the DOCTYPE; external entities are never read"
    return InputError(f"XML syntax error: {message}.", name, line)


def read_rdf_xml(root: Element, name: str, base: str, scope: Scope) -> Dataset:
    if str(RDF) not in root.nsmap.values():
        cause = f"is XML, but neither RDF/XML nor OWL/XML: its root element is <{root.tag.rpartition('}')[2]}>."
        raise InputError(cause, name, line_of(root))
    prefixes = _normalise(root)
    xml = etree.tostring(root, encoding="utf-8")
    collector = Collector(name, base, scope)
    try:
        collector.add(ox.parse(xml, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True))
    except SyntaxError as error:
        raise InputError(f"not valid RDF/XML: {explained(error)}.", name, _line_of_error(root, xml, base)) from error
    return collector.dataset(prefixes)


def _normalise(root: Element) -> dict[str, str]:
    """Rewrite legal forms that pyoxigraph refuses or misreads, and return the declared prefixes."""
    prefixes: dict[str, str] = {}
    pending = [root]
    while pending:
        element = pending.pop()
        for attribute, value in attributes(element):
            if attribute[0] != "{":
                # Others, such as the cid of an alignment's cell, mean nothing in RDF.
                del element.attrib[attribute]
                if attribute in _BARE:
                    element.set(f"{_RDF}{attribute}", value)
            elif attribute == f"{_RDF}datatype" and value.endswith("#string"):
                element.set(attribute, f"{value}{SPELT_OUT}")
            elif attribute in _REFERENCES and value != value.strip():
                element.set(attribute, value.strip())
        if element.get(f"{_RDF}parseType") not in (None, "Resource", "Collection"):
            _flatten_literal(element)
        pending.extend(reversed(element))
    for _, (prefix, namespace) in etree.iterwalk(root, events=("start-ns",)):  # pyright: ignore
        if namespace:
            prefixes.setdefault(prefix or "", namespace)
    return prefixes


def _flatten_literal(element: Element) -> None:
    """Give an XML literal its specified form. pyoxigraph copies every namespace in scope into it."""
    parts = [escape(element.text or "")]
    for child in element:
        try:
            xml = etree.tostring(child, method="c14n", exclusive=True, with_tail=False)
        except etree.C14NError:  # pyright: ignore[reportAttributeAccessIssue]
            xml = etree.tostring(child, encoding="utf-8", with_tail=False)  # a namespace that is no absolute URI
        parts += xml.decode(), escape(child.tail or "")
    del element[:], element.attrib[f"{_RDF}parseType"]
    element.text = "".join(parts)
    element.set(f"{_RDF}datatype", f"{RDF}XMLLiteral")


class _TagByTag(io.BytesIO):
    """Hands out no more than one tag at a time, so that its position shows where a parser stopped."""

    def __init__(self, xml: bytes) -> None:
        super().__init__(xml)
        self._xml = xml

    def read(self, size: int | None = -1) -> bytes:
        rest_of_tag = self._xml.find(b">", self.tell()) + 1 - self.tell()
        return super().read(min(size, rest_of_tag) if size and size > 0 else size)


def _line_of_error(root: Element, xml: bytes, base: str) -> int | None:
    """pyoxigraph gives no position in RDF/XML, so read again slowly and see which element it stops at."""
    source = _TagByTag(xml)
    try:
        for _ in ox.parse(source, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True):
            pass
    except SyntaxError:
        return line_reached(root, xml[: source.tell()])
    return None
