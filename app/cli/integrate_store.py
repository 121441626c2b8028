"""`integrate --store`: the merge as attributed facts, and the doubts in the store's review queue."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...adapters.storage.artifacts import digest
from ...core.alignment.bridge_axioms import axiom
from ...core.alignment.outputs import Sides
from ...core.alignment.rulings import Ruling
from ...core.graph.review_queue import ReviewQueue
from ...core.rdf.document import Dataset
from ...core.rdf.terms import Triple
from ...core.rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ...core.store import Fact
from ...core.store.facts import By
from ...state.settings import Settings
from .graph.store_access import opened
from .integrate_folder import stored_sides
from .output import printable

_KIND = "integration"
_BY: dict[str, By] = {"person": "person", "local": "model", "api": "model"}


def commit(path: str, state: Mapping[str, Any], settings: Settings) -> list[str]:
    """Commit the sure rulings, and queue the doubtful, as a store never forgets. Returns a summary and warnings."""
    keys = state["brief"]["sides"]
    sides, origin = stored_sides(state, settings), f"<urn:owlsmith:integrated:{digest(' '.join(keys))[:16]}>"
    rulings = [Ruling(**stored) for found in state["rulings"].values() for stored in found]

    def facts(ruling: Ruling) -> Iterator[Fact]:
        return (Fact(*triple, source=origin, by=_BY.get(ruling.tier, "rule")) for triple in _triples(ruling, sides))

    sure = [r for r in rulings if r.holds and (r.tier == "person" or (r.task == "match" and not r.doubt))]
    doubts = [r for r in rulings if r.doubt and r.tier != "person"]
    with opened(path, create=True) as store, store.transaction():
        for key, document in ((key, d) for key, side in zip(keys, sides.loaded, strict=True) for d in side.documents):
            dataset = Dataset(
                tuple((*triple, None) for triple in document.graph), document.prefixes, document.typed_strings
            )
            store.add_dataset(dataset, f"<urn:owlsmith:ontology:{key[:16]}>")
        store.add(fact for ruling in sure for fact in facts(ruling))
        queue, decided = ReviewQueue(store), [(r, sides.row(r)) for r in rulings if r.tier == "person"]
        waiting = {_statement(item.payload): item.id for item in queue.items(kind=_KIND)}
        for ruling, row in decided:
            if id := waiting.get(_statement(row)):
                queue.decide(id, "approved" if ruling.holds else "rejected", ruling.comment)
        conflicting = {(f"<{c['match'][0]}>", f"<{c['match'][1]}>") for c in state["conflicts"] if c.get("axioms")}
        still_stored = [
            sides.row(r) | {"why": "you rejected" if r.tier == "person" else "the reasoner withdrew"}
            for r in rulings
            if not r.holds and (r.tier == "person" or (r.task == "match" and (r.subject, r.object) in conflicting))
            if store.why(*_triples(r, sides)[0])
        ]
        for ruling in doubts:
            row = sides.row(ruling)
            summary = "{subject_label} {relation} {object_label} ({reason})".format(**row)
            queue.submit(_KIND, summary, facts=facts(ruling), payload=row, key=" ".join(ruling.key))
    kept = "The store still holds '{subject_label}' {relation} '{object_label}', which {why}. Use a new store."
    return [
        f"Committed both ontologies and {len(sure):,} rulings to {path}, and queued {len(doubts):,} for review.",
        *(printable(kept.format(**row)) for row in still_stored),
    ]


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
