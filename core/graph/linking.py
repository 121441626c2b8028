"""Entity linking: from a name in a text to the IRIs that it may mean."""

from dataclasses import dataclass

from ..errors import InputError
from ..ontology import Ontology
from ..ontology.same_as import same_as_group
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import RDF, is_built_in
from ..store import Store
from .store_indexes import names_of
from .typed_terms import named_term

MAX_MENTION = 1000


@dataclass(frozen=True)
class LinkedEntity:
    iri: Term  # the first of the group, whichever member was mentioned
    label: str | None
    score: float
    matched: str
    same_as: tuple[Term, ...]
    types: tuple[Term, ...]


@dataclass(frozen=True)
class EntityLinker:
    """Finds the IRIs that a name in a text may mean, by the labels and local names in a store.

    Args:
        store: The store to search. Later writes to it are seen.
    """

    store: Store

    def link(self, mention: str, k: int = 5) -> list[LinkedEntity]:
        """Find the things that a mention may mean.

        Args:
            mention: A name, which may be partial or misspelt. An IRI or a CURIE finds its own thing.
            k: The most candidates to return.

        Returns:
            One candidate for each owl:sameAs group, best first. Only an exact label or IRI scores 1.

        Raises:
            InputError: The mention is empty or over 1,000 characters long, or ``k`` is below 1.
        """
        check_search(mention, k)
        with self.store.reading() as graph:
            exact = named_term(mention, self.store.prefixes, graph)
            matches = [] if exact else names_of(self.store).search(mention, lambda term: not is_built_in(term))
            candidates = [(exact, 1.0, mention)] if exact else [(name.term, n, name.written) for n, name in matches]
            linked, seen = [], set()
            for term, score, matched in candidates:
                if term not in seen and len(linked) < k:
                    seen.update(group := same_as_group(graph, term))
                    label = next(filter(None, (Ontology(graph).label(member) for member in group)), None)
                    types = {cls for member in group for cls in graph.objects(member, RDF.type) if is_iri(cls)}
                    linked.append(LinkedEntity(group[0], label, score, matched, group, tuple(sorted(types))))
            return linked


def check_search(phrase: str, limit: int) -> None:
    if not phrase.strip() or len(phrase) > MAX_MENTION:
        raise InputError(f"give a name to look for, of at most {MAX_MENTION:,} characters.")
    if limit < 1:
        raise InputError("ask for at least one result.")
