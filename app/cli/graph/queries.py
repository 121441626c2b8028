"""`owlsmith graph query` and `remote`."""

import os
import sys
from pathlib import Path

from ....adapters.remote_sparql import Auth, RemoteSparql
from ....adapters.storage.files import read_file
from ....core.errors import InputError
from ....core.graph.results import TIMEOUT, Results
from ....core.graph.sparql import run_query
from ....core.graph.unknown_terms import absent_from_query
from ....core.rdf.graph import Graph
from ....core.rdf.prefixes import Prefixes
from ....core.rdf.write import serialise
from ....core.text.decoding import decoded
from ....state.settings import load_settings
from ..output import STANDARD_OUTPUT, deliver, print_json, say
from .store_access import opened, prefixes_from

# Not options, which other users of a machine can read in the list of processes.
_CREDENTIALS = {kind: f"OWLSMITH_SPARQL_{kind}" for kind in ("TOKEN", "LOGIN", "HEADER")}


def request(sparql: str | None, file: str | None) -> str:
    if sparql is not None and file is None:
        if os.path.isfile(sparql):  # noqa: PTH113 (Path.is_file raises for a query longer than a file name)
            raise InputError("is a file, not a query. Put --file before it.", sparql)
        return sparql
    if sparql is not None or file is None:
        raise InputError("give either the query or --file.")
    limit = load_settings().max_file_size
    return decoded(sys.stdin.buffer.read() if file == "-" else read_file(Path(file), limit), file)


def local(path: str, query: str, max_rows: int, timeout: float, as_json: bool) -> None:
    with opened(path) as store:
        results = run_query(store, query, max_rows=max_rows, timeout=timeout)
        _show(results, store.prefixes, as_json, max_rows)
        say(*absent_from_query(store, query, results))


def remote(endpoint: RemoteSparql, sparql: str, update: bool, max_rows: int, as_json: bool) -> None:
    if not update:
        _show(endpoint.select(sparql, max_rows), Prefixes(endpoint.prefixes), as_json, max_rows)
        return
    endpoint.update(sparql)
    if as_json:
        print_json({"updated": True})
    else:
        say("The endpoint accepted the update.")


def connect(
    endpoint: str, update_endpoint: str | None, pinned: list[str], offline: bool, timeout: float = TIMEOUT
) -> RemoteSparql:
    prefixes = prefixes_from(pinned)
    settings = load_settings(offline=offline or None)
    return RemoteSparql(
        endpoint, update_endpoint=update_endpoint, auth=_auth(), prefixes=prefixes, timeout=timeout, settings=settings
    )


def _auth() -> Auth | None:
    given = {kind: value for kind, name in _CREDENTIALS.items() if (value := os.environ.get(name))}
    if len(given) > 1:
        raise InputError(f"set only one of {', '.join(_CREDENTIALS.values())}.")
    for kind, value in given.items():
        if kind == "TOKEN":
            return Auth.bearer(value.strip())
        name, colon, secret = value.partition(":")
        if not colon:
            raise InputError(f"{_CREDENTIALS[kind]} must be {'user:password' if kind == 'LOGIN' else 'Name: value'}.")
        return Auth.basic(name, secret) if kind == "LOGIN" else Auth.header(name.strip(), secret.strip())
    return None


def _show(results: Results, prefixes: Prefixes, as_json: bool, max_rows: int) -> None:
    if results.boolean is not None:
        print_json({"boolean": results.boolean} if as_json else results.boolean)
    elif results.triples is not None and as_json:
        print_json({"triples": results.triples, "truncated": results.truncated})
    elif results.triples is not None:
        deliver(STANDARD_OUTPUT, serialise(Graph(results.triples), "turtle", prefixes.namespaces))
    elif as_json:
        print_json({"variables": results.variables, "rows": results.rows, "truncated": results.truncated})
    else:
        print(*(f"?{name}" for name in results.variables), sep="\t")
        for row in results:
            print(*(prefixes.shorten(row[name]) if name in row else "" for name in results.variables), sep="\t")
    if results.truncated:
        way_out = "Raise --max-rows" if len(results.rows) == max_rows else "Page with ORDER BY, LIMIT and OFFSET"
        unit = "rows" if results.triples is None else "triples"
        say(f"The result was cut after {len(results.rows):,} {unit}. {way_out} for more.")
