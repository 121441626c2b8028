"""The one queue of things that wait for a person. It lives in a store's notes, so any process can decide."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from typing import Any, Literal

from ..errors import InputError
from ..rdf.terms import Triple
from ..store import Fact, Store

Decision = Literal["approved", "rejected"]
Status = Literal["pending", "approved", "rejected"]

FORMAT = 1
_NOTES = "review"


@dataclass(frozen=True)
class Item:
    """``facts`` are committed on approval. ``payload`` is any JSON, for whoever acts on this kind of item."""

    id: str
    kind: str
    summary: str
    facts: tuple[Fact, ...] = ()
    payload: Mapping[str, Any] = field(default_factory=dict)
    status: Status = "pending"
    decided_by: Literal["person", "autonomy"] | None = None
    comment: str = ""
    excludes: tuple[Triple, ...] = ()


@dataclass(frozen=True)
class ReviewQueue:
    """Proposals that wait for a person to approve or reject them.

    Args:
        store: Keeps the queue in its notes, so that any process can decide, and takes the approved facts.
    """

    store: Store

    def submit(
        self,
        kind: str,
        summary: str,
        *,
        facts: Iterable[Fact] = (),
        payload: Mapping[str, Any] | None = None,
        key: str = "",
        excludes: Iterable[Triple] = (),
    ) -> Item:
        """Queue an item, unless it is there already. So a resumed run queues nothing twice, and a rejection stands.

        Args:
            kind: What sort of proposal this is, such as "mapping".
            summary: One line for the person who decides.
            facts: What to commit on approval.
            payload: Any JSON, for whoever acts on this kind of item.
            key: What makes two items of a kind the same. By default, their whole content.
            excludes: Triples that rival its facts. It cannot be approved while one of them is asserted.

        Returns:
            The new item, or the earlier one with its status.
        """
        facts, payload = tuple(facts), dict(payload or {})
        identity = json.dumps([kind, key or [summary, facts, payload]], sort_keys=True, default=repr)
        item = Item(sha256(identity.encode()).hexdigest()[:12], kind, summary, facts, payload, excludes=(*excludes,))
        with self.store.transaction():
            if (earlier := self.store.notes.get(_NOTES, item.id)) is not None:
                return _read(earlier)
            return self._put(item)

    def items(self, status: Status | None = "pending", kind: str | None = None) -> list[Item]:
        """The items of a status and a kind, oldest first. None stands for any."""
        items = (_read(stored) for _, stored in self.store.notes.items(_NOTES))
        return [item for item in items if status in (None, item.status) and kind in (None, item.kind)]

    def get(self, id: str) -> Item:
        """The item with this id. Raises InputError if there is none."""
        if (stored := self.store.notes.get(_NOTES, id)) is None:
            raise InputError(f"there is no proposal {id!r}.")
        return _read(stored)

    def decide(
        self,
        id: str,
        decision: Decision,
        comment: str = "",
        *,
        by: Literal["person", "autonomy"] = "person",
        into: Store | None = None,
        despite_rivals: bool = False,
    ) -> Item:
        """Approve or reject a pending item. Approval commits its facts, and a person becomes their second source.

        Args:
            id: The item's id.
            decision: "approved" or "rejected".
            comment: Kept with the item.
            by: Who decides.
            into: A store that takes the facts instead of this one.
            despite_rivals: Approve it even if the store asserts a triple that it excludes.

        Returns:
            The decided item.

        Raises:
            InputError: There is no such item or decision, the item has been decided, or the store asserts its rival.
            Refused: The store does not take the facts. The item stays pending.
        """
        if decision not in ("approved", "rejected"):
            raise InputError(f"a decision is approved or rejected, not {decision!r}.")
        with self.store.transaction():
            item = self.get(id)
            if item.status != "pending":
                raise InputError(f"the proposal {id} has already been {item.status}.")
            for rival in item.excludes if decision == "approved" and not despite_rivals else ():
                if (proof := (into or self.store).why(*rival)) and proof.sources:
                    raise InputError(f"the proposal {id} rivals {' '.join(rival)}. Retract that first, or reject this.")
            decided = self._put(replace(item, status=decision, decided_by=by, comment=comment))
            if decision == "approved":
                approvals = [fact._replace(source=f"<urn:owlsmith:review:{id}>", by="person") for fact in item.facts]
                (into or self.store).add([*item.facts, *(approvals if by == "person" else ())])
            return decided

    def reopen(self, id: str, comment: str) -> Item:
        """Let a decided item wait for a person again."""
        with self.store.transaction():
            return self._put(replace(self.get(id), status="pending", decided_by=None, comment=comment))

    def _put(self, item: Item) -> Item:
        self.store.notes.put(_NOTES, item.id, {"format": FORMAT, **asdict(item)})
        return item


def _read(stored: dict[str, Any]) -> Item:
    if stored.pop("format") > FORMAT:
        raise InputError("the review queue was written by a newer owlsmith. Upgrade to read it.")
    stored["facts"] = tuple(Fact(*fact) for fact in stored["facts"])
    stored["excludes"] = tuple(map(tuple, stored.get("excludes", ())))
    return Item(**stored)
