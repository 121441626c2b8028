"""Search providers, which give hit counts as well as results, and the way to add one."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.graph.lookup_results import SearchProvider
from ...state.settings import Settings
from . import web
from .connection import Connection, Service
from .corpus import Corpus, read_documents

PROVIDERS: dict[str, Service] = {}
_FACTORIES: dict[str, Callable[..., SearchProvider]] = {}


def register_search_provider(
    name: str,
    factory: Callable[..., SearchProvider],
    *,
    network: bool,
    variables: Iterable[str] = (),
    summary: str = "",
) -> None:
    """Add a search provider.

    Args:
        name: What the settings and `search_provider` call it. Case does not count.
        factory: Makes the provider from the settings and the options given to `search_provider`.
        network: Whether it uses the network, and so is refused offline.
        variables: The environment variables that it needs.
        summary: One line that says what it searches.

    Raises:
        InputError: The name is taken.
    """
    name = name.strip().lower()
    if name in PROVIDERS:
        raise InputError(f"there is already a search provider called {name}.")
    PROVIDERS[name], _FACTORIES[name] = Service(name, summary, tuple(variables), network=network), factory


def describe_provider(name: str) -> Service:
    """A provider's summary, variables and use of the network, without opening it. Raises InputError if unknown."""
    if not (service := PROVIDERS.get(name.strip().lower())):
        raise InputError(f"there is no search provider {name!r}. There are: {', '.join(PROVIDERS)}.")
    return service


def search_provider(name: str, settings: Settings, **options: Any) -> SearchProvider:
    """Open the search provider called `name`. Its factory gets the settings and the `options`.

    Raises:
        InputError: It is unknown, lacks a variable or a setting, or needs the network and the run is offline.
    """
    service = describe_provider(name)
    if service.network and settings.offline:
        raise InputError("uses the network, and the run is offline.", service.name)
    if missing := [variable for variable in service.variables if not os.environ.get(variable)]:
        raise InputError(f"needs {' and '.join(missing)} in the environment.", service.name)
    return _FACTORIES[service.name](settings, **options)


def enabled_provider(settings: Settings) -> Service | None:
    """The one that the operator chose, unless it needs the network and the run is offline."""
    service = describe_provider(name) if (name := settings.lookups.search_provider) else None
    return None if service and service.network and settings.offline else service


def _static(settings: Settings, documents: Iterable[str | Mapping[str, str]] = ()) -> SearchProvider:
    if not (documents := [*documents] or settings.lookups.static_documents):
        raise InputError("needs documents: list them in the setting lookups.static_documents.", "static")
    return Corpus("static", documents)


def _dataset(settings: Settings, file: str | Path | None = None) -> SearchProvider:
    if not (file := file or settings.lookups.dataset_file):
        raise InputError("needs a file: set lookups.dataset_file (OWLSMITH_LOOKUPS__DATASET_FILE).", "dataset")
    return Corpus("dataset", read_documents(Path(file).expanduser(), settings.max_file_size), str(file))


register_search_provider("static", _static, network=False, summary="Documents listed in the settings.")
register_search_provider("dataset", _dataset, network=False, summary="Documents in a local file.")
register_search_provider(
    "mediawiki",
    lambda settings: web.WikiSearch(Connection(PROVIDERS["mediawiki"], settings), web.mediawiki),
    network=True,
    summary="Pages of a MediaWiki site.",
)
register_search_provider(
    "google-cse",
    lambda settings: web.GoogleSearch(Connection(PROVIDERS["google-cse"], settings), web.google),
    network=True,
    variables=("GOOGLE_API_KEY", "GOOGLE_CSE_CX"),
    summary="Google Custom Search, which is closing: it takes no new customers, and reportedly ends on 1 January 2027.",
)
