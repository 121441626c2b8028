"""Make one chunk, and validate it in its view of the data."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b
from operator import itemgetter
from typing import Any, NamedTuple

from ...ontology.reasoning.verdict import Consistency
from ...rdf.graph import Graph, to_lines
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import RDF, SH
from ...shapes.validator import Validator, Violation
from ...store import Rule, apply_rules
from .dataset import SizedDataset
from .link_axioms import LinkAxioms
from .template import Copy
from .views import ChunkView, Viewer
from .writing import Format, Writer

KEY_SIZE = 16
_TURNS, _ATTEMPTS = 6, 40  # of validating a whole chunk, and of drawing one node again
_INCONSISTENT = "inconsistent with the ontology"

# Takes the ontology and the data.
Reasoner = Callable[[Graph, list[Triple]], Consistency]


class Tally(NamedTuple):
    """What is remembered of chunks once they are written. It is JSON."""

    triples: int = 0
    copies: Mapping[str, int] = {}  # by the template's place
    predicates: Sequence[Term] = ()
    lent: Sequence[Term] = ()  # the classes of the input's individuals that are pointed at
    restrained: Mapping[str, str] = {}  # the templates that validation objected to, and why
    warnings: Mapping[str, int] = {}
    unchecked: Sequence[str] = ()  # what the reasoner left open

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            self.triples + other.triples,
            dict(Counter(self.copies) + Counter(other.copies)),
            sorted({*self.predicates, *other.predicates}),
            sorted({*self.lent, *other.lent}),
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


class CheckedChunk(NamedTuple):
    view: ChunkView
    results: Sequence[Violation]  # that remain
    faults: dict[Copy, list[Violation]]  # the first of each node that was drawn again
    attempts: dict[Copy, int]
    unchecked: Sequence[str]


class ChunkChecks(NamedTuple):
    """What each chunk is checked against."""

    shapes: Graph
    background: Graph
    prefixes: Prefixes
    query_seconds: float
    rules: Sequence[Rule]
    typed_strings: frozenset[Term]
    reasoner: Reasoner | None
    link_axioms: LinkAxioms | None
    reasons_over_all: bool = False  # otherwise a chunk is checked against the link axioms alone
    crosses: bool = False  # whether some shapes are validated on the whole data set too
    whole_only: frozenset[Term] = frozenset()  # the shapes that only those use
    excerpted: frozenset[Term] | None = None  # all that those read. None is everything

    def validator(self, shapes: Graph | None = None) -> Validator:
        return Validator(self.shapes if shapes is None else shapes, self.background, self.prefixes, self.query_seconds)


class ChunkMaker:
    """All that a process needs to make any chunk."""

    def __init__(self, dataset: SizedDataset, checks: ChunkChecks, validator: Validator) -> None:
        self.dataset, self.checks, self.validator = dataset, checks, validator

    def __getstate__(self) -> dict[str, Any]:
        """A validator cannot be sent to another process, and is made again there."""
        return {"dataset": self.dataset, "checks": self.checks}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.validator = self.checks.validator()

    @cached_property
    def viewer(self) -> Viewer:
        return Viewer(self.dataset)

    @cached_property
    def _individuals(self) -> set[Term]:
        types = {slot.solved for t in self.dataset.templates for slot in t.values if slot.predicate == RDF.type}
        return {node for node, _ in self.checks.background.pairs(RDF.type)} - types

    def chunk(self, number: int, format: Format, opens: bool) -> Chunk:
        """`opens` says that it comes first in its file."""
        view, results, faults, _, unchecked = self.checked(number, self.checks.reasons_over_all)
        triples, background = view.triples, self.checks.background
        pointed_at = self._individuals.intersection(map(itemgetter(2), triples))
        warnings = [found for found in results if found.severity != SH.Violation]
        foreign = {view.nodes.names[place](index) for place, index in view.foreign} if warnings else ()
        tally = Tally(
            len(triples),
            {str(place): len(indexes) for place, indexes in enumerate(view.own) if indexes},
            sorted(set(map(itemgetter(1), triples))),
            sorted({cls for node in pointed_at for cls in background.objects(node, RDF.type)}),
            {str(place): reason(found[0]) for (place, _), found in faults.items()},
            Counter(found.root_name for found in warnings if found.focus not in foreign),
            unchecked,
        )
        return Chunk(
            Writer(format, self.checks.prefixes.namespaces, self.checks.typed_strings).write(triples, opens),
            b"".join(digest(f"{series} {value}") for series, value in view.keys),
            tally,
            [reason(found) for found in results if found.severity == SH.Violation],
            to_lines(self.excerpt(view)),
        )

    def excerpt(self, view: ChunkView) -> Iterable[Triple]:
        read, triples = self.checks.excerpted, view.triples + view.marks if self.checks.crosses else ()
        return (triple for triple in triples if read is None or triple[1] in read or triple[2] in self._individuals)

    def checked(self, number: int, in_full: bool) -> CheckedChunk:
        """A node with a violation is drawn again. Any chunk that has it in view finds the same, and does the same."""
        attempts: dict[Copy, int] = {}
        faults: dict[Copy, list[Violation]] = {}
        turn = 0
        while True:
            view, unchecked = self._concluded(self.viewer.of_chunk(number, attempts)), ()
            results = self._results(view)
            if not (failed := _violations(results)):
                failed, unchecked = self.conflicts([*view.described, *view.elsewhere], in_full)
                results += failed
            blamed = view.blamed(failed) if failed else {}
            if not blamed or (turn := turn + 1) == _TURNS or max(attempts.values(), default=0) >= _ATTEMPTS:
                return CheckedChunk(view, results, blamed | faults, attempts, unchecked)
            while blamed and max(attempts.values(), default=0) < _ATTEMPTS:
                faults = blamed | faults
                attempts |= {copy: attempts.get(copy, 0) + 1 for copy in blamed}
                if self.dataset.bulk.in_one_piece:
                    break  # their view would be no smaller than the chunk
                part = self._concluded(self.viewer.of_copies(blamed, attempts))
                blamed = part.blamed(_violations(self._results(part)))

    def _results(self, view: ChunkView) -> list[Violation]:
        found = self.validator.screen_triples(view.described + view.marks, elsewhere=view.elsewhere)
        # What no copy answers for is left to the validation of the whole, which can limit what it reads.
        return [v for v in found if v.shape not in self.checks.whole_only or view.is_copy(v.focus)]

    def _concluded(self, view: ChunkView) -> ChunkView:
        if self.checks.rules:
            data = Graph((*view.described, *view.elsewhere))
            own = view.copies.keys() - {view.nodes.names[place](index) for place, index in view.foreign}
            for triple in apply_rules(data, self.checks.background, self.checks.rules):
                if triple[0] in own or self.dataset.chunks == 1:
                    view.triples.append(triple)
                elif triple[0] in view.copies:
                    view.around.append(triple)
                elif triple[1] == RDF.type:
                    view.elsewhere.append(triple)
        return view

    def conflicts(self, triples: list[Triple], in_full: bool) -> tuple[list[Violation], Sequence[str]]:
        """Each triple of the data that is part of an inconsistency, as a result for its subject and property."""
        found, reasoner, axioms = Consistency(), self.checks.reasoner, self.checks.link_axioms
        if reasoner and in_full:
            found = reasoner(self.checks.background, triples)
        elif reasoner and axioms and (suspects := axioms.suspects(triples)):
            found = reasoner(axioms.ontology, suspects)
        if found.is_cut_short and not found.conflicts:
            self.checks = self.checks._replace(reasoner=None)
        results = [
            Violation(s, p, o, "", "", "", SH.Violation, problem=str(conflict), root_name=_INCONSISTENT)
            for conflict in found.conflicts
            for stated in [[triple for triple in conflict.triples if triple not in self.checks.background]]
            for s, p, o in [triple for triple in stated if triple[1] != RDF.type] or stated
        ]
        return results, found.unchecked


def _violations(results: Iterable[Violation]) -> list[Violation]:
    return [found for found in results if found.severity == SH.Violation]


def reason(found: Violation) -> str:
    return f"{found.root_name}: {found.problem}"


def digest(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=KEY_SIZE).digest()
