"""One entry point for every RDF and OWL syntax. It reads no file and opens no connection."""

import re
from urllib.parse import quote

from ..errors import InputError
from .content import MAX_SIZE, decoded, family, line_at, unpacked
from .document import Dataset, Document
from .graph import Graph
from .quads import legal_iri
from .read_jsonld import Fetch, read_json_ld
from .read_owl import OWL_XML_ROOT, read_owl, read_owl_xml
from .read_turtle import read_turtle
from .read_xml import attributes, read_rdf_xml, xml_root

# Stands for the folder of a file that declares no base. The domain is reserved, so it is nobody's.
LOCAL_BASE = "https://local.example/"


def parse(
    content: bytes | str,
    name: str,
    base: str | None = None,
    *,
    scope: str = "b",
    fetch: Fetch | None = None,
    max_size: int = MAX_SIZE,
) -> Document:
    """Read one file into one graph. ``name`` is for messages, and ``fetch`` gets remote JSON-LD contexts.

    >>> list(parse("<#a> <#knows> [] .", "/any/folder/people.ttl").graph)
    [('<https://local.example/people.ttl#a>', '<https://local.example/people.ttl#knows>', '_:b1')]
    """
    dataset = parse_quads(content, name, base, scope=scope, fetch=fetch, max_size=max_size)
    return Document(name, Graph(quad[:3] for quad in dataset.quads), dataset.prefixes, dataset.typed_strings)


def parse_quads(
    content: bytes | str,
    name: str,
    base: str | None = None,
    *,
    scope: str = "b",
    fetch: Fetch | None = None,
    max_size: int = MAX_SIZE,
) -> Dataset:
    """As ``parse``, keeping the names of graphs."""
    content = unpacked(content, name, max_size)
    if isinstance(content, str):
        _check_unicode(content, name)
    base = legal_iri(base) if base else local_base(name)
    match family(content, name):
        case "turtle":
            return read_turtle(decoded(content, name), name, base, scope)
        case "json":
            return read_json_ld(decoded(content, name), name, base, scope, fetch, max_size)
        case "xml":
            root = xml_root(content, name)
            is_owl_xml = root.tag == OWL_XML_ROOT and not any(key.endswith("}about") for key, _ in attributes(root))
            return (read_owl_xml if is_owl_xml else read_rdf_xml)(root, name, base, scope)
        case syntax:
            return read_owl(decoded(content, name), syntax, name, base, scope)


def local_base(name: str) -> str:
    file_name = re.sub(r"(?i)\.gz$", "", re.split(r"[/\\]", name)[-1])
    return LOCAL_BASE + quote(file_name, errors="replace")


def _check_unicode(text: str, name: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("holds half of a UTF-16 surrogate pair.", name, line_at(text, error.start)) from error
