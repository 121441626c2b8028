"""Run queries on triples that come and go, in a process that reaches no network or file and can be stopped."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Self

from ...errors import InputError
from ...graph import mirror
from ...graph.mirror import QueryStopped
from ...graph.results import Results
from ...processes.child import ChildProcess, ChildStopped, ChildTimedOut
from ...rdf.terms import Triple
from ...sparql.parser import for_mirror

_BATCH = 50_000


class QueryEngine:
    """A query that is stopped takes the process with it. The next one starts another, with the same triples."""

    def __init__(self, triples: Iterable[Triple], seconds: float) -> None:
        self.triples, self.seconds = dict.fromkeys(triples), seconds
        self._process: ChildProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def add(self, triples: Iterable[Triple]) -> list[Triple]:
        """Returns those that are new."""
        new = [triple for triple in dict.fromkeys(triples) if triple not in self.triples]
        self.triples |= dict.fromkeys(new)
        self._send("load", new)
        return new

    def remove(self, triples: list[Triple]) -> None:
        for triple in triples:
            del self.triples[triple]
        self._send("remove", triples)

    def run(self, query: str, max_rows: int, prefixes: Mapping[str, str] | None = None) -> Results:
        """Raises InputError if the engine cannot run the query, and QueryStopped if it takes too long."""
        parsed = for_mirror(query, prefixes or {})
        if self._process is None:
            self._process = ChildProcess(f"{mirror.__package__}.query_process", quiet=True, survives_interrupt=True)
            self._ask("load", [])  # so that starting does not count against the query's time
            self._send("load", self.triples)
        match self._ask("query", parsed.text, max_rows, seconds=self.seconds):
            case bool(answer):
                return Results(boolean=answer)
            case str(fault):
                raise InputError(f"cannot be run: {fault.rstrip('.')}")
            case answer:
                names, rows, truncated = answer
        names = [name for name in parsed.variables if name in names] if parsed.selects_all else names
        return Results(tuple(names), tuple(rows), truncated)

    def _send(self, method: str, triples: Iterable[Triple]) -> None:
        quads = ((*triple, None) for triple in triples)
        while self._process and (batch := list(islice(quads, _BATCH))):
            self._ask(method, batch)

    def _ask(self, *request: Any, seconds: float | None = None) -> Any:
        assert self._process
        try:
            return self._process.ask(request, seconds)
        except ChildStopped as error:
            self.__exit__()
            cause = f"took more than {seconds:g} s" if isinstance(error, ChildTimedOut) else "used too much memory"
            raise QueryStopped(f"{cause} and was stopped. Join its patterns on shared variables") from error
