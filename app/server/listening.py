"""Serve the application on a port, in the foreground or in a thread."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from ...adapters.storage.files import read_file
from ...core.errors import InputError
from ...core.text.decoding import decoded
from ...state.settings import Settings
from ..cli.output import say
from .api import create_app
from .guard import is_loopback
from .processes import TOKEN_VARIABLE

_LARGEST_TOKEN_FILE = 4096


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5))
        self._scheduler = app.state.registry.scheduler

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Close the scheduler first. That ends the requests that follow a run, which Uvicorn would wait for."""
        self._scheduler.close()
        await super().shutdown(sockets)


def serve(settings: Settings, host: str, port: int) -> None:
    """Serve until Ctrl-C. A server that other machines can reach is refused unless it has a token."""
    token = token_of(settings)
    if token is None and (not is_loopback(host) or settings.serve.hosts):
        raise InputError(
            f"a server that other machines can reach needs a token. Set {TOKEN_VARIABLE}, or serve.token_file."
        )
    if not (is_loopback(host) or host in settings.serve.hosts):
        hosts = {"hosts": (*settings.serve.hosts, host)}
        settings = settings.model_copy(update={"serve": settings.serve.model_copy(update=hosts)})
    app = create_app(settings, token)
    with _listener(host, port) as listener:
        say(f"Serving on {_address(listener)}{', with a token' if token else ''}. Ctrl-C stops it.")
        _Server(app).run([listener])


@contextmanager
def in_background(settings: Settings, port: int = 0, *, adopt: bool = False) -> Iterator[str]:
    """Serve the graphs and the dashboard on 127.0.0.1, in a thread, for as long as the `with` block runs.

    Args:
        settings: The operator's settings. Requests run under `state.policy.served(settings)`.
        port: The port to listen on. 0 is any free one.
        adopt: Whether to finish the runs that an earlier server left in the same home folder.

    Yields:
        The server's address, such as "http://127.0.0.1:8000".

    Raises:
        InputError: The port cannot be used, or the token is too short or cannot be read.
    """
    server = _Server(create_app(settings, token_of(settings), adopt=adopt))
    with _listener("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield _address(listener)
        finally:
            server.should_exit = True
            thread.join()


def token_of(settings: Settings) -> str | None:
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return token
    path = settings.serve.token_file
    return path and decoded(read_file(path.expanduser(), _LARGEST_TOKEN_FILE), str(path)).strip()


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"cannot listen on {host}, port {port}: {reason}. Choose another --host or --port.") from error


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
