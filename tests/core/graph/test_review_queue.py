import pytest

from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.core.graph.linking import EntityLinker
from owlsmith.core.graph.mappings import MappingProposals
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.rdf.vocabulary import SKOS
from owlsmith.core.store import Fact, Refused

ACME, CHAT = "<http://e/acme>", "<urn:chat>"
DATA = ":acme rdfs:label 'Acme' . :size a owl:FunctionalProperty ."


def asserters(store, term):
    proof = store.why(ACME, SKOS.altLabel, f'"{term}"')
    return proof and [source.by for source in proof.sources]


def test_a_mapping_commits_at_once_by_default(stored):
    store = stored(DATA)
    item = MappingProposals(store).propose("the firm", ACME, CHAT)
    assert (item.status, item.decided_by, asserters(store, "the firm")) == ("approved", "autonomy", ["model"])


def test_a_queued_mapping_counts_once_a_person_approves(stored):
    store = stored(DATA)
    proposals, linker = MappingProposals(store, autonomy=False), EntityLinker(store)
    item = proposals.propose("the firm", ACME, CHAT)
    assert (proposals.pending(), linker.link("firm")) == ([item], [])
    proposals.decide(item.id, "approved")
    assert (proposals.pending(), linker.link("firm")[0].iri) == ([], ACME)
    assert asserters(store, "the firm") == ["model", "person"]
    with pytest.raises(InputError, match="already been approved"):
        proposals.decide(item.id, "rejected")


def test_autonomy_does_not_overrule_a_rejection(stored):
    store = stored(DATA)
    cautious = MappingProposals(store, autonomy=False)
    cautious.decide(cautious.propose("them", ACME, CHAT).id, "rejected", "too vague")
    again = MappingProposals(store).propose("Them", ACME, "<urn:other>")
    assert (again.status, again.comment, asserters(store, "Them")) == ("rejected", "too vague", None)


def test_without_a_store_proposals_wait_for_one(stored):
    proposals, store = MappingProposals(), stored(DATA)
    item = proposals.propose("the firm", ACME, CHAT)
    with pytest.raises(InputError, match="give the store"):
        proposals.decide(item.id, "approved")
    proposals.decide(item.id, "approved", store=store)
    assert asserters(store, "the firm") == ["model", "person"]


@pytest.mark.parametrize("autonomy", [True, False])
def test_a_mapping_needs_a_source(stored, autonomy):
    proposals = MappingProposals(stored(DATA), autonomy)
    with pytest.raises(Refused, match="no source"):
        proposals.propose("the firm", ACME, "")
    assert proposals.queue.items(None) == []


def test_an_approval_that_the_store_refuses_leaves_the_item_pending(stored):
    queue = ReviewQueue(stored(DATA))
    first, second = (
        queue.submit("size", n, facts=[Fact(ACME, "<http://e/size>", n, source=CHAT)]) for n in ('"1"', '"2"')
    )
    queue.decide(first.id, "approved")
    with pytest.raises(Refused):
        queue.decide(second.id, "approved")
    assert queue.items() == [second]


def test_any_kind_of_item_can_be_decided_through_another_connection(tmp_path):
    with open_store(tmp_path / "s.db", create=True) as one, open_store(tmp_path / "s.db") as other:
        item, repeated = (ReviewQueue(one).submit("match", "A = B?", payload={"score": 0.5}) for _ in range(2))
        assert ReviewQueue(other).items(kind="match") == [item] == [repeated]
        assert ReviewQueue(other).items(kind="mapping") == []
        ReviewQueue(other).decide(item.id, "rejected")
        assert ReviewQueue(one).get(item.id).status == "rejected"


def test_a_mapping_that_was_retracted_waits_for_a_person_when_it_is_proposed_again(stored):
    store = stored(DATA)
    proposals = MappingProposals(store)
    proposals.propose("the firm", ACME, CHAT)
    store.undo(source="<urn:fix>")
    assert [proposals.propose("the firm", ACME, CHAT).status for _ in range(2)] == ["pending", "pending"]
    assert asserters(store, "the firm") is None
    proposals.decide(proposals.pending()[0].id, "approved")
    assert asserters(store, "the firm") == ["model", "person"]
