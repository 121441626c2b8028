"""`owlsmith resume`."""

from typing import Annotated

import typer
from typer import Option

from .options import Offline, Quiet, RunName


def resume(
    run: RunName,
    output: Annotated[str | None, Option("--output", "-o", metavar="DATA", help="Write here instead.")] = None,
    answer: Annotated[
        str | None, Option(metavar="TEXT", help="For a run that waits: approve, reject, or what to change.")
    ] = None,
    plan: Annotated[str | None, Option(metavar="FILE.json", help="For a run that waits: the plan, edited.")] = None,
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Finish a run that was interrupted, or that waits for your answer."""
    from ..human_review import given_answer
    from ..resume import carry_on

    raise typer.Exit(carry_on(run, output, given_answer(answer, plan), offline, quiet))
