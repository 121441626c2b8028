"""A store of published facts, which may conflict, so that they can be queried and explained."""

from collections.abc import Iterable

from .contents import Change
from .store import Store
from .write_log import NoJournal


class _OneChange(NoJournal):
    def __init__(self, change: Change) -> None:
        self._change = change

    def after(self, revision: int) -> Iterable[Change]:
        return () if revision else (self._change,)


def unchecked_store(change: Change) -> Store:
    """A store in memory that holds one change. A store replays its journal unchecked, so nothing is refused."""
    return Store(journal=_OneChange(change))
