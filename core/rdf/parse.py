"""One entry point for every RDF and OWL syntax. It reads no file and opens no connection."""

from ..errors import InputError
from ..text.decoding import decoded
from .content import MAX_SIZE, family, line_at, unpacked
from .document import Dataset, Document
from .graph import Graph
from .quads import legal_iri
from .read_jsonld import Fetch, read_json_ld
from .read_obo import read_obo
from .read_owl import OWL_XML_ROOT, read_owl, read_owl_xml
from .read_turtle import read_turtle
from .read_xml import attributes, read_rdf_xml, xml_root
from .relative_iris import LOCAL_BASE, Location, path_of

__all__ = ["LOCAL_BASE", "parse", "parse_quads"]


def parse(
    content: bytes | str,
    name: str,
    base: str | Location | None = None,
    *,
    scope: str = "b",
    fetch: Fetch | None = None,
    max_size: int = MAX_SIZE,
) -> Document:
    """Parse RDF, OWL or OBO into one graph. The syntax is recognised from the content.

    Args:
        content: The file's bytes, which may be gzipped, or its text.
        name: The file's name, for errors. With no ``base``, it is also the file's location.
        base: What relative IRIs resolve against.
        scope: The start of each blank node's label. Files that must share none need different scopes.
        fetch: Gives a remote JSON-LD context by its URL. Without it, a file that needs one is refused.
        max_size: The most bytes to accept, also once unpacked.

    Returns:
        The triples of all the file's graphs, with literals as they were written, and its prefixes.

    Raises:
        InputError: The content is malformed, is no known syntax, or passes a limit on size or nesting.

    >>> list(parse("<#a> <#knows> [] .", "people.ttl").graph)
    [('<https://local.example/people.ttl#a>', '<https://local.example/people.ttl#knows>', '_:b1')]
    """
    dataset = parse_quads(content, name, base, scope=scope, fetch=fetch, max_size=max_size)
    return Document(name, Graph(quad[:3] for quad in dataset.quads), dataset.prefixes, dataset.typed_strings)


def parse_quads(
    content: bytes | str,
    name: str,
    base: str | Location | None = None,
    *,
    scope: str = "b",
    fetch: Fetch | None = None,
    max_size: int = MAX_SIZE,
) -> Dataset:
    """Parse RDF, OWL or OBO, keeping the names of graphs. The arguments and errors are those of ``parse``.

    Returns:
        Each quad once, in reading order, with None for the default graph; and the file's prefixes.
    """
    content = unpacked(content, name, max_size)
    if isinstance(content, str):
        _check_unicode(content, name)
    if base and isinstance(base, str):
        return _read(content, name, legal_iri(base), scope, fetch, max_size)
    location = base if isinstance(base, Location) else Location(path_of(name))
    located = (lambda url: fetch(location.address(url))) if fetch else None
    return location.resolved(_read(content, name, location.base, scope, located, max_size))


def _read(content: bytes | str, name: str, base: str, scope: str, fetch: Fetch | None, max_size: int) -> Dataset:
    match family(content, name):
        case "turtle":
            return read_turtle(decoded(content, name), name, base, scope)
        case "json":
            return read_json_ld(decoded(content, name), name, base, scope, fetch, max_size)
        case "xml":
            root = xml_root(content, name)
            is_owl_xml = root.tag == OWL_XML_ROOT and not any(key.endswith("}about") for key, _ in attributes(root))
            return (read_owl_xml if is_owl_xml else read_rdf_xml)(root, name, base, scope)
        case "obo":
            return read_obo(decoded(content, name), name, base, scope)
        case syntax:
            return read_owl(decoded(content, name), syntax, name, base, scope)


def _check_unicode(text: str, name: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError("holds half of a UTF-16 surrogate pair.", name, line_at(text, error.start)) from error
