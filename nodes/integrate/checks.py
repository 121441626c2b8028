"""Check the proposed edges and placements against the merged hierarchy."""

from dataclasses import replace
from typing import Any

from ...core.alignment.merged_hierarchy import MergedHierarchy
from ...core.rdf.graph import from_lines
from ...state.events import announce
from ...state.integrate import IntegrateState
from .resources import IntegrateResources


def check_proposals(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Extraction saw one ontology at a time, and a model sees less, so their parents are checked in the merge."""
    announce("validation", "Checking the proposals against the merge")
    sides, final = resources.sides(state), resources.final_rulings(state)
    merged = MergedHierarchy(sides.source, sides.target, ((s, o) for s, _, o in from_lines(state["bridge"])))
    edges = final.edges()
    placements = [r if r.holds or r.tier == "person" else replace(r, object="") for r in final.rulings("place")]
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
