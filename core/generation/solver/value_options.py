"""Fold all the shapes that a value must meet into the concrete options that there are for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...rdf.literals import compare, language_matches
from ...rdf.paths import Step
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF
from ...shapes.from_owl.datatypes import widened
from ...shapes.from_owl.spellings import distinct_values, in_datatype
from ...shapes.list_cells import FIRST
from ...shapes.model import ANY_KIND, BLANK, LITERAL, RESOURCE, Limit, Shape, conjuncts
from .evaluate import term_fits
from .negation import term_breakers

MOST_OPTIONS = 200
_MOST_DEAD_ENDS = 2000
_ANYTHING = Shape()


@dataclass(frozen=True, eq=False)
class Need:
    """One option: the shapes that must all hold once every sh:or has been decided."""

    parts: tuple[Shape, ...]
    branches: tuple[Shape, ...] = ()

    @cached_property
    def classes(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(cls for part in self.parts for cls in part.classes))

    @cached_property
    def datatypes(self) -> tuple[Term, ...] | None:
        lists = [part.datatypes for part in self.parts if part.datatypes is not None]
        lists += [(RDF.langString,)] if self.languages is not None else []
        return tuple(d for d in min(lists, key=len) if all(d in other for other in lists)) if lists else None

    @cached_property
    def among(self) -> tuple[Term, ...] | None:
        lists = [part.among for part in self.parts if part.among is not None]
        if not lists:
            return None
        is_cell = any(prop.path == FIRST and prop.floor for part in self.parts for prop in part.properties)
        allowed = (value for value in min(lists, key=len) if not (is_cell and value == RDF.nil))
        if any(part.by_value for part in self.parts):
            allowed = distinct_values(in_datatype(value, self.datatypes or ()) or value for value in allowed)
        return tuple(value for value in allowed if all(term_fits(value, part) for part in self.parts))

    @cached_property
    def languages(self) -> tuple[str, ...] | None:
        lists = [part.languages for part in self.parts if part.languages is not None]
        ranges = dict.fromkeys(tag for tags in lists for tag in tags)
        shared = (t for t in ranges if all(any(language_matches(t, wide) for wide in tags) for tags in lists))
        return tuple(shared) if lists else None

    @cached_property
    def lows(self) -> tuple[Limit, ...]:
        return tuple(low for part in self.parts for low in part.lows)

    @cached_property
    def highs(self) -> tuple[Limit, ...]:
        return tuple(high for part in self.parts for high in part.highs)

    @cached_property
    def min_length(self) -> int:
        return max((part.min_length for part in self.parts), default=0)

    @cached_property
    def max_length(self) -> int | None:
        return min((part.max_length for part in self.parts if part.max_length is not None), default=None)

    @cached_property
    def patterns(self) -> tuple[tuple[str, str], ...]:
        return tuple(dict.fromkeys(pattern for part in self.parts for pattern in part.patterns))

    @cached_property
    def described(self) -> bool:
        """Whether the value is a thing with properties of its own, not a bare term."""
        options = [option for part in self.parts for group in part.any_of for option in group]
        return any(part.properties or part.loops for part in conjuncts((*self.parts, *options)) if _looks_out(part))

    @cached_property
    def kinds(self) -> frozenset[str]:
        kinds = ANY_KIND.intersection(*(part.kinds for part in self.parts))
        if self.datatypes is not None or self.lows or self.highs:
            kinds &= {LITERAL}
        props = (prop for part in self.parts for prop in part.properties if prop.floor and not prop.advisory)
        if self.classes or any(isinstance(prop.path, Step) and not prop.path.inverse for prop in props):
            kinds &= RESOURCE
        return kinds - {BLANK} if self.patterns or self.min_length or self.max_length is not None else kinds

    @property
    def possible(self) -> bool:
        too_long = self.max_length is not None and self.min_length > self.max_length
        return bool(self.kinds) and not too_long and () not in (self.datatypes, self.among, self.languages)


def _looks_out(shape: Shape) -> bool:
    """Counts of incoming links, as of an inverse-functional property, do not make a value a thing."""
    return bool(shape.loops) or any(not getattr(prop.path, "inverse", False) for prop in shape.properties)


def tightest(limits: Sequence[Limit], sign: int) -> Limit | None:
    """The highest limit for a sign of 1, the lowest for -1."""
    best = None
    for limit in limits:
        order = None if best is None else compare(limit.value, best.value)
        if best is None or order == sign or (order == 0 and not limit.inclusive):
            best = limit
    return best


def options(shapes: Sequence[Shape]) -> tuple[Need, ...]:
    """The ways to meet all of these shapes, in their authors' order, without those that plainly fail."""
    found = islice(_expand(Need(tuple(conjuncts(shapes))), frozenset()), _MOST_DEAD_ENDS)
    return tuple(islice(filter(None, found), MOST_OPTIONS))


def _expand(need: Need, decided: frozenset[object]) -> Iterator[Need | None]:
    if need.datatypes == ():
        need = _in_one_datatype(need)
    if not need.possible:
        yield None
        return
    for part in need.parts:
        for group in part.any_of:
            if group not in decided and any(map(_decides_term, group)):
                chosen = [option for option in group if option in need.parts]
                for option in chosen[:1] or group:
                    wider = Need(tuple(conjuncts((*need.parts, option))), (*need.branches, option))
                    yield from _expand(wider, decided | {group})
                return
        for banned in part.none_of:
            if banned not in decided and term_breakers(banned):
                # A way to break it only steers the choice: what counts is that the value does.
                for way in (_ANYTHING, *term_breakers(banned)):
                    yield from _expand(Need(tuple(conjuncts((*need.parts, way))), need.branches), decided | {banned})
                return
    yield need


def _in_one_datatype(need: Need) -> Need:
    """In OWL an xsd:int may be an xsd:positiveInteger too. One datatype is kept, and the others only limit its values.

    The last is kept if it can be, since that is most often the property's range.
    """
    for kept in reversed([part for part in need.parts if part.by_value and part.datatypes]):
        wider = Need(tuple(part if part is kept else widened(part) for part in need.parts), need.branches)
        if wider.datatypes:
            return wider
    return need


def _decides_term(shape: Shape) -> bool:
    """Whether an alternative has to be chosen before the value exists."""
    need = Need(tuple(conjuncts([shape])))
    nested = any(part.any_of or part.none_of for part in need.parts)
    return need.kinds != ANY_KIND or need.among is not None or nested
