"""Some files, opened once to be asked many questions."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..core.rdf.document import Loaded
from ..core.rdf.graph import Graph
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.terms import Term
from ..core.recall.catalogue import Catalogue
from ..core.recall.concept_graph import ConceptGraph
from ..core.recall.contents import content_key, open_store, prefixes_of, triples_of
from ..core.recall.evidence import Harness
from ..core.recall.hits import Hit, Passage, Retrieval
from ..core.recall.ranking import Likeness, Ranker
from ..core.store import Store
from ..state.settings import Settings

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
    """Each part is built when it is first needed. Threads may share a workspace."""

    def __init__(self, loaded: Loaded, settings: Settings, embeddings: "str | Embeddings | None" = None) -> None:
        self._loaded, self._settings, self._embeddings = loaded, settings, embeddings
        self._notes: list[str] = []

    @property
    def notes(self) -> list[str]:
        """What a user should know of the parts built so far: read it after answering."""
        return list(self._notes)

    @_once
    def graph(self) -> Graph:
        """What the files assert, without what follows from it. Not to be changed."""
        return Graph(triple for document in self._loaded.documents for triple in triples_of(document))

    @_once
    def key(self) -> str:
        """A hash of the triples. The names and the order of the files play no part."""
        return content_key(self.graph)

    @_once
    def prefixes(self) -> Prefixes:
        return prefixes_of(self._loaded, self.graph)

    @_once
    def store(self) -> Store:
        store, notes = open_store(self._loaded, self.prefixes)
        self._notes += notes
        return store

    @_once
    def words(self) -> frozenset[str]:
        """The case-folded words of all names and short literals."""
        return self.catalogue.words()

    @_once
    def catalogue(self) -> Catalogue:
        return Catalogue(self.graph)

    @_once
    def concepts(self) -> ConceptGraph:
        return ConceptGraph(self.catalogue)

    def label(self, term: Term) -> str:
        return self.catalogue.label(term)

    def retrieve(self, question: str, k: int = 10) -> Retrieval:
        """At most k terms and k individuals."""
        return self._ranker.rank(question, k, Likeness())

    def evidence(self, question: str, retrieval: Retrieval, tokens: int) -> list[Passage]:
        """One line about each of the best hits. Together they fit in this many tokens."""
        harness = Harness(self.catalogue, self.concepts, self.prefixes, {})
        return harness.passages(retrieval, self._ranker.values(question), tokens)

    @_once
    def _ranker(self) -> Ranker:
        return Ranker(self.catalogue, self.concepts, self.prefixes)


def open_workspace(loaded: Loaded, settings: Settings, embeddings: "str | Embeddings | None" = None) -> Workspace:
    """``embeddings`` overrides ``settings.retrieval.embedder``."""
    return Workspace(loaded, settings, embeddings)
