"""The run's store: read its decisions, commit the merge as attributed facts, and queue the doubts for review."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ...adapters.storage.artifacts import digest
from ...adapters.store_file import open_store
from ...core.alignment.decisions import Decision, Terms
from ...core.alignment.knock_on import KNOCK_ON
from ...core.alignment.outputs import Sides
from ...core.alignment.rulings import Key, Ruling
from ...core.alignment.store_writes import StoreWrites, triples_of
from ...core.alignment.stored_decisions import stored_decisions
from ...core.rdf.document import Dataset
from ...core.rdf.terms import text
from ...core.store import Fact, Refused, Store
from ...state.events import announce
from ...state.integrate import IntegrateState
from ...state.reports import StoreReport
from ...state.requests import StoreReference
from ..run_store import chosen_store, commit, located, model_source
from .resources import IntegrateResources, all_rulings


def commit_merge(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """What the commit changes in the report."""
    if not (store := chosen_store(resources, state.get("store"))):
        return {}
    announce("report", "Committing to the store")
    outcome = commit(resources, store, partial(_write, state, resources.sides(state)))
    return {"store": outcome, "status": "rejected" if outcome["refused"] else "accepted"}


def _write(state: IntegrateState, sides: Sides, store: Store) -> StoreReport:
    """Commit both ontologies and the sure rulings, queue the doubtful ones, and retract the withdrawn ones."""
    keys, rulings = state["brief"]["sides"], all_rulings(state)
    origin = f"<urn:owlsmith:integrated:{digest(' '.join(keys))[:16]}>"
    models: dict[str, str] = {str(tier): name for tier, name in state["brief"]["models"].items()}

    def facts(ruling: Ruling) -> list[Fact]:
        source = model_source(models[ruling.tier]) if ruling.tier in models else origin
        by = "model" if ruling.tier in models else ruling.tier if ruling.tier in ("person", "file") else "rule"
        return [Fact(*triple, source=source, by=by) for triple in triples_of(ruling, sides)]

    committed, files = 0, [f"<urn:owlsmith:ontology:{key[:16]}>" for key in keys]
    for source, side in zip(files, sides.loaded, strict=True):
        for document in side.documents:
            quads = tuple((*triple, None) for triple in document.graph)
            committed += store.add_dataset(Dataset(quads, document.prefixes, document.typed_strings), source).committed
    writes, withdrawn = StoreWrites(store, sides, rulings, origin, facts), _withdrawn(state, rulings)
    retracted = [r for r, why in withdrawn.items() if writes.retract(r, _reason(r, why), r.tier == "person")]
    replaced = writes.retract_replaced()
    sure = [r for r in rulings if r.is_sure and not (r.tier == "person" and writes.is_confirmed(r))]
    rivalled = {
        r.key: f"It holds {_in_words(rivals[0], sides)}."
        for r in sure
        if r.tier != "person" and (rivals := writes.committed_rivals(r))
    }
    decided = [(ruling.key, facts(ruling)) for ruling in sure if ruling.key not in rivalled]
    added, refused = _add_what_fits(store, decided)
    refused |= rivalled
    committed, queued = committed + added, 0
    for ruling in rulings:
        if ruling.key in refused:
            queued += writes.submit(ruling, f"the store refused it: {refused[ruling.key]}").status == "pending"
        elif ruling.tier == "person":
            writes.record(ruling)
        elif ruling.doubt:
            queued += writes.submit(ruling, ruling.doubt).status == "pending"
    cited = (fact.source for key, each in decided if key not in refused for fact in each)
    sources = sorted({text(source) for source in (*files, *cited) if source})
    warnings = [
        f"The store refused {_in_words(r, sides)}, so it waits for review. {refused[r.key]}"
        for r in sure
        if r.key in refused
    ]
    warnings += (f"The store no longer holds {_in_words(r, sides)}, which a decision replaced." for r in replaced)
    for ruling, why in withdrawn.items():
        if store.why(*triples_of(ruling, sides)[0]):
            warnings.append(f"The store still holds {_in_words(ruling, sides)}, which {why}: `graph why` shows why.")
        elif ruling in retracted:
            warnings.append(f"The store no longer holds {_in_words(ruling, sides)}, which {why}.")
    return StoreReport(committed=committed, queued=queued, sources=sources, refused=[], warnings=warnings)


def _add_what_fits(store: Store, rulings: Sequence[tuple[Key, list[Fact]]]) -> tuple[int, dict[Key, str]]:
    """Commit the rulings that the store's data allows. Returns the count of new facts, and why it refused the rest."""
    try:
        return store.add(fact for _, facts in rulings for fact in facts).committed, {}
    except Refused as refusal:
        if len(rulings) == 1:
            return 0, {rulings[0][0]: refusal.problems[0]}
    middle = len(rulings) // 2
    first, second = _add_what_fits(store, rulings[:middle]), _add_what_fits(store, rulings[middle:])
    return first[0] + second[0], first[1] | second[1]


def _withdrawn(state: IntegrateState, rulings: Sequence[Ruling]) -> dict[Ruling, str]:
    """Those that a person rejected, that gave way to a decision or that the reasoner found to conflict, with why."""
    conflicting = {(f"<{c['match'][0]}>", f"<{c['match'][1]}>") for c in state["conflicts"] if c.get("axioms")}

    def why(ruling: Ruling) -> str:
        if ruling.tier == "person":
            return "you rejected"
        if ruling.doubt == KNOCK_ON:
            return "a decision displaced"
        return "the reasoner withdrew" if ruling.task == "match" and ruling.key[::2] in conflicting else ""

    return {replace(r, evidence=()): cause for r in rulings if not r.holds and (cause := why(r))}


def _reason(ruling: Ruling, why: str) -> str:
    return ruling.comment if ruling.tier == "person" else f"{why} it"


def _in_words(ruling: Ruling, sides: Sides) -> str:
    return "'{subject_label}' {relation} '{object_label}'".format(**sides.row(ruling))


def decisions_in_store(resources: IntegrateResources, store: StoreReference | None, terms: Terms) -> list[Decision]:
    if not store:
        return []
    with located(resources, store) as path:
        if not (path.exists() and path.stat().st_size):
            return []
        with open_store(path, read_only=True) as opened:
            return stored_decisions(opened, terms)
