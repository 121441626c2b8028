"""The `owlsmith` program. commands/ declares each command, and the modules here do their work."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import cast

from ...core.errors import InputError
from .commands import app


def main() -> None:
    """Run the command line. Exits 0 when done and valid, 1 when rejected or failed, and 2 on bad input."""
    # A run builds millions of small objects and frees few, so frequent collections only cost time.
    gc.set_threshold(600_000, 30, 100)
    # Our matrices are small, and threads that spin while they wait for more only take time from other work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A label must not end a command on a terminal that cannot show it.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception as error:
        if isinstance(error, UnicodeEncodeError) and any("\udc80" <= char <= "\udcff" for char in "".join(sys.argv)):
            print("error: an argument holds bytes that are not UTF-8. Set the terminal to UTF-8.", file=sys.stderr)
            sys.exit(2)
        if os.environ.get("OWLSMITH_DEBUG"):
            raise
        print(f"error: owlsmith failed on this input: {error!r}. OWLSMITH_DEBUG=1 shows where.", file=sys.stderr)
        sys.exit(1)
    finally:
        # Or the interpreter would search all of them for cycles once more as it exits.
        gc.freeze()
