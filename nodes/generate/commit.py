"""Commit a run's data to its store, each triple as the work of the model, the rule or the file that wrote it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from ...adapters.storage.artifacts import digest
from ...core.errors import InputError
from ...core.generation.job import Job
from ...core.generation.plan_edits import edited_triples, planned_triples
from ...core.rdf.graph import Graph, from_lines
from ...core.rdf.terms import Term, Triple, is_literal, text
from ...core.store import By, Fact, Store
from ...core.store.change import Change
from ...core.store.facts import blank_labels
from ...state.events import announce
from ...state.generate import GenerateInput, GenerateState
from ...state.reports import StoreReport
from ...state.requests import StoreReference
from ..run_store import chosen_store, commit, model_source, writable_store
from .resources import GenerateResources


def checked_store(resources: GenerateResources, request: GenerateInput) -> StoreReference | None:
    if request.triples and chosen_store(resources):
        raise InputError("--store does not go with --triples. Write a file, and add it with `owlsmith graph add`.")
    return writable_store(resources)


def commit_data(
    resources: GenerateResources, state: GenerateState, job: Job, data: Graph, renamed: bool = True
) -> dict[str, Any]:
    """What the commit changes in the report. Data that was not accepted is never committed."""
    store = chosen_store(resources, state.get("store"))
    if not store or state["status"] != "accepted":
        return {}
    announce("report", "Committing to the store")
    facts = list(_facts(job, data, state, job.final_names(data) if renamed else {}))
    prefixes = {name: space for name, space in job.prefixes.namespaces.items() if f"@prefix {name}:" in state["data"]}
    typed = sorted(job.typed_strings.intersection(fact.object for fact in facts))

    def write(opened: Store) -> StoreReport:
        done = opened.write(Change(facts, prefixes=prefixes, typed_strings=typed))
        sources = sorted({text(fact.source) for fact in facts if fact.source})
        return StoreReport(committed=done.committed, queued=0, sources=sources, refused=[], warnings=[])

    outcome = commit(resources, store, write)
    if outcome["refused"]:
        return {
            "store": outcome,
            "status": "rejected",
            "reason": f"the store refused the data: {outcome['refused'][0]}",
        }
    return {"store": outcome}


def _facts(job: Job, data: Graph, state: GenerateState, names: dict[Term, Term]) -> Iterator[Fact]:
    """The solver's source is named by the hash of the data, so the same data twice adds nothing."""
    by_rule: tuple[Term, By] = f"<urn:owlsmith:generated:{digest(state['data'])[:16]}>", "rule"
    authors, triples = _authors(job, data, state), sorted(data)
    names |= blank_labels(triples) | blank_labels(list(job.given))
    for triple in triples:
        s, p, o = triple
        yield Fact(names.get(s, s), p, names.get(o, o), None, *authors.get(triple, by_rule))


def _authors(job: Job, data: Graph, state: GenerateState) -> dict[Triple, tuple[Term, By]]:
    models = state["commission"]["models"]
    written = {triple: models[entry["role"]] for entry in state["ledger"] for triple in from_lines(entry["authored"])}
    if (bulk := state.get("bulk")) and bulk["pools"]:
        written |= dict.fromkeys(_drawn_from(bulk["pools"], data), models["worker"])
    if "supervisor" in models:
        written |= {triple: models["supervisor"] for _, triple in planned_triples(job, data)}
    authors: dict[Triple, tuple[Term, By]] = {triple: (model_source(name), "model") for triple, name in written.items()}
    reviewer = f"<urn:owlsmith:review:{state['commission']['run']}>"
    authors |= dict.fromkeys(edited_triples(job, data, state.get("plan_edits") or ()), (reviewer, "person"))
    for document in job.given_files.roots:
        source = f"<urn:owlsmith:file:{quote(PurePath(document.name.partition('?')[0]).name)}>"
        authors |= dict.fromkeys(document.graph, (source, "file"))
    return authors


def _drawn_from(pools: Mapping[str, Mapping[str, list[str]]], data: Graph) -> Iterator[Triple]:
    """The values that come from a model's pools. A name that is drawn again has a number after it."""
    texts = {value for by_property in pools.values() for pool in by_property.values() for value in pool}
    for s, p, o in data:
        if is_literal(o) and not texts.isdisjoint((text(o), re.sub(r" \(\d+\)$", "", text(o)))):
            yield s, p, o
