"""The validation subagent: choose the matches that can be kept together, with the reasoner and people's decisions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...core.alignment.bridge_axioms import BridgeAxioms
from ...core.alignment.conflicts import ConflictSet
from ...core.alignment.entities import EntitySet
from ...core.alignment.final_rulings import FinalRulings
from ...core.alignment.knock_on import knock_on, sent_to_review
from ...core.alignment.outputs import Sides
from ...core.alignment.relations import EXACT
from ...core.alignment.rulings import Ruling
from ...core.rdf.terms import iri
from ...core.rdf.traversal import grouped
from ...state.events import announce, measure
from ...state.integrate import IntegrateState
from .coherence import check_merge
from .resources import IntegrateResources, counterpart_pairs


def validation(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    announce("validation", "Removing conflicts")
    sides, final, limit = resources.sides(state), resources.final_rulings(state), resources.settings.reasoner_timeout
    undecided, known = final.undecided(), clashes_in(state)
    if undecided and state.get("clashes") is None:
        # A rejection can let in a match that the reasoner would have withdrawn, which is a knock-on change too.
        known, _ = check_merge(sides, undecided, limit)
    clashes, coherence = check_merge(sides, final, limit, known)
    update = chosen_matches(sides, state, final, clashes, undecided and undecided.matches(clashes)[0])
    rulings, conflicts = update["rulings"]["match"], update["conflicts"]
    figures = {"matches": sum(ruling["holds"] for ruling in rulings), "conflicts": len(conflicts)}
    said = "Kept {matches:,} matches, after {conflicts:,} conflicts".format(**figures)
    measure("validation", said, (conflict["explanation"] for conflict in conflicts), **figures)
    draft = BridgeAxioms(sides, counterpart_pairs(Ruling(**ruling) for ruling in rulings))
    return update | {
        "clashes": [[sorted(clash.matches), clash.unsatisfiable, clash.axioms] for clash in clashes],
        "coherence": coherence,
        "checks": state["checks"] | {"one_to_one": draft.report()},
    }


def chosen_matches(
    sides: Sides,
    state: IntegrateState,
    final: FinalRulings,
    clashes: Sequence[ConflictSet],
    undecided: Sequence[Ruling] | None,
) -> dict[str, Any]:
    """The state's rulings, conflicts and knock-on changes. `undecided` are the matches if nobody had decided."""
    rulings, conflicts = final.matches(clashes)
    changes = knock_on(undecided, rulings) if undecided is not None else []
    rulings = _explained(sent_to_review(rulings, changes), sides.target, state["checks"].get("investigations", ()))
    return {
        "rulings": {"match": [vars(ruling) for ruling in rulings]},
        "conflicts": conflicts,
        "knock_on": [*map(sides.knock_on_row, changes)],
    }


def clashes_in(state: IntegrateState) -> list[ConflictSet]:
    return [
        ConflictSet(frozenset((s, relation, o) for s, relation, o in matches), label, tuple(axioms))
        for matches, label, axioms in state.get("clashes") or ()
    ]


def _explained(rulings: list[Ruling], target: EntitySet, investigations: Iterable[Any]) -> Iterator[Ruling]:
    """Add what a reviewer needs: what an agent found, and what the term of a match that was left out got instead."""
    held = grouped((one, other) for one, other in counterpart_pairs(rulings) if one != other)
    reasons = {tuple(map(iri, found["match"])): found["reason"] for found in investigations}
    for ruling in rulings:
        reason = reasons.get((ruling.subject, ruling.object))
        rivals = held.get(ruling.subject, ()) if ruling.doubt and not ruling.holds and ruling.relation == EXACT else ()
        more = [f"the model investigated: {reason}"] if reason else []
        more += (f"now matched with '{target.label(rival)}'" for rival in rivals)
        yield replace(ruling, evidence=(*ruling.evidence, *more)) if more else ruling
