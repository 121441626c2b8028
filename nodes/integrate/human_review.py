"""The review queue as an interrupt."""

from collections.abc import Mapping
from typing import Any

from langgraph.types import interrupt

from ...core.alignment.decisions import Decision, Terms, rows_of
from ...core.alignment.outputs import queue
from ...core.alignment.questions import TASKS
from ...core.errors import InputError
from ...state.integrate import IntegrateState
from .resources import IntegrateResources, rulings_of

_HOW = (
    'Resume with {"accept": [ids], "reject": [ids]}, or with a list of rows that have subject_id, object_id, '
    'decision and perhaps relation and comment. "done" decides nothing.'
)


def human_review(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Wait for a person's decisions. A bad reply is asked for again: an error would stay in the checkpoint."""
    sides = resources.sides(state)
    items = [{"id": id} | sides.row(ruling) for id, ruling in enumerate(queue(rulings_of(state, *TASKS)), 1)]
    terms, question = sides.terms, {"stage": "review", "how": _HOW}
    while True:
        try:
            decisions = _decisions(interrupt(question | {"queue": items}), items, terms)
            return {"decided": state["decided"] + [list(decision) for decision in decisions], "reviewed": True}
        except InputError as error:
            question["problem"] = str(error)


def _decisions(answer: Any, items: list[dict[str, Any]], terms: Terms) -> list[Decision]:
    if isinstance(answer, str) and answer.strip().casefold() == "done":
        return []
    if isinstance(answer, Mapping) and answer.keys() <= {"accept", "reject"}:
        by_id = {str(item["id"]): item for item in items}
        chosen = [(str(id), word) for word, ids in answer.items() for id in (ids if isinstance(ids, list) else [ids])]
        if unknown := [id for id, _ in chosen if id not in by_id]:
            raise InputError(f"the queue has no item {unknown[0]:.40}.")
        answer = [by_id[id] | {"decision": word} for id, word in chosen]
    if not isinstance(answer, list) or not all(isinstance(row, Mapping) for row in answer):
        raise InputError("this answer is neither a list of rows nor ids to accept and reject.")
    records = ((None, {str(key): "" if cell is None else str(cell) for key, cell in row.items()}) for row in answer)
    return terms.decisions(rows_of(records, "answer", terms.prefixes), "answer")[0]
