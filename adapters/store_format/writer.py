"""Appends writes to a file of format 2."""

import hashlib
import json
import struct
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress, count, islice, repeat
from operator import itemgetter
from typing import Any

from ...core.rdf.terms import Term, Triple
from ...core.store.change import Applied, Change
from ...core.store.change_format import to_write
from ...core.store.facts import Fact
from .database import StoreDatabase
from .reader import SavedFile, to_origin
from .tables import DETAILS, INDEXES, Write, checksum, create_indexes, row_checksum, term_key

_BULK = 20_000
_TRIPLE, _ORIGIN = itemgetter(0, 1, 2), itemgetter(3, 4, 5)
_ROWS_AT_ONCE = 150
_GIVEN = [f"column{number}" for number in range(1, 6)]
_NEW_ROW = f"{', '.join(_GIVEN[:4])}, 0, {row_checksum(*_GIVEN, '0')}, column5"


def append(db: StoreDatabase, saved: SavedFile, steps: Sequence[Applied]) -> SavedFile:
    """Call this inside a transaction, with what the file holds. Returns what it will hold after the commit."""
    if is_bulk := sum(len(step.added) + len(step.change.facts) for step in steps) > _BULK + 8 * saved.head.last_triple:
        for table in DETAILS:
            saved.read_whole(table)
        saved.terms.read(range(1, saved.head.last_term + 1))
        for name in INDEXES:
            db.rows(f"DROP INDEX {name}")
    writer = _Writer(db, saved, steps, is_bulk)
    for step in steps:
        writer.write(step)
    predicates, head = writer.write_predicates(), writer.head
    del writer  # its memory is free for the sorting
    if is_bulk:
        create_indexes(db)
    return SavedFile(db, head, predicates, {} if is_bulk else saved.terms.texts)


class _RowIds(dict):
    """The ids of the rows that are being written, and else of those that were saved."""

    def __init__(self, saved: Callable[[Any], int]) -> None:
        self._saved = saved

    def __missing__(self, key: Triple | Fact) -> int:
        self[key] = self._saved(key)
        return self[key]


