"""Word indexes of a store's names and values, kept up to date from its changes and freed with it."""

import weakref
from collections.abc import Callable, Iterable

from ..ontology import Ontology
from ..ontology.annotation_properties import is_naming
from ..rdf.terms import Triple, is_literal, text
from ..store import Store
from .name_index import NameIndex

_LONGEST_INDEXED = 2000


class _IncrementalIndex:
    def __init__(self, feed: Callable[[NameIndex, Ontology, Iterable[Triple]], None]) -> None:
        self._feed = feed
        self._known: weakref.WeakKeyDictionary[Store, tuple[int, NameIndex]] = weakref.WeakKeyDictionary()

    def __call__(self, store: Store) -> NameIndex:
        """Call this, and use what it returns, inside ``store.reading()``."""
        revision, names = self._known.pop(store, None) or (0, NameIndex())
        changes, lost = store.differences(revision)
        if lost.triples:
            changes, names = store.changes_since(0), NameIndex()
        self._feed(names, Ontology(store.closure), changes.triples)
        self._known[store] = changes.revision, names
        return names


def _add_values(names: NameIndex, _: Ontology, triples: Iterable[Triple]) -> None:
    for value in dict.fromkeys(o for _, p, o in triples if is_literal(o) and not is_naming(p)):
        names.add(value, text(value)[:_LONGEST_INDEXED], is_label=False)


names_of = _IncrementalIndex(NameIndex.update)
values_of = _IncrementalIndex(_add_values)
