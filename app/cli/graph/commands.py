"""The options of `owlsmith graph` and `owlsmith mcp`. Each command imports its work when it runs."""

from typing import Annotated, Literal

import typer
from typer import Argument, Exit, Option

graph = typer.Typer(
    help="Keep facts in a store that validates each write and proves each answer.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Path = Annotated[str, Argument(metavar="STORE", help="The store's file.")]
File = Annotated[str, Argument(metavar="FILE", help="A file or URL.")]
Subject = Annotated[str, Argument(metavar="SUBJECT", help="An N-Triples term or a CURIE.")]
Predicate = Annotated[str, Argument(metavar="PREDICATE", help="The same, or a for rdf:type.")]
Object = Annotated[str, Argument(metavar="OBJECT", help="The same, or a number or plain text.")]
Source = Annotated[str, Option(metavar="IRI", help="The document or person that this comes from.")]
Into = Annotated[str | None, Option("--graph", metavar="IRI", help="A named graph to use in place of the default one.")]
Output = Annotated[str, Option("--output", "-o", metavar="FILE", help="The extension decides the syntax.")]
Query = Annotated[str | None, Argument(metavar="[QUERY]", help="SPARQL, unless --file gives it.")]
QueryFile = Annotated[str | None, Option("--file", "-f", metavar="FILE", help="Read the SPARQL here. - is the input.")]
Rows = Annotated[int, Option(min=1, metavar="N", help="Stop after this many rows.")]
Seconds = Annotated[float, Option(metavar="SECONDS", help="Give up after this long.")]
Limit = Annotated[int, Option(min=1, metavar="N", help="The most results to show.")]
Pinned = Annotated[list[str] | None, Option("--prefix", metavar="NAME=IRI", help="Declare a prefix for the endpoint.")]
UpdateEndpoint = Annotated[str | None, Option(metavar="URL", help="Where updates go, if not to the endpoint.")]
Offline = Annotated[bool, Option("--offline", help="Do not use the network.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


@graph.command()
def add(
    store: Path,
    file: File,
    source: Source,
    into: Into = None,
    prefix: Annotated[list[str] | None, Option(metavar="NAME=IRI", help="A prefix for the store to keep.")] = None,
    offline: Offline = False,
) -> None:
    """Add all of an RDF file, or none of it. Creates the store."""
    from .changes import add_file

    add_file(store, file, source, into, prefix or [], offline)


@graph.command("assert")
def assert_(store: Path, s: Subject, p: Predicate, o: Object, source: Source, into: Into = None) -> None:
    """Add one fact, on a person's word."""
    from .changes import add_fact

    add_fact(store, (s, p, o), source, into)


@graph.command()
def check(store: Path, s: Subject, p: Predicate, o: Object, as_json: AsJson = False, offline: Offline = False) -> None:
    """Say whether a claim is grounded, unknown or contradicted."""
    from .lookups import check

    raise Exit(check(store, (s, p, o), as_json))


@graph.command()
def why(store: Path, s: Subject, p: Predicate, o: Object, as_json: AsJson = False, offline: Offline = False) -> None:
    """Prove a fact, down to its sources."""
    from .lookups import why

    raise Exit(why(store, (s, p, o), as_json))


@graph.command()
def query(
    store: Path,
    sparql: Query = None,
    file: QueryFile = None,
    max_rows: Rows = 10_000,
    timeout: Seconds = 30,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Run a SPARQL SELECT or ASK, inferred facts included."""
    from .queries import local, request

    local(store, request(sparql, file), max_rows, timeout, as_json)


@graph.command()
def lookup(
    store: Path,
    term: Annotated[str, Argument(metavar="TERM", help="A word or two, or an IRI.")],
    kind: Annotated[Literal["class", "property"] | None, Option(help="Only this kind.")] = None,
    limit: Limit = 10,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Find classes and properties."""
    from .lookups import look_up

    look_up(store, term, kind, limit, as_json)


@graph.command()
def link(
    store: Path,
    mention: Annotated[str, Argument(metavar="MENTION", help="A name.")],
    limit: Limit = 5,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Find the IRIs that a name may mean."""
    from .lookups import link

    link(store, mention, limit, as_json)


@graph.command()
def review(store: Path, as_json: AsJson = False, offline: Offline = False) -> None:
    """List the classes and properties, and the ontology's gaps."""
    from .lookups import report

    report(store, as_json)


@graph.command()
def induce(
    store: Path,
    output: Output = "-",
    classes: Annotated[list[str] | None, Option("--class", metavar="CLASS", help="Only these classes.")] = None,
    min_instances: Annotated[int, Option(min=1, metavar="N", help="Skip classes with fewer instances.")] = 1,
    offline: Offline = False,
) -> None:
    """Propose SHACL shapes that the data passes."""
    from .export import write_induced

    raise Exit(write_induced(store, output, classes or [], min_instances))


@graph.command()
def adopt(store: Path, shapes: File, as_json: AsJson = False, offline: Offline = False) -> None:
    """Enforce each shape that the data meets. Creates the store."""
    from .changes import adopt

    raise Exit(adopt(store, shapes, as_json, offline))


@graph.command()
def validate(
    store: Path,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="Try adding this, and keep nothing.")] = None,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Check the store, or whether it would take a file."""
    from .changes import validate

    raise Exit(validate(store, file, as_json, offline))


@graph.command()
def rules(
    store: Path,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="CONSTRUCT rules to add.")] = None,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """List the store's rules, or add some."""
    from .changes import add_rules, list_rules

    if file is None:
        list_rules(store, as_json)
    else:
        add_rules(store, file, as_json, offline)


@graph.command()
def propose(
    store: Path,
    term: Annotated[str, Argument(metavar="TERM", help="The raw wording.")],
    iri: Annotated[str, Argument(metavar="IRI", help="What it means.")],
    source: Source,
    reason: Annotated[str, Option(metavar="TEXT", help="Why.")] = "",
    queue: Annotated[bool, Option("--queue", help="Leave it for a person to decide.")] = False,
    as_json: AsJson = False,
) -> None:
    """Map a term to an IRI, so that link finds it."""
    from .proposals import propose

    raise Exit(propose(store, term, iri, source, reason, queue, as_json))


@graph.command()
def proposals(
    store: Path,
    everything: Annotated[bool, Option("--all", help="Also those that were decided.")] = False,
    kind: Annotated[str | None, Option(help="Only this kind, such as mapping.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what waits for a person."""
    from .proposals import show

    show(store, everything, kind, as_json)


@graph.command()
def decide(
    store: Path,
    id: Annotated[str, Argument(metavar="ID", help="As proposals lists it.")],
    decision: Annotated[Literal["approve", "reject"], Argument(metavar="approve|reject")],
    comment: Annotated[str, Option(metavar="TEXT", help="Kept with the decision.")] = "",
) -> None:
    """Approve or reject a proposal."""
    from .proposals import decide

    decide(store, id, "approved" if decision == "approve" else "rejected", comment)


@graph.command()
def migrate(
    store: Path,
    spec: Annotated[str, Argument(metavar="SPEC", help="The file that describes the migration.")],
    output: Annotated[str, Option("--output", "-o", metavar="NEW_STORE", help="A file that does not exist yet.")],
    report: Annotated[str | None, Option(metavar="FILE.json", help="Where to write the report.")] = None,
    keep_failed: Annotated[bool, Option("--keep-failed", help="Write it even if it fails its battery.")] = False,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Move to a new version of the ontology, in a new store."""
    from .migrate import run

    raise Exit(run(store, spec, output, report, keep_failed, as_json))


@graph.command()
def export(
    store: Path,
    output: Output = "-",
    only: Annotated[str | None, Option("--graph", metavar="IRI", help="Only this named graph.")] = None,
    merge: Annotated[bool, Option("--merge", help="Leave out the names of graphs.")] = False,
    inferred: Annotated[bool, Option("--inferred", help="Also what is inferred.")] = False,
    shapes: Annotated[bool, Option("--shapes", help="The adopted shapes, in place of the facts.")] = False,
    offline: Offline = False,
) -> None:
    """Write the facts as RDF, with their named graphs."""
    from .export import export

    export(store, output, only, merge, inferred, shapes)


@graph.command()
def remote(
    endpoint: Annotated[str, Argument(metavar="ENDPOINT", help="The URL of a SPARQL endpoint.")],
    sparql: Query = None,
    file: QueryFile = None,
    update: Annotated[bool, Option("--update", help="Send it as an update.")] = False,
    update_endpoint: UpdateEndpoint = None,
    prefix: Pinned = None,
    max_rows: Rows = 10_000,
    timeout: Seconds = 30,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Query a SPARQL endpoint.

    Credentials come from OWLSMITH_SPARQL_TOKEN, OWLSMITH_SPARQL_LOGIN (user:password) or OWLSMITH_SPARQL_HEADER
    (Name: value).
    """
    from .queries import connect, remote, request

    client = connect(endpoint, update_endpoint, prefix or [], offline, timeout)
    remote(client, request(sparql, file), update, max_rows, as_json)


def mcp(
    store: Path,
    allow_writes: Annotated[bool, Option("--allow-writes", help="Also serve graph_add and propose_mapping.")] = False,
    queue: Annotated[bool, Option("--queue", help="Leave proposed mappings for a person to decide.")] = False,
    endpoint: Annotated[str | None, Option(metavar="URL", help="Also serve queries to this SPARQL endpoint.")] = None,
    allow_updates: Annotated[bool, Option("--allow-updates", help="Also serve updates to the endpoint.")] = False,
    update_endpoint: UpdateEndpoint = None,
    prefix: Pinned = None,
    offline: Offline = False,
) -> None:
    """Serve a store's tools to an MCP client, read-only by default."""
    from ...mcp_server import serve
    from .queries import connect

    client = connect(endpoint, update_endpoint, prefix or [], offline) if endpoint else None
    serve(store, allow_writes, not queue, client, allow_updates)
