"""One module for each command, with its options and help.

A command imports its work only when it runs, so that --help is quick. Work of any size is in the folder above.
"""

from typing import Annotated

import typer
from typer import Option

from . import (
    ask,
    counterexamples,
    diff,
    doctor,
    examples,
    generate,
    graph,
    integrate,
    lookups,
    mcp,
    recipe,
    resume,
    runs,
    serve,
    shapes,
    translate,
    validate,
    worker,
)

app = typer.Typer(
    help="Generate example data for an ontology or a SHACL profile, integrate two ontologies, and ask about one.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


app.command()(generate.generate)
app.command()(recipe.recipe)
app.command()(integrate.integrate)
app.command()(translate.translate)
app.command()(shapes.shapes)
app.command()(validate.validate)
app.command()(resume.resume)
app.command()(examples.examples)
app.command()(counterexamples.counterexamples)
app.command()(diff.diff)
app.command()(ask.ask)
app.command()(serve.serve)
app.command()(worker.worker)
app.command()(mcp.mcp)
app.command()(lookups.lookups)
app.command()(doctor.doctor)
app.add_typer(runs.runs, name="runs")
app.add_typer(graph.graph, name="graph")
