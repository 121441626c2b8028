"""The commands and their options. Each imports its work when it runs, so that --help is quick."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import Annotated, Literal, cast

import typer
from typer import Argument, Option

from ...core.errors import InputError
from .ask import ask
from .counterexamples import counterexamples
from .graph import commands as graph_commands
from .integrate import integrate
from .lookups import lookups
from .options import AsJson, MaxCalls, MaxDollars, MaxTokens, Model, Offline, Quiet, Shapes, WebUi
from .runs import runs
from .serve import serve
from .worker import worker

app = typer.Typer(
    help="Generate example data for an ontology or a SHACL profile, integrate two ontologies, and ask about one.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Richness = Literal["minimal", "balanced", "rich"]
Reasoner = Literal["none", "rdfs", "owl"]

Reasoning = Annotated[Reasoner, Option(case_sensitive=False, help="How much to infer. Only owl checks consistency.")]
_OUTPUT = "The extension decides the syntax. - is standard output."


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"owlsmith {version('owlsmith')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def generate(
    output: Annotated[str, Option("--output", "-o", metavar="DATA", help=f"Where to write the data. {_OUTPUT}")],
    ontologies: Annotated[list[str] | None, Argument(metavar="ONTOLOGY", help="Files or URLs.")] = None,
    shapes: Shapes = None,
    report: Annotated[str | None, Option(metavar="FILE.json", help="Where to write the full report.")] = None,
    richness: Annotated[Richness, Option(case_sensitive=False, help="How much that is optional to add.")] = "balanced",
    count: Annotated[
        list[str] | None, Option(metavar="CLASS=N", help="Make exactly N instances of a class. Repeatable.")
    ] = None,
    triples: Annotated[
        int | None, Option(min=1, metavar="N", help="Make N triples, in bulk. --count then sets proportions.")
    ] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Write only part I of N of the bulk data.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The same input and seed give the same bytes.")] = 0,
    locale: Annotated[str, Option(help="The locale of names, addresses and language tags.")] = "en_US",
    base: Annotated[
        str | None, Option(metavar="IRI", help="The namespace of new nodes. [default: https://example.org/data/]")
    ] = None,
    rules: Annotated[
        list[str] | None, Option(metavar="FILE", help="CONSTRUCT rules, whose conclusions are written too.")
    ] = None,
    store: Annotated[str | None, Option("--store", metavar="STORE", help="Also commit the data to this store.")] = None,
    model: Model = None,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="The story that the data should tell.")] = None,
    context: Annotated[
        list[str] | None, Option(metavar="FILE", help="Background for the model: text, RDF, PDF or a URL.")
    ] = None,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_dollars: MaxDollars = None,
    review: Annotated[
        Literal["auto", "human"], Option(case_sensitive=False, help="With human, stop at the plan and the review.")
    ] = "auto",
    reasoner: Reasoning = "owl",
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Workers in a round. The data stays the same.")
    ] = None,
    web_ui: WebUi = False,
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Generate linked example data that conforms."""
    from ...adapters.storage.runs import Destinations
    from .generate import parse_counts, start

    request = {
        "ontologies": ontologies or [],
        "shapes": shapes or [],
        "rules": rules or [],
        "prompt": prompt,
        "counts": parse_counts(count or []),
    }
    request |= {"seed": seed, "richness": richness, "locale": locale, "reasoner": reasoner}
    request |= {"base": base} if base else {}
    request |= {"max_calls": max_calls, "max_tokens": max_tokens, "max_dollars": max_dollars}
    request |= {"documents": context or [], "review": review, "triples": triples, "shard": shard}
    flags = {"offline": offline or None, "workers": workers, "model": model}
    raise typer.Exit(start(request, Destinations(output, report, store), flags, quiet, web_ui))


app.command()(integrate)


@app.command("shapes")
def shapes_(
    ontologies: Annotated[list[str], Argument(metavar="ONTOLOGY", help="Files or URLs.")],
    output: Annotated[str, Option("--output", "-o", metavar="SHAPES", help=f"Where to write the shapes. {_OUTPUT}")],
    reasoner: Reasoning = "owl",
    offline: Offline = False,
) -> None:
    """Derive SHACL shapes from an ontology, read closed-world."""
    from .shapes import derive

    derive(ontologies, output, reasoner, offline)


@app.command()
def validate(
    data: Annotated[str, Argument(metavar="DATA", help="A file or URL.")],
    ontology: Annotated[
        list[str] | None, Option(metavar="FILE", help="An ontology. Without --shapes, the contract.")
    ] = None,
    shapes: Shapes = None,
    reasoner: Reasoning = "owl",
    allow_unchecked: Annotated[
        bool, Option("--allow-unchecked", help="Exit 0 if nothing is violated, even if a part could not be checked.")
    ] = False,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """Check data against shapes or an ontology."""
    from .validate import check

    raise typer.Exit(check(data, ontology or [], shapes or [], reasoner, allow_unchecked, as_json, offline))


@app.command()
def resume(
    run: Annotated[str, Argument(metavar="RUN", help="Its name, the start of its name, or 'last'.")],
    output: Annotated[str | None, Option("--output", "-o", metavar="DATA", help="Write here instead.")] = None,
    answer: Annotated[
        str | None, Option(metavar="TEXT", help="For a run that waits: approve, reject, or what to change.")
    ] = None,
    plan: Annotated[str | None, Option(metavar="FILE.json", help="For a run that waits: the plan, edited.")] = None,
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Finish a run that was interrupted, or that waits for your answer."""
    from .human_review import given_answer
    from .resume import carry_on

    raise typer.Exit(carry_on(run, output, given_answer(answer, plan), offline, quiet))


app.command()(counterexamples)
app.command()(ask)
app.add_typer(runs, name="runs")
app.add_typer(graph_commands.graph, name="graph")
app.command()(serve)
app.command()(worker)
app.command()(graph_commands.mcp)
app.command()(lookups)


def main() -> None:
    # A run builds millions of small objects and frees few, so frequent collections only cost time.
    gc.set_threshold(200_000, 30, 100)
    # Our matrices are small, and threads that spin while they wait for more only take time from other work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A label must not end a command on a terminal that cannot show it.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if isinstance(error, UnicodeEncodeError) and any("\udc80" <= char <= "\udcff" for char in "".join(sys.argv)):
            print("error: an argument holds bytes that are not UTF-8. Set the terminal to UTF-8.", file=sys.stderr)
            sys.exit(2)
        if os.environ.get("OWLSMITH_DEBUG"):
            raise
        print(f"error: owlsmith failed on this input: {error!r}. OWLSMITH_DEBUG=1 shows where.", file=sys.stderr)
        sys.exit(1)
    finally:
        # Or the interpreter would search all of them for cycles once more as it exits.
        gc.freeze()
