"""Where the ask graph goes next."""

from typing import Literal

from ...state.ask import AskState


def hit_or_miss(state: AskState) -> Literal["hit", "miss"]:
    return "hit" if state["cache"] else "miss"


def after_graph(state: AskState) -> Literal["give_answer", "narrow", "replay_paraphrase"]:
    if state["doubt"]:
        return "narrow"
    return "give_answer" if state["result"] and state["result"]["answered"] else "replay_paraphrase"


def after_narrowing(state: AskState) -> Literal["ask_user", "list_candidates"]:
    return "ask_user" if state["doubt"] and state["doubt"]["split"] else "list_candidates"


def after_user(state: AskState) -> Literal["narrow", "ask_graph"]:
    return "narrow" if state["doubt"] else "ask_graph"


def after_routing(state: AskState) -> Literal["consult_model", "give_answer"]:
    return "consult_model" if state["routed"] or state["turn"]["model"] else "give_answer"


def after_sample(state: AskState) -> Literal["consult_model", "agree"]:
    attempts = state["attempts"]
    more = len(attempts) < state["turn"]["samples"] and attempts[-1]["outcome"] != "stopped"
    return "consult_model" if more else "agree"
