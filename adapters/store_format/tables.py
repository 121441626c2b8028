"""The tables of format 2.

A row of `facts` or `triples` is never deleted, and changes once at most: when the revision that ends it is entered. So
a reader sees the store as it was at one revision without holding a lock. SQLite notices a broken page, but not a
changed letter or number, so every row has a checksum, which is tested when the row is read.
"""

import zlib
from typing import NamedTuple

from ...core.rdf.terms import Term
from .database import FORMAT_VERSION, StoreDatabase

_TRIPLE = "id INTEGER PRIMARY KEY, s INTEGER, p INTEGER, o INTEGER, ended INTEGER, checksum INTEGER"
_TABLES = (
    "CREATE TABLE writes (revision INTEGER PRIMARY KEY, last_term INTEGER, last_fact INTEGER, last_triple INTEGER,"
    " last_part INTEGER, retracted INTEGER, facts INTEGER, triples INTEGER, digest TEXT, checksum INTEGER)",
    # All of a write but its facts, as JSON.
    "CREATE TABLE parts (id INTEGER PRIMARY KEY, name TEXT, revision INTEGER, content TEXT, checksum INTEGER)",
    "CREATE INDEX parts_by_name ON parts (name, revision)",
    # RDF terms, the names of rules, and origins. `key` is a hash that ignores case.
    "CREATE TABLE terms (id INTEGER PRIMARY KEY, text TEXT, key INTEGER, checksum INTEGER)",
    # An origin is who asserts a fact, its source and its graph. Its id is that of its text in `terms`.
    "CREATE TABLE origins (id INTEGER PRIMARY KEY, source TEXT, graph TEXT)",
    "CREATE INDEX origins_by_source ON origins (source)",
    "CREATE INDEX origins_by_graph ON origins (graph) WHERE graph IS NOT NULL",
    f"CREATE TABLE facts ({_TRIPLE}, origin INTEGER)",
    "CREATE INDEX ended_facts ON facts (ended) WHERE ended > 0",
    # The closure. `reason` lists the ids of a rule's name and of its premises, and `reason_sum` is their sum.
    f"CREATE TABLE triples ({_TRIPLE}, reason_sum INTEGER, reason TEXT)",
    "CREATE INDEX ended_triples ON triples (ended) WHERE ended > 0",
    "CREATE TABLE dependents (premise INTEGER, conclusion INTEGER, PRIMARY KEY (premise, conclusion)) WITHOUT ROWID",
    # As of the latest revision.
    "CREATE TABLE predicates (id INTEGER PRIMARY KEY, triples INTEGER)",
)
# These are quicker to build after a large write than to keep up during it.
INDEXES = {
    "terms_by_key": "terms (key)",
    "facts_by_triple": "facts (s, p, o)",
    "facts_by_origin": "facts (origin)",
    "triples_by_subject": "triples (s, p, o)",
    "triples_by_predicate": "triples (p, o)",
}
DETAILS = {"facts": "origin", "triples": "reason_sum"}


class Write(NamedTuple):
    """A row of `writes`. A write's facts and triples are those after the last ones of the write before."""

    revision: int = 0
    last_term: int = 0
    last_fact: int = 0
    last_triple: int = 0
    last_part: int = 0
    retracted: int = 0  # how many facts it retracted
    facts: int = 0  # how many stand after it
    triples: int = 0
    digest: str = ""  # of all that has been written so far


def create_tables(db: StoreDatabase) -> None:
    db.rows(f"PRAGMA user_version = {FORMAT_VERSION}")
    for statement in _TABLES:
        db.rows(statement)
    create_indexes(db)


def create_indexes(db: StoreDatabase) -> None:
    for name, columns in INDEXES.items():
        db.rows(f"CREATE INDEX {name} ON {columns}")


def row_checksum(*columns: str) -> str:
    """SQL for the checksum of a row's id, s, p, o, detail and end. The modulus is prime, so any flipped bit shows."""
    weighted = zip(columns, (3, 1021, 4093, 8191, 12289, 16381), strict=True)
    return f"({' + '.join(f'{column} * {weight}' for column, weight in weighted)}) % 32749"


def is_sound(table: str) -> str:
    """SQL that tests the checksum of a row of `facts` or `triples`."""
    return f"checksum IS {row_checksum('id', 's', 'p', 'o', DETAILS[table], 'ended')} AND checksum IS NOT NULL"


def checksum(values: tuple) -> int:
    return zlib.crc32(" ".join(map(str, values)).encode())


def term_key(term: Term) -> int:
    return zlib.crc32(term.casefold().encode())


def writes(db: StoreDatabase, condition: str = "TRUE", *values: int) -> list[Write]:
    rows = db.rows(f"SELECT * FROM writes WHERE {condition} ORDER BY revision", values)
    for row in rows:
        if checksum(row[:-1]) != row[-1]:
            raise db.damaged(f"write {row[0]} is not as it was written")
    return [Write(*row[:-1]) for row in rows]


def latest_write(db: StoreDatabase) -> Write:
    return next(iter(writes(db, "revision = (SELECT max(revision) FROM writes)")), Write())
