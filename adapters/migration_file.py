"""A migration's spec, and the files that it names, from disk."""

from pathlib import Path

from ..core.rdf.content import MAX_SIZE, decoded
from ..core.rdf.prefixes import Prefixes
from ..core.store.migration import Spec, read_spec
from .files import read_file


def load_spec(path: Path | str, prefixes: Prefixes | None = None) -> Spec:
    """``prefixes`` are the store's, which the spec may use. Files are named relative to the spec."""
    path = Path(path)
    text = decoded(read_file(path, MAX_SIZE), str(path))
    return read_spec(text, str(path), prefixes, lambda name: read_file(path.parent / name, MAX_SIZE))
