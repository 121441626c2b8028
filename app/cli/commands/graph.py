"""`owlsmith graph` and its subcommands."""

from typing import Annotated, Literal

import typer
from typer import Argument, Exit, Option

from .options import AsJson, Pinned, UpdateEndpoint

# The source of an undo or a withdrawal that names none.
_COMMAND_LINE = "urn:owlsmith:command-line"

graph = typer.Typer(
    help="Keep facts in a store that validates each write and proves each answer.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

StorePath = Annotated[str, Argument(metavar="STORE", help="The store's file.")]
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
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for the history.")]
Authority = Annotated[str, Option("--source", metavar="IRI", help="The document or person that asks for this.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and keep nothing.")]
Offline = Annotated[bool, Option("--offline", help="Do not use the network.")]


@graph.command()
def add(
    store: StorePath,
    file: File,
    source: Source,
    into: Into = None,
    prefix: Annotated[list[str] | None, Option(metavar="NAME=IRI", help="A prefix for the store to keep.")] = None,
    replace: Annotated[
        bool, Option("--replace", help="It is the source's new version: retract all else of it.")
    ] = False,
    reason: Reason = "",
    dry_run: DryRun = False,
    offline: Offline = False,
) -> None:
    """Add all of an RDF file, or none of it. Creates the store."""
    from ..graph.changes import add_file

    add_file(store, file, source, into, prefix or [], offline, replace, reason, dry_run)


@graph.command("assert")
def assert_(
    store: StorePath,
    s: Subject,
    p: Predicate,
    o: Object,
    source: Source,
    into: Into = None,
    replace: Annotated[bool, Option("--replace", help="Retract the subject's other values for the predicate.")] = False,
    reason: Reason = "",
    dry_run: DryRun = False,
    offline: Offline = False,
) -> None:
    """Add one fact, on a person's word."""
    from ..graph.changes import add_fact

    add_fact(store, (s, p, o), source, into, replace, reason, dry_run)


@graph.command()
def retract(
    store: StorePath,
    s: Subject,
    p: Predicate,
    o: Object,
    source: Authority,
    only: Annotated[str | None, Option("--graph", metavar="IRI", help="Only in this named graph.")] = None,
    asserted_by: Annotated[str | None, Option(metavar="IRI", help="Only as this source asserts it.")] = None,
    reason: Reason = "",
    dry_run: DryRun = False,
    offline: Offline = False,
) -> None:
    """Take back a fact, and what follows only from it."""
    from ..graph.corrections import retract

    retract(store, (s, p, o), source, only, asserted_by, reason, dry_run)


@graph.command()
def history(
    store: StorePath,
    s: Annotated[str | None, Argument(metavar="[SUBJECT]", help="Only the facts about this.")] = None,
    p: Annotated[str | None, Argument(metavar="[PREDICATE]")] = None,
    o: Annotated[str | None, Argument(metavar="[OBJECT]")] = None,
    revision: Annotated[int | None, Option(metavar="N", help="Only this write, with all its facts.")] = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="The most writes to show.")] = 50,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """List the writes, newest first, with who asserted and retracted what."""
    from ..graph.corrections import history

    history(store, s, p, o, revision, limit, as_json)


@graph.command()
def undo(
    store: StorePath,
    revision: Annotated[int | None, Argument(metavar="[REVISION]", help="By default, the latest not undone.")] = None,
    source: Authority = _COMMAND_LINE,
    reason: Reason = "",
    dry_run: DryRun = False,
    offline: Offline = False,
) -> None:
    """Reverse one write. The history keeps both."""
    from ..graph.corrections import undo

    undo(store, revision, source, reason, dry_run)


@graph.command()
def withdraw(
    store: StorePath,
    shapes: Annotated[list[str] | None, Argument(metavar="[SHAPE]...", help="IRIs or CURIEs.")] = None,
    file: Annotated[str | None, Option("--shapes", metavar="FILE", help="The shapes of this file.")] = None,
    everything: Annotated[bool, Option("--all-shapes", help="Every adopted shape.")] = False,
    rules: Annotated[list[str] | None, Option("--rule", metavar="NAME", help="A CONSTRUCT rule.")] = None,
    source: Authority = _COMMAND_LINE,
    reason: Reason = "",
    dry_run: DryRun = False,
    offline: Offline = False,
) -> None:
    """Stop enforcing adopted shapes, or applying rules."""
    from ..graph.corrections import withdraw

    withdraw(store, shapes or [], file, everything, rules or [], source, reason, dry_run, offline)


@graph.command()
def check(
    store: StorePath, s: Subject, p: Predicate, o: Object, as_json: AsJson = False, offline: Offline = False
) -> None:
    """Say whether a claim is grounded, unknown or contradicted."""
    from ..graph.lookups import check

    raise Exit(check(store, (s, p, o), as_json))


@graph.command()
def why(
    store: StorePath, s: Subject, p: Predicate, o: Object, as_json: AsJson = False, offline: Offline = False
) -> None:
    """Prove a fact, down to its sources."""
    from ..graph.lookups import why

    raise Exit(why(store, (s, p, o), as_json))


