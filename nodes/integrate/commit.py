"""Commit a merge to the run's store as attributed facts, and put the doubts in the store's review queue."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...adapters.storage.artifacts import digest
from ...core.alignment.bridge_axioms import axiom
from ...core.alignment.outputs import Sides
from ...core.alignment.questions import TASKS
from ...core.alignment.rulings import Ruling
from ...core.graph.review_queue import ReviewQueue
from ...core.rdf.document import Dataset
from ...core.rdf.terms import Triple, text
from ...core.rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ...core.store import Fact, Store
from ...state.events import announce
from ...state.integrate import IntegrateState
from ...state.reports import StoreReport
from ..run_store import chosen_store, commit, model_source
from .resources import IntegrateResources, rulings_of

_KIND = "integration"


def commit_merge(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """What the commit changes in the report."""
    if not (store := chosen_store(resources, state.get("store"))):
        return {}
    announce("report", "Committing to the store")
    outcome = commit(resources, store, partial(_write, state, resources.sides(state)))
    return {"store": outcome, "status": "rejected" if outcome["refused"] else "accepted"}


def _write(state: IntegrateState, sides: Sides, store: Store) -> StoreReport:
    """Commit both ontologies and the sure rulings, and queue the doubtful ones."""
    keys, rulings = state["brief"]["sides"], rulings_of(state, *TASKS)
    origin = f"<urn:owlsmith:integrated:{digest(' '.join(keys))[:16]}>"
    models: dict[str, str] = {str(tier): name for tier, name in state["brief"]["models"].items()}

    def facts(ruling: Ruling) -> Iterator[Fact]:
        for triple in _triples(ruling, sides):
            if ruling.tier in models:
                yield Fact(*triple, source=model_source(models[ruling.tier]), by="model")
            else:
                yield Fact(*triple, source=origin, by="person" if ruling.tier == "person" else "rule")

    committed, files = 0, [f"<urn:owlsmith:ontology:{key[:16]}>" for key in keys]
    for source, side in zip(files, sides.loaded, strict=True):
        for document in side.documents:
            quads = tuple((*triple, None) for triple in document.graph)
            committed += store.add_dataset(Dataset(quads, document.prefixes, document.typed_strings), source).committed
    sure = (r for r in rulings if r.holds and (r.tier == "person" or (r.task == "match" and not r.doubt)))
    decided = [fact for ruling in sure for fact in facts(ruling)]
    committed += store.add(decided).committed
    queue, queued = ReviewQueue(store), 0
    waiting = {_statement(item.payload): item.id for item in queue.items(kind=_KIND)}
    for ruling in (r for r in rulings if r.tier == "person" or r.doubt):
        row = sides.row(ruling)
        if ruling.tier != "person":
            summary = "{subject_label} {relation} {object_label} ({reason})".format(**row)
            item = queue.submit(_KIND, summary, facts=facts(ruling), payload=row, key=" ".join(ruling.key))
            queued += item.status == "pending"
        elif id := waiting.get(_statement(row)):
            queue.decide(id, "approved" if ruling.holds else "rejected", ruling.comment)
    sources = sorted({*map(text, files), *(text(fact.source) for fact in decided if fact.source)})
    warnings = list(_still_stored(state, sides, rulings, store))
    return StoreReport(committed=committed, queued=queued, sources=sources, refused=[], warnings=warnings)


def _still_stored(state: IntegrateState, sides: Sides, rulings: Sequence[Ruling], store: Store) -> Iterator[str]:
    """A warning for each statement that an earlier run committed, and that no longer holds."""
    conflicting = {(f"<{c['match'][0]}>", f"<{c['match'][1]}>") for c in state["conflicts"] if c.get("axioms")}
    for r in rulings:
        is_withdrawn = r.tier == "person" or (r.task == "match" and (r.subject, r.object) in conflicting)
        if not r.holds and is_withdrawn and store.why(*_triples(r, sides)[0]):
            statement = "'{subject_label}' {relation} '{object_label}'".format(**sides.row(r))
            why = "you rejected" if r.tier == "person" else "the reasoner withdrew"
            yield f"The store still holds {statement}, which {why}. Use a new store."


def _statement(row: Mapping[str, Any]) -> tuple[str, ...]:
    return row["subject_id"], row["relation"], row["object_id"]


def _triples(ruling: Ruling, sides: Sides) -> list[Triple]:
    subject, other, home = ruling.subject, ruling.object, sides.source if ruling.side == "source" else sides.target
    if ruling.task == "match":
        return [axiom(sides.source, sides.target, subject, other)]
    is_concept = home.entities[subject].kind == "concept"
    if ruling.relation != "part_of":
        between = SKOS.broadMatch if ruling.task == "place" else SKOS.broader
        return [(subject, between if is_concept else RDFS.subClassOf, other)]
    part_of, node = (
        home.part_of or "<http://purl.obolibrary.org/obo/BFO_0000050>",
        f"_:part{digest(subject + other)[:16]}",
    )
    restriction = [
        (node, RDF.type, OWL.Restriction),
        (node, OWL.onProperty, part_of),
        (node, OWL.someValuesFrom, other),
    ]
    return [(subject, part_of, other)] if is_concept else [(subject, RDFS.subClassOf, node), *restriction]
