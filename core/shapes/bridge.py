"""Our terms and graphs as rdflib's, read-only and without copying, for pySHACL to work on."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import rdflib
from rdflib.paths import Path
from rdflib.plugins.sparql.evaluate import evalQuery
from rdflib.plugins.sparql.processor import SPARQLResult

from ..rdf.terms import Term, datatype, iri, is_blank, is_iri, language, literal, text
from ..rdf.vocabulary import RDFS, XSD
from .queries import prepare
from .view import View

Node = rdflib.URIRef | rdflib.BNode | rdflib.Literal

_TURN = threading.RLock()


@contextmanager
def rdflib_alone() -> Iterator[None]:
    """Use rdflib one thread at a time, and quietly.

    Its SPARQL parser and its prepared queries keep state. It also logs a traceback or warns for each ill-typed
    literal, which here is a result to report.
    """
    logger, thread = logging.getLogger("rdflib.term"), threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    with _TURN, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"(rdflib|pyshacl)\b")
        logger.addFilter(from_elsewhere)
        try:
            yield
        finally:
            logger.removeFilter(from_elsewhere)


@lru_cache(maxsize=1 << 16)
def to_node(term: Term) -> Node:
    written = text(term)
    if is_iri(term):
        return rdflib.URIRef(written)
    if is_blank(term):
        return rdflib.BNode(written)
    tag, kind = language(term), datatype(term)
    read = rdflib.Literal(written, datatype=None if tag or kind == XSD.string else text(kind), normalize=False)
    # Even when told not to normalise, the constructor rewrites the spaces of an xsd:token. It also refuses
    # language tags that a lenient parser lets through.
    exact = str.__new__(rdflib.Literal, written)
    exact._language, exact._datatype, exact._value, exact._ill_typed = tag, read.datatype, read.value, read.ill_typed
    return exact


def to_term(node: Any) -> Term:
    kind = type(node)
    if kind is rdflib.Literal:
        return literal(str(node), iri(node.datatype) if node.datatype else None, node.language)
    return f"_:{node}" if kind is rdflib.BNode else f"<{node}>"


class Bridge(rdflib.Graph):
    """Every way of reading an rdflib graph goes through ``triples``. The other methods are short cuts."""

    def __init__(self, view: View) -> None:
        super().__init__(identifier="urn:owlsmith:view", bind_namespaces="none")
        self._view = view

    def triples(self, triple: Any) -> Any:
        s, p, o = triple
        if isinstance(p, Path):
            return ((start, p, end) for start, end in p.eval(self, s, o))
        found = self._view.match(*(None if node is None else to_term(node) for node in triple))
        return ((to_node(s), to_node(p), to_node(o)) for s, p, o in found)

    def objects(self, subject: Any = None, predicate: Any = None, unique: bool = False) -> Any:
        if subject is None or type(predicate) is not rdflib.URIRef:
            return super().objects(subject, predicate, unique)
        return map(to_node, self._view.objects(to_term(subject), to_term(predicate)))

    def transitive_objects(self, subject: Any, predicate: Any, remember: Any = None) -> Any:
        if to_term(predicate) != RDFS.subClassOf:
            return super().transitive_objects(subject, predicate, remember)
        return map(to_node, self._view.ancestors(to_term(subject)))

    def query(self, query_object: Any, *_: Any, initBindings: Any = None, **__: Any) -> SPARQLResult:  # pyright: ignore[reportIncompatibleMethodOverride]
        """pySHACL sends the same text for every focus node, and it is parsed once."""
        return SPARQLResult(evalQuery(self, prepare(query_object.strip()), initBindings))

    def __len__(self) -> int:
        return sum(1 for _ in self._view.match())

    def __bool__(self) -> bool:
        return True
