"""Make one chunk and validate it. A chunk links only to itself and to the core, so the two are validated together."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from hashlib import blake2b
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from ...ontology.reasoning.verdict import SWRL, Consistency
from ...rdf.graph import Graph, to_lines
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import RDF, SH
from ...shapes.schema import Schema
from ...shapes.syntax import shape_name
from ...shapes.time_limits import QUERY_SECONDS
from ...shapes.validator import Validator, Violation
from .fallback_levels import FREE, ONCE, FallbackLevels, fall_back, keep_to_core
from .instantiate import Instances, instantiate
from .link_axioms import link_axioms
from .template import BulkTemplate
from .writing import Format, Writer

if TYPE_CHECKING:
    from .cross_chunk_shapes import CrossChunkShapes

KEY_SIZE = 16
_SMALLEST, _LARGEST, _USUAL_NUMBER = 2000, 32_000, 16
_GENTLE_TRIES, _TRIES = 6, 12
_MOST_AS_WHOLE = 5_000_000  # triples
_INCONSISTENT = "inconsistent with the ontology"

# Takes the ontology and the data.
Reasoner = Callable[[Graph, list[Triple]], Consistency]


class Tally(NamedTuple):
    """What is remembered of chunks once they are written. It is JSON."""

    triples: int = 0
    copies: Mapping[str, int] = {}  # by the template's place
    predicates: Sequence[Term] = ()
    lent: Sequence[Term] = ()  # the classes of the input's individuals that are pointed at
    closed: Sequence[int] = ()
    restrained: Mapping[str, str] = {}  # the templates that validation objected to, and why
    warnings: Mapping[str, int] = {}
    unchecked: Sequence[str] = ()  # what the reasoner left open

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            self.triples + other.triples,
            dict(Counter(self.copies) + Counter(other.copies)),
            sorted({*self.predicates, *other.predicates}),
            sorted({*self.lent, *other.lent}),
            sorted({*self.closed, *other.closed}),
            {**other.restrained, **self.restrained},
            dict(Counter(self.warnings) + Counter(other.warnings)),
            sorted({*self.unchecked, *other.unchecked}),
        )


class Chunk(NamedTuple):
    content: bytes
    keys: bytes  # a digest of each value that has to be unique in the whole file
    tally: Tally
    violations: list[str]
    excerpt: str  # the triples that the shapes which cross chunks read


class _Checked(NamedTuple):
    instances: Instances
    lines: str
    fallbacks: FallbackLevels
    results: Sequence[Violation]
    objections: dict[int, str]
    unchecked: Sequence[str]


class ChunkMaker:
    """All that a process needs to make any chunk. Chunk 0 is the core: the nodes that all the others share."""

    def __init__(
        self,
        bulk: BulkTemplate,
        triples: int,
        schema: Schema,
        prefixes: Prefixes,
        reasoner: Reasoner | None = None,
        query_seconds: float = QUERY_SECONDS,
    ) -> None:
        self.bulk, self.triples, self.prefixes = bulk, triples, prefixes
        self.validator, self.shapes = schema.validator, schema.validator.shapes
        self.background, self._reasoner, self._query_seconds = schema.graph, reasoner, query_seconds
        constants = (term for p in bulk.templates for value in p.values for term in (value.solved, *value.options))
        self.typed_strings = schema.typed_strings.intersection(constants)
        types = {value.solved for p in bulk.templates for value in p.values if value.predicate == RDF.type}
        self._individuals = {node for node, _ in schema.graph.pairs(RDF.type)} - types
        self._core_quota = max(_SMALLEST, bulk.size * 8 // 5)
        if is_whole := triples < self._core_quota + _SMALLEST:
            self._core_quota = triples
        # The reasoner sees every chunk once it has objected to anything, or if a rule could turn on a rare value.
        self.reasons_over_all = bool(reasoner and schema.graph.subjects(RDF.type, SWRL.Imp))
        self._link_axioms = link_axioms(schema.graph) if reasoner and not is_whole else None
        self.core = self._checked(FallbackLevels(), self._core_quota, None, 0)
        self._fallbacks, self._objections = deepcopy(self.core.fallbacks), {}  # for the chunks after the core
        self.fault: str | None = None  # why the chunks cannot be made to fit together
        self.unchecked = list(self.core.unchecked)
        self._rest = 0 if is_whole else max(0, triples - len(self.core.instances.triples))
        # It follows from the input alone, so that neither workers nor shards change the data.
        self.chunks = 1 + max(-(-self._rest // _LARGEST), min(_USUAL_NUMBER, self._rest // _SMALLEST))
        self.fingerprint = _digest(f"{triples} {self.core.lines}").hex()
        self.sample = sorted({1, self.chunks - 1}) if reasoner and self.chunks > 1 else []
        self._reason_over_sample()
        self._crossing = self._find_crossing(with_queries=schema.published)
        self.crossing = dict(self._crossing.parts) if self._crossing else {}  # the shapes still to validate as a whole
        self.limited_by: list[str] = []  # what failed as a whole, and was then kept to the core
        share = sum(1 for _ in self._excerpt(self.core.instances.triples)) / max(len(self.core.instances.triples), 1)
        if share * triples > _MOST_AS_WHOLE:
            why = f"it reads across more than {_MOST_AS_WHOLE:,} triples, too many to validate at once"
            self._keep_to_core({root: f"{shape_name(self.shapes, root, prefixes)}: {why}" for root in self.crossing})

    def __getstate__(self) -> dict[str, Any]:
        """A validator cannot be sent to another process, and is made again there."""
        return {name: value for name, value in vars(self).items() if name != "validator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.validator = self._validator(self.shapes)

    def _validator(self, shapes: Graph) -> Validator:
        return Validator(shapes, self.background, self.prefixes, self._query_seconds)

    @property
    def reasoned_chunks(self) -> int:
        """How many chunks the reasoner checks."""
        if not self._reasoner:
            return 0
        return self.chunks if self.reasons_over_all else 1 + len(self.sample)

    def quota(self, number: int) -> int:
        if not number:
            return len(self.core.instances.triples) if self._rest else self._core_quota
        return self._rest * number // (self.chunks - 1) - self._rest * (number - 1) // (self.chunks - 1)

    def chunk(self, number: int, format: Format, opens: bool) -> Chunk:
        """`opens` says that it comes first in its file."""
        checked = self.core
        if number:
            checked = self._checked(deepcopy(self._fallbacks), self.quota(number), self.core, number - 1)
        instances, lines, _, results, objections, unchecked = checked
        pointed_at = self._individuals.intersection(map(itemgetter(2), instances.triples))
        tally = Tally(
            len(instances.triples),
            {str(place): number for place, number in Counter(map(itemgetter(0), instances.made)).items()},
            sorted(set(map(itemgetter(1), instances.triples))),
            sorted({cls for node in pointed_at for cls in self.background.objects(node, RDF.type)}),
            sorted(instances.closed),
            {str(place): reason for place, reason in (objections | self._objections).items()},
            Counter(found.root_name for found in results if found.severity != SH.Violation),
            unchecked,
        )
        return Chunk(
            Writer(format, self.prefixes.namespaces, self.typed_strings).write(instances.triples, lines, opens),
            b"".join(_digest(f"{series} {value}") for series, value in instances.keys),
            tally,
            [_reason(found) for found in results if found.severity == SH.Violation],
            to_lines(self._excerpt(instances.triples)),
        )

    def holds_as_whole(self, excerpt: Graph) -> bool:
        """Validate the shapes that cross chunks. What a failing one reads is then left out of all but the core."""
        assert self._crossing
        found = self._validator(self._crossing.shapes).by_shape(excerpt)
        faults = {root: [v for v in results if v.severity == SH.Violation] for root, results in found.items()}
        reasons = {root: _reason(results[0]) for root, results in faults.items() if results}
        self._keep_to_core(reasons)
        return not reasons

    def _keep_to_core(self, reasons: Mapping[Term, str]) -> None:
        written = set(self._fallbacks.core_only)
        for root, reason in reasons.items():
            if not (parts := self.crossing.get(root, set()) - written):
                self.fault = f"the data cannot be made to conform as a whole: {reason}"
            for place, predicate in sorted(parts):
                keep_to_core(self._fallbacks, place, self.bulk.templates[place], predicate)
                self._objections.setdefault(place, reason)
            self.limited_by.append(reason)
        if SH.rule not in self.shapes.all_predicates():  # what rules infer may cross chunks all the same
            self.crossing = {root: parts for root, parts in self.crossing.items() if parts - self._fallbacks.core_only}

    def _find_crossing(self, with_queries: bool) -> "CrossChunkShapes | None":
        far = (SH.inversePath, SH.rule, SH.target, *((SH.select, SH.ask) if with_queries else ()))
        if self.chunks == 1 or not any(key in self.shapes.all_predicates() for key in far):
            return None
        from .cross_chunk_shapes import find_crossing  # loads rdflib's SPARQL parser, which takes a while

        return find_crossing(self.shapes, self.bulk, with_queries)

    def _excerpt(self, triples: Sequence[Triple]) -> Iterable[Triple]:
        if not (self.crossing and self._crossing):
            return ()
        read = self._crossing.predicates
        return (triple for triple in triples if read is None or triple[1] in read or triple[2] in self._individuals)

    def _reason_over_sample(self) -> None:
        """Check some chunks together, as they can contradict each other through the core."""
        for turn in range(_TRIES if self.sample else 0):
            made = [self._checked(deepcopy(self._fallbacks), self.quota(n), self.core, n - 1) for n in self.sample]
            conflicts, unchecked = self._conflicts([t for part in (self.core, *made) for t in part.instances.triples])
            blamed = [item for part in made for item in _blamed(part.instances, conflicts).items()]
            if not blamed:
                self.fault = _reason(conflicts[0]) if conflicts else None
                self.unchecked += unchecked
                return
            self.fault = _reason(conflicts[0])
            for place, faults in dict(blamed).items():
                self._objections.setdefault(place, _reason(faults[0]))
                fall_back(self._fallbacks, place, self.bulk.templates[place], faults, _least(turn))

    def _conflicts(self, triples: list[Triple], in_full: bool = True) -> tuple[list[Violation], Sequence[str]]:
        """Each triple of the data that is part of an inconsistency, as a result for its subject and property."""
        found = Consistency()
        if self._reasoner and in_full:
            found = self._reasoner(self.background, triples)
            self.reasons_over_all |= bool(found.conflicts)
        elif self._reasoner and self._link_axioms and (suspects := self._link_axioms.suspects(triples)):
            found = self._reasoner(self._link_axioms.ontology, suspects)
        if found.is_cut_short and not found.conflicts:
            self._reasoner = None
        results = [
            Violation(s, p, o, "", "", "", SH.Violation, problem=str(conflict), root_name=_INCONSISTENT)
            for conflict in found.conflicts
            for stated in [[triple for triple in conflict.triples if triple not in self.background]]
            for s, p, o in [triple for triple in stated if triple[1] != RDF.type] or stated
        ]
        return results, found.unchecked

    def _checked(self, fallbacks: FallbackLevels, quota: int, core: _Checked | None, at: int) -> _Checked:
        """A chunk with a violation is made again, with the templates at fault kept closer to the scenario."""
        shared, known = (core.instances, set(core.results)) if core else (None, set())
        objections: dict[int, str] = {}
        turn = 0
        while True:
            instances = instantiate(self.bulk, fallbacks, quota, shared, at, self.chunks - 1 if core else 1)
            lines = to_lines(instances.triples)
            whole = (
                (core.instances.triples + instances.triples, core.lines + lines) if core else (instances.triples, lines)
            )
            found = self.validator.screen_triples(*whole)
            results, unchecked = [result for result in found if result not in known], ()
            if all(result.severity != SH.Violation for result in results):
                conflicts, unchecked = self._conflicts(whole[0], in_full=not core or self.reasons_over_all)
                results += conflicts
            violations = [result for result in results if result.severity == SH.Violation]
            blamed = _blamed(instances, violations) if violations else {}
            if not blamed or (turn := turn + 1) == _TRIES:
                return _Checked(instances, lines, fallbacks, results, objections, unchecked)
            for place, faults in blamed.items():
                objections.setdefault(place, _reason(faults[0]))
                fall_back(fallbacks, place, self.bulk.templates[place], faults, _least(turn))


def _least(turn: int) -> int:
    return ONCE if turn > _GENTLE_TRIES else FREE


def _blamed(instances: Instances, violations: Sequence[Violation]) -> dict[int, list[Violation]]:
    """By template. For a literal or a node of the core, the nodes that point at it answer."""
    places = {name: place for place, name in instances.made}
    outside = {v.focus: v for v in violations if v.focus not in places and v.root_name != _INCONSISTENT}
    blamed: dict[int, list[Violation]] = {}
    pairs = [(found.focus, found) for found in violations if found.focus in places]
    for node, found in (*pairs, *((s, outside[o]) for s, _, o in instances.triples if o in outside)):
        blamed.setdefault(places[node], []).append(found)
    return blamed


def _reason(found: Violation) -> str:
    return f"{found.root_name}: {found.problem}"


def _digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=KEY_SIZE).digest()
