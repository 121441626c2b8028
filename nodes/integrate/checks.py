"""Check the proposed edges and placements against the merged hierarchy."""

from dataclasses import replace
from typing import Any

from ...core.alignment.merged_hierarchy import MergedHierarchy
from ...core.alignment.relations import BROAD, EXACT
from ...state.events import announce
from ...state.integrate import IntegrateState
from .resources import IntegrateResources, rulings_of


def check_proposals(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Extraction saw one ontology at a time, and a model sees less, so their parents are checked in the merge."""
    announce("validation", "Checking the proposals against the merge")
    sides, final = resources.sides(state), resources.final_rulings(state)
    matches = [match.key for match in rulings_of(state, "match") if match.holds]
    merged = MergedHierarchy(sides.source, sides.target, matches)
    placed = {subject for subject, relation, _ in matches if relation in (EXACT, BROAD)}
    edges = final.edges()
    placements = [r if r.holds or r.tier == "person" else replace(r, object="") for r in final.rulings("place")]
    placements = [r for r in placements if r.tier == "person" or r.subject not in placed]
    unchecked = [r for r in edges if r.holds and r.relation == "subClassOf" and r.tier != "person"]
    unchecked += [r for r in placements if r.holds and r.tier not in ("person", "evidence")]
    amended, withdrawn = {}, 0
    for r in unchecked:
        if harm := merged.harm(r.subject, r.object):
            amended[r] = replace(r, holds=False, doubt="it conflicts", evidence=(*r.evidence, harm))
            withdrawn += 1
        elif r.task == "edge" and merged.is_under(r.subject, r.object):
            amended[r] = replace(r, doubt="", evidence=(*r.evidence, "the merge entails it"))
    stored = {
        task: [vars(amended.get(r, r)) for r in found] for task, found in (("edge", edges), ("place", placements))
    }
    checks = {"proposals_checked": len(unchecked), "proposals_withdrawn": withdrawn}
    return {"rulings": state["rulings"] | stored, "checks": state["checks"] | checks}
