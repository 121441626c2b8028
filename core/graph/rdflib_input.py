"""An rdflib graph as the text of a file, which is the form that inputs are read and checkpointed in."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeGuard

from ..errors import InputError
from ..rdf.prefixes import check_prefixes
from ..rdf.quads import legal_iri
from ..rdf.terms import Term, iri, is_literal, literal
from .blank_labels import Row, canonical_rows

if TYPE_CHECKING:
    import rdflib


def is_rdflib_graph(value: object) -> "TypeGuard[rdflib.Graph]":
    """Whoever has a graph has imported rdflib, so a run that is given none does not wait for that import."""
    return isinstance(value, getattr(sys.modules.get("rdflib"), "Graph", ()))


def as_inline_file(graph: "rdflib.Graph") -> dict[str, str]:
    """The graph as ``{name, content}``. Equal graphs give the same text, whatever their order and blank node labels.

    Literals keep the lexical form that rdflib holds, and a dataset keeps the names of its graphs.
    """
    rows = canonical_rows(tuple(map(_term, row)) for row in _rows(graph))
    declarations = (f"@prefix {name}: <{space}> .\n" for name, space in _prefixes(graph, rows).items())
    statements = (f"{g[0]} {{ {s} {p} {o} }}\n" if g else f"{s} {p} {o} .\n" for s, p, o, *g in rows)
    content = "".join((*declarations, *statements))
    name = f"graph-{sha256(content.encode(errors='surrogatepass')).hexdigest()[:8]}"
    return {"name": f"{name}.trig" if any(row[3:] for row in rows) else f"{name}.ttl", "content": content}


def _rows(graph: "rdflib.Graph") -> Iterator[tuple[Any, ...]]:
    import rdflib
    from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

    if isinstance(graph, rdflib.ConjunctiveGraph):
        for (s, p, o), holders in graph.store.triples((None, None, None)):
            for name in (holder.identifier for holder in holders if holder is not None):
                is_named = isinstance(name, rdflib.URIRef) and name != DATASET_DEFAULT_GRAPH_ID
                yield (s, p, o, name) if is_named else (s, p, o)
    else:
        yield from graph


def _term(node: Any) -> Term:
    import rdflib

    if isinstance(node, rdflib.Literal):
        # RDF makes no difference between "a" and "a"^^xsd:string, but pySHACL does, so the spelling is kept.
        plain = literal(str(node), language=node.language)
        return f"{plain}^^{iri(legal_iri(node.datatype))}" if node.datatype else plain
    if isinstance(node, rdflib.URIRef):
        return iri(legal_iri(node))
    if isinstance(node, rdflib.BNode):
        return f"_:{node}"
    raise InputError(f"holds a {type(node).__name__}, which is not an IRI, a blank node or a literal.", "rdflib graph")


def _prefixes(graph: "rdflib.Graph", rows: Iterable[Row]) -> dict[str, str]:
    """The graph's own prefixes. Of the thirty that rdflib binds in every graph, only those that it uses."""
    import rdflib

    preset = {name: str(space) for name, space in rdflib.Graph().namespaces()}
    terms = {term.rpartition("^^")[2] if is_literal(term) else term for row in rows for term in row}
    bound: dict[str, str] = {}
    for name, space in sorted((name, str(space)) for name, space in graph.namespaces()):
        if preset.get(name) != space or any(term.startswith(f"<{space}") for term in terms):
            # Where a file's prefix is one of the thirty, rdflib has put a 1 after it.
            stem = name.removesuffix("1")
            with suppress(InputError):
                check_prefixes({name: space})
                bound[stem if stem in preset and stem not in bound else name] = space
    return bound
