"""A store in one SQLite file, which holds its history, its closure and the proofs, and is read as far as needed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from ..core.errors import InputError
from ..core.store import Store
from ..core.store.change import Applied, Change
from ..core.store.saved import Saved
from .storage.files import check_output, draft_beside, unwritable
from .store_format import format_one
from .store_format.database import APPLICATION_ID, FORMAT_VERSION, StoreDatabase
from .store_format.reader import SavedFile
from .store_format.tables import create_tables, latest_write
from .store_format.verification import check_ends, verify
from .store_format.writer import append

WAIT_SECONDS = 300.0
# A file up to this size is checked whole when it is opened, which takes too little time to notice.
_CHECKED_BYTES = 1 << 20


def open_store(path: Path | str, *, create: bool = False, read_only: bool = False, wait: float = WAIT_SECONDS) -> Store:
    """Open a store file. Close the store, or use it in a `with` block.

    Args:
        path: The file.
        create: Start an empty store if there is no file.
        read_only: Refuse every write. Otherwise a file of format 1 is migrated to format 2.
        wait: The seconds to wait for another writer.

    Raises:
        InputError: The file is missing, damaged, locked, not a store, or from a newer owlsmith.
    """
    path = Path(path)
    if create and not read_only and not path.exists():
        _make_folder(path)
    else:
        _require_file(path)
    journal = _File(path, read_only, wait)
    try:
        journal.prepare(create and not read_only)
        store = Store(journal=journal)
        with store.reading():  # so that damage shows now
            return store
    except BaseException:
        journal.close()
        raise


def save_store(store: Store, path: Path | str) -> None:
    """Write a store, with its history, to a new file at `path`, which appears whole or not at all.

    Raises:
        InputError: The file exists already, or cannot be written.
    """
    new_store(Path(path), lambda copy: copy.replay(store.writes()))


def new_store(path: Path, fill: Callable[[Store], object]) -> None:
    """Make a store file that appears only once `fill` has written to it. Raises as `save_store` does."""
    taken = InputError("already exists, and a store is never replaced. Choose another name.", str(path))
    if os.path.lexists(path):
        raise taken
    _make_folder(path)
    draft = draft_beside(path)
    try:
        with open_store(draft, create=True) as copy:
            fill(copy)
        # Unlike a rename, this fails if the name has been taken meanwhile.
        os.link(draft, path)
    except FileExistsError as error:
        raise taken from error
    except OSError as error:
        raise unwritable(error, path) from error
    finally:
        draft.unlink(missing_ok=True)


def check_store(path: Path) -> None:
    """Raise InputError as `open_store` would for a file that is no sound store, without loading its facts."""
    with closing(_existing(path)) as journal:
        journal.prepare(create=False)


def store_stamp(path: Path) -> str:
    """A text that changes with every write to a store. It is quick at any size."""
    with closing(_existing(path)) as journal:
        return journal.stamp()


def _existing(path: Path) -> "_File":
    _require_file(path)
    return _File(path, read_only=True, wait=WAIT_SECONDS)


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("is not a file, so it is no store." if path.exists() else "no such store.", str(path))


def is_store(path: Path | str) -> bool:
    """Whether a file has a store's header. Not for one that this process has open: a close would drop its locks."""
    if not (os.access(path, os.R_OK) and Path(path).is_file()):
        return False
    with Path(path).open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION_ID


def _make_folder(path: Path) -> None:
    check_output(path, ())
    path.parent.mkdir(parents=True, exist_ok=True)


class _File:
    """The journal of a store."""

    def __init__(self, path: Path, read_only: bool, wait: float) -> None:
        self._db, self._read_only = StoreDatabase(path, create=not read_only, wait=wait), read_only
        self._is_format_one = False
        self._seen: SavedFile | None = None

    def prepare(self, create: bool) -> None:
        db = self._db
        db.configure()
        if create and db.is_empty():
            with db.writing():
                if db.is_empty():
                    db.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                    create_tables(db)
        with db.reading():
            self._is_format_one = db.version() < FORMAT_VERSION
            if self._is_format_one:
                format_one.check(db)
            elif db.path.stat().st_size <= _CHECKED_BYTES:
                verify(db)
            else:
                check_ends(db)
        if (
            self._is_format_one
            and not self._read_only
            and all(os.access(p, os.W_OK) for p in (db.path, db.path.parent))
        ):
            format_one.migrate(db)

    def after(self, revision: int) -> Saved | Iterable[Change]:
        db, seen = self._db, self._seen
        if seen and seen.revision == revision and latest_write(db) == seen.head:
            return ()
        with db.reading():
            if db.version() < FORMAT_VERSION:
                return format_one.changes(db, revision)
            if seen and seen.revision == revision:
                seen.check_still_there(db)
            self._is_format_one, self._seen = False, SavedFile.latest(db)
            return self._seen

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self._read_only:
            raise InputError("was opened read-only, so nothing can be written to it.", self._db.name)
        if self._is_format_one:
            format_one.migrate(self._db)
        with self._db.writing():
            self._db.version()  # a newer owlsmith may have upgraded it since it was opened
            yield

    def append(self, saved: Saved, steps: Sequence[Applied]) -> Saved:
        assert isinstance(saved, SavedFile)
        self._seen = append(self._db, saved, steps)
        return self._seen

    def verify(self) -> None:
        with self._db.reading():
            if self._db.version() == FORMAT_VERSION:  # format 1 was read and checked whole when it was opened
                verify(self._db)

    def stamp(self) -> str:
        with self._db.reading():
            return format_one.stamp(self._db) if self._db.version() < FORMAT_VERSION else latest_write(self._db).digest

    def close(self) -> None:
        self._db.close()
