"""Outside services that know about terms and things. Each is off until the operator enables it."""

from ...core.graph.lookup_results import Found, LookupFailed, SearchProvider, normalised_google_distance
from .catalogue import enabled_lookups
from .lookup import Lookup
from .names import outside_names
from .providers import describe_provider, register_search_provider, search_provider

__all__ = [
    "Found",
    "Lookup",
    "LookupFailed",
    "SearchProvider",
    "describe_provider",
    "enabled_lookups",
    "normalised_google_distance",
    "outside_names",
    "register_search_provider",
    "search_provider",
]
