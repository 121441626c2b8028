"""The query cache's tiers: hot hash, shingle checksum, harness, and graph replay from the short and long term."""

import hashlib
import json
import os
import re
import time
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, TypeVar

from ...core.cache.equivalence import Stored, corrected_words, may_paraphrase, same_subject
from ...core.cache.eviction import Use, eviction
from ...core.cache.question_text import QuestionText, case_twins, parts, same_case, wording
from ...core.cache.shingles import clear_match
from ...core.cache.typos import GraphWords
from ...core.rdf.terms import local_name
from ...state.settings import Settings
from ..storage.home import private
from .faults import fault_is_a_miss
from .sqlite_file import SqliteFile

T = TypeVar("T")
Tier = Literal["hot", "shingle", "harness", "short-term", "long-term"]
# Given a question and some that were answered, the one that asks the same, if any.
Harness = Callable[[str, Sequence[str]], str | None]

# A release that changes the tables, or what makes two questions the same, changes this name.
FILE_NAME = "answers-1.sqlite"
PROMOTION = 3
LONGEST_QUESTION = 2000
_MOST_OFFERED = 8
# How long to wait for a file that is locked. An answer in hand does not wait long to be counted.
_LOCK_SECONDS, _COUNT_SECONDS = 10, 1
# Counters have a table of their own, so that a hit rewrites one small row and no answer. In WAL mode with
# synchronous=NORMAL a commit does not wait for the disk, and a power cut costs only the last commits.
_SETUP = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT, key TEXT, question TEXT, cased TEXT, path TEXT,
    checksum INTEGER, answer TEXT, retrieval TEXT, UNIQUE (scope, key, question)
);
CREATE INDEX IF NOT EXISTS trie ON captures (scope, path);
CREATE TABLE IF NOT EXISTS uses (
    id INTEGER PRIMARY KEY REFERENCES captures ON DELETE CASCADE,
    hot INTEGER, term TEXT, sightings INTEGER, touched INTEGER
);
"""
_SIGHTED = f"""
UPDATE uses SET sightings = sightings + 1, touched = ?,
    term = CASE WHEN sightings + 1 >= {PROMOTION} THEN 'long-term' ELSE term END
