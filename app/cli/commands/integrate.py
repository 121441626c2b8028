"""`owlsmith integrate`."""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from .options import MaxDollars, MaxTokens, Offline, Quiet, WebUi

Policy = Literal["routed", "capped", "local", "api", "evidence"]


def _files(help: str) -> typer.models.OptionInfo:
    return Option(metavar="FILE", help=f"{help} Repeatable.")


def integrate(
    source: Annotated[str, Argument(metavar="SOURCE", help="A file or URL. Its unmatched classes are placed.")],
    target: Annotated[str, Argument(metavar="TARGET", help="A file or URL.")],
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="Where to write the results.")],
    local: Annotated[str | None, Option(metavar="M", help="The cheap model, such as ollama:qwen3:8b.")] = None,
    api: Annotated[str | None, Option(metavar="M", help="The model for what the local one is unsure of.")] = None,
    policy: Annotated[Policy, Option(case_sensitive=False, help="Which tiers may answer.")] = "routed",
    max_calls: Annotated[
        int | None, Option(min=0, metavar="N", help="The most calls to the API model, or to a local one that is alone.")
    ] = None,
    max_tokens: MaxTokens = None,
    max_dollars: MaxDollars = None,
    decisions: Annotated[list[str] | None, _files("An edited review.tsv, or an SSSOM file.")] = None,
    background: Annotated[list[str] | None, _files("An ontology whose synonyms can link the two.")] = None,
    embeddings: Annotated[bool, Option("--embeddings", help="Also compare names by meaning.")] = False,
    embedder: Annotated[
        str | None, Option(metavar="NAME", help="The model for --embeddings, which it implies.")
    ] = None,
    reference: Annotated[str | None, Option(metavar="FILE", help="Score the matches against this alignment.")] = None,
    tasks: Annotated[str, Option(metavar="LIST", help="What to do, and to ask models about.")] = "match,edge,place",
    about: Annotated[
        list[str] | None, Option(metavar="CLASS", help="Find edges and a parent for this class only. Repeatable.")
    ] = None,
    instances: Annotated[
        bool, Option("--instances", help="Also match individuals, by keys, names and values.")
    ] = False,
    store: Annotated[
        str | None, Option("--store", metavar="STORE", help="Also commit the merge, and queue the rest for review.")
    ] = None,
    web_ui: WebUi = False,
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Match two ontologies, remove conflicts, propose missing edges and place what is unmatched."""
    from ....adapters.storage.runs import Destinations
    from ..integrate import start

    request = {"source": source, "target": target, "policy": policy, "reference": reference}
    request |= {"decisions": decisions or [], "background": background or [], "about": about or []}
    request |= {"tasks": tasks.lower().replace(",", " ").split(), "instances": instances}
    request |= {"max_calls": max_calls, "max_tokens": max_tokens, "max_dollars": max_dollars}
    context = {"local": local, "api": api, "embeddings": embedder or embeddings or None}
    raise typer.Exit(start(request, context, Destinations(output, store=store), offline, quiet, web_ui))
