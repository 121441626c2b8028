"""`owlsmith doctor`: check the set-up before a run."""

from typing import Annotated

from typer import Exit, Option

from .options import AsJson


def doctor(
    model: Annotated[
        list[str] | None, Option(metavar="M", help="One more model to try, as provider:name. Repeatable.")
    ] = None,
    offline: Annotated[bool, Option("--offline", help="Download nothing. Models are still tried.")] = False,
    as_json: AsJson = False,
) -> None:
    """Try the home folder, the embedder and each configured model, and say what to change.

    Each model gets a few short calls, which a paid provider charges for. Exits 1 if a check fails.
    """
    from ....adapters.models.providers import split_name
    from ....state.settings import load_settings
    from ..doctor import examine

    extra = [":".join(split_name(name)) for name in model or ()]
    if not examine(load_settings(offline=offline or None), extra, as_json):
        raise Exit(1)
