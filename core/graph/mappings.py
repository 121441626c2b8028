"""Proposals that a raw term is another name for a known IRI. An accepted one is a skos:altLabel."""

from ..errors import InputError
from ..rdf.terms import Term, literal
from ..rdf.vocabulary import SKOS
from ..store import By, Fact, Refused, Store
from .linking import MAX_MENTION
from .review_queue import Decision, Item, ReviewQueue
from .typed_terms import is_mentioned

KIND = "mapping"
_RETRACTED = "It was approved and later retracted, so only a person can approve it again."


class MappingProposals:
    """Proposals that a term is another name for an IRI. An approved one is committed as a skos:altLabel.

    Args:
        store: Holds the queue and takes the labels. With none, proposals wait in memory.
        autonomy: Approve each proposal at once, if there is a store. It never overrules a person's rejection.
    """

    def __init__(self, store: Store | None = None, autonomy: bool = True) -> None:
        self.store, self.autonomy = store, autonomy and store is not None
        self.queue = ReviewQueue(store or Store())

    def propose(self, term: str, iri: Term, source: Term, reason: str = "", by: By = "model") -> Item:
        """Propose one mapping.

        Args:
            term: The wording, such as an abbreviation.
            iri: What it means, as an N-Triples term.
            source: The IRI of what says so.
            reason: Why, for the person who decides.
            by: Who proposes it.

        Returns:
            The item in the queue: the earlier one, if this was proposed before.

        Raises:
            InputError: The term is empty or over 1,000 characters long.
            Refused: The IRI is not in the store, or the store would not take the label.
        """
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
            if self.store and item.status == "approved" and item.facts[0].triple not in store.closure:
                return self.queue.reopen(item.id, _RETRACTED)
            if self.autonomy and item.status == "pending" and item.comment != _RETRACTED:
                return self.queue.decide(item.id, "approved", by="autonomy")
            return item

    def pending(self) -> list[Item]:
        """The proposals that wait for a person, oldest first."""
        return self.queue.items("pending", KIND)

    def decide(self, id: str, decision: Decision, comment: str = "", store: Store | None = None) -> Item:
        """As ``ReviewQueue.decide``. ``store`` takes the label, and is needed to approve a proposal held in memory."""
        if decision == "approved" and not (store or self.store):
            raise InputError("give the store that is to take the mapping.")
        return self.queue.decide(id, decision, comment, into=store)
