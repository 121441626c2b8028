"""Find sets of axioms that cannot all be true, and make them minimal."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...rdf.terms import Triple
from .axioms import Axiom, Expression, class_expressions, subexpressions
from .data_ranges import range_axioms
from .functional_syntax import FunctionalDocument
from .modules import module
from .tableau import TableauOutcome, search
from .unnamed_values import needs_value_check

# Inferences that a search may make: for any input, for each axiom, and for each axiom while minimising.
_EFFORT, _EFFORT_PER_AXIOM, _EFFORT_TO_MINIMISE = 300_000, 300, 3_000
_MOST_MINIMISED = 150


class FallbackReasoner(NamedTuple):
    """A description logic reasoner that reads functional syntax."""

    is_consistent: Callable[[str], bool | None]  # None if it gave up
    unsatisfiable: Callable[[str], tuple[Collection[str], bool]]  # the IRIs, and whether they are all


class ConflictFinder:
    """Asks the tableau, and then the fallback. A minimal set keeps the axioms of `data` only where it needs them."""

    def __init__(self, backend: FallbackReasoner, data: Collection[Triple] = ()) -> None:
        self._backend, self._data = backend, data

    def cores(self, axioms: list[Axiom], most: int) -> tuple[Iterator[list[Axiom]], TableauOutcome, bool | None]:
        """Minimal inconsistent sets; the search's outcome; and whether rustdl, if it was asked, came to a verdict."""
        outcome = full_search(axioms, most)
        if outcome.cores or outcome.is_complete:
            return map(self.minimal, outcome.cores), outcome, None
        verdict = self._backend.is_consistent(FunctionalDocument(axioms).text())
        cores = [self._minimal(axioms, self._is_inconsistent)] if verdict is False else []
        return iter(cores), outcome, verdict is not None

    def minimal(self, core: list[Axiom]) -> list[Axiom]:
        """Every axiom of a long refutation was used, and to try without each takes too long, so it stays as it is."""
        return core if len(core) > _MOST_MINIMISED else self._minimal(core, _refutes)

    def _minimal(self, core: list[Axiom], fails: Callable[[Sequence[Axiom]], bool]) -> list[Axiom]:
        """Data is dropped first, so that a fault of the ontology is not put down to it."""
        return _quick_xplain([], sorted(core, key=lambda axiom: axiom.triple in self._data), fails)

    def _is_inconsistent(self, axioms: Sequence[Axiom]) -> bool:
        axioms = module(axioms)
        outcome = search(axioms, _EFFORT_TO_MINIMISE * min(len(axioms) + 1, 20), 1)
        if outcome.cores or outcome.is_complete:
            return bool(outcome.cores)
        return self._backend.is_consistent(FunctionalDocument(axioms).text()) is False


def prepared(axioms: Sequence[Axiom]) -> list[Axiom]:
    """The axioms that can matter, and what their datatypes imply."""
    kept = module(axioms)
    ranges = {inner: None for inner in expressions_in(kept) if inner[0] == "data"}
    return [*kept, *range_axioms(ranges)]


def expressions_in(axioms: Iterable[Axiom]) -> Iterator[Expression]:
    return (inner for axiom in axioms for outer in class_expressions(axiom) for inner in subexpressions(outer))


def full_search(axioms: Sequence[Axiom], most_cores: int) -> TableauOutcome:
    return search(axioms, _EFFORT + _EFFORT_PER_AXIOM * len(axioms), most_cores)


def beyond_fallback(axioms: Sequence[Axiom]) -> str | None:
    """What rustdl does not apply among these axioms, so that its "consistent" proves less."""
    if any(axiom.kind in ("rule", "key") for axiom in axioms):
        return "rules and keys"
    return "patterns and counts of data values" if needs_value_check(expressions_in(axioms)) else None


def _refutes(axioms: Sequence[Axiom]) -> bool:
    return bool(search(axioms, _EFFORT_TO_MINIMISE * len(axioms), 1).cores)


def _quick_xplain(kept: list[Axiom], rest: list[Axiom], fails: Callable[[Sequence[Axiom]], bool]) -> list[Axiom]:
    """A minimal part of `rest` that fails with `kept`, if all of it does and `kept` alone does not (Junker, 2004)."""
    if len(rest) <= 1:
        return rest
    first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    needed = [] if fails(kept + first) else _quick_xplain(kept + first, second, fails)
    return needed if needed and fails(kept + needed) else _quick_xplain(kept + needed, first, fails) + needed
