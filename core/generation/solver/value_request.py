"""A request for one more value of a property, and the choices that it keeps as a last resort."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from ...rdf.paths import Step
from ...rdf.terms import Term
from ...shapes.model import Shape

Change = Callable[[], None]
_KEPT = 5  # choices with one objection


class Objection(IntEnum):
    """What can be wrong with a link that conforms, the mildest first."""

    SHARED = 1  # the target already has an owner
    WEAK = 2  # there is better reason for another target
    TWICE = 3  # the two nodes are linked in another role
    AGAINST = 4
    SECOND_CLASS = 5
    CIRCLE = 6


@dataclass(frozen=True)
class ValueRequest:
    node: Term
    step: Step
    extra: tuple[Shape, ...] = ()
    optional: bool = False  # then only a choice that makes sense will do
    grow: bool = True  # whether nodes may be made for it
    urgent: bool = False  # a longer path goes on from the value, so what the value requires cannot be postponed
    added: bool = False  # no shape asks for it
    put_off: dict[Objection, list[Change]] = field(default_factory=dict, compare=False)

    def put_off_change(self, objection: Objection, change: Change) -> None:
        """Keep a choice that conforms and makes less sense, for when no better one works."""
        kept = self.put_off.setdefault(objection, [])
        if len(kept) < 2 * _KEPT:
            kept.append(change)

    def last_resorts(self) -> Iterator[Change]:
        while self.put_off and not self.optional:
            yield from self.put_off.pop(min(self.put_off))
