"""The four subagents. Each reads the blackboard, and leaves questions or rulings on it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...core.alignment.background import as_backgrounds, unmatched_labels
from ...core.alignment.bridge_axioms import BridgeAxioms
from ...core.alignment.entities import EntitySet, read_ontology
from ...core.alignment.hierarchy import disagreements
from ...core.alignment.matching import match
from ...core.alignment.missing_edges import propose_edges
from ...core.alignment.placement import place
from ...core.alignment.probes import probes
from ...core.alignment.questions import AlignmentQuestion, Side, Task, edge_questions, match_questions, place_questions
from ...core.alignment.rulings import Ruling
from ...core.errors import InputError
from ...core.rdf.graph import to_lines
from ...core.rdf.terms import Term, iri
from ...core.rdf.traversal import grouped
from ...state.events import announce, measure
from ...state.integrate import IntegrateState
from .coherence import check_merge
from .resources import IntegrateResources, counterparts


def matching(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    announce("matching", "Comparing names and structure")
    sides, settings, embed = resources.sides(state), resources.settings, _embedder(resources)
    background = [read_ontology(resources.loaded(key)) for key in state["brief"]["background"]]
    found, notes = match(sides.source, sides.target, background=background, embed=embed), []
    if settings.lookups.enabled and settings.integrate.lookups:
        from ...adapters.lookups import enabled_lookups, outside_names

        announce("matching", "Looking up the unmatched terms")
        labels = unmatched_labels(sides.source, sides.target, found.candidates)
        named, notes = outside_names(enabled_lookups(settings), labels, settings.integrate.lookups)
        if outside := as_backgrounds(named):
            found = match(sides.source, sides.target, background=[*background, *outside], embed=embed)
    exact = {candidate.source: candidate.target for candidate in found.candidates if candidate.exact}
    questions = _posed(resources, state, "match", match_questions(found.candidates), exact)
    measure("matching", f"Found {len(found.candidates):,} candidates", candidates=len(found.candidates))
    notes = [*found.notes, *disagreements(sides.source, sides.target), *notes]
    return {"questions": questions, "posed": ["match"], "notes": notes}


def validation(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    announce("validation", "Removing conflicts")
    sides = resources.sides(state)
    final = resources.final_rulings(state)
    clashes, coherence = check_merge(sides, final, resources.settings.reasoner_timeout)
    rulings, conflicts = final.matches(clashes)
    bridge = BridgeAxioms(sides, sorted((ruling.subject, ruling.object) for ruling in rulings if ruling.holds))
    figures = {"matches": sum(ruling.holds for ruling in rulings), "conflicts": len(conflicts)}
    said = "Kept {matches:,} matches, after {conflicts:,} conflicts".format(**figures)
    measure("validation", said, (conflict["explanation"] for conflict in conflicts), **figures)
    return {
        "rulings": {
            "match": [
                vars(ruling) for ruling in _explained(rulings, sides.target, state["checks"].get("investigations", ()))
            ]
        },
        "conflicts": conflicts,
        "coherence": coherence,
        "bridge": to_lines(bridge.data),
        "checks": state["checks"] | {"one_to_one": bridge.report()},
    }


def _explained(rulings: list[Ruling], target: EntitySet, investigations: Iterable[Any]) -> Iterator[Ruling]:
    """Add what a reviewer needs: what an agent found, and what the term of a match that was left out got instead."""
    held = grouped((r.subject, r.object) for r in rulings if r.holds and r.subject != r.object)
    reasons = {tuple(map(iri, found["match"])): found["reason"] for found in investigations}
    for ruling in rulings:
        reason = reasons.get((ruling.subject, ruling.object))
        rivals = held.get(ruling.subject, ()) if ruling.doubt and not ruling.holds else ()
        more = [f"the model investigated: {reason}"] if reason else []
        more += (f"now matched with '{target.label(rival)}'" for rival in rivals)
        yield replace(ruling, evidence=(*ruling.evidence, *more))


def extraction(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    if "edge" not in state["brief"]["tasks"]:
        return {}
    announce("extraction", "Looking for missing edges")
    sides, about, forward = resources.sides(state), state["brief"]["about"], counterparts(state)

    def within(side: Side, own: EntitySet, other: EntitySet, across: dict[Term, Term]) -> list[AlignmentQuestion]:
        wanted = about and [term for term in about if term in own.entities]
        return edge_questions(propose_edges(own, other=other, counterparts=across, about=wanted), side)

    questions = within("source", sides.source, sides.target, forward)
    # Two ontologies that share their terms can lack the same edge.
    asked = {(question.subject, question.object) for question in questions}
    back = within("target", sides.target, sides.source, {other: one for one, other in forward.items()})
    questions += [question for question in back if (question.subject, question.object) not in asked]
    return {"questions": _posed(resources, state, "edge", questions, forward)}


def reasoning(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    if "place" not in state["brief"]["tasks"]:
        return {"posed": ["edge"]}
    announce("reasoning", "Placing the unmatched classes")
    sides, about, matches = resources.sides(state), state["brief"]["about"], counterparts(state)
    wanted = about and [term for term in about if term in sides.source.entities]
    questions = place_questions(place(sides.source, sides.target, matches, wanted))
    return {"questions": _posed(resources, state, "place", questions, matches), "posed": ["edge", "place"]}


def _posed(
    resources: IntegrateResources,
    state: IntegrateState,
    task: Task,
    questions: list[AlignmentQuestion],
    settled: dict[Term, Term],
) -> dict[Task, str]:
    sides = resources.sides(state)
    tests = probes(task, sides.source, sides.target, settled) if state["brief"]["models"] else []
    return resources.pose(state, task, [*questions, *tests])


def _embedder(resources: IntegrateResources) -> Callable[[list[str]], Any] | None:
    if not (choice := resources.context.embeddings):
        return None
    from ...adapters.embedding.embedders import open_embedder

    reasons: list[str] = []
    embedder = open_embedder(resources.settings, None if choice is True else choice, reasons)
    if embedder is None:
        raise InputError(f"embeddings were asked for, but {reasons[0]}")
    return embedder.embed
