"""`owlsmith serve`."""

from typing import Annotated

from typer import Option

from .options import Offline


def serve(
    host: Annotated[
        str, Option(metavar="H", help="Any but a loopback address needs a token in OWLSMITH_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 is any free port.")] = 8000,
    store: Annotated[
        str | None, Option("--store", metavar="FILE", help="A store, whose review queue the dashboard shows.")
    ] = None,
    offline: Offline = False,
) -> None:
    """Serve the three graphs over HTTP, with the dashboard."""
    from ....adapters.store_file import open_store
    from ....state.settings import load_settings
    from ...server import listening

    settings = load_settings(offline=offline or None, serve={"store": store} if store else None)
    if settings.serve.store:
        open_store(settings.serve.store.expanduser(), read_only=True).close()
    listening.serve(settings, host, port)
