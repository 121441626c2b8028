"""The store that a run commits to or reads: one that its context names, or the operator's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..adapters.storage.files import check_output
from ..adapters.store_file import check_store, open_store
from ..core.errors import InputError
from ..core.rdf.terms import Term
from ..core.store import Refused, Store
from ..state.policy import store_path
from ..state.reports import StoreReport
from ..state.requests import StoreReference
from .resources import GraphResources


def chosen_store(resources: GraphResources[Any], earlier: StoreReference | None = None) -> StoreReference | None:
    """The context's store, or else the one that the run began with, since a resume may come with no context."""
    choice = resources.context.store
    if choice is None:
        return earlier
    return True if choice is True else str(Path(choice).expanduser().absolute()) if choice else None


@contextmanager
def located(resources: GraphResources[Any], store: StoreReference) -> Iterator[Path]:
    """The store's path, if the policy allows it. An error in the block does not say where the operator's store is."""
    path = store_path(store, resources.settings)
    try:
        yield path
    except InputError as error:
        if store is True and error.source == str(path) and not resources.settings.allow_local_files:
            raise InputError(error.cause.replace(str(path.parent), "its folder"), "the operator's store") from error
        raise


def writable_store(resources: GraphResources[Any]) -> StoreReference | None:
    """The store of a run that is starting. One that could not be written is refused before any work is done."""
    if store := chosen_store(resources):
        with located(resources, store) as path:
            check_output(path, ())
            if path.exists() and path.stat().st_size:
                check_store(path)
    return store


def commit(resources: GraphResources[Any], store: StoreReference, write: Callable[[Store], StoreReport]) -> StoreReport:
    """Make all of a run's writes, or none. A fact is kept once for each source, so a repeated step adds nothing."""
    with located(resources, store) as path, open_store(path, create=True) as opened:
        try:
            with opened.transaction():
                return write(opened)
        except Refused as refusal:
            return StoreReport(committed=0, queued=0, sources=[], refused=refusal.problems, warnings=[])


def model_source(name: str) -> Term:
    """The source of what a model wrote or decided.

    >>> model_source("ollama:qwen3:8b")
    '<urn:owlsmith:model:ollama:qwen3:8b>'
    """
    return f"<urn:owlsmith:model:{quote(name, safe=':/@')}>"
