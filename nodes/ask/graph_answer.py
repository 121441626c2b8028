"""The second tier: answer from the graph with no model, or else find the closest facts."""

from itertools import chain, zip_longest
from typing import Any

from ...core.answers import Ambiguous
from ...core.answers.conversation_memory import thought_graph
from ...core.answers.validity import asked_consistency, asks_for_validity
from ...state.ask import Ambiguity, AskState
from ...state.events import announce
from .cache_lookup import implied_terms, retrieved
from .resources import AskResources
from .results import result_of
from .validity import consistency_result, validity_result


def ask_graph(resources: AskResources, state: AskState) -> dict[str, Any]:
    announce("graph", "Reasoning")
    opened, turn, earlier = resources.opened(state), state["turn"], {}
    if asks_for_validity(turn["question"]):
        return {"doubt": None, "result": validity_result(opened, turn["question"], resources.settings)}
    if (asked := asked_consistency(turn["question"])) is not None:
        return {"doubt": None, "result": consistency_result(opened, asked, resources.settings)}
    if turn["follow_up"]:
        earlier = {"focus": thought_graph(state["memory"]).focus(), "previous": state["memory"][-1]["reading"]}
    answer = opened.answerer.answer(turn["question"], chosen=state["chosen"], **earlier)
    if answer is None:
        return {"doubt": None}
    if isinstance(answer, Ambiguous):
        return {"doubt": Ambiguity(mention=answer.mention, candidates=list(answer.candidates), asked=0, split=None)}
    result = result_of(
        opened, answer.text, "graph" if answer.values else "none", answer.about, answer.values, answer.facts
    )
    result["reading"] = answer.question
    result["notes"] += answer.notes
    return {"doubt": None, "result": result, "reusable": state["reusable"] and not answer.is_cut_short}


def closest_facts(resources: AskResources, state: AskState) -> dict[str, Any]:
    """Make the closest facts the result, which a model may replace. An earlier "does not say" is kept."""
    if state["result"]:
        return {}
    opened, hits = resources.opened(state), retrieved(state)
    ranked = (hit.iri for hit in chain(*zip_longest(hits.individuals, hits.terms)) if hit)
    facts = opened.answerer.closest(state["turn"]["question"], [*implied_terms(state), *ranked])
    said = "No answer was found in the graph." if facts else "Nothing in the graph bears on this question."
    return {"result": result_of(opened, said, "none", facts=facts)}
