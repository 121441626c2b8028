"""Count the terms that can meet some shapes, for use in a refutation: none, or how many at most.

SHACL compares terms, so 1 and 01 are two values. OWL compares what they denote, and two names may denote one thing.
"""

from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cached_property
from math import ceil, floor

from ...ontology.inferred_hierarchy import listed
from ...rdf.graph import Graph
from ...rdf.literals import INTEGER_LIMITS, compare, value_of, well_formed
from ...rdf.terms import Term, datatype, is_literal, text
from ...rdf.vocabulary import OWL, RDF, XSD
from ...shapes.from_owl.datatypes import primitive_of
from ...shapes.from_owl.spellings import distinct_values
from ...shapes.model import Limit, Shape
from .evaluate import kind_of, term_fits
from .value_options import Need


class TermSpace:
    def __init__(self, graph: Graph, from_owl: bool) -> None:
        self.graph, self.from_owl = graph, from_owl

    def problem(self, need: Need) -> str | None:
        """Why no term meets the need, if none does."""
        if not need.kinds:
            return "it would have to be of two kinds, such as a literal and a node"
        if self.values(need) == []:
            return "none of the values that are listed for it is allowed"
        if need.max_length is not None and need.min_length > need.max_length:
            return f"it needs at least {need.min_length} characters and allows at most {need.max_length}"
        if need.languages == ():
            return "no language is allowed"
        lists = [part.datatypes for part in need.parts if part.datatypes is not None]
        if any(self._apart(a, b) for a in lists for b in lists) or (need.datatypes == () and not self.from_owl):
            return "it would have to be of two datatypes"
        if any(not self.may_precede(low, high) for low in need.lows for high in need.highs):
            return "its lower bound is not below its upper bound"
        return "no integer lies within its bounds" if _integers(need) == 0 else None

    def values(self, need: Need) -> list[Term] | None:
        """A list that holds every term which meets the need, if the shapes give one."""
        lists = [part.among for part in need.parts if part.among is not None]
        if not lists:
            return None
        possible = (value for value in min(lists, key=len) if kind_of(value) in need.kinds)
        return [value for value in possible if all(self._may_fit(value, part) for part in need.parts)]

    def size(self, need: Need) -> int | None:
        """The most distinct values that can meet the need."""
        sizes = [
            None if (values := self.values(need)) is None else len(distinct_values(values) if self.from_owl else values)
        ]
        if any(part.datatypes == (XSD.boolean,) for part in need.parts):
            sizes.append(2 if self.from_owl else 4)
        if self.from_owl:
            sizes.append(_integers(need))
        return min((size for size in sizes if size is not None), default=None)

    def entails(self, need: Need, test: Shape) -> bool:
        """Whether every term that meets the need passes a shape's tests of the term."""
        if (values := self.values(need)) is not None and all(term_fits(value, test) for value in values):
            return True
        types = [part.datatypes for part in need.parts if part.datatypes is not None]
        tags = [part.languages for part in need.parts if part.languages is not None]
        short = test.max_length is None or (need.max_length is not None and need.max_length <= test.max_length)
        return (
            test.among is None
            and need.kinds <= test.kinds
            and (test.datatypes is None or any({*own} <= {*test.datatypes} for own in types))
            and (test.languages is None or any({*own} <= {*test.languages} for own in tags))
            and all(any(_as_tight(own, low, 1) for own in need.lows) for low in test.lows)
            and all(any(_as_tight(own, high, -1) for own in need.highs) for high in test.highs)
            and need.min_length >= test.min_length
            and short
            and {*test.patterns} <= {*need.patterns}
        )

    @staticmethod
    def may_precede(low: Limit, high: Limit) -> bool:
        order = compare(low.value, high.value)
        return order != 1 and (order != 0 or (low.inclusive and high.inclusive))

    def _may_fit(self, value: Term, shape: Shape) -> bool:
        if not self.from_owl:
            return term_fits(value, shape)
        if shape.among is not None and all(self._differ(value, other) for other in shape.among):
            return False
        if not is_literal(value):
            return True
        bounds = Shape(lows=shape.lows, highs=shape.highs)
        return not self._apart((datatype(value),), shape.datatypes or ()) and term_fits(value, bounds)

    def _apart(self, these: Collection[Term], those: Collection[Term]) -> bool:
        """Whether no value is of one of these datatypes and of one of those."""
        spaces = [{primitive_of(kind) for kind in kinds} for kinds in (these, those)]
        return all(space and None not in space for space in spaces) and spaces[0].isdisjoint(spaces[1])

    def _differ(self, a: Term, b: Term) -> bool:
        if is_literal(a) and is_literal(b):
            return value_of(a) != value_of(b) and compare(a, b) != 0
        if is_literal(a) or is_literal(b):
            return True
        return a != b and any(a in group and b in group for group in self._different)

    @cached_property
    def _different(self) -> Sequence[Collection[Term]]:
        graph, keys = self.graph, (OWL.members, OWL.distinctMembers)
        groups = [{*listed(graph, node, key)} for node in graph.subjects(RDF.type, OWL.AllDifferent) for key in keys]
        return [*groups, *graph.pairs(OWL.differentFrom)]


def _as_tight(own: Limit, other: Limit, side: int) -> bool:
    order = compare(own.value, other.value)
    return order == side or (order == 0 and (other.inclusive or not own.inclusive))


def _integers(need: Need) -> int | None:
    """How many integers the need admits, if it admits nothing else and they are bounded."""
    lists = [part.datatypes for part in need.parts if part.datatypes and {*part.datatypes} <= INTEGER_LIMITS.keys()]
    if not lists:
        return None
    lows, highs = [], []
    for limits in ([INTEGER_LIMITS[kind] for kind in kinds] for kinds in lists):
        floors, ceilings = ([end for end in ends if end is not None] for ends in zip(*limits, strict=True))
        lows += [min(floors)] if len(floors) == len(limits) else []
        highs += [max(ceilings)] if len(ceilings) == len(limits) else []
    lows += [ceil(n) if inclusive else floor(n) + 1 for n, inclusive in _numbers(need.lows)]
    highs += [floor(n) if inclusive else ceil(n) - 1 for n, inclusive in _numbers(need.highs)]
    return max(min(highs) - max(lows) + 1, 0) if lows and highs else None


def _numbers(limits: Sequence[Limit]) -> list[tuple[Fraction, bool]]:
    exact = (
        limit for limit in limits if is_literal(limit.value) and primitive_of(datatype(limit.value)) == XSD.decimal
    )
    return [(Fraction(text(value)), inclusive) for value, inclusive in exact if well_formed(value)]
