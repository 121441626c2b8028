"""Changes as JSON, for exported state and for the store file."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, PositiveInt, ValidationError

from ..errors import InputError
from ..rdf.term_syntax import canonical
from .change import Action, Change, Correction
from .facts import By, Fact
from .rules import Rule

FORMAT, VERSION = "owlsmith-store", 2

_Fact = tuple[str, str, str, str | None, str | None, By]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Rule(_Strict):
    id: str
    version: str
    query: str


class _Correction(_Strict):
    action: Action
    source: str
    by: By
    reason: str
    undoes: PositiveInt | None


class _Additions(_Strict):
    shapes: list[tuple[str, str, str]] = []
    rules: list[_Rule] = []
    prefixes: dict[str, str] = {}
    typed_strings: list[str] = []
    notes: list[tuple[str, str, JsonValue]] = []


class _Write(_Additions):
    # A number stands for that many of the state's own facts, taken in order. So a fact that stands is written once.
    facts: list[PositiveInt | _Fact] = []
    retracted: list[_Fact] = []
    withdrawn_shapes: list[tuple[str, str, str]] = []
    withdrawn_rules: list[_Rule] = []
    correction: _Correction | None = None


class _State(_Additions):
    format: Literal["owlsmith-store"]
    version: Literal[1, 2]
    facts: list[_Fact] = []
    history: list[_Write] | None = None


def to_state(snapshot: Change, history: Sequence[Change]) -> dict[str, Any]:
    """What a store holds, and the writes that led to it."""
    last_retracted = {fact: number for number, change in enumerate(history) for fact in change.retracted}
    writes = []
    for number, change in enumerate(history):
        facts: list[Any] = []
        for stands, run in groupby(change.facts, lambda fact, number=number: last_retracted.get(fact, -1) <= number):
            members = list(run)
            facts += [len(members)] if stands else map(list, members)
        writes.append(to_write(replace(change, facts=())) | ({"facts": facts} if facts else {}))
    return {"format": FORMAT, "version": VERSION, **_additions(snapshot), "history": writes}


def to_write(change: Change) -> dict[str, Any]:
    """The parts that a change has."""
    parts = _additions(change) | {
        "retracted": [list(fact) for fact in change.retracted],
        "withdrawn_shapes": [list(triple) for triple in change.withdrawn_shapes],
        "withdrawn_rules": _rules(change.withdrawn_rules),
        "correction": change.correction and change.correction._asdict(),
    }
    return {name: part for name, part in parts.items() if part}


def from_write(given: object) -> Change:
    """Read back what `to_write` gave."""
    return _change(_parsed(_Write, given), iter(()))


def from_state(given: object) -> Change:
    """What an exported store holds, as one change."""
    return _snapshot(_state(given))


def with_history(given: object) -> tuple[Change, list[Change] | None]:
    """The same, and the writes that led to it. Format 1 did not export those."""
    state = _state(given)
    snapshot = _snapshot(state)
    standing = iter(snapshot.facts)
    return snapshot, None if state.history is None else [_change(write, standing) for write in state.history]


def _state(given: object) -> _State:
    if not isinstance(given, dict) or given.get("format") != FORMAT:
        raise InputError("this is not the exported state of a store.")
    if isinstance(version := given.get("version"), int) and version > VERSION:
        raise InputError(f"the state has format {version}, and this owlsmith reads up to {VERSION}. Upgrade owlsmith.")
    return _parsed(_State, given)


def _parsed(model: Any, given: object) -> Any:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"the state is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def _snapshot(state: _State) -> Change:
    return replace(_added(state), facts=[Fact(*fact) for fact in state.facts])


def _change(write: _Write, standing: Iterator[Fact]) -> Change:
    facts: list[Fact] = []
    for entry in write.facts:
        facts += islice(standing, entry) if isinstance(entry, int) else [Fact(*entry)]
    return replace(
        _added(write),
        facts=facts,
        retracted=[Fact(*fact) for fact in write.retracted],
        withdrawn_shapes=write.withdrawn_shapes,
        withdrawn_rules=[Rule(rule.id, rule.version, rule.query) for rule in write.withdrawn_rules],
        correction=write.correction and Correction(**write.correction.model_dump()),
    )


def _added(parts: _Additions) -> Change:
    for term in (term for triple in parts.shapes for term in triple if canonical(term) != term):
        raise InputError(f"the state is damaged: its shapes hold {term!r:.80}, which is not an RDF term.")
    return Change(
        (),
        parts.shapes,
        [Rule(rule.id, rule.version, rule.query) for rule in parts.rules],
        parts.prefixes,
        parts.typed_strings,
        [(kind, key, json.dumps(value)) for kind, key, value in parts.notes],
    )


def _additions(change: Change) -> dict[str, Any]:
    return {
        "facts": [list(fact) for fact in change.facts],
        "shapes": [list(triple) for triple in change.shapes],
        "rules": _rules(change.rules),
        "prefixes": dict(change.prefixes),
        "typed_strings": list(change.typed_strings),
        "notes": [[kind, key, json.loads(value)] for kind, key, value in change.notes],
    }


def _rules(rules: Sequence[Rule]) -> list[dict[str, str]]:
    return [{"id": rule.id, "version": rule.version, "query": rule.query} for rule in rules]
