"""Format 1, which holds the writes and no closure: reading it, and migrating it to format 2."""

import hashlib
import json
import sys
import zlib
from collections.abc import Iterable
from dataclasses import replace

from ...core.errors import InputError
from ...core.store.change import Change
from ...core.store.change_format import from_state, to_write
from ...core.store.contents import Contents
from ...core.store.facts import Fact, Refused
from .database import FORMAT_VERSION, StoreDatabase
from .reader import SavedFile
from .tables import create_tables
from .writer import append

_UNCLAIMED_FACTS = "SELECT 1 FROM facts WHERE id > (SELECT coalesce(max(last_fact), 0) FROM writes) LIMIT 1"
_BATCH = 50_000


def check(db: StoreDatabase) -> None:
    if (finding := db.value("PRAGMA quick_check(1)")) != "ok":
        raise db.damaged(finding.splitlines()[-1])
    if db.value(_UNCLAIMED_FACTS):
        raise db.damaged("its last write is gone")


def changes(db: StoreDatabase, revision: int) -> list[Change]:
    """Those after a revision. A write's facts are those after the last fact of the write before."""
    rows = db.rows("SELECT revision, last_fact, rest, checksum FROM writes WHERE revision >= ? ORDER BY 1", [revision])
    if revision and (not rows or rows[0][0] != revision):
        raise db.damaged(f"write {revision} is gone")
    first, found = rows.pop(0)[1] if revision else 0, []
    for expected, (number, last, rest, checksum) in enumerate(rows, revision + 1):
        facts = _facts(db, first, last)
        if number != expected or _checksum(rest, facts) != checksum:
            raise db.damaged(f"write {expected} is not as it was written")
        found.append(replace(from_state(json.loads(rest)), facts=facts))
        first = last
    return found


def stamp(db: StoreDatabase) -> str:
    rows = db.rows("SELECT revision, last_fact, checksum FROM writes ORDER BY revision")
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def migrate(db: StoreDatabase) -> None:
    """Rewrite the file in place, in one transaction. A kill leaves it in one format or the other, and whole.

    Each write keeps its revision, and is read back and compared before the commit.
    """
    with db.writing():
        if db.version() == FORMAT_VERSION:  # another process was quicker
            return
        check(db)
        old, contents = changes(db, 0), Contents()
        try:
            for change in old:
                contents.replay(change)
        except Refused as refusal:
            raise InputError(f"cannot be migrated to format 2, and was not changed. {refusal}", db.name) from refusal
        db.rows("DROP TABLE writes")
        db.rows("DROP TABLE facts")
        create_tables(db)
        steps = contents.applied
        del contents
        saved = append(db, SavedFile.latest(db), steps)
        del steps
        for revision, change in enumerate(old, 1):
            if not _are_equal(saved.excerpt(revision).change, change):
                raise InputError(f"cannot be migrated to format 2 (write {revision}), and was not changed.", db.name)


def _are_equal(first: Change, second: Change) -> bool:
    rest = [
        to_write(replace(change, facts=(), shapes=list(dict.fromkeys(change.shapes)))) for change in (first, second)
    ]
    return first.facts == second.facts and rest[0] == rest[1]


def _facts(db: StoreDatabase, first: int, last: int) -> list[Fact]:
    one, facts = sys.intern, []  # a term is in many facts, and would otherwise be in memory once for each
    try:
        while rows := db.rows(
            "SELECT * FROM facts WHERE id > ? AND id <= ? ORDER BY id LIMIT ?", [first, last, _BATCH]
        ):
            facts += (Fact(one(s), one(p), one(o), g and one(g), one(at), one(by)) for _, s, p, o, g, at, by in rows)  # pyright: ignore[reportArgumentType]
            first = rows[-1][0]
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise db.damaged("a fact is not as it was written") from error
    return facts


def _checksum(rest: object, facts: Iterable[Fact]) -> int:
    total = zlib.crc32(str(rest).encode())
    for s, p, o, graph, source, by in facts:
        total = zlib.crc32(f"{s} {p} {o} {graph} {source} {by}\n".encode(), total)
    return total
