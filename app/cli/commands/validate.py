"""`owlsmith validate`."""

from typing import Annotated

import typer
from typer import Argument, Option

from .options import AsJson, Offline, Reasoning, Shapes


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
    from ..validate import check

    raise typer.Exit(check(data, ontology or [], shapes or [], reasoner, allow_unchecked, as_json, offline))
