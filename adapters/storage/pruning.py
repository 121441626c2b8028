"""Deleting old runs, the artifacts that no remaining run needs, and all other old copies of users' data."""

import re
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...core.errors import InputError
from ...state.settings import Settings
from ..cache import model_answers
from ..cache.downloads import personal_downloads
from ..cache.query_cache import cache_path
from ..cache.sqlite_file import prune_rows, prune_table
from ..traces import prune_traces
from .files import DRAFT
from .runs import ACTIVE, WAITING, Run, Runs

_REFERENCE = re.compile(rb"[0-9a-f]{64}")
# The folder is a setting, and may hold other things than what the store wrote.
_STORED = re.compile(rf"(cache-)?[0-9a-f]{{64}}\.gz|bulk/([0-9a-f]{{32}}/[^/]+|pools-[^/]+\.json)|{DRAFT}")


def old_runs(runs: Runs, age: timedelta, keep: int) -> list[Run]:
    """Those older than `age` and not among the newest `keep`, oldest first."""
    before = datetime.now(UTC) - age
    return [run for run in reversed(runs.all()[keep:]) if datetime.fromisoformat(run.started) <= before]


def pruned(runs: Runs, old: Iterable[Run], unfinished: bool, dry_run: bool) -> Iterator[tuple[Run, int]]:
    """Delete each run that may go, and give it with the bytes that this frees."""
    gone = set()
    for run in old:
        # The run cannot be had while a process works on it. It is read again, as it may have been resumed.
        with suppress(InputError), runs.held(run):
            run = runs.get(run.id)
            if run.status in (*ACTIVE, WAITING) or (runs.was_cut_short(run) and not unfinished):
                continue
            gone.add(run.id)
            folders = {runs.folder(run)}
            if {other.id for other in runs.of_thread(run.graph, run.thread_id)} <= gone:
                folders.add(runs.checkpoints(run).parent)
            size = sum(path.stat().st_size for folder in folders for path in folder.rglob("*") if path.is_file())
            if not dry_run:
                runs.forget(run)
            yield run, size


def swept(folder: Path, runs: Runs, kept: Sequence[Run], age: timedelta, dry_run: bool) -> list[int]:
    """Delete the artifacts older than `age` that no kept run needs, and give the bytes of each."""
    if busy := next((run for run in kept if run.status in ACTIVE or runs.is_held(run)), None):
        raise InputError(f"the artifacts were left, since {busy.id} is under way. Try again when it has ended.")
    # No checkpoint names the replies that a run has paid for, so all that is newer than such a run stays.
    paused = (run for run in kept if run.status == WAITING or runs.was_cut_short(run))
    before = min([datetime.now(UTC) - age, *(datetime.fromisoformat(run.started) for run in paused)]).timestamp()
    needed = {name for path in set(map(runs.checkpoints, kept)) if path.exists() for name in _references(path)}
    sizes = []
    for path in sorted(folder.rglob("*")):
        stored = _STORED.fullmatch(path.relative_to(folder).as_posix())
        if stored and path.stem not in needed and (found := path.stat()).st_mtime < before:
            sizes.append(found.st_size)
            if not dry_run:
                path.unlink(missing_ok=True)
    return sizes


def prune_copies(settings: Settings, runs: Runs, age: timedelta, dry_run: bool) -> Iterator[tuple[str, int]]:
    """Delete what else holds users' data and is older than `age`, and give each kind with how many went."""
    home, before = settings.home, (datetime.now(UTC) - age).timestamp()
    yield "trace", prune_traces(settings, before, dry_run)

    unused = "id NOT IN (SELECT id FROM uses WHERE touched / 1e9 >= ?)"
    caches = filter(Path.exists, {cache_path(home, None), cache_path(home, settings.cache.folder)})
    answers = sum(prune_rows(path, "captures", unused, before, dry_run) for path in caches)
    if (judgements := home / model_answers.FILE_NAME).exists():
        answers += prune_table(judgements, "answers", before, dry_run)
    yield "cached answer", answers

    embeddings = _named(home / "embeddings", r"[0-9a-f]{24}\.sqlite")
    yield "embedding", sum(prune_table(path, "vectors", before, dry_run) for path in embeddings)
    yield "index file", _delete(_named(home / "indexes", rf"[0-9a-f]{{32}}\.zip|{DRAFT}"), before, dry_run)
    yield "download", _delete(personal_downloads(home), before, dry_run)
    yield "damaged run", _delete(runs.damaged(), before, dry_run)


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("v*/*") if re.fullmatch(pattern, path.name)]


def _delete(paths: Iterable[Path], before: float, dry_run: bool) -> int:
    old = [path for path in paths if path.stat().st_mtime < before]
    for path in () if dry_run else old:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return len(old)


def _references(checkpoints: Path) -> Iterator[str]:
    query = "SELECT checkpoint FROM checkpoints UNION ALL SELECT value FROM writes"
    try:
        with closing(sqlite3.connect(checkpoints)) as connection:
            for (state,) in connection.execute(query):
                yield from map(bytes.decode, _REFERENCE.findall(state or b""))
    except sqlite3.DatabaseError as error:
        raise InputError(f"cannot be read ({error}), so the artifacts were left.", str(checkpoints)) from error
