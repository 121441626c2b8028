"""`owlsmith runs` and what can be done with the record of a run."""

import re
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ....core.errors import InputError
from .options import AsJson, RunName

runs = typer.Typer(rich_markup_mode=None)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@runs.callback(invoke_without_command=True)
def _list(context: typer.Context, as_json: AsJson = False) -> None:
    """List runs, newest first. Also chart or prune them."""
    if context.invoked_subcommand is not None:
        return
    from ....adapters.storage.runs import UNFINISHED, Runs
    from ....state.settings import load_settings
    from ..output import print_json, say

    known = Runs(load_settings().home).all()
    if as_json:
        print_json([*map(asdict, known)])
        return
    for run in known:
        what = f"{run.title} (over HTTP)" if run.served else f"{' '.join(run.inputs)} -> {run.output}"
        what = what if run.served or run.output else run.title
        print(f"{run.id}  {run.status:<{len(UNFINISHED)}}  {run.graph} {what}")
    if not known:
        say("There are no runs yet.")


@runs.command()
def chart(
    run: RunName,
    output: Annotated[Path, Option("--output", "-o", metavar="IMAGE", help="A .png, .svg or .pdf file.")],
) -> None:
    """Draw a run's stages and trends as an image."""
    from ....adapters.records import read_events
    from ....adapters.storage.charts import KINDS, draw
    from ....adapters.storage.runs import Runs
    from ....core.timeline import snapshots
    from ....state.settings import load_settings
    from ..output import deliver, say

    if (kind := output.suffix.lower().removeprefix(".")) not in KINDS:
        raise InputError("the image's name must end in .png, .svg or .pdf.", str(output))
    known = Runs(load_settings().home)
    found = known.find(run)
    if not (history := snapshots(read_events(known.folder(found)))):
        raise InputError(f"{found.id} has recorded no stage, so there is nothing to draw.")
    deliver(output, draw(history, f"{found.graph}: {found.title:.80}", kind))
    say(f"Wrote {output}.")


@runs.command()
def prune(
    older_than: Annotated[str | None, Option(metavar="AGE", help="Such as 12h, 30d or 8w.")] = None,
    keep: Annotated[int | None, Option(min=0, metavar="N", help="Spare the newest N runs.")] = None,
    unfinished: Annotated[bool, Option("--unfinished", help="Also runs that could still be resumed.")] = False,
    artifacts: Annotated[
        bool,
        Option("--artifacts", help="Also all other data of that age: inputs, traces, answers, embeddings, indexes."),
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be deleted, and delete nothing.")] = False,
) -> None:
    """Delete old runs. One that is queued, running or waiting always stays."""
    from ....adapters.storage.artifacts import Artifacts
    from ....adapters.storage.pruning import old_runs, prune_copies, pruned, swept
    from ....adapters.storage.runs import Runs
    from ....core.text.english import counted
    from ....state.settings import load_settings
    from ..output import say

    verb = "Would delete" if dry_run else "Deleted"

    def tell(sizes: list[int], noun: str) -> None:
        say(f"{verb} {counted(len(sizes), noun)}, {sum(sizes) / 1e6:,.1f} MB.")

    if older_than is None and artifacts:
        raise InputError("--artifacts needs an age, such as --older-than 30d.")
    if older_than is None and keep is None:
        raise InputError("say which runs to delete: --older-than 30d, --keep 20, or both.")
    settings, age = load_settings(), timedelta() if older_than is None else _age(older_than)
    known, sizes = Runs(settings.home), {}
    old = old_runs(known, age, keep or 0)
    for run, size in pruned(known, old, unfinished, dry_run):
        print(f"{run.id}  {run.status}  {run.graph} {run.title}")
        sizes[run.id] = size
    tell([*sizes.values()], "run")
    if spared := sum(run.id not in sizes and known.was_cut_short(run) and not known.is_held(run) for run in old):
        say(f"Kept {counted(spared, 'run')} that can still be resumed. To delete those too, add --unfinished.")
    if artifacts:
        kept = [run for run in known.all() if run.id not in sizes]
        tell(swept(Artifacts(settings).folder, known, kept, age, dry_run), "artifact")
        for noun, count in prune_copies(settings, known, age, dry_run):
            if count:
                say(f"{verb} {counted(count, noun)}.")


def _age(written: str) -> timedelta:
    if not (found := re.fullmatch(r"([0-9]{1,6}) ?([mhdw])", written.strip())):
        raise InputError(f"--older-than {written}: write a number and m (minutes), h, d or w, such as 30d.")
    return timedelta(**{_UNITS[found[2]]: int(found[1])})
