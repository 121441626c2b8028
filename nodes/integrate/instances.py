"""Match the individuals, through the matches of classes and properties, and check the result with the reasoner."""

from collections.abc import Sequence
from typing import Any

from ...adapters.processes.reasoner import check_consistency
from ...core.alignment.coherence_status import Coherence, coherence_in
from ...core.alignment.entities import Pair
from ...core.alignment.instances.instance_rulings import instance_rulings
from ...core.alignment.knock_on import knock_on, sent_to_review
from ...core.alignment.outputs import Sides
from ...core.alignment.relations import EXACT
from ...core.alignment.rulings import Ruling
from ...core.ontology.declarations import is_assertion
from ...core.ontology.reasoning.verdict import Consistency, ReasoningTask
from ...core.rdf.vocabulary import OWL
from ...state.events import announce, measure
from ...state.integrate import IntegrateState
from .resources import IntegrateResources, decisions_of, rulings_of

_ROUNDS = 3


def instances(resources: IntegrateResources, state: IntegrateState, with_reasoner: bool = True) -> dict[str, Any]:
    """Without the reasoner, it goes by the contradictions that are already in the state."""
    if not (sides := resources.sides(state)).instances:
        return {}
    announce("instances", "Matching the individuals")
    matches = [match for match in rulings_of(state, "match") if match.holds]
    found = sides.individual_matches(tuple(m.key for m in sorted(matches, key=lambda m: (-m.confidence, m.key))))
    decisions = [decision for decision in decisions_of(state) if decision.subject in sides.source.individuals]
    known = () if with_reasoner else state["checks"].get("contradicting_links", ())
    contradictions: dict[Pair, str] = {(one, other): why for one, other, why in known}
    rulings, coherence = instance_rulings(found, decisions, contradictions), coherence_in(state)
    for number in range(_ROUNDS if with_reasoner and coherence["status"] != "inconsistent" else 0):
        verdict = _checked(sides, matches, rulings, resources.settings.reasoner_timeout)
        withdrawn = _to_withdraw(verdict, rulings)
        if not withdrawn or number == _ROUNDS - 1:
            coherence = _with_verdict(coherence, verdict, rulings)
            break
        contradictions |= withdrawn
        rulings = instance_rulings(found, decisions, contradictions)
    changes = knock_on(instance_rulings(found, [d for d in decisions if not d.is_curated], contradictions), rulings)
    held = sum(ruling.holds for ruling in rulings)
    measure("instances", f"Matched {held:,} individuals", individuals=held)
    return {
        "rulings": state["rulings"] | {"individuals": [*map(vars, sent_to_review(rulings, changes))]},
        "knock_on": [*state.get("knock_on", ()), *map(sides.knock_on_row, changes)],
        "coherence": coherence,
        "checks": state["checks"] | {"contradicting_links": [[*pair, why] for pair, why in contradictions.items()]},
    }


def individuals_note(sides: Sides) -> list[str]:
    lacking = (side.name for side in (sides.source, sides.target) if not side.individuals)
    return [f"No individuals were matched: {name} describes none that has an IRI." for name in lacking]


def individuals_summary(sides: Sides, rulings: Sequence[Ruling]) -> dict[str, int]:
    own = [ruling for ruling in rulings if ruling.subject in sides.source.individuals]
    return {
        "source": len(sides.source.individuals),
        "target": len(sides.target.individuals),
        "matches": sum(ruling.holds for ruling in own),
        "same_as": sum(ruling.is_sure and ruling.relation == EXACT for ruling in own),
        "review": sum(bool(ruling.doubt) for ruling in own),
    }


def _checked(sides: Sides, matches: Sequence[Ruling], rulings: Sequence[Ruling], limit: float) -> Consistency:
    stated = [triple for document in sides.documents for triple in document.graph]
    links = [sides.link(ruling) for ruling in rulings if ruling.is_sure]
    if not (links and ReasoningTask(stated, (), sides.terms.prefixes).may_clash):
        return Consistency()
    announce("instances", "Reasoning over the linked data")
    axioms = [*(t for t in stated if not is_assertion(t)), *(sides.link(m) for m in matches if m.is_sure)]
    return check_consistency(axioms, [*filter(is_assertion, stated), *links], sides.terms.prefixes, limit)


def _to_withdraw(verdict: Consistency, rulings: Sequence[Ruling]) -> dict[Pair, str]:
    """The least likely link of each contradiction, unless people accepted them all."""
    chances = {(r.subject, r.object): r.confidence for r in rulings if r.is_sure and r.tier != "person"}
    withdrawn = {}
    for conflict in verdict.conflicts:
        pairs = (pair for s, p, o in conflict.triples if p == OWL.sameAs for pair in ((s, o), (o, s)))
        if links := [pair for pair in pairs if pair in chances]:
            withdrawn.setdefault(min(links, key=chances.__getitem__), f"these contradict each other: {conflict}")
    return withdrawn


def _with_verdict(coherence: Coherence, verdict: Consistency, rulings: Sequence[Ruling]) -> Coherence:
    accepted = {(r.subject, OWL.sameAs, r.object) for r in rulings if r.holds and r.tier == "person"}
    faults = [
        {"axioms": [*one.axioms], "cause": "unknown" if accepted.isdisjoint(one.triples) else "accepted matches"}
        for one in verdict.conflicts
    ]
    unchecked, status = [*dict.fromkeys((*coherence["unchecked"], *verdict.unchecked))], coherence["status"]
    return Coherence(
        status="inconsistent" if faults else "not fully checked" if unchecked and status == "coherent" else status,
        unchecked=unchecked,
        inconsistencies=[*coherence["inconsistencies"], *faults],
        unsatisfiable=coherence["unsatisfiable"],
    )
