"""Run a run's queries on its final data, which alone decides whether they are answered."""

import gzip
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyoxigraph as ox

from ...core.errors import InputError
from ...core.generation.queries.answers import is_answered, sparql_json
from ...core.generation.queries.dataset import background
from ...core.generation.queries.engine import QueryEngine
from ...core.generation.queries.findings import QueryFinding, predicates_read
from ...core.generation.queries.query_files import NamedQuery
from ...core.graph.results import TIMEOUT, Results
from ...core.rdf.terms import Triple, text
from ...state.events import announce
from ...state.generate import GenerateState
from ...state.reports import QueriesReport, QueryOutcome
from .query_input import queries_of
from .resources import GenerateResources

MOST_TRIPLES = 2_000_000  # of those that the queries read
MOST_ROWS = 100_000
_LOST = QueryFinding("has no answer: the rest of the data takes away the one that was made for it")


def with_answers(
    resources: GenerateResources, state: GenerateState, update: dict[str, Any], data: Iterable[Triple]
) -> dict[str, Any]:
    """A run's last update, with `queries` in its report and the results, if they were asked for."""
    if not (request := state.get("query_request")):
        return update | ({"answers": None} if state.get("answers") else {})
    queries, results, outcomes = queries_of(request, resources.settings), {}, []
    read = predicates_read(query.tree for query in queries if query.text)
    relevant = (triple for triple in data if read is None or triple[1] in read)
    is_shard = bool(state["bulk"] and state["bulk"]["shards"] > 1)
    with QueryEngine(background(resources.schema(state["job"])), TIMEOUT) as engine:
        engine.add(islice(relevant, 0 if is_shard else MOST_TRIPLES))
        for done, query in enumerate(queries):
            announce("review", "Running the queries", done, len(queries))
            recorded, found = request["findings"].get(query.name), None
            finding = QueryFinding(**recorded) if recorded else None
            try:
                found = engine.run(query.text, MOST_ROWS) if query.text and not is_shard else None
            except InputError as error:
                finding = QueryFinding(error.cause)
            if found is not None:
                finding = None if is_answered(query.tree, found) else finding or _LOST
                results[query.name] = sparql_json(query.tree, found)
            outcomes.append(_outcome(query, found, finding))
    extent = f"the first {MOST_TRIPLES:,} triples that they read" if next(relevant, None) else ""
    summary = QueriesReport(
        answered=sum(outcome["answered"] for outcome in outcomes),
        total=len(outcomes),
        run_on="only the nodes that were made for them" if is_shard else extent,
        results=outcomes,
    )
    report = update["report"] | {"queries": summary, "notes": [*update["report"]["notes"], *request["notes"]]}
    if (given := report.pop("given", None)) and given["kept"] > request["triples"]:
        report["given"] = {"kept": given["kept"] - request["triples"], "added": given["added"] + request["triples"]}
    return update | {"report": report, "answers": results if request["answers"] else None}


def _outcome(query: NamedQuery, found: Results | None, finding: QueryFinding | None) -> QueryOutcome:
    return QueryOutcome(
        name=query.name,
        answered=finding is None,
        rows=len(found.rows) if found is not None and found.boolean is None else None,
        truncated=found is not None and found.truncated,
        reason=finding.reason if finding else "",
        axioms=list(finding.axioms) if finding else [],
        undeclared=[text(term) for term in finding.terms] if finding else [],
        question=query.question,
        query=query.text if query.question else "",
    )


class _CopiedStream:
    def __init__(self, stream: BinaryIO, copy: BinaryIO) -> None:
        self.stream, self.copy = stream, copy

    def write(self, content: bytes) -> None:
        self.stream.write(content)
        self.copy.write(content)

    def flush(self) -> None:
        self.stream.flush()
        self.copy.flush()


@contextmanager
def copied_stream(target: Path | BinaryIO | None) -> Iterator[tuple[BinaryIO | None, Path | None]]:
    """If the target is a stream, one that also writes to a temporary file, and that file."""
    if target is None or isinstance(target, Path):
        yield None, None
        return
    with tempfile.TemporaryDirectory() as folder, Path(folder, "data").open("wb") as copy:
        yield cast(BinaryIO, _CopiedStream(target, copy)), Path(copy.name)


def turtle_triples(turtle: str) -> Iterator[Triple]:
    return _parsed(turtle, ox.RdfFormat.TURTLE)


def bulk_triples(path: Path, format: str) -> Iterator[Triple]:
    with gzip.open(path) if format.endswith(".gz") else path.open("rb") as file:
        yield from _parsed(cast(BinaryIO, file), ox.RdfFormat.TURTLE if "ttl" in format else ox.RdfFormat.N_QUADS)


def _parsed(content: str | BinaryIO, syntax: ox.RdfFormat) -> Iterator[Triple]:
    """Our own output, with its blank nodes' labels, so that a result names the nodes as the file does."""
    for quad in ox.parse(content, syntax, lenient=True):
        yield str(quad.subject), str(quad.predicate), str(quad.object)
