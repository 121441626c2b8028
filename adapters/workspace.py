"""Loaded files with the store and the search indexes that answer questions about them."""

import heapq
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from ..core.answers.retrieval.concept_graph import ConceptGraph
from ..core.answers.retrieval.duplicate_terms import merged_concepts
from ..core.answers.retrieval.evidence import EvidenceSelector
from ..core.answers.retrieval.file_store import open_store, prefixes_of, triples_of
from ..core.answers.retrieval.hits import Hit, Passage, Retrieval
from ..core.answers.retrieval.lexical import LONGEST_QUESTION, question_words
from ..core.answers.retrieval.ranking import Ranker
from ..core.answers.retrieval.searchable_terms import SearchableTerms
from ..core.answers.retrieval.vectors import Likeness, Space, fused, graph_embeddings, text_of
from ..core.cache.question_text import case_twins
from ..core.cache.typos import GraphWords
from ..core.rdf.document import Document, Loaded
from ..core.rdf.graph import Graph
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.terms import Term, is_iri, local_name
from ..core.store import Store
from ..state.settings import Settings
from .embedding.embedders import Embedder, EmbedderError, open_embedder
from .vector_index import index_maker

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

__all__ = ["Hit", "Passage", "Retrieval", "Workspace", "open_workspace"]

T = TypeVar("T")


