"""The write log: it orders the changes of all threads and processes, and makes each atomic."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Protocol

from .contents import Change, Contents


class Journal(Protocol):
    """Where changes last, and where those of other writers are found."""

    def after(self, revision: int) -> Iterable[Change]: ...

    def locked(self) -> AbstractContextManager[object]:
        """Keeps other writers out. What is appended inside lasts if the block ends without an error."""
        ...

    def append(self, revision: int, changes: Sequence[Change]) -> None:
        """Record the changes that follow this revision."""

    def close(self) -> None: ...


class NoJournal:
    """For a store that lives in memory only."""

    def after(self, revision: int) -> Iterable[Change]:
        return ()

    def locked(self) -> AbstractContextManager[object]:
        return nullcontext()

    def append(self, revision: int, changes: Sequence[Change]) -> None:
        return

    def close(self) -> None:
        return


class Log:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._contents = journal, Contents()
        # How much the contents held at each revision.
        self.sizes = [self._contents.sizes()]
        self.revision = 0
        self._lock = threading.RLock()
        self._depth = 0
        self._pending: list[Change] | None = None

    @contextmanager
    def reading(self) -> Iterator[Contents]:
        with self._lock:
            if not self._depth:
                self._catch_up()
            self._depth += 1
            try:
                yield self._contents
            finally:
                self._depth -= 1

    @contextmanager
    def writing(self) -> Iterator[Contents]:
        """Blocks nest. An error undoes its own block, and nothing lasts until the outermost has ended."""
        # Most of the catching up is done before the lock is taken, so that others wait less.
        with self.reading() as contents:
            if self._pending is not None:
                with self._undone_on_error():
                    yield contents
                return
            mark = None
            try:
                with self._journal.locked():
                    self._catch_up()
                    mark, self._pending = contents.mark(), []
                    yield contents
                    self._journal.append(self.revision, self._pending)
                self.revision = len(self.sizes) - 1
            except BaseException:
                # If the journal kept the changes after all, the next read finds them there.
                if mark:
                    contents.rewind(mark)
                    del self.sizes[self.revision + 1 :]
                raise
            finally:
                self._pending = None

    def apply(self, change: Change) -> Change:
        """Call this while writing. Returns the part of the change that was new."""
        assert self._pending is not None
        if new := self._contents.apply(change):
            self._pending.append(new)
            self.sizes.append(self._contents.sizes())
        return new

    def close(self) -> None:
        with self._lock:
            self._journal.close()

    def _catch_up(self) -> None:
        for change in self._journal.after(self.revision):
            with self._undone_on_error():
                self._contents.apply(change)
                self.sizes.append(self._contents.sizes())
                self.revision += 1

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        mark, length = self._contents.mark(), len(self.sizes)
        try:
            yield
        except BaseException:
            self._contents.rewind(mark)
            del self.sizes[length:]
            if self._pending is not None:
                del self._pending[length - 1 - self.revision :]
            raise
