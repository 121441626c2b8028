"""The write log: it orders the changes of all threads and processes, and makes each atomic."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Protocol

from .change import Applied, Change
from .contents import Contents
from .saved import Saved


class Journal(Protocol):
    """Where changes last, and where those of other writers are found."""

    def after(self, revision: int) -> Saved | Iterable[Change]:
        """What is newer than a revision: a saved closure, or changes to apply, or nothing."""
        ...

    def locked(self) -> AbstractContextManager[object]:
        """Keeps other writers out. What is appended inside lasts if the block ends without an error."""
        ...

    def append(self, saved: Saved, steps: Sequence[Applied]) -> Saved:
        """Record the changes that follow what is saved. Returns what will be saved once the lock is released."""
        ...

    def verify(self) -> None:
        """Read all that is kept, and raise InputError if any of it is damaged."""

    def close(self) -> None: ...


class Log:
    def __init__(self, journal: Journal | None) -> None:
        """With no journal, the store lives in memory only."""
        self._journal, self._contents = journal, Contents(is_saved=journal is not None)
        self.revision = 0  # of the last change that has lasted
        self._lock = threading.RLock()
        self._depth = 0
        self._is_writing = False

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
        with self.reading() as contents:
            if self._is_writing:
                with self._undone_on_error():
                    yield contents
                return
            mark = saved = None
            try:
                with self._journal.locked() if self._journal else nullcontext():
                    self._catch_up()
                    mark, self._is_writing = contents.mark(), True
                    yield contents
                    if self._journal and contents.applied:
                        saved = self._journal.append(contents.saved, contents.applied)
            except BaseException:
                # If the journal kept the changes after all, the next read finds them there.
                if mark:
                    contents.rewind(mark)
                raise
            finally:
                self._is_writing = False
            if saved:
                contents.rebase(saved, is_current=True)
            self.revision = contents.latest

    @contextmanager
    def trying(self) -> Iterator[Contents]:
        """Writes work as usual inside the block, and are undone at its end. No other writer has to wait."""
        with self.reading() as contents:
            mark, was_writing, self._is_writing = contents.mark(), self._is_writing, True
            try:
                yield contents
            finally:
                self._is_writing = was_writing
                contents.rewind(mark)

    def verify(self) -> None:
        with self._lock:
            if self._journal:
                self._journal.verify()

    def close(self) -> None:
        with self._lock:
            if self._journal:
                self._journal.close()

    def _catch_up(self) -> None:
        contents = self._contents
        news = self._journal.after(self.revision) if self._journal else ()
        if isinstance(news, Saved):
            contents.rebase(news, is_current=False)
            self.revision = news.revision
            return
        for change in news:
            with self._undone_on_error():
                contents.replay(change)
                self.revision = contents.latest

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        mark = self._contents.mark()
        try:
            yield
        except BaseException:
            self._contents.rewind(mark)
            raise
