"""Record a run's events, and the snapshots that follow from them, in its folder, and read them back."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, Self

from ..core.errors import InputError
from ..core.timeline import BEGAN, COUNTED, Snapshot, Timeline

FORMAT = 1
EVENTS, SNAPSHOTS = "events.jsonl", "snapshots.jsonl"
LONGEST_TEXT = 8000
MOST_ITEMS = 200
# What `Recorder.follow` needs of a graph's stream. A checkpoint is announced as each step begins.
STREAM_MODES: Any = ["custom", "checkpoints"]


class Recorder:
    """A context manager that appends a run's events to the files in `folder`. Only one may be open on a folder.

    It never raises: a record that cannot be written is given up with a warning, and the run goes on.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._open = ExitStack()
        self._files: tuple[BinaryIO, BinaryIO] | None = None
        self._timeline, self._seq = Timeline(), 0
        self._step: int | None = None
        self._recorded = Counter[bytes]()  # before the run was resumed, and not yet seen again

    def __enter__(self) -> Self:
        with self._giving_up_on_failure():
            self.folder.mkdir(parents=True, exist_ok=True)
            earlier = read_events(self.folder)
            # Unbuffered, so that a process that is killed loses at most the line that it was writing.
            events = self._open.enter_context((self.folder / EVENTS).open("a+b", buffering=0))
            events.seek(0)
            whole = events.read().rpartition(b"\n")
            events.truncate(len(whole[0]) + len(whole[1]))
            self._seq = whole[0].count(b"\n") + len(whole[1])
            self._files = events, self._open.enter_context((self.folder / SNAPSHOTS).open("wb", buffering=0))
            self._keep([taken for event in earlier for taken in self._timeline.add(event)])
            self._recorded.update(_identity(event) for event in earlier if "step" in event and event["kind"] in COUNTED)
        self.observe({"kind": BEGAN, "stage": "run", "message": "Resumed" if self._seq else "Started"})
        return self

    def __exit__(self, *_: object) -> None:
        with self._giving_up_on_failure():
            self._keep(self._timeline.close())
        self._files = None
        self._open.close()

    def follow(self, stream: Iterable[Any]) -> Iterator[Any]:
        """Record the events of a stream in STREAM_MODES, and pass them on."""
        for mode, part in stream:
            if mode == "checkpoints":
                self._step = part["metadata"]["step"]
            else:
                self.observe(part)
                yield part

    def observe(self, event: Mapping[str, Any]) -> None:
        """Record one event, unless this step recorded it before the run was resumed."""
        if not self._files:
            return
        with self._giving_up_on_failure():
            stamp = {"format": FORMAT, "seq": self._seq + 1, "time": round(time.time(), 3)}
            step = {} if self._step is None else {"step": self._step}
            record = stamp | step | {"done": 0, "total": 0, "data": {}} | _clipped(event)
            # A step that runs again takes its replies from the checkpoints, and tells of them again.
            if self._recorded and self._recorded[identity := _identity(record)]:
                self._recorded[identity] -= 1
                return
            self._seq += 1
            self._files[0].write(_line(record))
            self._keep(self._timeline.add(record))

    def _keep(self, snapshots: list[Snapshot]) -> None:
        if self._files and snapshots:
            self._files[1].write(b"".join(_line({"format": FORMAT, **snapshot}) for snapshot in snapshots))

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # no fault of the record is worth the run
            self._files = None
            logging.getLogger(__name__).warning("The rest of this run is not recorded: %s", error)


def read_events(folder: Path, after: int = 0) -> list[dict[str, Any]]:
    """The events recorded in `folder` whose `seq` is above `after`, oldest first.

    A line that is half written or damaged is passed over, and a folder with no record has no events.

    Raises:
        InputError: The run was recorded by a newer owlsmith.
    """
    try:
        with (folder / EVENTS).open("rb") as file:
            # An event's number is its line's, so the earlier ones need not be parsed.
            events = [event for line in islice(file, max(after, 0), None) if (event := _parsed(line))]
    except FileNotFoundError:
        return []
    if any(event["format"] > FORMAT for event in events):
        raise InputError("this run was recorded by a newer owlsmith. Upgrade to read it.", str(folder / EVENTS))
    return events


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        event = json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return None
    return event if isinstance(event, dict) and isinstance(event.get("format"), int) else None


def _line(record: Mapping[str, Any]) -> bytes:
    return json.dumps(record, default=str, separators=(",", ":")).encode() + b"\n"


def _identity(record: Mapping[str, Any]) -> bytes:
    return _line({key: record.get(key) for key in ("step", "kind", "stage", "data")})


def _clipped(value: Any) -> Any:
    """The value with long texts and lists cut short, since a tool can return a whole file."""
    if isinstance(value, str) and len(value) > LONGEST_TEXT:
        return f"{value[:LONGEST_TEXT]}… ({len(value) - LONGEST_TEXT:,} more characters)"
    if isinstance(value, Mapping):
        return {str(key): _clipped(item) for key, item in islice(value.items(), MOST_ITEMS)}
    if isinstance(value, list | tuple):
        return [_clipped(item) for item in value[:MOST_ITEMS]]
    return value
