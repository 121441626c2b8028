"""A store of published facts, which may conflict, so that they can be queried and explained."""

from .change import Change
from .store import Store


def unchecked_store(change: Change) -> Store:
    """A store in memory that holds one change. Nothing is validated, so no conflict is refused."""
    store = Store()
    store.replay([change])
    return store
