"""`owlsmith runs` and `resume`, and how a graph is driven from the command line so that it can be resumed."""

import json
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ...adapters.storage.runs import UNFINISHED, Run, Runs
from ...core.errors import InputError
from ...state.settings import Settings, load_settings
from .output import STANDARD_OUTPUT, say
from .progress import progress

_DRIVERS = {"generate": "generate", "integrate": "integrate_run"}


def list_runs(as_json: bool) -> None:
    runs = Runs(load_settings().home).all()
    if as_json:
        print(json.dumps([asdict(run) for run in runs], indent=2))
        return
    for run in runs:
        what = f"{run.title} (over HTTP)" if run.served else f"{' '.join(run.inputs)} -> {run.output}"
        what = what if run.served or run.output else run.title
        print(f"{run.id}  {run.status:<{len(UNFINISHED)}}  {run.graph} {what}")
    say(*["There are no runs yet."] * (not runs))


def carry_on(name: str, output: str | None, answer: Any, offline: bool, quiet: bool) -> int:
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
    return import_module(f".{_DRIVERS[run.graph]}", __package__).drive(runs, run, load_settings(**flags), quiet, answer)


def _carry_on_served(runs: Runs, run: Run, settings: Settings, answer: Any) -> int:
    """Its input is still a stranger's, so the server's rules hold."""
    from ...state.policy import served
    from ..server.execution import perform

    with runs.held(run):
        run = runs.requeue(runs.get(run.id), answer)
    run = perform(runs, run, served(settings))
    if run.error:
        raise InputError(run.error)
    say(f"{run.id} is {run.status}. See {runs.folder(run) / 'result.json'}")
    return 0 if run.status in ("accepted", "answered") else 1


@contextmanager
def _drained_by_ctrl_c() -> Iterator[Any]:
    """A step runs in another thread and is waited for, so a long one has to be told to make no more calls."""
    from langgraph.runtime import RunControl

    control, usual = RunControl(), signal.getsignal(signal.SIGINT)

    def interrupt(number: int, frame: Any) -> None:
        if callable(usual):
            control.request_drain("Ctrl-C")
            usual(number, frame)

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield control
    finally:
        signal.signal(signal.SIGINT, usual)


def execute(
    graph: Any, runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any
) -> tuple[dict[str, Any], Any]:
    """Run a graph with a progress display. Returns its state when it stops, and its question if it waits."""
    from ..runner import Runner

    runs.claim(run)
    with Runner(graph, runs, run, settings) as runner, _drained_by_ctrl_c() as control:
        before, answers = runner.state(), None
        if answer is not None:
            if not before.interrupts:
                raise InputError(f"{run.id} is not waiting for an answer.")
            runs.update(run, status=UNFINISHED)
            answers = {before.interrupts[0].id: answer}
        try:
            with progress(shown=not quiet) as show:
                after = runner.advance(run.request, answers, show, control)
        except KeyboardInterrupt:
            say(f"Interrupted. To carry on: owlsmith resume {run.id}")
            raise
        except InputError as error:
            if "prepare" not in runner.state().next:
                raise InputError(f"{error} To carry on: owlsmith resume {run.id}") from error
            if before.created_at is None:
                runs.forget(run)
            raise
        runner.keep_result(after)
    return after.values, after.interrupts[0].value if after.interrupts else None
