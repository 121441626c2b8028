"""The embedders of an integrate run: the one that was asked for, and the one that compares names across languages."""

from ...core.alignment.embedding_evidence import Embed
from ...core.errors import InputError
from ...state.events import announce
from ...state.sections.integrate import IntegrateSettings
from ...state.sections.retrieval import RetrievalSettings
from .resources import IntegrateResources


def chosen_embedder(resources: IntegrateResources) -> Embed | None:
    """That of `--embeddings` or `--embedder`. Raises InputError if it cannot be had."""
    if not (choice := resources.context.embeddings) or _is_none(choice):
        return None
    from ...adapters.embedding.embedders import open_embedder

    reasons: list[str] = []
    embedder = open_embedder(resources.settings, None if choice is True else choice, reasons)
    if embedder is None:
        raise InputError(f"embeddings were asked for, but {reasons[0]}")
    return embedder.embed


def multilingual_embedder(resources: IntegrateResources, notes: list[str]) -> Embed | None:
    """The default for names that share no language. None if the user chose otherwise, or `notes` says why."""
    choice, settings = resources.context.embeddings, resources.settings
    general, name = settings.retrieval.embedder, settings.integrate.multilingual_embedder
    is_chosen = general != RetrievalSettings().embedder if choice is True else bool(choice)
    if is_chosen or _is_none(name) or (_is_none(general) and name == IntegrateSettings().multilingual_embedder):
        return None
    from ...adapters.embedding.embedders import open_embedder

    announce("matching", f"Comparing names across languages with the embedder {name}")
    reasons: list[str] = []
    embedder = open_embedder(settings, name, reasons)
    notes += (f"Names were not compared across languages: {reason}" for reason in reasons)
    return embedder.embed if embedder else None


def _is_none(choice: object) -> bool:
    return isinstance(choice, str) and choice.strip().lower() == "none"