@graph.command()
def query(
    store: StorePath,
    sparql: Query = None,
    file: QueryFile = None,
    max_rows: Rows = 10_000,
    timeout: Seconds = 30,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Run a SPARQL query, inferred facts included."""
    from ..graph.queries import local, request

    local(store, request(sparql, file), max_rows, timeout, as_json)


@graph.command()
def lookup(
    store: StorePath,
    term: Annotated[str, Argument(metavar="TERM", help="A word or two, or an IRI.")],
    kind: Annotated[Literal["class", "property"] | None, Option(help="Only this kind.")] = None,
    limit: Limit = 10,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Find classes and properties."""
    from ..graph.lookups import look_up

    look_up(store, term, kind, limit, as_json)


@graph.command()
def link(
    store: StorePath,
    mention: Annotated[str, Argument(metavar="MENTION", help="A name.")],
    limit: Limit = 5,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Find the IRIs that a name may mean."""
    from ..graph.lookups import link

    link(store, mention, limit, as_json)


@graph.command()
def review(store: StorePath, as_json: AsJson = False, offline: Offline = False) -> None:
    """List the classes and properties, and the ontology's gaps."""
    from ..graph.lookups import report

    report(store, as_json)


@graph.command()
def induce(
    store: StorePath,
    output: Output = "-",
    classes: Annotated[list[str] | None, Option("--class", metavar="CLASS", help="Only these classes.")] = None,
    min_instances: Annotated[int, Option(min=1, metavar="N", help="Skip classes with fewer instances.")] = 1,
    offline: Offline = False,
) -> None:
    """Propose SHACL shapes that the data passes."""
    from ..graph.export import write_induced

    raise Exit(write_induced(store, output, classes or [], min_instances))


@graph.command()
def adopt(store: StorePath, shapes: File, as_json: AsJson = False, offline: Offline = False) -> None:
    """Enforce each shape that the data meets. Creates the store."""
    from ..graph.changes import adopt

    raise Exit(adopt(store, shapes, as_json, offline))


@graph.command()
def validate(
    store: StorePath,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="Try adding this, and keep nothing.")] = None,
    as_json: AsJson = False,
    offline: Offline = False,
    allow_unchecked: Annotated[
        bool, Option("--allow-unchecked", help="Exit 0 even if the OWL reasoner could not check everything.")
    ] = False,
) -> None:
    """Check the store, or whether it would take a file."""
    from ..graph.changes import validate

    raise Exit(validate(store, file, as_json, offline, allow_unchecked))


@graph.command()
def rules(
    store: StorePath,
    file: Annotated[str | None, Argument(metavar="[FILE]", help="CONSTRUCT rules to add.")] = None,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """List the store's rules, or add some."""
    from ..graph.changes import add_rules, list_rules

    if file is None:
        list_rules(store, as_json)
    else:
        add_rules(store, file, as_json, offline)


@graph.command()
def propose(
    store: StorePath,
    term: Annotated[str, Argument(metavar="TERM", help="The raw wording.")],
    iri: Annotated[str, Argument(metavar="IRI", help="What it means.")],
    source: Source,
    reason: Annotated[str, Option(metavar="TEXT", help="Why.")] = "",
    queue: Annotated[bool, Option("--queue", help="Leave it for a person to decide.")] = False,
    as_json: AsJson = False,
) -> None:
    """Map a term to an IRI, so that link finds it."""
    from ..graph.proposals import propose

    raise Exit(propose(store, term, iri, source, reason, queue, as_json))


@graph.command()
def proposals(
    store: StorePath,
    everything: Annotated[bool, Option("--all", help="Also those that were decided.")] = False,
    kind: Annotated[str | None, Option(help="Only this kind, such as mapping.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what waits for a person."""
    from ..graph.proposals import show

    show(store, everything, kind, as_json)


@graph.command()
def decide(
    store: StorePath,
    id: Annotated[str, Argument(metavar="ID", help="As proposals lists it.")],
    decision: Annotated[Literal["approve", "reject"], Argument(metavar="approve|reject")],
    comment: Annotated[str, Option(metavar="TEXT", help="Kept with the decision.")] = "",
) -> None:
    """Approve or reject a proposal."""
    from ..graph.proposals import decide

    decide(store, id, "approved" if decision == "approve" else "rejected", comment)


@graph.command()
def migrate(
    store: StorePath,
    spec: Annotated[str, Argument(metavar="SPEC", help="The file that describes the migration.")],
    output: Annotated[str, Option("--output", "-o", metavar="NEW_STORE", help="A file that does not exist yet.")],
    report: Annotated[str | None, Option(metavar="FILE.json", help="Where to write the report.")] = None,
    keep_failed: Annotated[bool, Option("--keep-failed", help="Write it even if it fails its checks.")] = False,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Move to a new version of the ontology, in a new store."""
    from ..graph.migrate import run

    raise Exit(run(store, spec, output, report, keep_failed, as_json))


@graph.command()
def export(
    store: StorePath,
    output: Output = "-",
    only: Annotated[str | None, Option("--graph", metavar="IRI", help="Only this named graph.")] = None,
    merge: Annotated[bool, Option("--merge", help="Leave out the names of graphs.")] = False,
    inferred: Annotated[bool, Option("--inferred", help="Also what is inferred.")] = False,
    shapes: Annotated[bool, Option("--shapes", help="The adopted shapes, in place of the facts.")] = False,
    everything: Annotated[bool, Option("--all", help="Also sources, shapes, rules and more, for import.")] = False,
    offline: Offline = False,
) -> None:
    """Write the facts as RDF, with their named graphs."""
    from ..graph.export import export

    export(store, output, only, merge, inferred, shapes, everything)


@graph.command("import")
def import_(
    store: Annotated[str, Argument(metavar="NEW_STORE", help="A file that does not exist yet.")],
    file: Annotated[str, Argument(metavar="FILE", help="What export --all wrote.")],
    offline: Offline = False,
) -> None:
    """Make a store from an export that kept sources and shapes."""
    from ..graph.export import import_store

    import_store(store, file, offline)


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
    from ..graph.queries import connect, remote, request

    client = connect(endpoint, update_endpoint, prefix or [], offline, timeout)
    remote(client, request(sparql, file), update, max_rows, as_json)
