"""Proofs as text, with each restriction or list spelt out in place of its blank node's label."""

from collections.abc import Iterable
from functools import partial

from ..ontology.term_wording import term_in_words
from ..store import Proof, Store


def proof_lines(store: Store, proofs: Iterable[Proof]) -> list[str]:
    with store.reading() as graph:
        return [line for proof in proofs for line in proof.lines(partial(term_in_words, graph, store.prefixes))]
