"""Our terms and graphs as rdflib's, read-only and without copying, for its SPARQL engine to work on."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Protocol

import rdflib
from rdflib.paths import MulPath, Path

from ..rdf.literals import compare
from ..rdf.terms import Term, Triple, datatype, iri, is_blank, is_iri, language, literal, text
from ..rdf.traversal import reachable
from ..rdf.vocabulary import XSD

Node = rdflib.URIRef | rdflib.BNode | rdflib.Literal

RDFLIB_LOCK = threading.RLock()


class TripleSource(Protocol):
    """What a query reads."""

    def match(self, s: Term | None = None, p: Term | None = None, o: Term | None = None) -> Iterator[Triple]: ...

    def uses(self, p: Term, o: Term | None = None) -> bool: ...


@contextmanager
def rdflib_alone() -> Iterator[None]:
    """Use rdflib one thread at a time, and quietly.

    Its SPARQL parser and its prepared queries keep state. It also logs a traceback or warns for each ill-typed
    literal, which here is a result to report.
    """
    logger, thread = logging.getLogger("rdflib.term"), threading.get_ident()

    def from_elsewhere(record: logging.LogRecord) -> bool:
        return record.thread != thread

    with RDFLIB_LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"(rdflib|pyshacl)\b")
        logger.addFilter(from_elsewhere)
        try:
            yield
        finally:
            logger.removeFilter(from_elsewhere)


class _Literal(rdflib.Literal):
    """A literal that ORDER BY, MIN and MAX put in XSD's order, where it has one."""

    __slots__ = ()

    def __gt__(self, other: Any) -> bool:
        order = compare(to_term(self), to_term(other)) if isinstance(other, rdflib.Literal) else None
        return super().__gt__(other) if order is None else order > 0

    def __lt__(self, other: Any) -> bool:
        order = compare(to_term(self), to_term(other)) if isinstance(other, rdflib.Literal) else None
        return super().__lt__(other) if order is None else order < 0


@lru_cache(maxsize=1 << 16)
def to_node(term: Term) -> Node:
    written = text(term)
    if is_iri(term):
        return rdflib.URIRef(written)
    if is_blank(term):
        return rdflib.BNode(written)
    tag, kind = language(term), datatype(term)
    if tag or kind == XSD.string:
        read = rdflib.Literal(written)
    else:
        with rdflib_alone():
            read = rdflib.Literal(written, datatype=text(kind), normalize=False)
    # Even when told not to normalise, the constructor rewrites the spaces of an xsd:token. It also refuses
    # language tags that a lenient parser lets through.
    exact = str.__new__(_Literal, written)
    exact._language, exact._datatype, exact._value, exact._ill_typed = tag, read.datatype, read.value, read.ill_typed
    return exact


def to_term(node: Any) -> Term:
    if isinstance(node, rdflib.Literal):
        return literal(str(node), iri(node.datatype) if node.datatype else None, node.language)
    return f"_:{node}" if type(node) is rdflib.BNode else f"<{node}>"


class RdflibGraph(rdflib.Graph):
    """Every way of reading an rdflib graph goes through ``triples``. ``tick`` is called at each step of the work."""

    def __init__(self, view: TripleSource, tick: Callable[[], None]) -> None:
        super().__init__(identifier="urn:owlsmith:view", bind_namespaces="none")
        self._view, self.tick = view, tick

    def triples(self, triple: Any) -> Any:
        s, p, o = triple
        self.tick()
        if isinstance(p, MulPath) and (s, o) != (None, None):
            yield from ((start, p, end) for start, end in self._repeated(s, p, o))
        elif isinstance(p, Path):
            yield from ((start, p, end) for start, end in p.eval(self, s, o))
        else:
            for found in self._view.match(*(None if node is None else to_term(node) for node in triple)):
                self.tick()
                yield tuple(map(to_node, found))

    def _repeated(self, s: Any, path: MulPath, o: Any) -> Iterator[tuple[Any, Any]]:
        """rdflib follows * and + by recursion, which a long chain exhausts, and takes 0 or "" for an unbound end."""

        def step(node: Any) -> Iterator[Any]:
            found = self.triples((None, path.path, node) if s is None else (node, path.path, None))
            return (near if s is None else far for near, _, far in found)

        start = o if s is None else s
        first = [start, *step(start)] if path.zero else step(start)
        reached = reachable(first, step) if path.more else dict.fromkeys(first)
        return ((end, o) if s is None else (s, end) for end in reached if s is None or o is None or end == o)

    def __len__(self) -> int:
        return sum(1 for _ in self._view.match())

    def __bool__(self) -> bool:
        return True
