"""A change as JSON, for exported state and for the store file."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from ..errors import InputError
from ..rdf.term_syntax import canonical
from .contents import Change
from .facts import By, Fact
from .rules import Rule

FORMAT, VERSION = "owlsmith-store", 1


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Rule(_Strict):
    id: str
    version: str
    query: str


class _State(_Strict):
    format: Literal["owlsmith-store"]
    version: Literal[1]
    facts: list[tuple[str, str, str, str | None, str | None, By]] = []
    shapes: list[tuple[str, str, str]] = []
    rules: list[_Rule] = []
    prefixes: dict[str, str] = {}
    typed_strings: list[str] = []
    notes: list[tuple[str, str, JsonValue]] = []


def to_state(change: Change) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "facts": [list(fact) for fact in change.facts],
        "shapes": [list(triple) for triple in change.shapes],
        "rules": [{"id": rule.id, "version": rule.version, "query": rule.query} for rule in change.rules],
        "prefixes": dict(change.prefixes),
        "typed_strings": list(change.typed_strings),
        "notes": [[kind, key, json.loads(value)] for kind, key, value in change.notes],
    }


def from_state(given: object) -> Change:
    if not isinstance(given, dict) or given.get("format") != FORMAT:
        raise InputError("this is not the exported state of a store.")
    if isinstance(version := given.get("version"), int) and version > VERSION:
        raise InputError(f"the state has format {version}, and this owlsmith reads up to {VERSION}. Upgrade owlsmith.")
    try:
        state = _State.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"the state is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    for term in (term for triple in state.shapes for term in triple if canonical(term) != term):
        raise InputError(f"the state is damaged: its shapes hold {term!r:.80}, which is not an RDF term.")
    return Change(
        [Fact(*fact) for fact in state.facts],
        state.shapes,
        [Rule(rule.id, rule.version, rule.query) for rule in state.rules],
        state.prefixes,
        state.typed_strings,
        [(kind, key, json.dumps(value)) for kind, key, value in state.notes],
    )
