"""Open a store for a command, and read the prefixes given for it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import typer

from ....adapters.store_file import open_store
from ....core.errors import InputError
from ....core.rdf.prefixes import Prefixes, check_prefixes
from ....core.store import Refused, Store
from ..output import say, section

PROBLEMS_SHOWN = 20


@contextmanager
def opened(
    path: str, *, write: bool = False, create: bool = False, dry_run: bool = False, advice: str = ""
) -> Iterator[Store]:
    """Open a store. A write that is refused ends the command with its reasons, and how to correct what is stored."""
    is_imagined = dry_run and create and not os.path.lexists(path)
    with (
        Store() if is_imagined else open_store(path, create=create, read_only=dry_run or not (write or create)) as store
    ):
        try:
            with store.dry_run() if dry_run else nullcontext():
                yield store
        except Refused as refusal:
            say(*section("Refused, and nothing was written", refusal.problems, PROBLEMS_SHOWN))
            say(*_ways_to_correct(path, refusal, store.prefixes, advice))
            raise typer.Exit(1) from refusal
    if dry_run:
        say("This was a dry run, and nothing was written.")


def _ways_to_correct(path: str, refusal: Refused, prefixes: Prefixes, advice: str) -> list[str]:
    commands = []
    for triple in dict.fromkeys(fact.triple for fact in refusal.conflicting):
        words = ["owlsmith", "graph", "retract", path, *map(prefixes.shorten, triple), "--source", "IRI"]
        commands.append(shlex.join(words))
    return section(f"If what is stored is wrong, {advice}retract what it rests on", commands)


def prefixes_from(options: list[str]) -> dict[str, str]:
    if faulty := [entry for entry in options if "=" not in entry]:
        raise InputError(f"--prefix takes NAME=IRI, not {faulty[0]!r}.")
    prefixes = {name.removesuffix(":"): space for name, _, space in (entry.partition("=") for entry in options)}
    check_prefixes(prefixes)
    return prefixes
