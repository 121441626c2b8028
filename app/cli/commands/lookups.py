"""`owlsmith lookups`: list the outside services, and search one."""

import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ....core.errors import InputError
from .options import AsJson, Offline

if TYPE_CHECKING:
    from ....adapters.lookups import Lookup, SearchProvider
    from ....state.settings import Settings


def lookups(
    name: Annotated[str | None, Argument(metavar="NAME", help="A lookup or a search provider.")] = None,
    text: Annotated[list[str] | None, Argument(metavar="TEXT", help="What to search for.")] = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="The most results to show.")] = 5,
    distance_to: Annotated[
        str | None, Option(metavar="TEXT", help="With a search provider: the Normalized Google Distance to this.")
    ] = None,
    as_json: AsJson = False,
    offline: Offline = False,
) -> None:
    """List the outside lookups and search providers, or search one that is enabled."""
    from ....state.settings import load_settings
    from ..output import print_json

    settings = load_settings(offline=offline or None)
    rows = _rows(settings)
    if name is None:
        if as_json:
            print_json(rows)
        else:
            print(*map(_described, rows), sep="\n")
        return
    if not (row := next((row for row in rows if row["name"] == name.strip().lower()), None)):
        raise InputError(f"there is no lookup {name!r}. There are: {', '.join(row['name'] for row in rows)}.")
    if not text:
        raise InputError(f"give the text to search for, as in: owlsmith lookups {row['name']} heart.")
    if distance_to is None:
        _search(row, " ".join(text), limit, settings, as_json)
    else:
        _distance(row, " ".join(text), distance_to, settings, as_json)


def _rows(settings: "Settings") -> list[dict[str, Any]]:
    from ....adapters.lookups.catalogue import LOOKUPS, enabled_names
    from ....adapters.lookups.providers import PROVIDERS, enabled_provider

    enabled, chosen = enabled_names(settings), enabled_provider(settings)
    return [
        {
            "name": service.name,
            "kind": kind,
            "enabled": service.name in enabled if kind == "lookup" else service is chosen,
            "network": service.network,
            "hosts": service.hosts(settings),
            "variables": service.variables,
            "summary": service.summary,
        }
        for kind, services in (("lookup", LOOKUPS), ("provider", PROVIDERS))
        for service in services.values()
    ]


def _described(row: dict[str, Any]) -> str:
    hosts = ", ".join(row["hosts"]) or ("no address set" if row["network"] else "no network")
    facts = f"{row['name']:<11} {row['kind']:<9} {'on' if row['enabled'] else 'off':<4} {hosts:<28} "
    return f"{facts}{', '.join(row['variables'])}".rstrip() + f"\n{'':<11} {row['summary']}"


def _search(row: dict[str, Any], text: str, limit: int, settings: "Settings", as_json: bool) -> None:
    from ....adapters.lookups.catalogue import open_lookup
    from ..output import print_json, say

    _check_enabled(row, settings)
    source: Lookup | SearchProvider = (
        open_lookup(row["name"], settings) if row["kind"] == "lookup" else _provider(row, settings)
    )
    results = source.search(text, limit)
    if as_json:
        print_json({"outside": True, "service": row["name"], "results": [*map(asdict, results)]})
        return
    for found in results:
        also = f"Also: {'; '.join(found.synonyms)}" if found.synonyms else ""
        print("\n  ".join(filter(None, (found.label, found.id, found.description, also))))
    if not results:
        say(f"{row['name']} found nothing.")


def _distance(row: dict[str, Any], x: str, y: str, settings: "Settings", as_json: bool) -> None:
    from ....core.graph.lookup_results import normalised_google_distance
    from ..output import print_json

    if row["kind"] == "lookup":
        raise InputError("gives no hit counts. --distance-to needs a search provider.", row["name"])
    _check_enabled(row, settings)
    distance = normalised_google_distance(x, y, _provider(row, settings))
    if as_json:  # which has no number for infinity
        print_json({"service": row["name"], "distance": "infinite" if distance == math.inf else distance})
    elif distance is None:
        print("undefined: one of the two occurs nowhere")
    else:
        print("infinite: the two never occur together" if distance == math.inf else f"{distance:.4f}")


def _provider(row: dict[str, Any], settings: "Settings") -> "SearchProvider":
    from ....adapters.lookups import search_provider

    return search_provider(row["name"], settings)


def _check_enabled(row: dict[str, Any], settings: "Settings") -> None:
    if row["network"] and settings.offline:
        raise InputError("uses the network, and the run is offline.", row["name"])
    if row["network"] and not row["enabled"]:
        setting = "enabled" if row["kind"] == "lookup" else "search_provider"
        way = f"OWLSMITH_LOOKUPS__{setting.upper()}={row['name']}, or lookups.{setting} in owlsmith.toml"
        raise InputError(f"is off. To let your text be sent to it, set {way}.", row["name"])
