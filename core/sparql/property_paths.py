"""Convert a property path of rdflib's algebra to our own."""

from collections.abc import Callable
from typing import Any

from rdflib import URIRef
from rdflib.paths import AlternativePath, InvPath, MulPath, SequencePath

from ..rdf.paths import Alternative, Chain, Path, Repeat, Step, reverse
from .rdflib_bridge import to_term


def to_path(node: Any, unnamed: Callable[[], Path]) -> Path:
    """The same path. `unnamed` gives what stands for a step that names no predicate: a variable or a negated set."""
    match node:
        case URIRef():
            return Step(to_term(node))
        case InvPath():
            return reverse(to_path(node.arg, unnamed))
        case SequencePath():
            return Chain(tuple(to_path(part, unnamed) for part in node.args))
        case AlternativePath():
            return Alternative(tuple(to_path(part, unnamed) for part in node.args))
        case MulPath():
            return Repeat(to_path(node.path, unnamed), optional=node.zero, many=node.more)
    return unnamed()
