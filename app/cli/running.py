"""What the command line adds to the runner: a new run's record, progress, Ctrl-C and `--web-ui`."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...adapters.storage.runs import UNFINISHED, Run, Runs
from ...core.errors import InputError
from ...state.settings import Settings
from .output import say
from .progress import progress

# Takes a run to its end and writes its files. It is given `quiet` last, and returns the exit status.
Driver = Callable[[Runs, Run, Settings, bool], int]


def with_models(flags: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """Add the models to a run's flags, so that it resumes with them whatever the environment says by then."""
    return flags | {"model": settings.model, "models": settings.models or None}


@contextmanager
def _drained_by_ctrl_c() -> Iterator[Any]:
    """Make Ctrl-C also tell the current step to make no more calls. It runs in a thread that is waited for."""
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


def with_dashboard(drive: Driver, runs: Runs, run: Run, settings: Settings, quiet: bool) -> int:
    """Drive a run with the dashboard up, and return its exit status once the user presses Ctrl-C."""
    from ..server.listening import in_background

    serve = settings.serve.model_copy(update={"store": Path(run.store)} if run.store else {})
    with in_background(settings.model_copy(update={"serve": serve})) as address:
        say(f"Dashboard: {address}/#/runs/{run.id}")
        status = drive(runs, run, settings, quiet)
        with suppress(KeyboardInterrupt):
            say("The dashboard stays up. Ctrl-C ends it.")
            threading.Event().wait()
    return status