WHERE id = ?"""
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # which SQLite cannot store
_MEMBERS = {"hot": "hot", "short-term": "term = 'short-term'", "long-term": "term = 'long-term'"}

# Each tier reads the new question, and most read every stored one.
_read = lru_cache(maxsize=4096)(wording)


@dataclass(frozen=True)
class Replay:
    tier: Tier
    answer: dict[str, Any]
    question: str  # as it was first asked


class QueryCache:
    """Answers to earlier questions, and the ways to find one for a new question. Threads may share it."""

    def __init__(self, settings: Settings, scope: str) -> None:
        self._settings, self._scope = settings.cache, scope
        self._policy = eviction(settings.cache.eviction)
        self._file = _open_file(settings.home, settings.cache.folder, os.getpid())

    def hot(self, question: str) -> Replay | None:
        """The answer to the same words, whatever their spacing, courtesy and, where it names nothing, case."""
        if not (asked := self._wording(question)):
            return None
        found = self._stored("hot AND key = ?", _key(asked))
        same = (each for each in found if each.wording.lower == asked.lower)
        return self._replay("hot", next((each for each in same if same_case(asked, each.wording, each.cased)), None))

    def similar(self, question: str, words: GraphWords, harness: Harness | None = None) -> Replay | None:
        """The answer that the shingle checksum finds, or else the harness."""
        if not (asked := self._wording(question)):
            return None
        if match := clear_match(asked, self._stored("TRUE"), words):
            return self._replay("shingle", match)
        if harness is None:
            return None
        passed = [each for each in self._stored("hot") if may_paraphrase(asked, each, words.known)]
        passed.sort(key=lambda each: -len(set(asked.lower) & set(each.wording.lower)))
        offered = {each.question: each for each in passed[:_MOST_OFFERED]}
        return self._replay("harness", offered.get(harness(question, list(offered)) or "")) if offered else None

    def replay(self, question: str, concepts: Sequence[str], words: GraphWords) -> Replay | None:
        """The answer to a question that means the same, and whose best concept is among `concepts`.

        A typo reorders what is retrieved, so the trie is not walked to a leaf: each concept's whole branch is read.
        With no concepts the whole trie is, and a question may have one typo. The same concepts vouch for a second.
        """
        if not (asked := self._wording(question)):
            return None
        branches = [_path([concept]) for concept in concepts] or [""]
        typos = 2 if concepts else 1
        for tier in ("long-term", "short-term"):
            within = f"{_MEMBERS[tier]} AND path >= ? AND path < ?"
            found = (each for branch in branches for each in self._stored(within, branch, f"{branch}~"))
            if match := next((each for each in found if corrected_words(asked, each, words, typos)), None):
                return self._replay(tier, match)
        return None

    def retrieval(self, question: str, words: GraphWords) -> Any | None:
        """What was retrieved for a question that names the same things, even if it asks something else of them."""
        if not (asked := self._wording(question)):
            return None
        retrieved = self._stored("retrieval != 'null'")
        found = (
            each for each in retrieved if same_subject(asked, each, words.known) or corrected_words(asked, each, words)
        )
        capture = self._capture(match) if (match := next(found, None)) else None
        return json.loads(capture[1]) if capture else None

    def remember(
        self,
        question: str,
        concepts: Sequence[str],
        retrieval: Any,
        answer: dict[str, Any],
        cased: Collection[str] = (),
    ) -> None:
        """Keep an answer. `cased` is `case_twins` of the graph's labels. Twins among the concepts are found here."""
        if not (asked := self._wording(question)):
            return
        twins = case_twins({concept: [local_name(f"<{concept.strip('<>')}>")] for concept in concepts})
        pinned = {part for word in asked.lower for part in parts(word) if part in twins or part in cased}
        texts = (" ".join(sorted(pinned)), json.dumps(answer), json.dumps(retrieval))
        row = (self._scope, _key(asked), question, _path(concepts), _checksum(question, *texts), *texts)

        def write(db: Connection) -> None:
            db.execute("DELETE FROM captures WHERE scope = ? AND key = ? AND question = ?", row[:3])
            columns = "scope, key, question, path, checksum, cased, answer, retrieval"
            new = db.execute(f"INSERT INTO captures ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
            db.execute("INSERT INTO uses VALUES (?, TRUE, 'short-term', 1, ?)", (new, time.time_ns()))
            self._evict(db, new)

        self._run(write)

    def _run(self, work: Callable[[Connection], T], seconds: float = _LOCK_SECONDS) -> T | None:
        with fault_is_a_miss(self._file.path):
            return self._file.run(work, seconds)
        return None

    def _wording(self, question: str) -> QuestionText | None:
        if not self._settings.enabled or len(question) > LONGEST_QUESTION or _SURROGATE.search(question):
            return None
        asked = _read(question)
        return asked if asked.typed else None

    def _stored(self, condition: str, *values: str) -> list[Stored]:
        """The newest first."""
        query = f"SELECT id, question, cased FROM captures JOIN uses USING (id) WHERE scope = ? AND {condition}"
        rows = self._run(lambda db: db.execute(query, (self._scope, *values)).fetchall()) or []
        return [
            Stored(number, question, _read(question), frozenset(cased.split()))
            for number, question, cased in sorted(rows, key=lambda row: -row[0])
            if isinstance(question, str) and isinstance(cased, str)
        ]

    def _capture(self, stored: Stored) -> tuple[str, str] | None:
        """The answer and the retrieval. SQLite does not notice damage within a value, so they carry a checksum."""
        query = "SELECT checksum, cased, answer, retrieval FROM captures WHERE id = ? AND scope = ?"
        row = self._run(lambda db: db.execute(query, (stored.id, self._scope)).fetchone())
        return row[2:] if row and row[0] == _checksum(stored.question, *row[1:]) else None

    def _replay(self, tier: Tier, stored: Stored | None) -> Replay | None:
        if not stored or not (capture := self._capture(stored)):
            return None
        self._run(lambda db: db.execute(_SIGHTED, (time.time_ns(), stored.id)), _COUNT_SECONDS)
        return Replay(tier, json.loads(capture[0]), stored.question)

    def _evict(self, db: Connection, new: int | None) -> None:
        caps = self._settings.hot_entries, self._settings.short_term_entries, self._settings.long_term_entries
        for (tier, member), cap in zip(_MEMBERS.items(), caps, strict=True):
            query = f"SELECT id, sightings, touched FROM captures JOIN uses USING (id) WHERE scope = ? AND {member}"
            rows = db.execute(query, (self._scope,)).fetchall()
            # The new entry goes last, or under lfu a tier of favourites would never admit another.
            rows.sort(key=lambda row: (row[0] == new, self._policy(Use(*row[1:]))))
            change = "hot = FALSE" if tier == "hot" else "term = NULL"
            db.executemany(f"UPDATE uses SET {change} WHERE id = ?", [row[:1] for row in rows[: -cap or None]])
        db.execute("DELETE FROM captures WHERE id IN (SELECT id FROM uses WHERE NOT hot AND term IS NULL)")
        by_age = "SELECT scope FROM captures JOIN uses USING (id) GROUP BY scope ORDER BY max(touched) DESC"
        db.execute(f"DELETE FROM captures WHERE scope IN ({by_age} LIMIT -1 OFFSET ?)", (self._settings.graphs,))


def open_cache(settings: Settings, graph_key: str, model: str, prompt: str) -> QueryCache:
    """The answers of one graph's content, one model, and `prompt`: a digest of whatever else shapes an answer."""
    return QueryCache(settings, _digest([graph_key, model, prompt]))


def cache_path(home: Path, folder: Path | None) -> Path:
    return (folder or home / "answers").expanduser() / FILE_NAME


@lru_cache(maxsize=8)
def _open_file(home: Path, folder: Path | None, _process: int) -> SqliteFile:
    """Opening costs more than a hit, so a process keeps its connection. A forked one must not use its parent's."""
    make_private = None if folder else partial(private, home, "answers")
    return SqliteFile(cache_path(home, folder), _SETUP, make_private, replace_damaged=True)


def _key(asked: QuestionText) -> str:
    return _digest(asked.lower)


def _digest(texts: Sequence[str]) -> str:
    return hashlib.blake2b(json.dumps(texts).encode(), digest_size=16).hexdigest()


def _path(concepts: Sequence[str]) -> str:
    """A path of the trie. In an index, the paths of one branch lie side by side."""
    return "".join(f"{_digest([concept])[:12]}/" for concept in concepts)


def _checksum(*texts: object) -> int:
    return zlib.crc32("\0".join(map(str, texts)).encode(errors="replace"))