class _once(Generic[T]):
    """A cached property that only one thread computes. Each has its own lock, so a slow one holds up no other."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make, self._name, self.__doc__ = make, make.__name__, make.__doc__

    def __get__(self, owner: Any, _: type | None = None) -> T:
        if owner is None:
            return self  # pyright: ignore[reportReturnType]
        made = vars(owner)
        with made.setdefault(f"_lock_{self._name}", threading.Lock()):
            if self._name not in made:
                made[self._name] = self._make(owner)
        return made[self._name]


class Workspace:
    """The graph, store and indexes of some files. Each is built when first needed. Threads may share it."""

    def __init__(self, loaded: Loaded, settings: Settings, embeddings: "str | Embeddings | None" = None) -> None:
        self._loaded, self._settings, self._embeddings = loaded, settings, embeddings
        self._make_index = index_maker(settings.retrieval.index, settings.home)
        self.adopted: tuple[Document, ...] = ()  # the shapes that stores enforce, which are not searched
        self._notes: dict[str, None] = {}
        self._failure: list[str] = []  # of the latest question, as a served embedder may come back

    @property
    def loaded(self) -> Loaded:
        """The files. A store is one document of its facts, and another of the shapes that it has adopted."""
        return replace(self._loaded, roots=(*self._loaded.roots, *self.adopted))

    @property
    def notes(self) -> list[str]:
        """What a user should know of the parts built so far: read it after answering."""
        return [*self._notes, *self._failure]

    @_once
    def graph(self) -> Graph:
        """What the files assert, without what follows from it. Not to be changed."""
        return Graph(triple for document in self._loaded.documents for triple in triples_of(document))

    @_once
    def prefixes(self) -> Prefixes:
        return prefixes_of(self._loaded, self.graph)

    @_once
    def store(self) -> Store:
        store, notes = open_store(self._loaded, self.prefixes)
        for note in notes:
            self._note(note)
        return store

    @_once
    def words(self) -> GraphWords:
        return GraphWords(self.catalogue.words(), self.catalogue.term_words(), self.catalogue.name_words())

    @_once
    def case_twins(self) -> frozenset[str]:
        """The words by whose case alone the names of two things differ."""
        ontology, terms = self.catalogue.ontology, filter(is_iri, self.graph.all_subjects())
        return case_twins({term: [local_name(term), *(name.text for name in ontology.names(term))] for term in terms})

    @_once
    def catalogue(self) -> SearchableTerms:
        return SearchableTerms(self.graph)

    @_once
    def concepts(self) -> ConceptGraph:
        return ConceptGraph(self.catalogue)

    def label(self, term: Term) -> str:
        return self.catalogue.label(term)

    @_once
    def merged(self) -> dict[Term, list[Term]]:
        """With refinement on: each term that stands for others, and those others."""
        return merged_concepts(self.catalogue) if self._settings.retrieval.refine else {}

    @_once
    def embedder(self) -> Embedder | None:
        if self._settings.retrieval.mode == "lexical":
            return None
        reasons: list[str] = []
        embedder = open_embedder(self._settings, self._embeddings, reasons)
        for reason in reasons:
            self._note(f"Search is lexical only: {reason}")
        return embedder

    def retrieve(self, question: str, k: int = 10) -> Retrieval:
        """The terms and the individuals that best match a question, at most `k` of each."""
        question = question[:LONGEST_QUESTION]
        near = self._near(question)
        by_spelling = near is None or self._settings.retrieval.mode == "fused"
        return self._ranker.rank(question, max(k, 0), near or (Likeness(), Likeness()), by_spelling)

    def evidence(self, question: str, retrieval: Retrieval, tokens: int) -> list[Passage]:
        """One line about each of the best hits. Together they fit in this many tokens."""
        selector = EvidenceSelector(self.catalogue, self.concepts, self.prefixes, self.merged)
        return selector.passages(retrieval, self._ranker.values(question), tokens)

    @_once
    def _ranker(self) -> Ranker:
        return Ranker(self.catalogue, self.concepts, self.prefixes, self.merged)

    def _near(self, question: str) -> tuple[Likeness, Likeness] | None:
        if self.embedder is None or not question.strip():
            return None
        words = {at: word.written for at, word in enumerate(question_words(question)) if word.has_meaning}
        try:
            terms, individuals = self._spaces
            whole = self.embedder.embed_question(question)
            by_word = dict(zip(words, self.embedder.embed(list(words.values())), strict=True))
        except EmbedderError as error:
            self._failure = [f"Search was lexical only: {error}"]
            return None
        self._failure = []
        return terms.likeness(whole, by_word), individuals.likeness(whole, by_word)

    @_once
    def _spaces(self) -> tuple[Space, Space]:
        chosen, catalogue = self._settings.retrieval, self.catalogue
        terms, vectors = self._embedded(
            {term: catalogue.uses[term] + len(self.concepts.neighbours[term]) for term in catalogue.terms},
            chosen.max_embedded_terms,
            "terms",
        )
        if chosen.mode != "text":
            around = graph_embeddings(terms, vectors, self.concepts.edges)
            vectors = around if chosen.mode == "graph" else fused(vectors, around)
        individuals = self._embedded(catalogue.individuals, chosen.max_embedded_individuals, "individuals")
        return Space(terms, vectors, self._make_index), Space(*individuals, self._make_index)

    def _embedded(self, links: Mapping[Term, int], most: int, what: str) -> tuple[list[Term], np.ndarray]:
        assert self.embedder
        things = heapq.nlargest(most, links, key=links.__getitem__)
        vectors = self.embedder.embed([text_of(self.catalogue, thing) for thing in things])
        if len(links) > most:
            self._note(f"The {most:,} best linked of {len(links):,} {what} are found by meaning, and all by name.")
        return things, vectors

    def _note(self, note: str) -> None:
        self._notes[note] = None


def open_workspace(loaded: Loaded, settings: Settings, embeddings: "str | Embeddings | None" = None) -> Workspace:
    """Prepare loaded files for search and questions. Nothing is indexed until it is needed.

    Args:
        loaded: What `loader.load` returned.
        settings: `retrieval` chooses the mode, the index and the embedder.
        embeddings: An embedder's name or a LangChain object, in place of `settings.retrieval.embedder`.

    Raises:
        InputError: `settings.retrieval.index` names no index.
    """
    return Workspace(loaded, settings, embeddings)
