"""`owlsmith generate`."""

from typing import Annotated, Literal

import typer
from typer import Option

from .options import (
    OUTPUT_HELP,
    MaxCalls,
    MaxDollars,
    MaxTokens,
    Model,
    Offline,
    Ontologies,
    Quiet,
    Reasoning,
    Seed,
    Shapes,
    WebUi,
)

Richness = Literal["minimal", "balanced", "rich"]


def generate(
    output: Annotated[
        str, Option("--output", "-o", metavar="DATA", help=f"Where to write the data. {OUTPUT_HELP} .svg draws it.")
    ],
    ontologies: Ontologies = None,
    shapes: Shapes = None,
    report: Annotated[str | None, Option(metavar="FILE.json", help="Where to write the full report.")] = None,
    from_data: Annotated[
        list[str] | None, Option("--from", metavar="DATA", help="Your own data, to keep and complete. Repeatable.")
    ] = None,
    queries: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="A file or folder of SPARQL that the data must answer. Repeatable."),
    ] = None,
    answers: Annotated[str | None, Option(metavar="FOLDER", help="Where to write each query's result.")] = None,
    richness: Annotated[Richness, Option(case_sensitive=False, help="How much that is optional to add.")] = "balanced",
    count: Annotated[
        list[str] | None, Option(metavar="CLASS=N", help="Make exactly N instances of a class. Repeatable.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="FILE.yaml", help="What data is wanted. `owlsmith recipe` writes one to start from.")
    ] = None,
    save_recipe: Annotated[
        str | None, Option(metavar="FILE.yaml", help="Also write what this run decided, to replay with no model.")
    ] = None,
    triples: Annotated[
        int | None, Option(min=1, metavar="N", help="Make N triples, in bulk. --count then sets proportions.")
    ] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Write only part I of N of the bulk data.")] = None,
    seed: Seed = 0,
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
    from ....adapters.storage.runs import Destinations
    from ..generate import parse_counts, start

    request = {
        "ontologies": ontologies or [],
        "shapes": shapes or [],
        "from_data": from_data or [],
        "rules": rules or [],
        "prompt": prompt,
        "counts": parse_counts(count or []),
    }
    request |= {"seed": seed, "richness": richness, "locale": locale, "reasoner": reasoner}
    request |= {"base": base} if base else {}
    request |= {"recipe": recipe} if recipe else {}
    request |= {"queries": queries} if queries else {}
    request |= {"save_answers": True} if answers else {}
    request |= {"save_recipe": True} if save_recipe else {}
    request |= {"max_calls": max_calls, "max_tokens": max_tokens, "max_dollars": max_dollars}
    request |= {"documents": context or [], "review": review, "triples": triples, "shard": shard}
    flags = {"offline": offline or None, "workers": workers, "model": model}
    targets = Destinations(output, report, store, save_recipe, answers)
    raise typer.Exit(start(request, targets, flags, quiet, web_ui))
