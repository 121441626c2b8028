"""Triples as text. The same triples in the same order give the same bytes, and read back exactly."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, islice

import pyoxigraph as ox

from ..errors import InputError
from .content import extension
from .document import Dataset, Quad
from .prefixes import Prefixes
from .terms import Term, Triple
from .vocabulary import XSD
from .write_jsonld import write_json_ld, write_json_ld_pieces, write_json_ld_quads
from .write_turtle import write_trig, write_trig_pieces, write_turtle
from .write_xml import write_rdf_xml, write_rdf_xml_pieces

SYNTAXES = {
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".nq": "nquads",
    ".trig": "trig",
    ".n3": "n3",
    ".rdf": "rdfxml",
    ".owl": "rdfxml",
    ".xml": "rdfxml",
    ".jsonld": "jsonld",
    ".json": "jsonld",
}

# A prefix from one syntax need not be legal in another. These are legal in all.
_PREFIX = re.compile(r"(?:[A-Za-z][A-Za-z0-9_-]*)?")


def _write_lines(triples: Iterable[Triple], _: Prefixes, typed_strings: Collection[Term]) -> str:
    typed = f"^^{XSD.string}"
    return "".join(f"{s} {p} {o}{typed if o in typed_strings else ''} .\n" for s, p, o in dict.fromkeys(triples))


def _write_quad_lines(quads: Iterable[Quad], _: Prefixes, typed_strings: Collection[Term]) -> str:
    typed = f"^^{XSD.string}"
    return "".join(
        f"{s} {p} {o}{typed if o in typed_strings else ''}{f' {graph}' if graph else ''} .\n"
        for s, p, o, graph in dict.fromkeys(quads)
    )


def _is_valid_iri(namespace: str) -> bool:
    """Parsers that tolerate a faulty IRI in full can still refuse it as a prefixed name."""
    try:
        ox.NamedNode(namespace)
    except ValueError:
        return False
    return True


# With only a default graph to write, Turtle is TriG and N3, and N-Triples is N-Quads.
_WRITERS: dict[str, Callable[[Iterable[Triple], Prefixes, Collection[Term]], str]] = {
    "turtle": write_turtle,
    "trig": write_turtle,
    "n3": write_turtle,
    "ntriples": _write_lines,
    "nquads": _write_lines,
    "rdfxml": write_rdf_xml,
    "jsonld": write_json_ld,
}
_QUAD_WRITERS = {"trig": write_trig, "nquads": _write_quad_lines, "jsonld": write_json_ld_quads}
QUAD_SYNTAXES = tuple(_QUAD_WRITERS)


def syntax_for(filename: str) -> str:
    """The syntax that a file's extension asks for.

    >>> syntax_for("Data.TTL.gz")
    'turtle'
    """
    syntax = SYNTAXES.get(extension(filename))
    if syntax is None:
        raise InputError(
            f"the extension names no RDF syntax. Use {', '.join(SYNTAXES)}, each with or without .gz.", filename
        )
    return syntax


def serialise(
    triples: Iterable[Triple],
    syntax: str = "turtle",
    prefixes: Mapping[str, str] | None = None,
    typed_strings: Collection[Term] = (),
    comment_on: Callable[[Term], str] | None = None,
) -> str:
    """Write triples as text, which reads back as exactly the same terms.

    Args:
        triples: N-Triples terms, or a ``Graph``. The same order gives the same bytes.
        syntax: turtle, trig, n3, ntriples, nquads, rdfxml or jsonld.
        prefixes: Namespaces by prefix. Only those that are used are declared.
        typed_strings: The strings to spell with ``^^xsd:string``.
        comment_on: For Turtle, TriG and N3: the text to write at the end of each line that has an IRI, or "".

    Returns:
        The whole document.

    Raises:
        InputError: The syntax is unknown, or it is RDF/XML and cannot hold one of the properties or characters.
    """
    if syntax not in _WRITERS:
        raise InputError(f'there is no syntax "{syntax}". Choose from {", ".join(_WRITERS)}.')
    if _WRITERS[syntax] is write_turtle:
        return write_turtle(triples, legal_prefixes(prefixes or {}), frozenset(typed_strings), comment_on)
    return _WRITERS[syntax](triples, legal_prefixes(prefixes or {}), frozenset(typed_strings))


def serialise_quads(
    quads: Iterable[Quad],
    syntax: str = "trig",
    prefixes: Mapping[str, str] | None = None,
    typed_strings: Collection[Term] = (),
) -> str:
    """As ``serialise``, with named graphs. A syntax that would lose their names is refused if there are any."""
    if syntax in _QUAD_WRITERS:
        return _QUAD_WRITERS[syntax](quads, legal_prefixes(prefixes or {}), frozenset(typed_strings))
    quads = list(quads)
    _check_graphs(quads, syntax)
    return serialise((quad[:3] for quad in quads), syntax, prefixes, typed_strings)


def serialise_pieces(pieces: Iterator[Dataset], syntax: str) -> Iterator[str]:
    """As ``serialise_quads``, for a document that comes in pieces. It is written with the prefixes of the first.

    Where there are several pieces, blank nodes keep their labels, which must be legal in the syntax.
    """
    first, *second = [*islice(pieces, 2)] or [Dataset(())]
    if not second:
        yield serialise_quads(first.quads, syntax, first.prefixes, first.typed_strings)
        return

    def checked() -> Iterator[Dataset]:
        for piece in chain([first], second, pieces):
            _check_graphs(piece.quads, syntax)
            yield piece

    prefixes = legal_prefixes(first.prefixes)
    if _WRITERS[syntax] is _write_lines:
        yield from (_write_quad_lines(piece.quads, prefixes, piece.typed_strings) for piece in checked())
    else:
        writer = {"rdfxml": write_rdf_xml_pieces, "jsonld": write_json_ld_pieces}.get(syntax, write_trig_pieces)
        yield from writer(checked(), prefixes)


def _check_graphs(quads: Iterable[Quad], syntax: str) -> None:
    if syntax in _WRITERS and syntax not in _QUAD_WRITERS and any(quad[3] for quad in quads):
        raise InputError(f"{syntax} cannot hold named graphs. Use TriG (.trig), N-Quads (.nq) or JSON-LD (.jsonld).")


def legal_prefixes(prefixes: Mapping[str, str]) -> Prefixes:
    return Prefixes({name: to for name, to in prefixes.items() if _PREFIX.fullmatch(name) and _is_valid_iri(to)})
