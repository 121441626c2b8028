"""The first tier: answers that were given before. The cheaper tests come first."""

from dataclasses import asdict
from typing import Any, cast

from ...adapters.cache.query_cache import Replay
from ...adapters.models.deciders import harness
from ...adapters.workspace import Hit, Retrieval
from ...core.answers.conversation_memory import thought_graph
from ...state.ask import AskResult, AskState
from ...state.events import announce, emit
from .resources import AskResources
from .results import noted


def replay_exact(resources: AskResources, state: AskState) -> dict[str, Any]:
    """Replay the answer to the same question, if the hot tier has it."""
    cache = resources.cache(state)
    return _replayed(state, cache and cache.hot(state["turn"]["question"]))


def replay_similar(resources: AskResources, state: AskState) -> dict[str, Any]:
    """Replay the answer to the same question but for a typo, found by its shingles or in the trie."""
    if not (cache := resources.cache(state)):
        return {}
    question, words = state["turn"]["question"], resources.opened(state).workspace.words
    return _replayed(state, cache.similar(question, words) or cache.replay(question, (), words))


def replay_paraphrase(resources: AskResources, state: AskState) -> dict[str, Any]:
    """Let a model pick a cached paraphrase. It may cost a call, so it comes after the graph's own answers."""
    cache, session = resources.cache(state), resources.session("router", state)
    if not cache or state["chosen"] or not (decider := resources.decider("harness", session)):
        return {}
    replay = cache.similar(state["turn"]["question"], resources.opened(state).workspace.words, harness(decider))
    return _replayed(state, replay) | {"ledger": [session.entry]}


def retrieve(resources: AskResources, state: AskState) -> dict[str, Any]:
    question, cache, workspace = state["turn"]["question"], resources.cache(state), resources.opened(state).workspace
    retrieval = cache and cache.retrieval(question, workspace.words)
    if not retrieval:
        announce("retrieve", "Searching the graph")
        retrieval = asdict(workspace.retrieve(" ".join([question, *map(workspace.label, implied_terms(state))])))
    hits = [*retrieval["terms"], *retrieval["individuals"]]
    emit("concepts.retrieved", "retrieve", f"Retrieved {len(hits)} terms", terms=[hit["iri"] for hit in hits])
    return {"retrieval": retrieval}


def replay_concepts(resources: AskResources, state: AskState) -> dict[str, Any]:
    if not (cache := resources.cache(state)) or state["chosen"]:
        return {}
    words = resources.opened(state).workspace.words
    return _replayed(state, cache.replay(state["turn"]["question"], concepts(state), words))


def implied_terms(state: AskState) -> list[str]:
    """The terms that the question means without naming them."""
    focus = thought_graph(state["memory"]).focus() if state["turn"]["follow_up"] else []
    return [*state["chosen"].values(), *focus[:5]]


def retrieved(state: AskState) -> Retrieval:
    stored = state["retrieval"] or {}
    return Retrieval(*([Hit(**hit) for hit in stored.get(part, ())] for part in ("terms", "individuals")))


def concepts(state: AskState) -> list[str]:
    return [hit.iri for hit in retrieved(state).terms]


def _replayed(state: AskState, replay: Replay | None) -> dict[str, Any]:
    # A list of candidates was the best that could be done without asking, and now we may ask.
    if not replay or (replay.answer["candidates"] and state["turn"]["clarify"]):
        return {}
    emit("cache.hit", "cache", f"Replayed from the {replay.tier} tier", tier=replay.tier, question=replay.question)
    notes = [] if replay.tier == "hot" else [f"This is the answer to the earlier question “{replay.question}”"]
    return {"result": noted(cast(AskResult, replay.answer), *notes), "cache": replay.tier}
