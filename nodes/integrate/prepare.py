"""The first step: read all that was given, and refuse what is wrong before anything is spent."""

import json
from dataclasses import asdict
from typing import Any, cast

from ...adapters.loader import Source, load, read_source
from ...core.alignment.decisions import read_rows
from ...core.alignment.instances.individuals import with_used_terms
from ...core.alignment.outputs import Sides
from ...core.alignment.questions import Model
from ...core.alignment.routing import MODELS
from ...core.alignment.standing_decisions import of_files, refuse_rivals, standing
from ...core.alignment.versions import versions_note
from ...core.budget import Budget
from ...core.errors import InputError
from ...core.rdf.document import Loaded
from ...core.rdf.traversal import grouped
from ...core.text.english import counted
from ...core.text.tables import table_text
from ...state.events import announce
from ...state.integrate import IntegrateInput, IntegrateRequest
from ..run_store import writable_store
from .coherence import start_early
from .commit import decisions_in_store
from .instances import individuals_note
from .reference import read_reference
from .resources import IntegrateResources


def prepare(resources: IntegrateResources, state: IntegrateInput) -> dict[str, Any]:
    settings, cap = resources.settings, resources.settings.integrate.call_cap if state.policy == "capped" else None
    budget = resources.budget(state).within(Budget(cap if state.max_calls is None else None))
    models, store = _models(resources, state, budget), writable_store(resources)

    announce("prepare", "Reading the ontologies")
    files = {"s": state.source, "t": state.target} | {f"g{n}-": file for n, file in enumerate(state.background)}
    among = cast(list[Source], [*files.values()])
    loaded = [load([cast(Source, file)], settings, scope=scope, among=among) for scope, file in files.items()]
    if state.instances:
        loaded[:2] = map(with_used_terms, loaded[:2])
    sides = Sides((loaded[0], loaded[1]), state.instances)
    start_early(sides)
    terms, given = sides.terms, [read_source(cast(Source, file), settings) for file in state.decisions]
    decisions, notes = of_files([(name, read_rows(content, name)) for name, content in given], terms)
    tables = [[name, resources.artifacts.put(table_text(content, name))] for name, content in given]

    stored = decisions_in_store(resources, store, terms)
    refuse_rivals(stored, decisions, terms, ", ".join(name for name, _ in tables))
    notes += [f"The store holds {counted(len(standing(stored)), 'decision')} on these ontologies."] if stored else []

    keys = [resources.artifacts.put(json.dumps(part.to_json())) for part in loaded]
    brief = IntegrateRequest(
        sides=keys[:2],
        background=keys[2:],
        models=models,
        budget=asdict(budget),
        cap=asdict(resources.cap),
        policy=state.policy,
        tasks=state.tasks,
        about=[term for name in state.about for term in terms.named(name)] or None,
        reference=read_reference(state.reference, terms, settings) if state.reference else None,
        notes=[*(individuals_note if state.instances else versions_note)(sides), *_missing(loaded), *notes],
        human=state.review == "human",
        instances=state.instances,
    )
    resources.sides({"brief": brief}, sides)
    return {
        "brief": brief,
        "store": store,
        "read": [str(path.absolute()) for part in loaded for path in part.paths],
        "decided": [list(decision) for decision in (*stored, *decisions)],
        "tables": tables,
        "local_trust": settings.integrate.local_trust,
        "rounds": 0,
        "reviewed": False,
        "clashes": None,
        **dict.fromkeys(("round", "shown", "answers", "starved", "ledger", "log", "notes")),
        **{name: {} for name in ("questions", "rulings", "checks")},
        **{name: [] for name in ("dropped", "dried_up")},
    }


def _models(resources: IntegrateResources, state: IntegrateInput, budget: Budget) -> dict[Model, str]:
    named, gateway = resources.named_models(), resources.gateway
    models: dict[Model, str] = {tier: str(gateway.name(tier)) for tier in MODELS[state.policy] if tier in named}
    if state.policy in ("local", "api", "capped") and not models:
        flag = "--local ollama:qwen3:8b" if state.policy == "local" else "--api openai:gpt-6-luna"
        raise InputError(f"the policy {state.policy} needs a model. Add one, such as {flag}.")
    for tier in models:
        gateway.check(tier, budget)
    return models


def _missing(loaded: list[Loaded]) -> list[str]:
    """One note for each reason, so that a dozen imports do not crowd out the other notes."""
    lost = grouped(dict.fromkeys((missing.reason, missing.iri) for part in loaded for missing in part.missing))
    return [
        f"{counted(len(iris), 'import')} could not be loaded: {reason.rstrip('.')} ({', '.join(iris)})."
        for reason, iris in lost.items()
    ]
