"""Which entries a full tier drops."""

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
    """A policy is a sort key: the entries that sort first are dropped first."""
    _POLICIES[name] = policy


def eviction(name: str) -> Policy:
    if name not in _POLICIES:
        raise InputError(f"the setting cache.eviction cannot be {name!r}. There are: {', '.join(_POLICIES)}.")
    return _POLICIES[name]
