"""What a store's file holds at one revision, to be read piece by piece."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ..rdf.terms import Term, Triple
from .change import Change, PackedReason, StoreDelta
from .facts import Fact, Source

Pattern = tuple[Term | None, Term | None, Term | None]
# The parts of a change other than its facts. Each is read only by the commands that need it.
Part = Literal["schema", "typed_strings", "notes", "correction"]


class Excerpt(NamedTuple):
    """A change that may hold only some of its facts."""

    change: Change
    asserted: int
    retracted: int


class Saved:
    """The closure, its reasons, the facts and the history. Later writes do not show. This base class is empty."""

    revision = 0
    fact_count = 0
    predicates: Mapping[Term, int] = {}  # each with the number of its triples

    def match(self, pattern: Pattern, limit: int | None = None) -> list[Triple]:
        """The triples that match, oldest first. With a limit, any that many."""
        return []

    def distinct_objects(self, p: Term) -> list[Term]:
        """Every object of a predicate, and perhaps some that it no longer has."""
        return []

    def same_but_for_case(self, term: Term) -> list[Term]:
        return []

    def reason(self, triple: Triple) -> PackedReason | None:
        return None

    def dependents(self, triple: Triple) -> list[Triple]:
        """The triples whose reason has this one as a premise."""
        return []

    def sources(self, triple: Triple) -> tuple[Source, ...]:
        return ()

    def facts(self, source: Term | None = None, graph: Term | None = None) -> list[Fact]:
        """Those that stand, oldest first."""
        return []

    def graphs(self) -> list[Term]:
        return []

    def parts(self, part: Part, after: int) -> Mapping[int, Change]:
        """That part of each later change that has it, by revision."""
        return {}

    def excerpt(self, revision: int, most: int | None = None) -> Excerpt:
        """A change, with no more than so many of the facts that it asserted, and of those that it retracted."""
        raise IndexError(revision)

    def mentions(self, pattern: Pattern) -> Sequence[tuple[Fact, int, int | None]]:
        """Every fact that ever matched, with the revisions that asserted and retracted it."""
        return ()

    def differences(self, revision: int) -> tuple[StoreDelta, StoreDelta]:
        """What was gained and lost since an earlier revision."""
        return StoreDelta([], []), StoreDelta([], [])


def matches(pattern: Pattern, triple: Sequence[Term | None]) -> bool:
    return all(wanted in (None, term) for wanted, term in zip(pattern, triple, strict=False))
