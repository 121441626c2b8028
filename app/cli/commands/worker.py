"""`owlsmith worker`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Offline


def worker(
    config: Annotated[Path, Argument(metavar="CONFIG", help="Aegra's configuration: deploy/aegra.json.")],
    host: Annotated[str, Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 2026,
    offline: Offline = False,
) -> None:
    """Run one worker of an Aegra cluster, with Postgres and Redis."""
    from ....state.settings import load_settings
    from ...cluster.worker import work

    work(load_settings(offline=offline or None), config, host, port)
