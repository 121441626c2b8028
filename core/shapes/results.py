"""A check of one node against one shape, and its validation results before they are put into words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..rdf.terms import Term


class Check(NamedTuple):
    shape: Term
    node: Term


@dataclass(frozen=True)
class Result:
    shape: Term
    component: Term
    focus: Term
    value: Term | None = None
    path: Term | None = None  # where it is not the shape's own
    argument: Term | None = None  # the value of the parameter that is broken
    source: Term | None = None  # the SPARQL constraint or validator
    bindings: Mapping[str, Term] = field(default_factory=dict)
    error: str = ""  # why the constraint could not be evaluated


class UndecidedError(Exception):
    """A shape cannot be decided for a set of nodes at once, so each node has to be checked on its own."""


# Empty when the node conforms. A check stands for the results of a property shape that failed.
Outcome = Sequence[Result | Check]
