"""Runs, from the command line or over HTTP: a folder each, with a record, the checkpoints and the result."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from ...core.errors import InputError
from .artifacts import digest
from .files import write_atomically
from .home import private, restrict

FORMAT = 1
UNFINISHED = "unfinished"  # a command's run, whether or not the command still lives
QUEUED, RUNNING, WAITING, CANCELLED, FAILED = "queued", "running", "waiting", "cancelled", "failed"
ACTIVE = (QUEUED, RUNNING)

_NAMING_INPUTS = ("old", "new", "ontologies", "shapes", "source", "target")
_LONGEST_TITLE, _MOST_OUTLINED = 200, 50
# Long enough to outlast a process that only looks whether the lock is held.
_LOCK_SECONDS = 1.0


class OutOfTurn(InputError):
    """The run is in no state for what was asked."""


class Busy(OutOfTurn):
    """Another process has the run or its thread."""


class Destinations(NamedTuple):
    output: str
    report: str | None = None
    store: str | None = None
    recipe: str | None = None
    answers: str | None = None


@dataclass(frozen=True)
class Run:
    id: str
    graph: str
    started: str
    directory: str  # where its relative paths start
    request: dict[str, Any]
    output: str
    report: str | None = None
    store: str | None = None
    recipe: str | None = None  # where it is saved
    answers: str | None = None  # the folder for the queries' results
    settings: dict[str, Any] = field(default_factory=dict)  # those given as flags
    context: dict[str, Any] = field(default_factory=dict)
    status: str = UNFINISHED
    thread_id: str | None = None  # only a run that came over HTTP has one
    answer: dict[str, Any] | None = None  # by the id of its question, until the graph has stopped again
    error: str | None = None
    error_status: int | None = None  # as HTTP would put it
    format: int = FORMAT

    @property
    def served(self) -> bool:
        return self.thread_id is not None

    @property
    def inputs(self) -> list[str]:
        given = (self.request[key] for key in _NAMING_INPUTS if key in self.request)
        return [name for value in given for name in (value if isinstance(value, list) else [value])]

    @property
    def title(self) -> str:
        """One printable line, without folders or a URL's query."""
        title = self.request.get("question") or ", ".join(map(file_name, self.inputs)) or self.graph
        return "".join(char if char.isprintable() else " " for char in title[:_LONGEST_TITLE])


def file_name(name: str) -> str:
    """Without folders, or a URL's query."""
    return re.split(r"[/\\]", name.partition("?")[0].rstrip("/"))[-1]


def outline(request: Mapping[str, Any]) -> dict[str, Any]:
    """A request in short: inline files by their names, and long texts, lists and tables cut off."""

    def short(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(short, value[:_MOST_OUTLINED])]
        if isinstance(value, Mapping):
            is_file = value.keys() == {"name", "content"} and isinstance(value["name"], str)
            return value["name"] if is_file else dict(islice(value.items(), _MOST_OUTLINED))
        return value[:_LONGEST_TITLE] if isinstance(value, str) else value

    return {
        key: "recipe.yaml" if key == "recipe" and _is_written_out(value) else short(value)
        for key, value in request.items()
    }


def _is_written_out(recipe: Any) -> bool:
    return "\n" in recipe if isinstance(recipe, str) else isinstance(recipe, Mapping) and "content" not in recipe


def thread_waits(run: Run) -> str:
    return f"the run {run.id} of this thread waits for an answer. Resume or cancel it first."


