"""The work of `owlsmith resume`: find a run, and hand it back to the command that started it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...adapters.storage.runs import Run, Runs
from ...core.errors import InputError
from ...state.settings import Settings, load_settings
from . import generate, integrate
from .output import STANDARD_OUTPUT, say

_DRIVERS = {"generate": generate.drive, "integrate": integrate.drive}


def carry_on(name: str, output: str | None, answer: Any, offline: bool, quiet: bool) -> int:
    """Continue a run in the folder, and with the flags, that it was started with. Returns the exit status."""
    settings = load_settings()
    runs = Runs(settings.home)
    resumable = (run.id for run in runs.all() if run.served or run.graph in _DRIVERS)
    run = runs.find(next(resumable, name) if name == "last" else name)
    if run.served:
        if output:
            raise InputError(f"{run.id} came over HTTP, and has no output file. Download its files from the server.")
        return _carry_on_served(runs, run, load_settings(offline=offline or None), answer)
    if run.graph not in _DRIVERS:
        raise InputError(f"{run.id} was a question, which has nothing to resume. Ask it again.")
    if output:
        run = replace(run, output=output if output == STANDARD_OUTPUT else str(Path(output).absolute()))
    elif run.status == "accepted" and Path(run.directory, run.output).exists():
        say(f"{run.id} has finished already: its data is in {Path(run.directory, run.output)}")
        return 0
    if not Path(run.directory).is_dir():
        raise InputError(f"the folder that this run was started in is gone: {run.directory}")
    os.chdir(run.directory)
    flags = run.settings | {"home": settings.home} | ({"offline": True} if offline else {})
    return _DRIVERS[run.graph](runs, run, load_settings(**flags), quiet, answer)


def _carry_on_served(runs: Runs, run: Run, settings: Settings, answer: Any) -> int:
    """Continue a run that came over HTTP. Its input is still untrusted, so the server's policy holds."""
    from ...state.policy import served
    from ..server.execution import perform

    with runs.held(run):
        run = runs.requeue(runs.get(run.id), answer)
    run = perform(runs, run, served(settings))
    if run.error:
        raise InputError(run.error)
    say(f"{run.id} is {run.status}. See {runs.folder(run) / 'result.json'}")
    return 0 if run.status in ("accepted", "answered") else 1
