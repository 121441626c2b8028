"""Turn the results of outside lookups into background ontologies for matching."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from ..graph.lookup_results import Found
from ..rdf.traversal import grouped
from .entities import Entity, EntitySet, Name
from .matching import Candidate


def unmatched_labels(source: EntitySet, target: EntitySet, candidates: Iterable[Candidate]) -> list[str]:
    """The labels to look up, from both ontologies in turn. Near matches come first, as lookups are limited."""
    best: dict[str, float] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.probability):
        best[candidate.source] = best[candidate.target] = candidate.probability
    sides = (
        sorted((e for e in side.entities.values() if best.get(e.iri, 0) <= 0.5), key=lambda e: -best.get(e.iri, 0))
        for side in (source, target)
    )
    return list(dict.fromkeys(entity.label for both in zip_longest(*sides) for entity in both if entity))


def as_backgrounds(found: Mapping[str, Sequence[Found]]) -> list[EntitySet]:
    """One background ontology for each service, named after it so that the evidence shows its origin."""
    services = grouped((entry.service, entry) for entries in found.values() for entry in entries)
    return [
        EntitySet(f"{service} (outside)", {f"<{entry.id}>": _entity(entry) for entry in entries})
        for service, entries in services.items()
    ]


def _entity(entry: Found) -> Entity:
    names = (Name(entry.label), *(Name(synonym, None, "exact synonym") for synonym in entry.synonyms))
    return Entity(f"<{entry.id}>", "class", entry.label, names)
