"""Reads a file of format 2 as it was at one revision."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any, Self

from ...core.errors import InputError
from ...core.rdf.terms import Term, Triple
from ...core.rdf.traversal import grouped
from ...core.store.change import Change, PackedReason, StoreDelta, legal, net
from ...core.store.change_format import from_write
from ...core.store.facts import Fact, Source, make_fact
from ...core.store.saved import Excerpt, Part, Pattern, Saved
from .database import StoreDatabase
from .tables import DETAILS, Write, checksum, is_sound, latest_write, writes
from .terms import TermTable

# A row's id, s, p, o, origin or reason_sum, end, whether it is sound, and for a triple its reason.
Row = tuple[Any, ...]

_COLUMNS = {
    table: f"id, s, p, o, {detail}, ended, {is_sound(table)}{', reason' if table == 'triples' else ''}"
    for table, detail in DETAILS.items()
}
# After so many look-ups of single rows, and one for each eight rows, it is quicker to read a table in one pass.
_FREE_READS, _ROWS_PER_READ = 2000, 8
# Steps from each object to the next in the index, and so reads one entry for each.
_DISTINCT_OBJECTS = """WITH RECURSIVE found (o) AS (
    SELECT min(o) FROM triples WHERE p = ?1
    UNION ALL SELECT (SELECT min(o) FROM triples WHERE p = ?1 AND o > found.o) FROM found WHERE o IS NOT NULL
) SELECT o FROM found WHERE o IS NOT NULL"""


class SavedFile(Saved):
    def __init__(self, db: StoreDatabase, head: Write, predicates: Mapping[Term, int], texts: dict[int, Term]) -> None:
        """`texts` are terms that have been read already."""
        self._db, self.head, self.predicates = db, head, predicates
        self.revision, self.fact_count = head.revision, head.facts
        self.terms = TermTable(self._query, db.damaged, head.last_term, texts)
        self._last = {"facts": head.last_fact, "triples": head.last_triple}
        self._reads: Counter[str] = Counter()
        self._whole: dict[str, dict[Triple, list[Row]]] = {}
        self._by_id: dict[int, Triple] = {}

    @classmethod
    def latest(cls, db: StoreDatabase) -> Self:
        """Call this inside a transaction."""
        saved, sizes = (
            cls(db, latest_write(db), {}, {}),
            dict(db.rows("SELECT id, triples FROM predicates WHERE triples")),
        )
        if not all(type(size) is int for size in sizes.values()) or sum(sizes.values()) != saved.head.triples:
            raise db.damaged("the triples do not add up")
        texts = saved.terms.read(sizes)
        saved.predicates = {texts[id]: size for id, size in sizes.items()}
        return saved

    def check_still_there(self, db: StoreDatabase) -> None:
        if self.revision and writes(db, "revision = ?", self.revision) != [self.head]:
            raise db.damaged(f"write {self.revision} is gone")

    def match(self, pattern: Pattern, limit: int | None = None) -> list[Triple]:
        rows = self._matching("triples", pattern, self._standing("triples"), limit)
        s, p, o = pattern
        if not (s or o or limit) and len(rows) != (self.predicates.get(p, 0) if p else self.head.triples):
            raise self._db.damaged("a triple is gone")
        return self._triples(rows)

    def distinct_objects(self, p: Term) -> list[Term]:
        ids = [row[0] for row in self._query(_DISTINCT_OBJECTS, [self.terms.id(p)]) if row[0] <= self.head.last_term]
        return [*map(self.terms.read(ids).__getitem__, ids)]

    def same_but_for_case(self, term: Term) -> list[Term]:
        return list(self.terms.alike(term))

    def reason(self, triple: Triple) -> PackedReason | None:
        for row in self._rows_of("triples", triple):
            if ids := self.reason_ids(row[4], row[7]):
                if missing := [id for id in ids[1:] if id not in self._by_id]:
                    rows = self._rows("triples", f"id IN ({', '.join(map(str, missing))})")
                    if len(rows) < len(set(missing)):
                        raise self._db.damaged("a premise is gone")
                    self._by_id.update(zip((row[0] for row in rows), self._triples(rows), strict=True))
                return self.terms.read(ids[:1])[ids[0]], *map(self._by_id.__getitem__, ids[1:])
        return None

    def reason_ids(self, total: int, reason: Any) -> list[int]:
        words = reason.split(" ") if type(reason) is str else []
        if not all(map(str.isdecimal, words)) or sum(ids := [*map(int, words)]) != total:
            raise self._db.damaged("a proof is not as it was written")
        return ids

    def dependents(self, triple: Triple) -> list[Triple]:
        condition = f"id IN (SELECT conclusion FROM dependents WHERE premise = ?) AND {self._standing('triples')}"
        rows = [row for own in self._rows_of("triples", triple) for row in self._rows("triples", condition, own[:1])]
        return self._triples(rows)

    def sources(self, triple: Triple) -> tuple[Source, ...]:
        return tuple(Source(fact.source or "", fact.by, fact.graph) for fact in self._facts_of(triple))

    def triple_id(self, triple: Triple) -> int:
        for row in self._rows_of("triples", triple):
            return row[0]
        raise self._db.damaged("a triple is gone")

    def fact_id(self, fact: Fact) -> int:
        rows = self._rows_of("facts", fact.triple)
        return rows[self._facts(rows).index(fact)][0]

    def facts(self, source: Term | None = None, graph: Term | None = None) -> list[Fact]:
        given = {column: term for column, term in (("source", source), ("graph", graph)) if term}
        origins = f"origin IN (SELECT id FROM origins WHERE {' AND '.join(f'{column} = ?' for column in given)}) AND "
        rows = self._rows("facts", (origins if given else "") + self._standing("facts"), list(given.values()))
        if not given and len(rows) != self.head.facts:
            raise self._db.damaged("a fact is gone")
        return self._facts(rows)

    def graphs(self) -> list[Term]:
        used = f"EXISTS (SELECT 1 FROM facts WHERE origin = origins.id AND {self._standing('facts')})"
        rows = self._query(f"SELECT graph FROM origins WHERE graph IS NOT NULL AND {used} ORDER BY +id")
        return list(dict.fromkeys(graph for (graph,) in rows))

    def parts(self, part: Part, after: int) -> dict[int, Change]:
        rows = self._parts("name = ? AND revision > ? AND revision <= ?", [part, after, self.revision])
        return {revision: self._change(content) for revision, content in rows}

    def excerpt(self, revision: int, most: int | None = None) -> Excerpt:
        before, write = self._write(revision - 1), self._write(revision)
        span, count = [before.last_fact, write.last_fact], write.last_fact - before.last_fact
        asserted = self._rows("facts", "id > ? AND id <= ?", span, most)
        retracted = self._rows("facts", "ended > 0 AND ended = ?", [revision], most) if write.retracted else []
        parts = self._parts("id > ? AND id <= ?", [before.last_part, write.last_part])
        found = len(asserted), len(retracted), len(parts)
        if most is None and found != (count, write.retracted, write.last_part - before.last_part):
            raise self._db.damaged(f"write {revision} is not as it was written")
        rest = self._change({name: part for _, content in parts for name, part in content.items()})
        return Excerpt(
            replace(rest, facts=self._facts(asserted), retracted=self._facts(retracted)), count, write.retracted
        )

    def mentions(self, pattern: Pattern) -> list[tuple[Fact, int, int | None]]:
        rows = self._matching("facts", pattern, f"+id <= {self.head.last_fact}")
        lasts = [write.last_fact for write in writes(self._db)] if rows else []
        return [
            (fact, bisect_left(lasts, row[0]) + 1, row[5] if 0 < row[5] <= self.revision else None)
            for fact, row in zip(self._facts(rows), rows, strict=True)
        ]

    def differences(self, revision: int) -> tuple[StoreDelta, StoreDelta]:
        then = self._write(revision)

        def changed(table: str, last: int) -> tuple[list[Row], list[Row]]:
            ended = f"ended > 0 AND ended > {revision} AND ended <= {self.revision} AND +id <= {last}"
            return self._rows(table, f"id > {last} AND {self._standing(table)}"), self._rows(table, ended)

        triples = net(*([legal(self._triples(rows))] for rows in changed("triples", then.last_triple)))
        facts = net(*([self._facts(rows)] for rows in changed("facts", then.last_fact)))
        return StoreDelta(triples[0], facts[0]), StoreDelta(triples[1], facts[1])

    def read_whole(self, table: str) -> dict[Triple, list[Row]]:
        """From now on, look-ups of single rows in this table do not go to the file."""
        if table not in self._whole:
            rows = self._rows(table, self._standing(table))
            triples = self._triples(rows)
            if table == "triples":
                self._by_id.update(zip((row[0] for row in rows), triples, strict=True))
            self._whole[table] = grouped(zip(triples, rows, strict=True))
        return self._whole[table]

    def _rows_of(self, table: str, triple: Triple) -> list[Row]:
        self._reads[table] += 1
        if table in self._whole or self._reads[table] > _FREE_READS + self._last[table] // _ROWS_PER_READ:
            return self.read_whole(table).get(triple, [])
        return self._matching(table, triple, self._standing(table))

    def _facts_of(self, triple: Triple) -> list[Fact]:
        return self._facts(rows) if (rows := self._rows_of("facts", triple)) else []

    def _standing(self, table: str) -> str:
        """SQL for a row that this revision sees. A damaged one passes too, so that it is reported."""
        unended = f"+ended = 0 OR +ended > {self.revision} OR NOT ({is_sound(table)})"
        return f"+{table}.id <= {self._last[table]} AND ({unended})"

    def _matching(self, table: str, pattern: Pattern, condition: str, limit: int | None = None) -> list[Row]:
        ids = {}
        for column, term in zip("spo", pattern, strict=True):
            if term and ids.setdefault(column, self.terms.id(term)) is None:
                return []
        return self._rows(
            table, " AND ".join([*(f"{column} = ?" for column in ids), condition]), [*ids.values()], limit
        )

    def _rows(self, table: str, condition: str, values: Sequence[Any] = (), limit: int | None = None) -> list[Row]:
        statement = f"SELECT {_COLUMNS[table]} FROM {table} WHERE {condition} LIMIT ?"
        rows = self._query(statement, [*values, -1 if limit is None else limit])
        if not all(map(itemgetter(6), rows)):
            raise self._db.damaged(f"one of its {table} is not as it was written")
        rows.sort(key=itemgetter(0))
        return rows

    def _triples(self, rows: list[Row]) -> list[Triple]:
        texts = self.terms.read(chain.from_iterable(map(itemgetter(1, 2, 3), rows)))
        return [(texts[row[1]], texts[row[2]], texts[row[3]]) for row in rows]

    def _facts(self, rows: list[Row]) -> list[Fact]:
        texts = self.terms.read(chain.from_iterable(map(itemgetter(1, 2, 3, 4), rows)))
        origins = {id: from_origin(texts[id]) for id in set(map(itemgetter(4), rows))}
        return [make_fact((texts[row[1]], texts[row[2]], texts[row[3]], *origins[row[4]])) for row in rows]

    def _write(self, revision: int) -> Write:
        for write in writes(self._db, "revision = ?", revision) if revision else [Write()]:
            return write
        raise self._db.damaged(f"write {revision} is gone")

    def _parts(self, condition: str, values: Sequence[Any]) -> list[tuple[int, dict[str, Any]]]:
        rows = self._query(f"SELECT * FROM parts WHERE {condition} ORDER BY +id", values)
        if any(checksum(row[:-1]) != row[-1] for row in rows):
            raise self._db.damaged("a write is not as it was written")
        return [(revision, json.loads(content)) for _, _, revision, content, _ in rows]

    def _change(self, content: dict[str, Any]) -> Change:
        try:
            return from_write(content)
        except InputError as error:
            raise self._db.damaged("a write cannot be read") from error

    def _query(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        if not self._db.is_closed:
            return self._db.rows(statement, values)
        # A program may keep the closure of a store that it has closed.
        with closing(self._db.reopened()) as db:
            self.check_still_there(db)
            return db.rows(statement, values)


def to_origin(graph: Term | None, source: Term | None, by: str) -> str:
    return f"{by} {source or ''} {graph or ''}"


def from_origin(origin: str) -> tuple[Any, Any, Any]:
    """The graph, the source and who asserts, as a Fact ends."""
    by, source, graph = origin.split(" ")
    return graph or None, source or None, by
