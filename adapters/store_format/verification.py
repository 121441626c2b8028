"""Checks a file of format 2 for damage. Call these inside a transaction."""

from .database import StoreDatabase
from .reader import SavedFile, from_origin
from .tables import DETAILS, checksum, is_sound, latest_write, term_key, writes


def check_ends(db: StoreDatabase) -> None:
    """That each table ends where the last write says, which takes the same time at any size."""
    head = latest_write(db)
    ends = {"terms": head.last_term, "facts": head.last_fact, "triples": head.last_triple, "parts": head.last_part}
    if any((db.value(f"SELECT max(id) FROM {table}") or 0) != last for table, last in ends.items()):
        raise db.damaged("its last write is gone, or part of it")


def verify(db: StoreDatabase) -> None:
    """Every page, index and row."""
    if (finding := db.value("PRAGMA integrity_check(1)")) != "ok":
        raise db.damaged(finding.splitlines()[-1])
    check_ends(db)
    saved = SavedFile.latest(db)
    head = saved.head
    if [write.revision for write in writes(db)] != list(range(1, head.revision + 1)):
        raise db.damaged("a write is gone")
    if sum(checksum(row[:-1]) == row[-1] for row in db.rows("SELECT * FROM parts")) != head.last_part:
        raise db.damaged("a write is not as it was written")
    texts = saved.terms.read(range(1, head.last_term + 1))
    if any(term_key(texts.get(id, "")) != key for id, key in db.rows("SELECT id, key FROM terms")):
        raise db.damaged("a term is not as it was written")
    for table, last in zip(DETAILS, (head.last_fact, head.last_triple), strict=True):
        if db.value(f"SELECT count(*) FROM {table} WHERE {is_sound(table)}") != last:
            raise db.damaged(f"one of its {table} is gone, or not as it was written")
    used = [id for (id,) in db.rows("SELECT DISTINCT origin FROM facts ORDER BY origin")]
    origins = [(id, *from_origin(texts[id])[:2]) for id in used]
    reasons = db.rows("SELECT id, reason_sum, reason FROM triples WHERE reason_sum OR reason IS NOT NULL")
    dependents = {(premise, id) for id, total, reason in reasons for premise in saved.reason_ids(total, reason)[1:]}
    sizes = db.rows("SELECT p, count(*) FROM triples WHERE +ended = 0 GROUP BY +p")
    if (
        db.rows("SELECT id, graph, source FROM origins ORDER BY id") != origins
        or set(db.rows("SELECT * FROM dependents")) != dependents
        or db.rows("SELECT * FROM predicates WHERE triples") != sizes
    ):
        raise db.damaged("an index does not agree with the facts")
