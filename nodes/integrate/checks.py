"""Validation's use of the graph tools: the draft of the matches, and the check of proposals against the merge."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...core.alignment.bridge_axioms import BridgeAxioms
from ...core.alignment.rulings import Ruling
from ...core.errors import InputError
from ...core.rdf.graph import from_lines, to_lines
from ...core.rdf.terms import Term, Triple
from ...state.events import announce, emit
from ...state.integrate import IntegrateState
from ...tools.roles import validation_tools
from .resources import IntegrateResources

_PAIRS = 50  # a tool's reply has room for this many rows
_SHOWN = 300
_HARM = """SELECT ?n (SAMPLE(?a) AS ?one) (SAMPLE(?b) AS ?other) WHERE {{
  {{ VALUES (?n ?s ?o) {{ {rows} }} ?o rdfs:subClassOf ?s }}
  UNION {{
    VALUES (?n ?s ?o) {{ {rows} }}
    ?s rdfs:subClassOf? ?a . ?a owl:disjointWith|^owl:disjointWith ?b . ?o rdfs:subClassOf? ?b
  }}
}} GROUP BY ?n"""


class Toolbox:
    def __init__(self, bridge: BridgeAxioms) -> None:
        self._bridge, self._tools = bridge, validation_tools(bridge)

    def _call(self, name: str, **args: str) -> str:
        said = self._tools[name].invoke({"type": "tool_call", "id": name, "name": name, "args": args})
        shown = {key: value[:_SHOWN] for key, value in args.items()}
        emit("tool.called", "validation", f"Called {name}", tool=name, args=shown, result=said.content[:_SHOWN])
        if said.status == "error":
            raise InputError(f"the matches could not be checked. {said.content}")
        return said.content

    def draft(self, accepted: Sequence[Triple], losers: Sequence[Triple]) -> str:
        """Write the matches, take out the losers of conflicts, and say what SHACL makes of the rest."""
        self._call("triplestore_add", turtle=to_lines(accepted) or "# none")
        for subject, predicate, other in losers:
            self._call("triplestore_remove", subject=subject, predicate=predicate, object=other)
        return self._call("shacl_validator")

    def with_rivals(self, rulings: Sequence[Ruling]) -> Iterator[Ruling]:
        """Whoever reviews a match that was left out needs to know what its term got instead."""
        for ruling in rulings:
            if ruling.doubt and not ruling.holds:
                held = json.loads(self._call("triplestore_read", subject=ruling.subject))["triples"]
                rivals = (self._bridge.target.label(self._bridge.term(line.split()[-1])) for line in held)
                yield replace(ruling, evidence=(*ruling.evidence, *(f"now matched with '{r}'" for r in rivals)))
            else:
                yield ruling

    def harms(self, proposals: Sequence[Ruling]) -> dict[Ruling, str]:
        """The proposed parents that would close a cycle, or be disjoint with what the class is already."""
        self._bridge.fill_store(term for ruling in proposals for term in (ruling.subject, ruling.object))
        rows = " ".join(f"({n} {r.subject} {r.object})" for n, r in enumerate(proposals))
        found = json.loads(self._call("sparql_select", query=_HARM.format(rows=rows)))["rows"]
        return {(r := proposals[int(row["n"].split('"')[1])]): self._explained(r, row) for row in found}

    def _explained(self, ruling: Ruling, row: dict[str, str]) -> str:
        if "one" in row:
            one, other = (self._label(self._bridge.term(row[end])) for end in ("one", "other"))
            return f"after the merge it would be under both '{one}' and '{other}', which are disjoint"
        return f"the merge puts '{self._label(ruling.object)}' under '{self._label(ruling.subject)}'"

    def is_entailed(self, ruling: Ruling) -> bool:
        """For one of the proposals that `harms` was last given."""
        claim = {"subject": ruling.subject, "predicate": "rdfs:subClassOf", "object": ruling.object}
        return json.loads(self._call("claim_check", **claim))["verdict"] == "grounded"

    def _label(self, term: Term) -> str:
        label = self._bridge.source.label(term)
        return self._bridge.target.label(term) if label == term else label


def check_proposals(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Extraction saw one ontology at a time, and a model sees less, so their parents are checked in the merge."""
    announce("validation", "Checking the proposals against the merge")
    sides, final = resources.sides(state), resources.final_rulings(state)
    tools = Toolbox(BridgeAxioms(sides.source, sides.target, sides.prefixes, from_lines(state["bridge"])))
    edges = final.edges()
    placements = [r if r.holds or r.tier == "person" else replace(r, object="") for r in final.rulings("place")]
    unchecked = [r for r in edges if r.holds and r.relation == "subClassOf" and r.tier != "person"]
    unchecked += [r for r in placements if r.holds and r.tier not in ("person", "evidence")]
    amended, withdrawn = {}, 0
    for start in range(0, len(unchecked), _PAIRS):
        announce("validation", "Checking the proposals against the merge", start, len(unchecked))
        harms = tools.harms(batch := unchecked[start : start + _PAIRS])
        withdrawn += len(harms)
        for r in batch:
            if r in harms:
                amended[r] = replace(r, holds=False, doubt="it conflicts", evidence=(*r.evidence, harms[r]))
            elif r.task == "edge" and tools.is_entailed(r):
                amended[r] = replace(r, doubt="", evidence=(*r.evidence, "the merge entails it"))
    stored = {
        task: [vars(amended.get(r, r)) for r in found] for task, found in (("edge", edges), ("place", placements))
    }
    checks = {"proposals_checked": len(unchecked), "proposals_withdrawn": withdrawn}
    return {"rulings": state["rulings"] | stored, "checks": state["checks"] | checks}