class _Writer:
    def __init__(self, db: StoreDatabase, saved: SavedFile, steps: Sequence[Applied], is_bulk: bool) -> None:
        self._db, self._saved, self.head = db, saved, saved.head
        self._triple_ids, self._fact_ids = _RowIds(saved.triple_id), _RowIds(saved.fact_id)
        # Only a triple that is a premise, or is removed again, is ever looked for by its terms.
        premises = chain.from_iterable(reason[1:] for step in steps for reason in filter(None, step.reasons))
        self._sought = set(map(itemgetter(1), chain(premises, *(step.removed for step in steps))))
        self._retracts_later = any(step.change.retracted for step in steps[1:])
        self._sizes: Counter[Term] = Counter()
        self._digest = hashlib.sha256(saved.head.digest.encode())
        self._write_terms(steps, is_bulk)

    def write(self, step: Applied) -> None:
        head, change = self.head, step.change
        revision = head.revision + 1
        self._end("facts", [*map(self._fact_ids.__getitem__, change.retracted)], revision)
        self._end("triples", [*map(self._triple_ids.__getitem__, step.removed)], revision)
        self._write_facts(change.facts)
        self._write_triples(step)
        parts = [(id, name, revision, content) for id, (name, content) in enumerate(_parts(change), head.last_part + 1)]
        self._db.write("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", ((*part, checksum(part)) for part in parts))
        self._digest.update(repr((revision, parts)).encode())
        self.head = Write(
            revision,
            head.last_term,
            head.last_fact + len(change.facts),
            head.last_triple + len(step.added),
            head.last_part + len(parts),
            len(change.retracted),
            head.facts + len(change.facts) - len(change.retracted),
            head.triples + len(step.added) - len(step.removed),
            self._digest.hexdigest()[:32],
        )
        self._db.rows("INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [*self.head, checksum(self.head)])

    def write_predicates(self) -> dict[Term, int]:
        changed = {p: self._saved.predicates.get(p, 0) + more for p, more in self._sizes.items() if more}
        self._db.write("REPLACE INTO predicates VALUES (?, ?)", ((self._ids[p], n) for p, n in changed.items()))
        return {p: size for p, size in {**self._saved.predicates, **changed}.items() if size}

    def _write_terms(self, steps: Sequence[Applied], is_bulk: bool) -> None:
        """Give an id to each term, and note those of each step's triples, three for each."""
        origins = dict.fromkeys(map(_ORIGIN, chain.from_iterable(step.change.facts for step in steps)))
        others = [to_origin(*origin) for origin in origins]
        for change, removed, _, reasons in steps:
            others += dict.fromkeys(chain(map(itemgetter(1), removed), map(itemgetter(0), filter(None, reasons))))
            if len(change.facts) != reasons.count(None) or removed:  # else each fact's triple is among those added
                others += dict.fromkeys(chain.from_iterable(map(_TRIPLE, change.facts)))
        if is_bulk:
            known = {text: id for id, text in self._saved.terms.texts.items()}
        else:
            known = self._saved.terms.ids({*others, *chain.from_iterable(t for step in steps for t in step.added)})
        first = self.head.last_term + 1
        self._ids = ids = defaultdict(count(first).__next__, known)
        self._terms_of_steps = deque([*map(ids.__getitem__, chain.from_iterable(step.added))] for step in steps)
        ids.update({term: ids[term] for term in others})
        ids.default_factory = None
        self._origin_ids = {origin: ids[to_origin(*origin)] for origin in origins}
        new = list(islice(ids, len(known), None))
        encoded = [*map(str.encode, new)]
        self._insert("terms", 4, zip(count(first), new, map(term_key, new), map(zlib.crc32, encoded, count(first))))
        fresh = ((id, source, graph) for (graph, source, _), id in self._origin_ids.items() if id >= first)
        self._insert("origins", 3, fresh)
        self._digest.update(b"\n".join(encoded))
        self.head = self.head._replace(last_term=first + len(new) - 1)

    def _write_facts(self, facts: Sequence[Fact]) -> None:
        first = self.head.last_fact + 1
        columns = [[*map(self._ids.__getitem__, map(itemgetter(place), facts))] for place in range(3)]
        columns.append([*map(self._origin_ids.__getitem__, map(_ORIGIN, facts))])
        self._insert("facts", 5, zip(count(first), *columns), _NEW_ROW)
        for column in columns:
            self._digest.update(struct.pack(f"<{len(column)}q", *column))
        if self._retracts_later:
            self._fact_ids.update(zip(facts, count(first)))

    def _write_triples(self, step: Applied) -> None:
        first, id_of = self.head.last_triple + 1, self._triple_ids.__getitem__
        is_sought = map(self._sought.__contains__, map(itemgetter(1), step.added))
        self._triple_ids.update(compress(zip(step.added, count(first)), is_sought))
        sums, texts, premises, conclusions = [0] * len(step.added), [""] * len(step.added), [], []
        for place, reason in compress(enumerate(step.reasons), step.reasons):
            assert reason
            total = self._ids[reason[0]]
            text, conclusion = str(total), first + place
            for premise in map(id_of, reason[1:]):
                total += premise
                text = f"{text} {premise}"
                premises.append(premise)
                conclusions.append(conclusion)
            sums[place], texts[place] = total, text
        terms = iter(self._terms_of_steps.popleft())
        # Python's sqlite3 takes several times as long to bind None as to bind a string.
        rows = zip(count(first), terms, terms, terms, sums, texts)
        self._insert("triples", 6, rows, f"{_NEW_ROW}, nullif(column6, '')")
        self._insert("dependents", 2, zip(premises, conclusions, strict=True))
        self._sizes.update(map(itemgetter(1), step.added))
        self._sizes.subtract(map(itemgetter(1), step.removed))

    def _insert(self, table: str, width: int, rows: Iterable[tuple], columns: str = "*") -> None:
        """Many rows to a statement, which is quicker than one. A rule may use a premise twice, and it counts once."""
        values, row = chain.from_iterable(rows), f"({', '.join('?' * width)})"
        start = f"INSERT OR {'IGNORE' if table == 'dependents' else 'FAIL'} INTO {table} SELECT {columns}"
        while batch := list(islice(values, width * _ROWS_AT_ONCE)):
            self._db.rows(f"{start} FROM (VALUES {', '.join([row] * (len(batch) // width))})", batch)

    def _end(self, table: str, ids: list[int], revision: int) -> None:
        total = row_checksum("id", "s", "p", "o", DETAILS[table], "?1")
        self._db.write(f"UPDATE {table} SET ended = ?1, checksum = {total} WHERE id = ?2", zip(repeat(revision), ids))
        self._digest.update(json.dumps(ids).encode())


def _parts(change: Change) -> Iterable[tuple[str, str]]:
    schema = to_write(replace(change, facts=(), retracted=()))
    parts = {name: {name: schema.pop(name)} for name in ("typed_strings", "notes", "correction") if name in schema}
    return [(name, json.dumps(content)) for name, content in (parts | {"schema": schema}).items() if content]
