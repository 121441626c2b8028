"""`owlsmith runs` and what can be done with the record of a run. Work is imported late, so that --help is quick."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..core.errors import InputError
from .options import AsJson

runs = typer.Typer(rich_markup_mode=None)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@runs.callback(invoke_without_command=True)
def _list(context: typer.Context, as_json: AsJson = False) -> None:
    """List runs, newest first. Also chart or prune them."""
    if context.invoked_subcommand is None:
        from .runs import list_runs

        list_runs(as_json)


@runs.command()
def chart(
    run: Annotated[str, Argument(metavar="RUN", help="Its name, the start of its name, or 'last'.")],
    output: Annotated[Path, Option("--output", "-o", metavar="IMAGE", help="A .png, .svg or .pdf file.")],
) -> None:
    """Draw a run's stages and trends as an image."""
    from ..adapters.charts import KINDS, draw
    from ..adapters.files import write_atomically
    from ..adapters.records import read_events
    from ..adapters.runs import Runs
    from ..core.timeline import snapshots
    from ..state.settings import load_settings
    from .output import say

    if (kind := output.suffix.lower().removeprefix(".")) not in KINDS:
        raise InputError("the image's name must end in .png, .svg or .pdf.", str(output))
    known = Runs(load_settings().home)
    found = known.find(run)
    if not (history := snapshots(read_events(known.folder(found)))):
        raise InputError(f"{found.id} has recorded no stage, so there is nothing to draw.")
    write_atomically(output, draw(history, f"{found.graph}: {found.title:.80}", kind))
    say(f"Wrote {output}.")


@runs.command()
def prune(
    older_than: Annotated[str | None, Option(metavar="AGE", help="Such as 12h, 30d or 8w.")] = None,
    keep: Annotated[int | None, Option(min=0, metavar="N", help="Spare the newest N runs.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be deleted, and delete nothing.")] = False,
) -> None:
    """Delete old runs. One that is queued, running or waiting always stays."""
    from ..adapters.pruning import pruned
    from ..adapters.runs import Runs
    from ..core.shapes.findings import counted
    from ..state.settings import load_settings
    from .output import say

    if older_than is None and keep is None:
        raise InputError("say which runs to delete: --older-than 30d, --keep 20, or both.")
    age, sizes = timedelta() if older_than is None else _age(older_than), []
    for run, size in pruned(Runs(load_settings().home), age, keep or 0, dry_run):
        print(f"{run.id}  {run.status}  {run.graph} {run.title}")
        sizes.append(size)
    say(f"{'Would delete' if dry_run else 'Deleted'} {counted(len(sizes), 'run')}, {sum(sizes) / 1e6:,.1f} MB.")


def _age(written: str) -> timedelta:
    if not (found := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", written.strip())):
        raise InputError(f"--older-than {written}: write a number and m (minutes), h, d or w, such as 30d.")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})
