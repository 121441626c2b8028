"""The process that holds a mirror and runs queries on it, because pyoxigraph can be killed but not interrupted."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import pyoxigraph as ox

from ..processes.serving import ParentChannel, limited
from ..rdf.document import Quad
from ..rdf.literals import parse, well_formed
from ..rdf.terms import Term, datatype, iri, is_blank, is_literal, literal, text
from ..rdf.vocabulary import XSD
from ..sparql.exact_literals import OWN, SEAL, seal, sealed, unseal
from . import long_numbers
from .results import TRIPLE_COLUMNS

MAX_RESULT = 64 << 20
_QUERY_MEMORY = 2 << 30
# pyoxigraph puts what is wrong with a well-formed query into its list of the tokens that it expected.
_REASON = re.compile(r"(?:^|, |of |expected )([A-Z]\w* \w+ [\w *]+\w)")


def _node(term: Term) -> ox.Literal:
    return ox.Literal(text(term), datatype=ox.NamedNode(text(datatype(term))))


@lru_cache(maxsize=1 << 18)
def _value(node: Any) -> Any:
    written = unseal(str(node))
    return _node(written) if written != str(node) and well_formed(written) else node


def _datatype(node: ox.NamedNode) -> ox.NamedNode:
    return ox.NamedNode(node.value.removeprefix(str(SEAL))) if str(node) in SEAL else node


def _typed(lexical: Any, kind: Any) -> ox.Literal | None:
    if not (isinstance(kind, ox.NamedNode) and is_literal(str(lexical)) and datatype(str(lexical)) == XSD.string):
        return None
    return _node(seal(literal(lexical.value, iri(kind.value))))


def _cast(lexical: Any, kind: Any) -> ox.Literal | None:
    typed = _typed(lexical, kind)
    return typed if typed is not None and well_formed(unseal(str(typed))) else None


def _rank(term: Term) -> tuple:
    """The order of SPARQL's section 15.1, made total."""
    if not is_literal(term):
        return (0 if is_blank(term) else 1, "", text(term))
    value = parse(term)
    return (2, value.space, value.point) if value else (2, "string", text(term))


class _Extreme:
    """MIN and MAX, which pick by value and give the term as it was written."""

    def __init__(self, pick: Any) -> None:
        self._pick, self._nodes = pick, {}

    def accumulate(self, node: Any) -> None:
        self._nodes[node] = None

    def finish(self) -> Any:
        return self._pick(self._nodes, key=lambda node: _rank(unseal(str(node))), default=None)


def _named(functions: dict[str, Any]) -> dict[ox.NamedNode, Any]:
    return {ox.NamedNode(text(OWN[name])): function for name, function in functions.items()}


_FUNCTIONS = _named({"value": _value, "datatype": _datatype, "typed": _typed, "cast": _cast} | long_numbers.FUNCTIONS)
_AGGREGATES = _named({"min": partial(_Extreme, min), "max": partial(_Extreme, max)} | long_numbers.AGGREGATES)


def _lines(quads: Sequence[Quad]) -> str:
    seals = sealed(quad[2] for quad in quads)
    return "".join(f"{s} {p} {seals.get(o, o)} {g or ''} .\n" for s, p, o, g in quads)


class _Engine:
    def __init__(self) -> None:
        self._store, self._loaded = ox.Store(), 0

    def load(self, quads: Sequence[Quad]) -> None:
        lines = _lines(quads)
        self._loaded += len(lines)
        with limited(self.memory):
            # Store.load would rename the blank nodes.
            self._store.extend(ox.parse(lines, ox.RdfFormat.N_QUADS, lenient=True))

    def remove(self, quads: Sequence[Quad]) -> None:
        for quad in ox.parse(_lines(quads), ox.RdfFormat.N_QUADS, lenient=True):
            self._store.remove(quad)

    @property
    def memory(self) -> int:
        """The most bytes that it may use. Sorting a cross product can fill a machine well within the time limit."""
        return _QUERY_MEMORY + 20 * self._loaded

    def query(self, query: str, max_rows: int) -> Any:
        """A boolean, or the variables, the rows and whether there were more, or what is wrong with the query."""
        try:
            found = self._store.query(query, custom_functions=_FUNCTIONS, custom_aggregate_functions=_AGGREGATES)
            if isinstance(found, ox.QueryBoolean):
                return bool(found)
            is_graph = isinstance(found, ox.QueryTriples)
            names, rows, size = TRIPLE_COLUMNS if is_graph else [variable.value for variable in found.variables], [], 0
            for solution in found:
                row = {name: unseal(str(node)) for name, node in zip(names, solution, strict=True) if node is not None}
                size += sum(map(len, row.values()))
                if len(rows) == max_rows or size > MAX_RESULT:
                    return names, rows, True
                rows.append(row)
        except SyntaxError as error:
            return "; ".join(_REASON.findall(str(error))) or "it is not valid SPARQL 1.1"
        except RuntimeError as error:
            return str(error)
        return names, rows, False


def serve(parent: ParentChannel) -> None:
    """Answer ("load", quads) and ("remove", quads) with None, and ("query", text, max_rows) with the result."""
    engine = _Engine()
    for method, *arguments in parent:
        if method in ("load", "remove"):
            parent.send(getattr(engine, method)(*arguments))
        else:
            with limited(engine.memory):
                parent.send(engine.query(*arguments))
