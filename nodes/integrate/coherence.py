"""Check the merged ontology with the OWL reasoner, within a time limit."""

from collections.abc import Collection, Sequence
from itertools import count
from time import monotonic

from ...adapters.processes.reasoner import TRIPLES_PER_LIMIT, check_classes, start_reasoner
from ...core.alignment.coherence import find_clashes
from ...core.alignment.coherence_status import Coherence
from ...core.alignment.conflicts import ConflictSet
from ...core.alignment.final_rulings import FinalRulings
from ...core.alignment.outputs import Sides
from ...core.ontology.reasoning.verdict import Consistency
from ...core.rdf.terms import Term, Triple
from ...state.events import announce

# No further round is begun once the rounds together have taken this many times the limit of one.
_LIMITS = 4
# From this many triples on, the steps before the reasoner take long enough for it to start behind them.
_LARGE = 10_000


def start_early(sides: Sides) -> None:
    if sum(len(document.graph) for document in sides.documents) >= _LARGE:
        start_reasoner()


def check_merge(
    sides: Sides, final: FinalRulings, limit: float, known: Sequence[ConflictSet] = ()
) -> tuple[list[ConflictSet], Coherence]:
    start, rounds = monotonic(), count(1)

    def check(triples: list[Triple], classes: Collection[Term] | None) -> Consistency:
        number, allowed = next(rounds), _LIMITS * limit * max(1, len(triples) / TRIPLES_PER_LIMIT)
        if number > 1 and monotonic() - start > allowed:
            reason = f"the reasoner ran out of time ({allowed:.3g} s, see reasoner_timeout) while withdrawing matches"
            return Consistency(unchecked=(reason,))
        announce("validation", "Reasoning over the merge" + (f", round {number}" if number > 1 else ""))
        return check_classes(triples, sides.terms.prefixes, limit, classes, meanwhile=lambda: sides.turtle)

    return find_clashes(sides, final.kept, final.held, check, known)
