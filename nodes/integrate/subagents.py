"""The four subagents. Each reads the blackboard, and leaves questions or rulings on it."""

from functools import cache, partial
from typing import Any

from ...core.alignment.background import as_backgrounds, unmatched_labels
from ...core.alignment.entities import EntitySet, read_ontology
from ...core.alignment.hierarchy import disagreements
from ...core.alignment.matching import match
from ...core.alignment.missing_edges import propose_edges
from ...core.alignment.placement import place
from ...core.alignment.probes import probes
from ...core.alignment.questions import AlignmentQuestion, Side, Task, edge_questions, match_questions, place_questions
from ...core.alignment.term_questions import with_term_questions
from ...core.rdf.terms import Term
from ...state.events import announce, measure
from ...state.integrate import IntegrateState
from .embedders import chosen_embedder, multilingual_embedder
from .resources import IntegrateResources, counterparts


def matching(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    announce("matching", "Comparing names and structure")
    sides, settings, embed = resources.sides(state), resources.settings, chosen_embedder(resources)
    background = [read_ontology(resources.loaded(key)) for key in state["brief"]["background"]]
    notes: list[str] = []
    multilingual = cache(partial(multilingual_embedder, resources, notes))
    found = match(sides.source, sides.target, background=background, embed=embed, multilingual=multilingual)
    if settings.lookups.enabled and settings.integrate.lookups:
        from ...adapters.lookups import enabled_lookups, outside_names

        announce("matching", "Looking up the unmatched terms")
        labels = unmatched_labels(sides.source, sides.target, found.candidates)
        named, failures = outside_names(enabled_lookups(settings), labels, settings.integrate.lookups)
        notes += failures
        if outside := as_backgrounds(named):
            background += outside
            found = match(sides.source, sides.target, background=background, embed=embed, multilingual=multilingual)
    exact = {candidate.source: candidate.target for candidate in found.candidates if candidate.exact}
    asked = match_questions(found.candidates)
    if state["brief"]["models"] and "match" in state["brief"]["tasks"]:
        asked = with_term_questions(asked, sides.source, sides.target, resources.rules.accept, embed)
    questions = _posed(resources, state, "match", asked, exact)
    measure("matching", f"Found {len(found.candidates):,} candidates", candidates=len(found.candidates))
    notes = [*found.notes, *disagreements(sides.source, sides.target), *notes]
    return {"questions": questions, "posed": ["match"], "notes": notes}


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
