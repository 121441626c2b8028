"""End a turn: give the answer, keep it if it would hold again, and add the turn to the conversation's memory."""

from collections.abc import Callable
from typing import Any

from ...adapters.traces import trace_store
from ...core.answers.conversation_memory import TURNS_KEPT, episode_of, thought_graph
from ...core.budget import totals
from ...core.rdf.terms import iri
from ...state.ask import AskState
from ...state.events import emit, measure, recording
from ...state.ledger import usage_of
from .cache_lookup import concepts
from .resources import AskResources
from .results import noted

_TERMS_REMEMBERED = 200

Step = Callable[[AskResources, Any], dict[str, Any]]


def observed(step: Step, resources: AskResources) -> Callable[..., dict[str, Any]]:
    """The step, with the events that it sends added to the state, where the observer finds them."""

    def run(state: Any) -> dict[str, Any]:
        with recording() as events:
            update = step(resources, state)
        return update | {"events": [event for event in events if event["kind"] not in ("progress", "stage.measured")]}

    return run


def give_answer(resources: AskResources, state: AskState) -> dict[str, Any]:
    result, turn = state["result"], state["turn"]
    assert result
    if not state["cache"]:
        opened = resources.opened(state)
        result = noted(result, *opened.workspace.notes)
        if state["reusable"] and (cache := resources.cache(state)):
            named = concepts(state) or [*map(iri, result["about"])]
            cache.remember(turn["question"], named, state["retrieval"], dict(result), opened.workspace.case_twins)
    emit(
        "answer.given",
        "answer",
        result["answer"],
        **{name: result[name] for name in ("answered", "tier", "confidence")},
        reading=result["reading"] or turn["question"],
        follow_up=turn["follow_up"],
        cache=state["cache"],
        about=[*map(iri, result["about"][:_TERMS_REMEMBERED])],
        values=[value["term"] for value in result["values"][:_TERMS_REMEMBERED]],
        cited=[*map(iri, result["evidence"][:_TERMS_REMEMBERED] if result["answered"] else ())],
    )
    measure("answer", result["answer"], facts=len(result["facts"]))
    notes = [
        *result["notes"],
        *(note for entry in state["ledger"] for note in entry["notes"]),
        *state["graph"]["notes"],
    ]
    usage = totals(usage_of(state["ledger"]))
    return {**result, "notes": list(dict.fromkeys(notes)), "usage": usage}


def observe(resources: AskResources, state: AskState) -> dict[str, Any]:
    number, notes = state["turn"]["number"], state["notes"]
    episode = episode_of(state["events"]) | {"turn": number}
    memory = [*state["memory"], episode][-TURNS_KEPT:]
    trace = episode | {
        "graph": state["graph"]["content"],
        "usage": state["usage"],
        **thought_graph(memory).of_turn(number),
    }
    try:
        if store := trace_store(resources.settings):
            store.save(state["conversation"], number, trace)
    except Exception as error:  # each store has errors of its own, and none of them is worth an answer
        notes = [*notes, f"The trace was not saved: {error}"]
    return {"memory": memory, "notes": notes}
