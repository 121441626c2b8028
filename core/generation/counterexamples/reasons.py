"""Why a constraint has no case. A reason is marked as proven only where it is."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.vocabulary import SH
from ...shapes.components import COMPONENTS
from ...shapes.syntax import LIST_PARAMETERS, TARGETS, shapes_in
from ...shapes.wellformed import LeftOut
from .constraints import Constraint, ConstraintIndex, reached
from .mutations import MOST_VALUES
from .near_misses import MOST_CHARACTERS
from .proofs import Proofs


class NoCaseReason(NamedTuple):
    reason: str
    proven: bool
    explanation: str


class Reasons:
    def __init__(self, index: ConstraintIndex, proofs: Proofs, written: Graph) -> None:
        self._index, self._proofs, self._written = index, proofs, written
        shapes = index.shapes
        self._live = reached(shapes, index.targets.shapes)
        declared = [*index.targets.shapes, *(shape for key in TARGETS for shape, _ in shapes.pairs(key))]
        self._dormant = {shape for shape, _ in reached(shapes, declared, through_inactive=True)}
        self._as_written = {
            shape for shape, _ in reached(written, [*declared, *(shape for shape, _ in written.pairs(SH.target))])
        }

    def beforehand(self, constraint: Constraint) -> NoCaseReason | None:
        """A reason not to search."""
        shape = constraint.shape
        is_live = (shape, True) in self._live or (shape, False) in self._live
        if not self._index.is_active(shape) or (shape in self._dormant and not is_live):
            return NoCaseReason("deactivated", True, "its shape, or every shape that leads to it, is deactivated")
        if not is_live and shape in self._as_written:
            return NoCaseReason("left-out", False, "only an ill-formed target or shape leads to it")
        if not is_live:
            return NoCaseReason("untargeted", True, "no target reaches its shape")
        if constraint.parameter in LIST_PARAMETERS:
            return NoCaseReason("unconfirmed", False, "pySHACL, which confirms each case, has no constraints on lists")
        if why := self._proofs.vacuous(constraint):
            return NoCaseReason("always-holds", True, why)
        if (shape, True) not in self._live:
            why = "it stands under sh:not or sh:qualifiedMaxCount, so breaking it never makes data invalid"
            return NoCaseReason("negated", True, why)
        if self._proofs.follows_from_target(constraint):
            return NoCaseReason("always-holds", True, "every node that its shape targets meets it")
        if self._proofs.is_masked(shape):
            return NoCaseReason("masked", True, "it stands in an sh:or of which another member always holds")
        return None

    def afterwards(self, constraint: Constraint, unconfirmed: bool) -> NoCaseReason:
        limit = {SH.maxCount: MOST_VALUES, SH.qualifiedMaxCount: MOST_VALUES, SH.maxLength: MOST_CHARACTERS}
        if constraint.parameter in limit and constraint.number >= limit[constraint.parameter]:
            return NoCaseReason(
                "too-large", False, f"a case would need over {limit[constraint.parameter]:,} values or characters"
            )
        if unconfirmed:
            return NoCaseReason(
                "unconfirmed", False, "graphs that break it were found, but plain pySHACL did not agree"
            )
        return NoCaseReason("not-found", False, "the search found no graph that breaks it; there may be one")

    def dropped(self, left_out: Sequence[LeftOut]) -> Iterator[tuple[Constraint, NoCaseReason]]:
        """The constraints that are written and never applied."""
        written, shapes = self._written, self._index.shapes
        for shape in shapes_in(written):
            for key, values in written.about(shape).items():
                kept = shapes.objects(shape, key)
                is_list = key in (SH["class"], SH.datatype) and any(map(written.items, values))  # now an sh:or
                if key not in COMPONENTS or len(kept) >= len(values) or is_list:
                    continue
                said = "; ".join(entry.reason for entry in left_out if entry.shape == shape)
                reason = NoCaseReason("left-out", False, said or "it is ill-formed, or repeats another value")
                if not said and key in (SH.closed, SH.uniqueLang, SH["and"]):
                    reason = NoCaseReason("always-holds", True, "it is switched off or empty")
                yield from ((Constraint(shape, key, v, COMPONENTS[key]), reason) for v in values if v not in kept)
