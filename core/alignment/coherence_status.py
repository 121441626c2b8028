"""What is known of the coherence of a merge, as states and reports keep it."""

from collections.abc import Mapping
from typing import Any, Literal

from typing_extensions import TypedDict


class Coherence(TypedDict):
    """What is known of merged.ttl. The faults are those that no withdrawal removed, each with its cause."""

    status: Literal["coherent", "unsatisfiable classes", "inconsistent", "not fully checked"]
    unchecked: list[str]
    inconsistencies: list[dict[str, Any]]
    unsatisfiable: list[dict[str, Any]]


def coherence_in(stored: Mapping[str, Any]) -> Coherence:
    """The coherence verdict in a state or a report. One from a version with no reasoner is "not fully checked"."""
    reason = "an earlier version chose the matches, with no reasoner. Run integrate again"
    return stored.get("coherence") or not_checked(reason)


def not_checked(reason: str) -> Coherence:
    return Coherence(status="not fully checked", unchecked=[reason], inconsistencies=[], unsatisfiable=[])
