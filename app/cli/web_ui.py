"""`--web-ui`: the dashboard beside a run at the command line."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...adapters.storage.runs import Run, Runs
from ...state.settings import Settings
from .output import say


def watched(drive: Callable[..., int], runs: Runs, run: Run, settings: Settings, quiet: bool) -> int:
    """The run's own exit status, once the user has finished looking."""
    from ..server.listening import in_background

    serve = settings.serve.model_copy(update={"store": Path(run.store)} if run.store else {})
    with in_background(settings.model_copy(update={"serve": serve})) as address:
        say(f"Dashboard: {address}/#/runs/{run.id}")
        status = drive(runs, run, settings, quiet)
        with suppress(KeyboardInterrupt):
            say("The dashboard stays up. Ctrl-C ends it.")
            threading.Event().wait()
    return status
