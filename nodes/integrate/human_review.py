"""The review queue as an interrupt."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from langgraph.types import interrupt

from ...core.alignment.outputs import queue
from ...core.alignment.standing_decisions import with_rows
from ...core.errors import InputError
from ...state.integrate import IntegrateState
from ...state.reports import KnockOnRow
from .resources import IntegrateResources, all_rulings, decisions_of

_LISTS = ("accept", "reject", "rows")
_HOW = (
    'Resume with {"accept": [ids], "reject": [ids]}, or with a list of rows that have subject_id, object_id, '
    'decision and perhaps relation and comment. "done" decides nothing. If the decisions change other matches, the '
    'run stops again to show them, unless the answer is {"rows": [rows], "final": true}.'
)


def human_review(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Wait for a person's decisions. A bad reply is asked for again: an error would stay in the checkpoint."""
    sides = resources.sides(state)
    items = [{"id": id} | sides.row(ruling) for id, ruling in enumerate(queue(all_rulings(state)), 1)]
    shown = state.get("knock_on", [])
    question = {"stage": "review", "how": _HOW, "knock_on": unseen_changes(state) if state["reviewed"] else shown}
    while True:
        try:
            answer = interrupt(question | {"queue": items})
            rows = _rows(answer, items)
            decided = with_rows(decisions_of(state), rows, sides.terms, "answer")
        except InputError as error:
            question["problem"] = str(error)
            continue
        is_final = not rows or (isinstance(answer, Mapping) and answer.get("final"))
        return {"decided": [*map(list, decided)], "reviewed": True, "shown": None if is_final else shown}


def unseen_changes(state: IntegrateState) -> list[KnockOnRow]:
    """The knock-on changes that the last answer brought."""
    if (shown := state.get("shown")) is None:
        return []
    outline = itemgetter("subject_id", "object_id", "after")
    seen = {*map(outline, shown)}
    return [change for change in state["knock_on"] if outline(change) not in seen]


def _rows(answer: Any, items: list[dict[str, Any]]) -> list[Mapping[str, Any]]:
    if isinstance(answer, str) and answer.strip().casefold() == "done":
        return []
    if isinstance(answer, Mapping) and answer.keys() <= {"accept", "reject", "rows", "final"}:
        by_id, lists = {str(item["id"]): item for item in items}, {word: answer.get(word, []) for word in _LISTS}
        accept, reject, rows = (given if isinstance(given, list) else [given] for given in lists.values())
        chosen = [*((str(id), "accept") for id in accept), *((str(id), "reject") for id in reject)]
        if unknown := [id for id, _ in chosen if id not in by_id]:
            raise InputError(f"the queue has no item {unknown[0]:.40}.")
        if {*map(str, accept)} & {*map(str, reject)}:
            raise InputError("an item is both accepted and rejected.")
        answer = [*(by_id[id] | {"decision": word} for id, word in chosen), *rows]
    if not isinstance(answer, list) or not all(isinstance(row, Mapping) for row in answer):
        raise InputError("this answer is neither a list of rows nor ids to accept and reject.")
    return answer
