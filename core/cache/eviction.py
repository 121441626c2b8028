"""Eviction policies: which entries a full tier of the query cache drops."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import InputError


@dataclass(frozen=True)
class Use:
    sightings: int  # the answer itself, and each replay
    touched: int  # nanoseconds since 1970


Policy = Callable[[Use], Any]

_POLICIES: dict[str, Policy] = {
    "lfu": lambda use: (use.sightings, use.touched),
    "lru": lambda use: use.touched,
    "2q": lambda use: (use.sightings > 1, use.touched),
}


def register_eviction(name: str, policy: Policy) -> None:
    """Add an eviction policy, or replace the one of that name, for this process.

    Args:
        name: The value of the setting `cache.eviction` that chooses it.
        policy: A sort key over an entry's `Use`. The entries that sort first are dropped first.
    """
    _POLICIES[name] = policy


def eviction(name: str) -> Policy:
    """The policy of this name. Raises InputError if there is none."""
    if name not in _POLICIES:
        raise InputError(f"the setting cache.eviction cannot be {name!r}. There are: {', '.join(_POLICIES)}.")
    return _POLICIES[name]
