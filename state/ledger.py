"""What the models of a run have given and used, as every graph keeps it in its checkpoints."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict


class LedgerEntry(TypedDict):
    """What one step of one role had from its model."""

    role: str
    usage: list[Any]
    answers: int
    timeouts: int
    notes: list[str]
    memory: dict[str, str]
    authored: str  # N-Triples


def memory_of(ledger: Sequence[LedgerEntry], role: str) -> dict[str, str]:
    return {key: note for entry in ledger if entry["role"] == role for key, note in entry["memory"].items()}


def collected(items: list[Any], more: list[Any] | None) -> list[Any]:
    """None starts a new list, as when a thread is used for a second run."""
    return [] if more is None else items + more
