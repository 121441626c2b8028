"""What the jobs have in common: their description, one call's surroundings, and how a graph is run for one."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from langgraph.runtime import RunControl
from pydantic import BaseModel, ConfigDict, Field

from ...adapters.http import is_url
from ...adapters.loading.import_resolver import file_path, is_file
from ...adapters.storage.runs import UNFINISHED, Destinations, Runs
from ...core.errors import InputError
from ...state.policy import require_under_root
from ...state.settings import Settings
from ..runner import Runner, status_of

MOST_INLINE = 40_000  # characters of files in one result
TO_GET_ALL = "To get everything, give `output`, which needs a server that was started with --allow-writes."

Files = Annotated[list[str], Field(max_length=100)]
OutputFolder = Annotated[str | None, Field(description="A folder for all the files. Without it they come back inline.")]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class JobResult(BaseModel):
    summary: str = Field(description="The outcome in words. Read this first.")
    notes: list[str] = Field(default=[], description="What was left out, not checked, or kept as a backup.")
    truncated: bool = Field(default=False, description="Whether something was cut to keep this result small.")


class FilesResult(JobResult):
    output: str | None = Field(default=None, description="The folder that was written, if any.")
    files: dict[str, str] = Field(default={}, description="If nothing was written, the text of the files, by name.")


@dataclass(frozen=True)
class Call:
    """One call of a job. `settings.file_root` is the root, which the loader and the graphs enforce."""

    settings: Settings
    show: Callable[[str], None]
    stop: threading.Event = field(default_factory=threading.Event)
    control: RunControl = field(default_factory=RunControl)

    def cancel(self) -> None:
        self.stop.set()
        self.control.request_drain("cancelled")

    def progress(self, message: str, done: int = 0, total: int = 0) -> None:
        """Tell the client how far the job has come. This is also where a cancelled job ends."""
        if self.stop.is_set():
            raise InputError("the call was cancelled.")
        self.show(f"{message} ({done:,} of {total:,})" if total else message)

    def path(self, name: str) -> Path:
        """The path that an argument names, which is relative to the root and may not lead out of it."""
        assert self.settings.file_root
        if is_url(name) or not name.strip() or "\0" in name:
            raise InputError(f"{name!r:.200} is not a file's path. Give one under {self.settings.file_root}.")
        try:
            path = self.settings.file_root / (file_path(name) or name)
        except ValueError as error:
            raise InputError(f"{name!r:.200} is not a file's path: {error}.") from error
        require_under_root(path, self.settings)
        return path

    def file(self, name: str) -> str:
        # Reading a pipe would wait for ever.
        if not is_file(path := self.path(name)):
            raise InputError(f"is not a file. Paths are relative to {self.settings.file_root}.", name)
        return str(path)

    def files(self, names: Iterable[str]) -> list[str]:
        return [*map(self.file, names)]

    def folder(self, name: str | None) -> Path | None:
        """A folder to write into. A job names its own files, so no link there or one level down may lead out."""
        if name is None:
            return None
        folder = self.path(name)
        for entry in _entries(folder):
            require_under_root(entry, self.settings)
            for inner in _entries(entry):
                require_under_root(inner, self.settings)
        return folder

    def run_graph(
        self, graph: Any, kind: str, request: dict[str, Any], output: Path | None, context: dict[str, Any] | None = None
    ) -> Mapping[str, Any]:
        """Run a graph to its end, as a recorded run, and return its state."""
        settings, runs = self.settings, Runs(self.settings.home)
        # With these, `owlsmith resume` keeps to the same policy.
        flags = settings.model_dump(mode="json", include={"file_root", "allow_private_addresses", "offline", "model"})
        run = runs.start(kind, request, Destinations(str(output or "-")), flags, context)

        def show(event: Mapping[str, Any]) -> None:
            if event["kind"] == "progress":
                self.progress(event["message"], event["done"], event["total"])

        try:
            with Runner(graph, runs, run, settings) as runner:
                state = runner.advance(request, None, show, self.control)
                runner.keep_result(state)
            self.progress("Finishing")
        except BaseException:
            # The finished chunks of bulk data stay beside the output, and only the run knows of them.
            if request.get("triples"):
                runs.finish(run, UNFINISHED)
            else:
                runs.forget(run)
            raise
        runs.finish(run, status_of(state))
        return state.values


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True)
class ServedJob(Generic[Given]):
    """The name and the docstring of `run` are the tool's. A job writes only where its argument `output` says."""

    run: Callable[[Given, Call], JobResult]
    arguments: type[Given]
    result: type[JobResult]


def inline_files(files: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The files that fit in a result, each whole and in order, and a note on the rest."""
    kept, room = {}, MOST_INLINE
    for name, content in files.items():
        if len(name) + len(content) <= room:
            kept[name], room = content, room - len(name) - len(content)
    left_out = [name for name in files if name not in kept]
    names = ", ".join(left_out[:10]) + (f" and {len(left_out) - 10:,} more" if len(left_out) > 10 else "")
    return kept, [f"Too large to return: {names}. {TO_GET_ALL}"] if left_out else []


def folder_notes(stale: Iterable[str], backups: Iterable[str]) -> list[str]:
    return [*backups, *(f"{name} is out of date, and was kept because it was edited." for name in stale)]


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []  # it is no folder, or not yet one
