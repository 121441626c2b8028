"""The runs started from the command line: a folder each, with a record and the checkpoints."""

import json
import secrets
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from .files import write_atomically

FORMAT = 1
UNFINISHED = "unfinished"


class Targets(NamedTuple):
    output: str
    report: str | None = None
    store: str | None = None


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
    settings: dict[str, Any] = field(default_factory=dict)  # those given as flags
    context: dict[str, Any] = field(default_factory=dict)
    status: str = UNFINISHED
    format: int = FORMAT


class Runs:
    def __init__(self, home: Path) -> None:
        self.root = home / "runs"

    def start(
        self,
        graph: str,
        request: dict[str, Any],
        targets: Targets,
        settings: dict[str, Any],
        context: dict[str, Any] | None = None,
    ) -> Run:
        now = datetime.now(UTC)
        name = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        return self._save(
            Run(name, graph, now.isoformat(), str(Path.cwd()), request, *targets, settings, context or {})
        )

    def finish(self, run: Run, status: str) -> Run:
        return self._save(replace(run, status=status))

    def forget(self, run: Run) -> None:
        shutil.rmtree(self.folder(run), ignore_errors=True)

    def folder(self, run: Run) -> Path:
        return self.root / run.id

    def all(self) -> list[Run]:
        """Newest first. A record that cannot be read is passed over here, and explained by `find`."""
        runs = []
        for path in self.root.glob("*/run.json"):
            with suppress(InputError):
                runs.append(self._read(path))
        return sorted(runs, key=lambda run: run.started, reverse=True)

    def find(self, name: str) -> Run:
        """A run by its name, the start of its name, or "last"."""
        if name == "last" and (runs := self.all()):
            return runs[0]
        paths = [path for path in self.root.glob("*/run.json") if name and path.parent.name.startswith(name)]
        if len(paths) != 1:
            problem = "several runs start with" if paths else "there is no run"
            raise InputError(f"{problem} {name!r}. `owlsmith runs` lists them.")
        return self._read(paths[0])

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