class Runs:
    """The runs under a home: start, find, lock, update and delete their records."""

    def __init__(self, home: Path) -> None:
        self._home, self.root, self._threads = home, home / "runs", home / "threads"
        restrict(home)
        self._claims: dict[str, ExitStack] = {}

    def start(
        self,
        graph: str,
        request: dict[str, Any],
        targets: Destinations,
        settings: dict[str, Any],
        context: dict[str, Any] | None = None,
    ) -> Run:
        """Record a new run of a command, which this process holds until `finish`."""
        private(self._home, "runs")
        name, now = _new_name()
        run = self._save(Run(name, graph, now, str(Path.cwd()), request, *targets, settings, context or {}))
        self.claim(run)
        return run

    def enqueue(self, graph: str, request: dict[str, Any], context: dict[str, Any], thread: str | None) -> Run:
        """Record a new served run. The record only names its files, so that listing runs reads no uploads."""
        private(self._home, "runs")
        private(self._home, "threads")
        name, now = _new_name()
        run = Run(name, graph, now, "", outline(request), "", context=context, status=QUEUED, thread_id=thread or name)
        self._write(run, "request.json", request=request)
        write_atomically(self._thread(graph, run.thread_id) / "runs" / name, "")
        return self._save(run)

    def requeue(self, run: Run, answer: Any) -> Run:
        """Queue a served run again: one that waits with its answer, one that failed or was cancelled with none."""
        if answer is not None:
            if run.status != WAITING:
                raise OutOfTurn(f"{run.id} is not waiting for an answer.")
            return self.update(run, status=QUEUED, answer={self.result(run)["interrupt_id"]: answer})
        if run.status == WAITING:
            raise InputError(f"{run.id} waits for an answer. Give one.")
        if run.status not in (*ACTIVE, FAILED, CANCELLED):
            raise OutOfTurn(f"{run.id} has finished already.")
        if run.status not in ACTIVE and self._was_overtaken(run):
            raise OutOfTurn(f"the thread of {run.id} has moved on. Start the run again.")
        return self.update(run, status=QUEUED, error=None, error_status=None)

    def was_cut_short(self, run: Run) -> bool:
        """Whether a resume could finish it. Input that was refused would be refused again."""
        if not run.served:
            return run.status == UNFINISHED and run.graph != "ask"
        refused = run.error_status == HTTPStatus.UNPROCESSABLE_ENTITY
        return run.status in (FAILED, CANCELLED) and not refused and not self._was_overtaken(run)

    def update(self, run: Run, **changes: Any) -> Run:
        return self._save(replace(run, **changes))

    def fail(self, run: Run, status: int, error: str) -> Run:
        return self.update(run, status=FAILED, error=error, error_status=status)

    def finish(self, run: Run, status: str) -> Run:
        with self._claims.pop(run.id, ExitStack()):
            return self.update(run, status=status)

    def forget(self, run: Run) -> None:
        """Delete a run. A thread's checkpoints go with the last of its runs."""
        with self._claims.pop(run.id, ExitStack()):
            shutil.rmtree(self.folder(run), ignore_errors=True)
        if run.served:
            thread = self._thread(run.graph, run.thread_id)
            (thread / "runs" / run.id).unlink(missing_ok=True)
            with suppress(OSError):
                (thread / "runs").rmdir()
                shutil.rmtree(thread)

    def claim(self, run: Run) -> None:
        """Hold the run until `finish` or `forget`, or until this process ends."""
        if run.id not in self._claims:
            stack = ExitStack()
            stack.enter_context(self.held(run))
            self._claims[run.id] = stack

    def held(self, run: Run) -> AbstractContextManager[None]:
        """Lock a run for a block. Only the holder works on it or changes its record. Raises Busy."""
        self.get(run.id)  # or the lock would make a deleted run's folder again
        return _locked(self.folder(run), f"{run.id} is being run by another process.", _LOCK_SECONDS)

    def thread_held(self, run: Run) -> AbstractContextManager[None]:
        return _locked(
            self._thread(run.graph, run.thread_id), f"another run has the thread of {run.id}.", _LOCK_SECONDS
        )

    def is_held(self, run: Run) -> bool:
        with suppress(Busy), _locked(self.folder(run), "", 0):
            return False
        return True

    def request(self, run: Run) -> dict[str, Any]:
        """The graph's input, with the content of inline files."""
        return self._load(run, "request.json")["request"] if run.served else run.request

    def keep_result(self, run: Run, fields: Sequence[str], stopped: Any) -> None:
        """Store the interrupt of `stopped`, the graph's state snapshot, or else its output `fields`."""
        if stopped.interrupts:
            self._write(
                run, "result.json", interrupt=stopped.interrupts[0].value, interrupt_id=stopped.interrupts[0].id
            )
        else:
            self.keep_output(run, {key: stopped.values[key] for key in fields if key in stopped.values})

    def keep_output(self, run: Run, output: Mapping[str, Any]) -> None:
        self._write(run, "result.json", output=output)

    def result(self, run: Run) -> dict[str, Any]:
        """What the graph last stopped with: `output`, or `interrupt` and `interrupt_id`. Empty before that."""
        return self._load(run, "result.json") if (self.folder(run) / "result.json").exists() else {}

    def checkpoints(self, run: Run) -> Path:
        return (self._thread(run.graph, run.thread_id) if run.served else self.folder(run)) / "checkpoints.sqlite"

    def of_thread(self, graph: str, thread: str | None) -> list[Run]:
        names = (path.name for path in self._thread(graph, thread).glob("runs/*")) if thread else ()
        return self._readable(self.root / name / "run.json" for name in names)

    def folder(self, run: Run) -> Path:
        return self.root / run.id

    def all(self) -> list[Run]:
        """Newest first. A record that cannot be read is passed over here, and explained by `find`."""
        return self._readable(self.root.glob("*/run.json"))

    def damaged(self) -> list[Path]:
        """The folders of runs whose record is missing or is not JSON, and which `all` therefore passes over."""
        folders = (path for path in self.root.glob("*") if re.fullmatch(r"\d{8}-\d{6}-[0-9a-f]{8}", path.name))
        return [folder for folder in folders if not _is_json(folder / "run.json")]

    def get(self, name: str) -> Run:
        """A run by its whole name, which may be a stranger's text."""
        if not (re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) and (self.root / name / "run.json").exists()):
            raise InputError(f"there is no run {name[:64]!r}.")
        return self._read(self.root / name / "run.json")

    def find(self, name: str) -> Run:
        """A run by its name, the start of its name, or "last"."""
        if name == "last" and (runs := self.all()):
            return runs[0]
        paths = [path for path in self.root.glob("*/run.json") if name and path.parent.name.startswith(name)]
        if len(paths) != 1:
            problem = "several runs start with" if paths else "there is no run"
            raise InputError(f"{problem} {name!r}. `owlsmith runs` lists them.")
        return self._read(paths[0])

    def _thread(self, graph: str, thread: str | None) -> Path:
        return self._threads / digest(f"{graph} {thread}")

    def _was_overtaken(self, run: Run) -> bool:
        return any(other.started > run.started for other in self.of_thread(run.graph, run.thread_id))

    def _readable(self, paths: Iterable[Path]) -> list[Run]:
        runs = []
        for path in paths:
            with suppress(InputError):
                runs.append(self._read(path))
        return sorted(runs, key=lambda run: run.started, reverse=True)

    def _write(self, run: Run, name: str, **content: Any) -> None:
        write_atomically(self.folder(run) / name, json.dumps({"format": FORMAT, **content}))

    def _load(self, run: Run, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder(run) / name).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"the {name} of {run.id} is missing or damaged. Start the run again.") from error

    def _read(self, path: Path) -> Run:
        try:
            record = json.loads(path.read_bytes())
            if record["format"] <= FORMAT:
                return Run(**record)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError("this run's record is damaged. Start the run again.", str(path)) from error
        raise InputError("this run was started by a newer owlsmith. Upgrade to resume it.", str(path))

    def _save(self, run: Run) -> Run:
        write_atomically(self.folder(run) / "run.json", json.dumps(asdict(run), indent=2))
        return run


def _is_json(path: Path) -> bool:
    with suppress(FileNotFoundError, ValueError):
        return isinstance(json.loads(path.read_bytes()), dict)
    return False


def _new_name() -> tuple[str, str]:
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}", now.isoformat(timespec="microseconds")


@contextmanager
def _locked(folder: Path, refusal: str, seconds: float) -> Iterator[None]:
    """Lock a folder, or raise Busy. The system frees the lock when the process ends, however it ends."""
    lock = FileLock(folder / "holder.lock", thread_local=False)
    try:
        lock.acquire(seconds, poll_interval=0.01)
    except Timeout:
        raise Busy(refusal) from None
    try:
        yield
    finally:
        lock.release()
