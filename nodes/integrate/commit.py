"""Commit a merge to the run's store as attributed facts, and put the doubts in the store's review queue."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from ...adapters.storage.artifacts import digest
from ...core.alignment.bridge_axioms import axiom
from ...core.alignment.outputs import Sides
from ...core.alignment.questions import TASKS
from ...core.alignment.rulings import Key, Ruling
from ...core.graph.review_queue import ReviewQueue
from ...core.rdf.document import Dataset
from ...core.rdf.terms import Term, Triple, text
from ...core.rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ...core.store import Fact, Refused, Store
from ...core.store.corrections import MAX_REASON
from ...state.events import announce
from ...state.integrate import IntegrateState
from ...state.reports import StoreReport
from ..run_store import chosen_store, commit, model_source
from .resources import IntegrateResources, rulings_of

_KIND = "integration"
_OWN_SOURCES = ("<urn:owlsmith:integrated:", "<urn:owlsmith:model:", "<urn:owlsmith:review:")


def commit_merge(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """What the commit changes in the report."""
    if not (store := chosen_store(resources, state.get("store"))):
        return {}
    announce("report", "Committing to the store")
    outcome = commit(resources, store, partial(_write, state, resources.sides(state)))
    return {"store": outcome, "status": "rejected" if outcome["refused"] else "accepted"}


def _write(state: IntegrateState, sides: Sides, store: Store) -> StoreReport:
    """Commit both ontologies and the sure rulings, queue the doubtful ones, and retract the withdrawn ones."""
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
    sure = [ruling for ruling in rulings if ruling.is_sure]
    withdrawn = _withdrawn(state, rulings)
    retracted = [ruling for ruling in withdrawn if _retract(store, ruling, sides, origin)]
    decided = [(ruling.key, list(facts(ruling))) for ruling in sure]
    added, refused = _add_what_fits(store, decided)
    committed += added
    queue, queued = ReviewQueue(store), 0
    waiting = {_statement(item.payload): item.id for item in queue.items(kind=_KIND)}
    for ruling in (r for r in rulings if r.tier == "person" or r.doubt or r.key in refused):
        row = sides.row(ruling) | (
            {"reason": f"the store refused it: {refused[ruling.key]}"} if ruling.key in refused else {}
        )
        if ruling.tier != "person" or ruling.key in refused:
            summary = "{subject_label} {relation} {object_label} ({reason})".format(**row)
            item = queue.submit(_KIND, summary, facts=facts(ruling), payload=row, key=" ".join(ruling.key))
            queued += item.status == "pending"
        elif id := waiting.get(_statement(row)):
            queue.decide(id, "approved" if ruling.holds else "rejected", ruling.comment)
    cited = (fact.source for key, each in decided if key not in refused for fact in each)
    sources = sorted({text(source) for source in (*files, *cited) if source})
    warnings = [
        f"The store refused {_in_words(r, sides)}, so it waits for review. {refused[r.key]}"
        for r in sure
        if r.key in refused
    ]
    for ruling in withdrawn:
        why = "you rejected" if ruling.tier == "person" else "the reasoner withdrew"
        if store.why(*_triples(ruling, sides)[0]):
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


def _withdrawn(state: IntegrateState, rulings: Sequence[Ruling]) -> list[Ruling]:
    """Those that a person rejected, or that the reasoner found to conflict."""
    conflicting = {(f"<{c['match'][0]}>", f"<{c['match'][1]}>") for c in state["conflicts"] if c.get("axioms")}
    return [
        r
        for r in rulings
        if not r.holds and (r.tier == "person" or (r.task == "match" and (r.subject, r.object) in conflicting))
    ]


def _retract(store: Store, ruling: Ruling, sides: Sides, origin: Term) -> bool:
    """Take back what an earlier run committed of a statement, and say if it had. What others assert stays."""
    is_by_person, triples = ruling.tier == "person", _triples(ruling, sides)
    proof = store.why(*triples[0])
    sources = [source for source, by, _ in (proof.sources if proof else ()) if is_by_person or by != "person"]
    own = dict.fromkeys(source for source in sources if source.startswith(_OWN_SOURCES))
    for source in own:
        by, reason = ("person", ruling.comment[:MAX_REASON]) if is_by_person else ("rule", "the reasoner withdrew it")
        store.retract(triples, origin, by, reason=reason, asserted_by=source)
    return bool(own)


def _in_words(ruling: Ruling, sides: Sides) -> str:
    return "'{subject_label}' {relation} '{object_label}'".format(**sides.row(ruling))


def _statement(row: Mapping[str, Any]) -> tuple[str, ...]:
    return row["subject_id"], row["relation"], row["object_id"]


def _triples(ruling: Ruling, sides: Sides) -> list[Triple]:
    subject, other, home = ruling.subject, ruling.object, sides.source if ruling.side == "source" else sides.target
    if ruling.task == "match":
        return [axiom(sides.source, sides.target, subject, other, ruling.relation)]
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
