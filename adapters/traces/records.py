"""What every trace store offers, and the versioned record that each keeps for a turn."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Protocol

from ...core.errors import InputError

VERSION = 1


class TraceStore(Protocol):
    """Each method raises InputError if the store cannot be used."""

    def save(self, conversation: str, turn: int, trace: dict[str, Any]) -> None:
        """Saving a turn again replaces it."""

    def load(self, conversation: str) -> list[dict[str, Any]]:
        """The traces in the order of their turns; none for an unknown conversation."""
        ...

    def conversations(self) -> list[str]:
        """Sorted."""
        ...


@dataclass(frozen=True)
class Record:
    conversation: str
    turn: int
    trace: dict[str, Any]


def key_of(conversation: str) -> str:
    """A hash of a conversation's id, which may be too long for a key, or a path, or differ only by case."""
    return hashlib.sha256(conversation.encode(errors="surrogatepass")).hexdigest()[:32]


def written(conversation: str, turn: int, trace: dict[str, Any]) -> str:
    return json.dumps({"version": VERSION, "conversation": conversation, "turn": turn, "trace": trace})


def read(text: str | bytes, source: str) -> Record:
    try:
        record = json.loads(text)
        if (version := record["version"]) == VERSION:
            return Record(record["conversation"], record["turn"], record["trace"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("holds a damaged trace. Delete that trace to read the others.", source) from error
    raise InputError(f"holds a trace of version {version}, and this owlsmith reads {VERSION}. Upgrade it.", source)
