"""`owlsmith graph propose`, `proposals` and `decide`."""

from dataclasses import asdict
from typing import Any

from ....core.graph.mappings import MappingProposals
from ....core.graph.review_queue import Decision, Item, ReviewQueue
from ....core.graph.typed_terms import notation_of
from ..output import print_json, printable, say
from .store_access import opened


def propose(path: str, term: str, iri: str, source: str, reason: str, queue: bool, as_json: bool) -> int:
    with opened(path, write=True) as store:
        notation, proposals = notation_of(store), MappingProposals(store, autonomy=not queue)
        item = proposals.propose(term, notation.iri(iri, "IRI"), notation.iri(source, "source"), reason, "person")
    if as_json:
        print_json(_plain(item))
    else:
        print(_line(item))
    return int(item.status == "rejected")


def show(path: str, everything: bool, kind: str | None, as_json: bool) -> None:
    with opened(path) as store:
        items, shorten = ReviewQueue(store).items(None if everything else "pending", kind), store.prefixes.shorten
    if as_json:
        print_json([*map(_plain, items)])
        return
    for item in items:
        print(_line(item))
        for fact in item.facts:
            print(f"    {' '.join(map(shorten, fact.triple))}  (by a {fact.by}, source {fact.source})")
        for title, note in (("reason", item.payload.get("reason")), ("comment", item.comment)):
            if note:
                print(f"    {title}: {printable(str(note))}")
    if not items:
        say("There are no proposals." if everything else "Nothing waits for a decision.")


def decide(path: str, id: str, decision: Decision, comment: str) -> None:
    with opened(path, write=True) as store:
        print(_line(ReviewQueue(store).decide(id, decision, comment)))


def _line(item: Item) -> str:
    return f"{item.id}  {item.status}  {item.kind}  {printable(item.summary)}"


def _plain(item: Item) -> dict[str, Any]:
    return asdict(item) | {"facts": [fact._asdict() for fact in item.facts]}
