"""The routes that list and decide the items in the review queue of the served store."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from ...adapters.store_file import open_store
from ...core.graph.mappings import KIND as MAPPING
from ...core.graph.review_queue import Decision, Item, ReviewQueue
from ...core.ontology import Ontology
from ...core.rdf.terms import is_blank, text
from ...core.store import Refused, Store
from ..server.refusal import Refusal
from ..server.row_names import WORDS, curies_of
from ..server.run_routes import AppRegistry
from .neighbourhood import short_name

_KNOWN_FACTS = 4

router = APIRouter(prefix="/dashboard/queue")


class ReviewDecision(BaseModel):
    decision: Decision


@router.get("")
def pending(registry: AppRegistry) -> list[dict[str, Any]]:
    with open_store(_path(registry), read_only=True) as store, store.reading():
        rows = (_row(item, store) | {"id": item.id, "status": item.status} for item in ReviewQueue(store).items())
        return [row | curies_of(row, store.prefixes) | {"words": WORDS.get(row.get("relation", ""))} for row in rows]


@router.post("/{id}")
def decide(id: str, verdict: ReviewDecision, registry: AppRegistry) -> dict[str, str]:
    with open_store(_path(registry)) as store:
        if (status := ReviewQueue(store).get(id).status) != "pending":
            raise Refusal(409, f"this has been {status} meanwhile, so your decision was not taken.")
        try:
            return {"status": ReviewQueue(store).decide(id, verdict.decision).status}
        except Refused as refusal:
            raise Refusal(409, f"the store refused this, so it still waits: {' '.join(refusal.problems)}") from refusal


def _path(registry: AppRegistry) -> Path:
    if not (path := registry.settings.serve.store):
        raise Refusal(404, "this server has no store. Start it with: owlsmith serve --store FILE")
    return path.expanduser()


def _row(item: Item, store: Store) -> dict[str, Any]:
    """Describe an item in the columns of integrate's review table."""
    short, payload = store.prefixes.shorten, item.payload
    if item.kind == "integration":
        # Nothing that waits here is in the store, whatever the run made of it.
        return {**payload, "now": None}
    adds = [f"Adds {' '.join(map(short, f.triple))} (by a {f.by}, source {f.source})" for f in item.facts]
    row = {"reason": item.kind, "evidence": [*filter(None, [payload.get("reason")]), *adds]}
    if item.kind != MAPPING:
        return row | {"subject_label": item.summary}
    term = payload["iri"]
    stored = sorted(triple for triple in store.closure.triples(term) if not is_blank(triple[2]))
    known = [f"In the store: {' '.join(map(short, triple))}" for triple in stored[:_KNOWN_FACTS]]
    claim = {"subject_label": payload["term"], "relation": "is another name for", "object_id": text(term)}
    return (
        row | claim | {"object_label": short_name(Ontology(store.closure), term), "evidence": row["evidence"] + known}
    )
