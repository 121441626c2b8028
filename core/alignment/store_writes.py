"""Bring a store in line with a run's rulings: retract what no longer holds, and keep its review queue current."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from ..graph.review_queue import Item, ReviewQueue
from ..rdf.terms import Term, Triple
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..store import Fact, Store
from ..store.corrections import MAX_REASON
from .bridge_axioms import axiom
from .duplicates import are_duplicates
from .outputs import Sides
from .relations import EXACT, MATCH_RELATIONS, inverse
from .rulings import Ruling
from .stored_decisions import KIND, decision_in

_OWN_SOURCES = ("<urn:owlsmith:integrated:", "<urn:owlsmith:model:", "<urn:owlsmith:review:")
_REPLACED = "a person decided otherwise"


def triples_of(ruling: Ruling, sides: Sides) -> list[Triple]:
    """What states a ruling. The first triple names its subject."""
    subject, other, home = ruling.subject, ruling.object, sides.source if ruling.side == "source" else sides.target
    if ruling.task == "match":
        return [axiom(sides.source, sides.target, subject, other, ruling.relation)]
    is_concept = home.entities[subject].kind == "concept"
    if ruling.relation != "part_of":
        between = SKOS.broadMatch if ruling.task == "place" else SKOS.broader
        return [(subject, between if is_concept else RDFS.subClassOf, other)]
    part_of = home.part_of or "<http://purl.obolibrary.org/obo/BFO_0000050>"
    node = f"_:part{sha256((subject + other).encode()).hexdigest()[:16]}"
    restriction = [
        (node, RDF.type, OWL.Restriction),
        (node, OWL.onProperty, part_of),
        (node, OWL.someValuesFrom, other),
    ]
    return [(subject, part_of, other)] if is_concept else [(subject, RDFS.subClassOf, node), *restriction]


class StoreWrites:
    def __init__(
        self, store: Store, sides: Sides, rulings: Sequence[Ruling], origin: Term, facts: Callable[[Ruling], list[Fact]]
    ) -> None:
        """`origin` is the source that signs the run's retractions, and `facts` attributes a ruling's triples."""
        self._store, self._sides, self._rulings, self._origin, self._facts = store, sides, rulings, origin, facts
        self._queue = ReviewQueue(store)

    def is_confirmed(self, ruling: Ruling) -> bool:
        """Whether a person asserts it in the store already."""
        return any(by == "person" for triples in self._spellings(ruling) for _, by in self._sources(triples[0]))

    def retract(self, ruling: Ruling, reason: str, by_person: bool = False) -> bool:
        """Take back what earlier runs committed of a statement, and say if they had. What others assert stays."""
        found, by = False, "person" if by_person else "rule"
        for triples in self._spellings(ruling):
            sources = (
                source for source, who in self._sources(triples[0]) if who != "person" or ruling.tier == "person"
            )
            for source in dict.fromkeys(source for source in sources if source.startswith(_OWN_SOURCES)):
                self._store.retract(triples, self._origin, by, reason=reason[:MAX_REASON], asserted_by=source)
                found = True
        return found

    def retract_replaced(self) -> list[Ruling]:
        """Retract what earlier runs said of the terms that people have now decided otherwise, and return it."""
        decided = [r for r in self._rulings if r.task == "match" and r.tier == "person"]
        stated = {ruling.key for ruling in decided}
        # An accepted placement is stated by the same triple as a broad match.
        placed = {triples_of(r, self._sides)[0] for r in self._rulings if r.task == "place" and r.is_sure}
        others = (replace(r, relation=relation) for r in decided for relation in MATCH_RELATIONS)
        stale = (r for r in others if r.key not in stated and triples_of(r, self._sides)[0] not in placed)
        rivals = (rival for ruling in decided if ruling.holds for rival in self.committed_rivals(ruling))
        return [ruling for ruling in (*stale, *rivals) if self.retract(ruling, _REPLACED)]

    def committed_rivals(self, ruling: Ruling) -> list[Ruling]:
        """The equivalences of earlier runs that give one of its terms another counterpart."""
        if ruling.relation != EXACT or ruling.subject == ruling.object:
            return []
        predicate, closure = triples_of(ruling, self._sides)[0][1], self._store.closure
        of_source, of_target = (
            sorted({*closure.objects(term, predicate), *closure.subjects(predicate, term)} & there.entities.keys())
            for term, there in ((ruling.subject, self._sides.target), (ruling.object, self._sides.source))
        )
        found = [replace(ruling, object=other, tier="evidence") for other in of_source]
        found += (replace(ruling, subject=other, tier="evidence") for other in of_target)
        return [rival for rival in found if self._are_rivals(ruling, rival) and self._is_from_a_run(rival)]

    def _is_from_a_run(self, ruling: Ruling) -> bool:
        sources = (source for triples in self._spellings(ruling) for source, _ in self._sources(triples[0]))
        return any(source.startswith(_OWN_SOURCES) for source in sources)

    def submit(self, ruling: Ruling, reason: str) -> Item:
        """Queue a ruling for review, unless it is there already in either direction."""
        if same := [item for item in self._items_on(ruling) if self._states(item, ruling)]:
            return self._queue.reopen(same[0].id, "") if same[0].decided_by == "autonomy" else same[0]
        row = self._sides.row(ruling) | {"reason": reason}
        summary = "{subject_label} {relation} {object_label} ({reason})".format(**row)
        excludes = [triples[0] for rival in self._rivals(ruling) for triples in self._spellings(rival)]
        key = " ".join(ruling.key)
        return self._queue.submit(KIND, summary, facts=self._facts(ruling), payload=row, key=key, excludes=excludes)

    def record(self, ruling: Ruling) -> None:
        """Settle the queue by a person's ruling. An accepted match needs no item, since its fact says who decided."""
        items, status = self._items_on(ruling), "approved" if ruling.holds else "rejected"
        same = [item for item in items if self._states(item, ruling)]
        if not same and not (ruling.task == "match" and ruling.holds):
            same = [self.submit(ruling, "decided by a person")]
        for item in (item for item in same if (item.status, item.decided_by) != (status, "person")):
            self._queue.reopen(item.id, "")
            self._queue.decide(item.id, status, ruling.comment, despite_rivals=True)
        for item in (item for item in items if item not in same and ruling.task == "match"):
            if item.status == "pending" or (item.status == "approved" and ruling.holds):
                self._queue.reopen(item.id, "")
                self._queue.decide(item.id, "rejected", _REPLACED, by="autonomy")

    def _sources(self, triple: Triple) -> list[tuple[Term, str]]:
        proof = self._store.why(*triple)
        return [(source, by) for source, by, _ in proof.sources] if proof else []

    def _spellings(self, ruling: Ruling) -> list[list[Triple]]:
        """Its triples, and those of a run with source and target swapped."""
        own, sides = triples_of(ruling, self._sides), self._sides
        if ruling.task != "match":
            return [own]
        swapped = [axiom(sides.target, sides.source, ruling.object, ruling.subject, inverse(ruling.relation))]
        return [own] if swapped == own else [own, swapped]

    @cached_property
    def _item_ids(self) -> dict[tuple[str, frozenset[Term]], list[str]]:
        decisions = ((decision_in(item), item.id) for item in self._queue.items(None, KIND))
        return grouped(((decision.task, frozenset(decision.pair)), id) for decision, id in decisions)

    def _items_on(self, ruling: Ruling) -> list[Item]:
        ids = self._item_ids.get((ruling.task, frozenset((ruling.subject, ruling.object))), ())
        return [*map(self._queue.get, ids)]

    @staticmethod
    def _states(item: Item, ruling: Ruling) -> bool:
        subject, relation, other = decision_in(item).key
        swapped = (other, inverse(relation), subject) if ruling.task == "match" else None
        return ruling.key in ((subject, relation, other), swapped)

    @cached_property
    def _equivalences(self) -> dict[tuple[int, Term], list[Ruling]]:
        exact = (r for r in self._rulings if r.relation == EXACT and r.subject != r.object)
        return grouped((end, r) for r in exact for end in ((0, r.subject), (1, r.object)))

    def _rivals(self, ruling: Ruling) -> list[Ruling]:
        """In this run and in the store."""
        ends = ((0, ruling.subject), (1, ruling.object)) if ruling.relation == EXACT else ()
        sharing = (rival for end in ends for rival in self._equivalences.get(end, ()))
        return [*(rival for rival in sharing if self._are_rivals(ruling, rival)), *self.committed_rivals(ruling)]

    def _are_rivals(self, one: Ruling, other: Ruling) -> bool:
        """For two equivalences that share a term."""
        if one.key == other.key:
            return False
        if one.subject == other.subject:
            return not are_duplicates(self._sides.target, one.object, other.object)
        return not are_duplicates(self._sides.source, one.subject, other.subject)
