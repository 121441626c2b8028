"""The terms of a store's file, by id and by text."""

import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from ...core.errors import InputError
from ...core.rdf.terms import Term
from .tables import term_key

_BATCH = 500


class TermTable:
    """Remembers what it has read. Equal terms are one object."""

    def __init__(
        self, rows: Callable[..., list[Any]], damaged: Callable[[str], InputError], size: int, texts: dict[int, Term]
    ) -> None:
        self._rows, self._damaged, self._size, self.texts = rows, damaged, size, texts
        self._ids: dict[Term, int | None] = {}

    def id(self, term: Term) -> int | None:
        if term not in self._ids:
            self._ids[term] = self.alike(term).get(term)
        return self._ids[term]

    def alike(self, term: Term) -> dict[Term, int]:
        """The terms that differ from one in case at most, with their ids."""
        found = self._select("key = ?", [term_key(term)])
        return {text: id for id, text in found.items() if text.casefold() == term.casefold()}

    def ids(self, terms: Collection[Term]) -> dict[Term, int]:
        """Those of the terms that the file has."""
        if 4 * len(terms) > self._size:
            self.read(range(1, self._size + 1))
            return {text: id for id, text in self.texts.items() if text in terms}
        found = self._batched("key", [term_key(term) for term in terms if term not in self._ids])
        known = {term: id for term in terms if (id := self._ids.get(term))}
        return known | {text: id for id, text in found.items() if text in terms}

    def read(self, ids: Iterable[int]) -> dict[int, Term]:
        """Returns `texts`, which now has these ids."""
        if missing := {id for id in set(ids) if id not in self.texts}:
            found = self._select("TRUE") if 4 * len(missing) > self._size else self._batched("id", sorted(missing))
            if not missing <= found.keys():
                raise self._damaged("a term is gone")
            self.texts.update((id, text) for id, text in found.items() if id not in self.texts)
        return self.texts

    def _batched(self, column: str, values: Sequence[int]) -> dict[int, Term]:
        found: dict[int, Term] = {}
        for start in range(0, len(values), _BATCH):
            batch = values[start : start + _BATCH]
            found |= self._select(f"{column} IN ({', '.join('?' * len(batch))})", batch)
        return found

    def _select(self, condition: str, values: Sequence[int] = ()) -> dict[int, Term]:
        """Later terms are left out: those of an open transaction may yet be rolled back."""
        rows = self._rows(f"SELECT id, text, checksum FROM terms WHERE {condition} AND +id <= ?", [*values, self._size])
        found = {id: text for id, text, total in rows if type(text) is str and zlib.crc32(text.encode(), id) == total}
        if len(found) < len(rows):
            raise self._damaged("a term is not as it was written")
        return found
