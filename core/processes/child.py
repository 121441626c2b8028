"""Start a child process, exchange messages with it under a time limit, and stop it.

A child is a fresh interpreter that imports one module. So nothing is forked from a thread, and the caller's script is
not run again, as it would be by multiprocessing. It ends with this process, however that ends.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

# The signal comes first, so that Ctrl-C prints no traceback even while the child imports.
_START = "import signal; signal.signal(signal.SIGINT, signal.{}); from {}.serving import main; main()"
_KILL_GROUP = ["/bin/sh", "-c", "read line; kill -s KILL 0"]


class ChildStopped(Exception):
    """The child gave no reply: it crashed, ran out of memory, or was killed."""


class ChildTimedOut(ChildStopped):
    """The child was killed because its time was up."""


class ChildProcess:
    """A process that runs `serve(parent)` of a module. One thread at a time may talk to it, and any may kill it.

    Making one does not wait for it to start. Raises OSError if it cannot be started.

    Args:
        module: The full name of the module.
        environment: Its variables, if not those of this process.
        quiet: Discard what it prints, which otherwise goes to standard error.
        survives_interrupt: Ignore Ctrl-C, which otherwise ends it at once.
        own_group: Also end whatever it starts. Ctrl-C does not reach such a group. Not on Windows.
    """

    def __init__(
        self,
        module: str,
        *,
        environment: Mapping[str, str] = os.environ,
        quiet: bool = False,
        survives_interrupt: bool = False,
        own_group: bool = False,
    ) -> None:
        self._killed = self._inherited = False
        start = _START.format("SIG_IGN" if survives_interrupt else "SIG_DFL", __package__)
        # Nothing is ever written to this pipe. It closes when the child is killed or this process ends.
        watched, held = os.pipe()
        self._lifeline = os.fdopen(held, "wb")
        self._group: subprocess.Popen[bytes] | None = None
        try:
            if own_group:
                self._group = subprocess.Popen(_KILL_GROUP, stdin=watched, process_group=0)
            self._process: Any = subprocess.Popen(
                [sys.executable, "-P", "-c", start, module],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if quiet else None,
                env={**environment, "PYTHONPATH": _import_path()},
                pass_fds=() if sys.platform == "win32" else (watched,),
                process_group=self._group.pid if self._group else None,
            )
            _signal_on_close(watched, self.pid)
        except BaseException:
            self._lifeline.close()
            if self._group:
                self._group.wait()
            raise
        finally:
            os.close(watched)
        _children.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return not self._killed and self._process.poll() is None

    def send(self, message: object) -> None:
        """Send anything that pickles. If the child has ended, the next `receive` says so."""
        with suppress(OSError):
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        """Wait for the child's next message. Raises ChildStopped."""
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise ChildStopped from error

    def ask(self, request: object, seconds: float | None = None) -> Any:
        """Send a request and return the reply. Raises ChildStopped, or ChildTimedOut after `seconds`."""
        with self.exchange(seconds):
            self.send(request)
            return self.receive()

    @contextmanager
    def exchange(self, seconds: float | None) -> Iterator[None]:
        """Kill the child if the block takes longer than `seconds`, or fails and so may leave a reply unread."""
        late, begun = threading.Event(), time.monotonic()
        timer = threading.Timer(min(seconds or 0, threading.TIMEOUT_MAX), lambda: (late.set(), self.kill()))
        timer.daemon = True
        try:
            if seconds is not None:
                timer.start()
                if time.monotonic() - begun >= seconds:
                    timer.join()  # or a child that is already running might reply before the timer's thread wakes
            yield
        except BaseException as error:
            self.kill()
            if isinstance(error, ChildStopped) and late.is_set():
                raise ChildTimedOut from error
            raise
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()  # or it might kill the child during the next exchange

    def kill(self) -> None:
        """End the child now. A thread that waits for it gets ChildStopped."""
        if not self._inherited:
            self._killed = True
            self._process.kill()
            self._lifeline.close()

    def close(self) -> None:
        """Kill the child, wait until it has gone, and close its pipes."""
        if not self._inherited:
            self.kill()
            with suppress(OSError), self._process:
                pass
            if self._group:
                self._group.wait()

    def _disown(self) -> None:
        """A fork must neither talk to its parent's children, nor kill them, nor keep them alive by their pipes."""
        self._killed = self._inherited = True
        for process in filter(None, (self._process, self._group)):
            process.returncode = 0
        for pipe in (self._process.stdin, self._process.stdout, self._lifeline):
            pipe.raw.close()  # without a flush, and without the lock that another thread may have held


def _import_path() -> str:
    """This process's import path, with the working directory last, so that no file there stands in for a library."""
    folders = [folder for folder in sys.path if folder]
    with suppress(OSError):  # the working directory may have been deleted
        folders.sort(key=lambda folder: Path(folder).absolute() == Path.cwd())
    return os.pathsep.join(folders)


def _signal_on_close(pipe: int, pid: int) -> None:
    """Have SIGIO sent to a process when a pipe closes. On Linux that ends it, even in the middle of native code."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):  # it has ended already, or the system cannot do this for a pipe
            fcntl.fcntl(pipe, fcntl.F_SETOWN, pid)
            fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)


def _disown_children() -> None:
    for child in _children:
        child._disown()


_children: weakref.WeakSet[ChildProcess] = weakref.WeakSet()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_children)
