"""Open a store for a command, and read the prefixes given for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ....adapters.store_file import open_store
from ....core.errors import InputError
from ....core.rdf.prefixes import check_prefixes
from ....core.store import Refused, Store
from ..output import say, section

PROBLEMS_SHOWN = 20


@contextmanager
def opened(path: str, *, write: bool = False, create: bool = False) -> Iterator[Store]:
    """Open a store. A write that is refused ends the command with its reasons."""
    with open_store(path, create=create, read_only=not (write or create)) as store:
        try:
            yield store
        except Refused as refusal:
            say(*section("Refused, and nothing was written", refusal.problems, PROBLEMS_SHOWN))
            raise typer.Exit(1) from refusal


def prefixes_from(options: list[str]) -> dict[str, str]:
    if faulty := [entry for entry in options if "=" not in entry]:
        raise InputError(f"--prefix takes NAME=IRI, not {faulty[0]!r}.")
    prefixes = {name.removesuffix(":"): space for name, _, space in (entry.partition("=") for entry in options)}
    check_prefixes(prefixes)
    return prefixes
