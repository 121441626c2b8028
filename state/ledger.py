"""The ledger: each model step's usage, notes and output, as every graph keeps them in its checkpoints."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from ..core.rdf.graph import from_lines
from ..core.rdf.terms import Triple


class LedgerEntry(TypedDict):
    """What one role's model used and gave in one step."""

    role: str
    usage: list[Any]
    answers: int
    timeouts: int
    notes: list[str]
    memory: dict[str, str]
    authored: str  # N-Triples


def usage_of(ledger: Sequence[LedgerEntry]) -> list[Any]:
    """List the usage of every model call in the ledger, in order."""
    return [usage for entry in ledger for usage in entry["usage"]]


def authored(ledger: Sequence[LedgerEntry]) -> set[Triple]:
    """Gather the triples that a model wrote, chose or confirmed."""
    return {triple for entry in ledger for triple in from_lines(entry["authored"])}


def memory_of(ledger: Sequence[LedgerEntry], role: str) -> dict[str, str]:
    """Gather the notes that a role has saved. A later note replaces an earlier one with the same key."""
    return {key: note for entry in ledger if entry["role"] == role for key, note in entry["memory"].items()}


def collected(items: list[Any], more: list[Any] | None) -> list[Any]:
    """Reducer that appends. None starts a new list, as when a thread is used for a second run."""
    return [] if more is None else items + more
