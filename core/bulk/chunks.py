"""Make one chunk and validate it. A chunk links only to itself and to the core, so the two are validated together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import deepcopy
from hashlib import blake2b
from operator import itemgetter
from typing import Any, NamedTuple

from ..inputs import Schema
from ..rdf.graph import to_lines
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term
from ..rdf.vocabulary import RDF, SH
from ..shapes.validator import Validator, Violation
from .caution import FREE, ONCE, Caution, restrain
from .mould import Mould
from .pouring import Casting, pour
from .writing import Format, Writer

KEY_SIZE = 16
_SMALLEST, _LARGEST, _USUAL_NUMBER = 2000, 32_000, 16
_GENTLE_TRIES, _TRIES = 6, 12


class Tally(NamedTuple):
    """What is remembered of chunks once they are written. It is JSON."""

    triples: int = 0
    copies: Mapping[str, int] = {}  # by the pattern's place
    predicates: Sequence[Term] = ()
    lent: Sequence[Term] = ()  # the classes of the input's individuals that are pointed at
    closed: Sequence[int] = ()
    restrained: Mapping[str, str] = {}  # the patterns that validation objected to, and why
    warnings: Mapping[str, int] = {}

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            self.triples + other.triples,
            dict(Counter(self.copies) + Counter(other.copies)),
            sorted({*self.predicates, *other.predicates}),
            sorted({*self.lent, *other.lent}),
            sorted({*self.closed, *other.closed}),
            {**other.restrained, **self.restrained},
            dict(Counter(self.warnings) + Counter(other.warnings)),
        )


class Chunk(NamedTuple):
    content: bytes
    keys: bytes  # a digest of each value that has to be unique in the whole file
    tally: Tally
    violations: list[str]


class _Checked(NamedTuple):
    casting: Casting
    lines: str
    caution: Caution
    results: Sequence[Violation]
    objections: dict[int, str]


class Foundry:
    """All that a process needs to make any chunk. Chunk 0 is the core: the nodes that all the others share."""

    def __init__(self, mould: Mould, triples: int, schema: Schema, prefixes: Prefixes) -> None:
        self.mould, self.triples, self.prefixes = mould, triples, prefixes
        self.validator, self.shapes = schema.validator, schema.validator.shapes
        self.background = schema.graph
        constants = (term for p in mould.patterns for value in p.values for term in (value.solved, *value.options))
        self.typed_strings = schema.typed_strings.intersection(constants)
        types = {value.solved for p in mould.patterns for value in p.values if value.predicate == RDF.type}
        self._individuals = {node for node, _ in schema.graph.pairs(RDF.type)} - types
        self._core_quota = max(_SMALLEST, mould.size * 8 // 5)
        if is_whole := triples < self._core_quota + _SMALLEST:
            self._core_quota = triples
        self.core = self._checked(Caution(), self._core_quota, None, 0)
        self._rest = 0 if is_whole else max(0, triples - len(self.core.casting.triples))
        # It follows from the input alone, so that neither workers nor shards change the data.
        self.chunks = 1 + max(-(-self._rest // _LARGEST), min(_USUAL_NUMBER, self._rest // _SMALLEST))
        self.fingerprint = _digest(f"{triples} {self.core.lines}").hex()

    def __getstate__(self) -> dict[str, Any]:
        """A validator cannot be sent to another process, and is made again there."""
        return {name: value for name, value in vars(self).items() if name != "validator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, validator=Validator(state["shapes"], state["background"], state["prefixes"]))

    def quota(self, number: int) -> int:
        if not number:
            return len(self.core.casting.triples) if self._rest else self._core_quota
        return self._rest * number // (self.chunks - 1) - self._rest * (number - 1) // (self.chunks - 1)

    def chunk(self, number: int, format: Format, opens: bool) -> Chunk:
        """`opens` says that it comes first in its file."""
        checked = self.core
        if number:
            checked = self._checked(deepcopy(checked.caution), self.quota(number), self.core, number - 1)
        casting, lines, _, results, objections = checked
        pointed_at = self._individuals.intersection(map(itemgetter(2), casting.triples))
        tally = Tally(
            len(casting.triples),
            {str(place): number for place, number in Counter(map(itemgetter(0), casting.made)).items()},
            sorted(set(map(itemgetter(1), casting.triples))),
            sorted({cls for node in pointed_at for cls in self.background.objects(node, RDF.type)}),
            sorted(casting.closed),
            {str(place): reason for place, reason in objections.items()},
            Counter(found.root_name for found in results if found.severity != SH.Violation),
        )
        return Chunk(
            Writer(format, self.prefixes.namespaces, self.typed_strings).write(casting.triples, lines, opens),
            b"".join(_digest(f"{series} {value}") for series, value in casting.keys),
            tally,
            [_reason(found) for found in results if found.severity == SH.Violation],
        )

    def _checked(self, caution: Caution, quota: int, core: _Checked | None, at: int) -> _Checked:
        """A chunk with a violation is made again, with the patterns at fault kept closer to the scenario."""
        shared, known = (core.casting, set(core.results)) if core else (None, set())
        objections: dict[int, str] = {}
        turn = 0
        while True:
            casting = pour(self.mould, caution, quota, shared, at, self.chunks - 1 if core else 1)
            lines = to_lines(casting.triples)
            whole = (core.casting.triples + casting.triples, core.lines + lines) if core else (casting.triples, lines)
            found = self.validator.screen_triples(*whole)
            results = [result for result in found if result not in known]
            violations = [result for result in results if result.severity == SH.Violation]
            blamed = _blamed(casting, violations) if violations else {}
            if not blamed or (turn := turn + 1) == _TRIES:
                return _Checked(casting, lines, caution, results, objections)
            for place, faults in blamed.items():
                objections.setdefault(place, _reason(faults[0]))
                restrain(caution, place, self.mould.patterns[place], faults, ONCE if turn > _GENTLE_TRIES else FREE)


def _blamed(casting: Casting, violations: Sequence[Violation]) -> dict[int, list[Violation]]:
    """By pattern. For a literal or a node of the core, the nodes that point at it answer."""
    places = {name: place for place, name in casting.made}
    outside = {found.focus: found for found in violations if found.focus not in places}
    blamed: dict[int, list[Violation]] = {}
    pairs = [(found.focus, found) for found in violations if found.focus in places]
    for node, found in (*pairs, *((s, outside[o]) for s, _, o in casting.triples if o in outside)):
        blamed.setdefault(places[node], []).append(found)
    return blamed


def _reason(found: Violation) -> str:
    return f"{found.root_name}: {found.problem}"


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=KEY_SIZE).digest()
