"""A worker process: it reads the settings, then the name of one run after another, and says how each went."""

import gc
import logging
import os
import pickle

from ...adapters.storage.runs import Busy, Runs
from ...core.errors import InputError
from .execution import perform


def main() -> None:
    gc.set_threshold(200_000, 30, 100)
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    # A library that prints, or a program that reads its input, must not get between us and the server.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    settings = pickle.load(orders)
    runs = Runs(settings.home)
    replies.write(b"ready\n")
    for line in orders:
        try:
            perform(runs, runs.get(line.decode().strip()), settings)
        except Busy:
            replies.write(b"busy\n")
        except (InputError, OSError) as error:
            logging.warning("%s", error)
            replies.write(b"unrecorded\n")
        else:
            replies.write(b"done\n")


if __name__ == "__main__":
    main()
