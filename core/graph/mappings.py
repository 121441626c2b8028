"""Proposals that a raw term is another name for a known IRI. An accepted one is a skos:altLabel."""

from ..errors import InputError
from ..rdf.terms import Term, literal
from ..rdf.vocabulary import SKOS
from ..store import By, Fact, Refused, Store
from .linking import MAX_MENTION
from .review_queue import Decision, Item, ReviewQueue
from .typed_terms import is_mentioned

KIND = "mapping"


class MappingProposals:
    """With a store and autonomy, a proposal commits at once. Otherwise it waits: with no store, in memory."""

    def __init__(self, store: Store | None = None, autonomy: bool = True) -> None:
        self.store, self.autonomy = store, autonomy and store is not None
        self.queue = ReviewQueue(store or Store())

    def propose(self, term: str, iri: Term, source: Term, reason: str = "", by: By = "model") -> Item:
        """Raises ``Refused`` if the store would not take it. Autonomy never overrules a person's rejection."""
        term = " ".join(term.split())
        if not 0 < len(term) <= MAX_MENTION:
            raise InputError(f"the term must have between 1 and {MAX_MENTION:,} characters.")
        fact, store = Fact(iri, SKOS.altLabel, literal(term), None, source, by), self.queue.store
        with store.transaction():
            if problems := store.validate([fact]):
                raise Refused(problems)
            name = store.prefixes.shorten(iri)
            if self.store and not is_mentioned(self.store.closure, iri):
                raise Refused([f"{name} is not in the graph. Map to an IRI that is, or add it first."])
            item = self.queue.submit(
                KIND,
                f"{fact.object} means {name}",
                facts=[fact],
                payload={"term": term, "iri": iri, "reason": reason},
                key=f"{iri} {term.casefold()}",
            )
            if self.autonomy and item.status == "pending":
                return self.queue.decide(item.id, "approved", by="autonomy")
            return item

    def pending(self) -> list[Item]:
        return self.queue.items("pending", KIND)

    def decide(self, id: str, decision: Decision, comment: str = "", store: Store | None = None) -> Item:
        if decision == "approved" and not (store or self.store):
            raise InputError("give the store that is to take the mapping.")
        return self.queue.decide(id, decision, comment, into=store)
