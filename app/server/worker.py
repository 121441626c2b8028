"""A worker process: it reads the settings, then the name of one run after another, and says how each went."""

import gc
import logging

from ...adapters.storage.runs import Busy, Runs
from ...core.errors import InputError
from ...core.processes.serving import ParentChannel
from .execution import perform


def serve(parent: ParentChannel) -> None:
    gc.set_threshold(200_000, 30, 100)
    settings = parent.receive()
    runs = Runs(settings.home)
    parent.send("ready")
    for run in parent:
        try:
            perform(runs, runs.get(run), settings)
        except Busy:
            parent.send("busy")
        except (InputError, OSError) as error:
            logging.warning("%s", error)
            parent.send("unrecorded")
        else:
            parent.send("done")
