"""Enumerate distinct values for a spec, for counts that one draw of witnesses does not reach."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cmp_to_key
from itertools import count, islice, pairwise
from random import Random

from ...rdf.literals import compare, value_of
from ...rdf.terms import Term, datatype, is_literal
from ...shapes.model import Limit
from ..values import ValueSpec, witnesses
from ..values.datatype_choice import ORDERED

# Random draws stop once this many in a row bring nothing new.
_IDLE_DRAWS = 40


class FurtherValues:
    """Each spec has one sequence of values, which is drawn as far as it is needed and shared by all nodes."""

    def __init__(self) -> None:
        self._sequences: dict[ValueSpec, tuple[list[Term], Iterator[Term]]] = {}

    def of(self, spec: ValueSpec, start: int) -> Iterator[Term]:
        """The whole sequence, beginning at the place where its unused values are expected."""
        spec = replace(spec, index=0)
        if spec not in self._sequences:
            self._sequences[spec] = [], _distinct(spec, Random(spec.predicate))
        drawn, more = self._sequences[spec]
        start = min(start, len(drawn))
        for place in count(start):
            if place == len(drawn):
                drawn += islice(more, 1)
            if place == len(drawn):
                break
            yield drawn[place]
        yield from islice(drawn, start)


def _distinct(spec: ValueSpec, rng: Random) -> Iterator[Term]:
    """Numbers, dates and durations are looked for between those already found, which misses none of a finite range."""
    seen: set[object] = set()
    waiting, idle = deque([spec]), 0
    while idle < _IDLE_DRAWS:
        current = waiting.popleft() if waiting else _redrawn(spec, len(seen), idle)
        fresh = [term for term in witnesses(current, rng) if value_of(term) not in seen]
        seen.update(map(value_of, fresh))
        yield from fresh
        idle = 0 if fresh or waiting else idle + 1
        ordered = [term for term in fresh if is_literal(term) and datatype(term) in ORDERED]
        if not ordered:
            continue
        kind = datatype(ordered[0])
        ordered = [term for term in ordered if datatype(term) == kind]
        cuts = [Limit(term, False) for term in sorted(ordered, key=cmp_to_key(lambda a, b: compare(a, b) or 0))]
        waiting += (
            replace(current, kind="literal", datatype=kind, low=low, high=high)
            for low, high in list(pairwise((current.low, *cuts, current.high)))[::-1]
        )


def _redrawn(spec: ValueSpec, found: int, idle: int) -> ValueSpec:
    """Once the usual short texts run out, every other draw takes any letters and digits."""
    if idle % 2 and spec.max_length and not spec.patterns:
        return replace(spec, patterns=((f"^[A-Za-z0-9]{{{max(spec.min_length, 1)},{spec.max_length}}}$", ""),))
    return replace(spec, index=found)
