"""One worker: Aegra's application behind our guards, on a port."""

# pyright: reportMissingImports=false

import asyncio
import faulthandler
import logging
import os
import socket
import sys
from pathlib import Path

import uvicorn

from ...core.errors import InputError
from ...state.settings import Settings
from ..server.guard import Guard
from ..server.processes import TOKEN_VARIABLE
from ..server.run_requests import SERVED_GRAPHS
from .environment import aegra_variables, require_aegra, required_token
from .graphs import offer
from .route_filter import RouteFilter, check_retention
from .step_threads import StepThreads

_OVERRUN = 75  # the exit status that asks for a restart
_GRACE = 60  # seconds


def work(settings: Settings, config: Path, host: str, port: int) -> None:
    token = required_token(settings)
    os.environ.update(aegra_variables(settings, config))
    os.environ.pop(TOKEN_VARIABLE, None)
    require_aegra()
    offer(settings)
    # Requests and heartbeats wait this long behind each busy step, after every read and write. The default is 5 ms.
    sys.setswitchinterval(0.001)

    # Aegra reads its variables as it is imported.
    from aegra_api.main import app
    from aegra_api.services.thread_ttl import get_thread_ttl_config
    from aegra_api.settings import settings as aegra
    from aegra_api.utils.assistants import resolve_assistant_id
    from psycopg import OperationalError

    from .database import Database

    check_retention((retention := get_thread_ttl_config()) and retention.strategy)
    database, threads = Database(aegra.db.database_url_sync, settings.serve.max_queued), StepThreads()
    filtered = RouteFilter(
        app, settings, {resolve_assistant_id(name, SERVED_GRAPHS): name for name in SERVED_GRAPHS}, database.admission
    )
    guard = Guard(filtered, settings.serve.model_copy(update={"hosts": (*settings.serve.hosts, host)}), token)

    class Server(uvicorn.Server):
        overrun = False

        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            asyncio.get_running_loop().set_default_executor(threads)
            async with database.starting():
                await super().startup(sockets)

        async def on_tick(self, counter: int) -> bool:
            if counter % 10 == 0:
                # This ends the process even if a step never lets this loop run again, as a regular expression can.
                faulthandler.dump_traceback_later(settings.serve.run_timeout + _GRACE, exit=True)
                self.overrun = threads.longest() > settings.serve.run_timeout
            return self.overrun or await super().on_tick(counter)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            """Aegra hands its runs back to the queue. Python would then wait for the threads of their steps."""
            if self.overrun:
                logging.error("A step has outlasted serve.run_timeout. This worker stops, and should be restarted.")
            await super().shutdown(sockets)
            os._exit(_OVERRUN if self.overrun else 0)

    options = {"lifespan": "on", "ws": "none", "log_config": None, "access_log": False, "timeout_graceful_shutdown": 5}
    try:
        Server(uvicorn.Config(guard, host, port, **options)).run()
    except OperationalError as error:
        raise InputError(f"Postgres cannot be reached at DATABASE_URL: {str(error).splitlines()[0]}") from error
