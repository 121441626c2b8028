"""A run's Turtle, as pages of text, as a graph to browse, and as triples to query."""

import re
import threading
from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any

from ...core.errors import InputError
from ...core.generation.queries.engine import QueryEngine
from ...core.rdf.document import Document
from ...core.rdf.graph import Graph
from ...core.rdf.parse import parse
from ...core.rdf.terms import Term
from ...core.sparql.parser import for_mirror
from .neighbourhood import Neighbourhoods, shortened
from .vocabulary import Vocabulary

PAGE_LINES = 400
MOST_ROWS, QUERY_SECONDS = 1000, 10.0
_LONGEST_LINE = 2000
_TOKEN = re.compile(r"""("(?:[^"\\]|\\.)*"|<[^\s>]*>|^@.*|(?<![^\s(\[])[\w.-]*:(?:[\w.-]*[\w-])?)""")
# Each query has a process with a copy of the data.
_querying = threading.Semaphore(2)


class RunData:
    """`vocabulary` loads the terms that the data uses. If it gives None, the data defines them itself."""

    def __init__(self, turtle: str, vocabulary: Callable[[], Vocabulary | None] = lambda: None) -> None:
        self._turtle, self._vocabulary = turtle, vocabulary

    @cached_property
    def graph(self) -> Neighbourhoods:
        document = parse(self._turtle, "data.ttl") if self._turtle.strip() else Document("", Graph())
        return Neighbourhoods(document, self._vocabulary())

    @cached_property
    def _lines(self) -> list[str]:
        return self._turtle.removesuffix("\n").split("\n")

    def page(self, number: int) -> dict[str, Any]:
        """Each line is a list of pieces. A piece that names a node has its term."""
        pages = -(-len(self._lines) // PAGE_LINES)
        number = min(number, pages - 1)
        lines = self._lines[number * PAGE_LINES : (number + 1) * PAGE_LINES]
        shown = [self._pieces(shortened(line, _LONGEST_LINE)) for line in lines]
        where = {"page": number, "pages": pages, "first": number * PAGE_LINES + 1, "total": len(self._lines)}
        return where | {"lines": shown}

    def find(self, words: str, after: int) -> dict[str, Any] | None:
        """The page of the next line below `after` that holds the words. From the end it goes on at the top."""
        wanted, after = words.casefold(), min(after, len(self._lines))
        order = chain(range(after, len(self._lines)), range(after))
        return self._hit(next((at for at in order if wanted in self._lines[at].casefold()), None))

    def locate(self, term: Term) -> dict[str, Any] | None:
        """The page of the line at which a node is described, or else first named."""
        names = {term, self.graph.prefixes.shorten(term)}
        near = (at for at, line in enumerate(self._lines) if any(name in line for name in names))
        naming = [at for at in near if names.intersection(_TOKEN.findall(self._lines[at]))]
        describing = (at for at in naming if self._lines[at].partition(" ")[0] in names)
        return self._hit(next(chain(describing, naming), None))

    def query(self, query: str, with_ontology: bool) -> dict[str, Any]:
        """Run SPARQL in a process that reaches no network or file, and is stopped after QUERY_SECONDS."""
        data, prefixes = self.graph, self.graph.prefixes.namespaces
        if for_mirror(query, prefixes).form == "DESCRIBE":
            raise InputError("DESCRIBE is not run here. Use CONSTRUCT, or choose the node under Graph.")
        triples = chain(data.graph, data.vocabulary.graph if with_ontology else ())
        with _querying, QueryEngine(triples, QUERY_SECONDS) as engine:
            try:
                found = engine.run(query, MOST_ROWS, prefixes)
            except InputError as error:
                raise InputError(f"the query {error}.") from error
        rows = [[data.value(row[name]) if name in row else None for name in found.variables] for row in found.rows]
        return {"boolean": found.boolean, "variables": found.variables, "rows": rows, "truncated": found.truncated}

    def _hit(self, at: int | None) -> dict[str, Any] | None:
        return None if at is None else self.page(at // PAGE_LINES) | {"hit": at + 1}

    def _pieces(self, line: str) -> list[dict[str, str]]:
        pieces = []
        for at, piece in enumerate(_TOKEN.split(line)):
            term = at % 2 and (piece if piece[0] in '<"@' else self.graph.prefixes.expand(piece))
            pieces.append({"text": piece, "term": term} if term and term in self.graph else {"text": piece})
        return [piece for piece in pieces if piece["text"]]
