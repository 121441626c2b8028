"""`owlsmith ask`."""

from typing import Annotated

import typer
from typer import Argument, Option

from .options import AsJson, MaxCalls, MaxDollars, MaxTokens, Model, Offline


def ask(
    files: Annotated[list[str], Argument(metavar="FILE", help="RDF or OWL files, URLs, or a store.")],
    question: Annotated[str | None, Option(metavar="TEXT", help="Without one, questions are read as a chat.")] = None,
    model: Model = None,
    as_json: AsJson = False,
    offline: Offline = False,
    samples: Annotated[int, Option(min=1, max=20, metavar="N", help="Ask the model N times, to see if it agrees.")] = 1,
    no_cache: Annotated[bool, Option("--no-cache", help="Replay no answer, and keep none.")] = False,
    refine: Annotated[bool, Option("--refine", help="Merge equivalent concepts for retrieval.")] = False,
    max_calls: MaxCalls = None,
    max_tokens: MaxTokens = None,
    max_dollars: MaxDollars = None,
) -> None:
    """Answer a question from an ontology or a knowledge graph, with evidence."""
    from ....state.settings import load_settings
    from ..ask_chat import answer_one, chat

    settings = load_settings(offline=offline or None, model=model, retrieval={"refine": True} if refine else None)
    request = {"ontologies": files, "samples": samples, "use_cache": not no_cache}
    request |= {"max_calls": max_calls, "max_tokens": max_tokens, "max_dollars": max_dollars}
    if question is None:
        raise typer.Exit(chat(settings, request, as_json))
    raise typer.Exit(answer_one(settings, request | {"question": question}, as_json))
