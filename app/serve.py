"""`owlsmith serve`. Its work is imported when it runs, so that --help is quick."""

from typing import Annotated

from typer import Option

from .options import Offline


def serve(
    host: Annotated[
        str, Option(metavar="H", help="Any but a loopback address needs a token in OWLSMITH_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 is any free port.")] = 8000,
    offline: Offline = False,
) -> None:
    """Serve the three graphs over HTTP, with the dashboard."""
    from ..state.settings import load_settings
    from .server import listening

    listening.serve(load_settings(offline=offline or None), host, port)
