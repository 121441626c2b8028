"""Deleting old runs. Artifacts stay: a checkpoint that is kept elsewhere may need any of them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from ..core.errors import InputError
from .runs import ACTIVE, WAITING, Run, Runs


def pruned(runs: Runs, age: timedelta, keep: int, dry_run: bool) -> Iterator[tuple[Run, int]]:
    """Delete each run that is older than `age` and not among the newest `keep`, and give it with its bytes."""
    now = datetime.now(UTC)
    for run in runs.all()[keep:]:
        if now - datetime.fromisoformat(run.started) >= age and (size := _delete(runs, run, dry_run)) is not None:
            yield run, size


def _delete(runs: Runs, run: Run, dry_run: bool) -> int | None:
    # The run cannot be had while a process works on it. Its status is read again, as it may have been resumed.
    with suppress(InputError), runs.held(run):
        if runs.get(run.id).status not in (*ACTIVE, WAITING):
            size = sum(path.stat().st_size for path in runs.folder(run).iterdir())
            if not dry_run:
                runs.forget(run)
            return size
    return None
