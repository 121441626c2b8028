"""What people's decisions change in the rulings that nobody decided."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..rdf.terms import Term
from .rulings import Ruling

KNOCK_ON = "a decision changed it"
REMOVED = "removed: "


class KnockOn(NamedTuple):
    """The ruling that held before and the one that holds now. One is None where none holds."""

    before: Ruling | None
    after: Ruling | None
    ruling: Ruling  # the one to show, as it is now
    why: str


def knock_on(before: Iterable[Ruling], after: Sequence[Ruling]) -> list[KnockOn]:
    old, new = ({_place(r): r for r in rulings if r.holds} for rulings in (before, after))
    decided, left_out = {_place(r) for r in after if r.tier == "person"}, {r.key: r for r in after if not r.holds}
    changes = []
    for place in sorted((old.keys() | new.keys()) - decided):
        was, now = old.get(place), new.get(place)
        if now and not (was and was.key == now.key):
            changes.append(KnockOn(was, now, now, "a decision removed what kept it out"))
        elif was and not now:
            ruling = left_out.get(was.key) or replace(was, holds=False)
            causes = (words.removeprefix(REMOVED) for words in ruling.evidence if words.startswith(REMOVED))
            changes.append(KnockOn(was, None, ruling, next(causes, "the decisions leave no room for it")))
    return changes


def sent_to_review(rulings: Sequence[Ruling], changes: Iterable[KnockOn]) -> list[Ruling]:
    """The rulings, with a doubt on each that a decision has changed."""
    changed = {change.ruling.key: replace(change.ruling, doubt=KNOCK_ON) for change in changes}
    return [*(changed.pop(ruling.key, ruling) for ruling in rulings), *changed.values()]


def _place(ruling: Ruling) -> tuple[str, Term, Term]:
    """What has one ruling that holds at most: a pair of terms, or for a placement the term."""
    return ruling.task, ruling.subject, "" if ruling.task == "place" else ruling.object
