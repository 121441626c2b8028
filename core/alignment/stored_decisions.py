"""The decisions that a store holds about two ontologies, whichever of them was the source then."""

from collections.abc import Iterator

from ..graph.review_queue import Item, ReviewQueue
from ..rdf.terms import Triple, iri
from ..rdf.vocabulary import OWL, RDFS
from ..store import Store
from .decisions import Decision, Terms
from .relations import MATCH_RELATIONS, relation_named

KIND = "integration"
_PREDICATES = (
    *(OWL.equivalentClass, OWL.equivalentProperty, RDFS.subClassOf, RDFS.subPropertyOf, OWL.sameAs),
    *(spellings.predicate for spellings in MATCH_RELATIONS.values()),
)


def stored_decisions(store: Store, terms: Terms) -> list[Decision]:
    """Those about these two ontologies, with the source's term first."""
    known = {*terms.source.with_individuals, *terms.target.with_individuals}
    found = (terms.oriented(decision) for decision in all_decisions(store) if known.issuperset(decision.pair))
    return [decision for decision in found if isinstance(decision, Decision)]


def all_decisions(store: Store) -> Iterator[Decision]:
    """The links that a person asserted or retracted, and then the proposals that a person approved or rejected."""
    links, decided = _links(store), []
    for item in ReviewQueue(store).items(None, KIND):
        if item.decided_by != "person":
            continue
        triple, decision = item.facts[0].triple, decision_in(item)
        link = links.pop(triple, None)
        if link and not link.accepted:
            decided.append(decision._replace(accepted=False, comment=link.comment or item.comment))
        elif not decision.accepted or store.why(*triple):
            decided.append(decision)
    yield from (*links.values(), *decided)


def decision_in(item: Item) -> Decision:
    row = item.payload
    return Decision(
        iri(row["subject_id"]), row["relation"], iri(row["object_id"]), item.status == "approved", item.comment
    )


def _links(store: Store) -> dict[Triple, Decision]:
    """People's last word on each link, oldest first. What was undone does not count."""
    links: dict[Triple, Decision] = {}
    writes = [(entry, str(relation_named(p))) for p in _PREDICATES for entry in store.history(p=p)]
    for entry, relation in sorted(writes, key=lambda write: write[0].revision):
        correction = entry.correction
        if entry.undone_by or (correction and correction.undoes):
            continue
        for fact in entry.retracted:
            if correction and (correction.action, correction.by) == ("retract", "person"):
                links.pop(fact.triple, None)
                links[fact.triple] = Decision(fact.subject, relation, fact.object, False, correction.reason)
            elif fact.by == "person":
                links.pop(fact.triple, None)
        for fact in (fact for fact in entry.asserted if fact.by == "person"):
            links.pop(fact.triple, None)
            links[fact.triple] = Decision(fact.subject, relation, fact.object, True)
    return links
