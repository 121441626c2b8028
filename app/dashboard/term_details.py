"""What a curator needs to know of the two terms of a row: their definitions, names and places in the hierarchy."""

from typing import Any

from ...core.alignment.entities import Entity, EntitySet
from ...core.alignment.outputs import Sides
from ...core.rdf.terms import Term, iri, text
from .neighbourhood import shortened

_LISTED, _DEEPEST, _LONGEST_DEFINITION = 8, 8, 1500


def details_of_pair(sides: Sides, task: str, subject_id: str, object_id: str) -> list[dict[str, Any]]:
    """One description for each term. A class that found no place has no second term."""
    terms = [iri(id) for id in (subject_id, object_id) if id]
    homes = [sides.source, sides.target]
    if task == "edge":
        homes = [sides.source if all(term in sides.source.entities for term in terms) else sides.target] * 2
    return [_details(sides, home, term) for home, term in zip(homes, terms, strict=False)]


def _details(sides: Sides, home: EntitySet, term: Term) -> dict[str, Any]:
    def named(one: Term) -> dict[str, str]:
        return {"id": text(one), "label": home.label(one)}

    entity = home.with_individuals.get(term) or Entity(term, "class", home.label(term))
    names = (name.text.replace("_", " ") for name in entity.names if name.role != "local name")
    path = _path_to(home, term)
    lists = {
        "other_parents": [home.label(parent) for parent in entity.parents if parent not in path],
        "children": [*map(home.label, home.children(term))],
        "wholes": [*map(home.label, entity.wholes)],
        "domains": [*map(home.label, entity.domains)],
        "ranges": [*map(home.label, entity.ranges)],
        "instances": list(entity.instances),
        "synonyms": [name for name in dict.fromkeys(names) if name.casefold() != entity.label.casefold()],
    }
    return named(term) | {
        "side": "source" if home is sides.source else "target",
        "kind": entity.kind,
        "definitions": [shortened(definition, _LONGEST_DEFINITION) for definition in entity.definitions[:3]],
        "ancestors": [*map(named, path)],
        "lists": {name: {"first": items[:_LISTED], "total": len(items)} for name, items in lists.items() if items},
    }


def _path_to(home: EntitySet, term: Term) -> list[Term]:
    """The nearest ancestors by first parents, the highest first. A cycle ends it."""
    path = [term]
    while len(path) <= _DEEPEST and (above := [one for one in home.parents(path[0]) if one not in path]):
        path.insert(0, above[0])
    return path[:-1]
