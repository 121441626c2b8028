"""Begin a turn: check the question, take a snapshot of the files, and clear what the last turn left."""

from dataclasses import asdict
from typing import Any, cast
from uuid import uuid4

from langgraph.config import get_config

from ...adapters.loader import Source
from ...adapters.models.providers import split_name
from ...adapters.storage.snapshots import NO_SOURCES, refreshed, take_snapshot, with_store, without_store
from ...core.budget import totals
from ...core.errors import InputError
from ...state.ask import AskOpening, GraphReference, Turn, checked_question
from ...state.events import announce, emit
from ...tools.roles import allowed
from ..run_store import chosen_store, located
from .resources import AskResources
from .results import unanswered


def open_graph(resources: AskResources, state: AskOpening) -> dict[str, Any]:
    question, settings = checked_question(state.question), resources.settings
    model = _model(resources)
    allowed("answerer", settings)
    announce("open", "Reading the files")
    graph = _snapshot(resources, state)
    is_same = state.graph and all(state.graph.get(key) == graph.get(key) for key in ("sources", "store"))
    memory = state.memory if is_same else []
    opened = resources.opened(cast(Any, {"graph": graph})) if memory else None
    turn = Turn(
        number=state.turn["number"] + 1 if state.turn else 1,
        question=question,
        samples=state.samples,
        clarify=state.clarify,
        use_cache=state.use_cache,
        budget=asdict(resources.budget(state)),
        model=model,
        follow_up=bool(opened and opened.answerer.is_follow_up(question)),
    )
    emit("question.asked", "open", question, by="user")
    thread = get_config().get("configurable", {}).get("thread_id")
    return {
        "conversation": state.conversation or str(thread or uuid4().hex),
        "graph": graph,
        "memory": memory,
        "turn": turn,
        "chosen": {},
        "reusable": True,
        "usage": totals(()),
        **unanswered(),
        **dict.fromkeys(("cache", "error", "doubt", "retrieval", "routed", "result", "attempts", "ledger")),
    }


def _snapshot(resources: AskResources, state: AskOpening) -> GraphReference:
    """The files and the store as they are now. A turn that names no files has those of the turn before."""
    settings, earlier = resources.settings, None if state.ontologies else state.graph
    store = chosen_store(resources, earlier.get("store") if earlier else None)
    files = refreshed(without_store(earlier), settings) if earlier else None
    if not (state.ontologies or store or (files and files["sources"] != NO_SOURCES)):
        raise InputError("the input needs ontologies, or the context a store. Only a later turn can do without.")
    files = files or take_snapshot(cast(list[Source], state.ontologies), settings)
    if not store:
        return files
    with located(resources, store) as path:
        return {**with_store(files, path, settings), "store": store}


def _model(resources: AskResources) -> str | None:
    """The answering model's name. Only that is checked, since importing a client takes longer than most answers."""
    embeddings = resources.context.embeddings
    if embeddings is not None and not hasattr(embeddings, "embed_documents"):
        raise InputError("embeddings in the context must be a LangChain embedder. To name one, set retrieval.embedder.")
    model = resources.gateway().name("answerer")
    if model and not hasattr(resources.context.model, "invoke"):
        split_name(model)
    return model
