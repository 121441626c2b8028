"""Find upward paths between matched terms in the merged hierarchy, to detect subclass cycles.

Each end knows the ends that are above it with no match, as bits. A search then takes one step for each match that
leads somewhere new, however many classes lie between.
"""

from collections.abc import Collection, Sequence
from copy import copy
from typing import NamedTuple

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .hierarchy import Hierarchy, Link, strong_components


class UpwardPath(NamedTuple):
    """A path up the merge: `segments` run from low to high inside an ontology, and `matches` join them."""

    segments: list[Link]
    matches: list[Link]


class UpwardPaths:
    """An index of paths between terms that all the matches together make equivalent. No cycle holds others."""

    def __init__(self, merged: Hierarchy, links: Sequence[Link], matches: Sequence[Link]) -> None:
        """`merged` has all the `matches`, and `links` are the ontologies' own (narrower, broader) pairs."""
        self._components = components = merged.components
        inner = [(low, high) for low, high in links if components[low] == components[high]]
        down = grouped((high, low) for low, high in inner)
        self._own, firsts = strong_components([*down, *(end for match in matches for end in match)], down)
        # Within each component, matches are numbered from the top down.
        ordered = sorted(matches, key=lambda match: -self._own[match[0]])
        self._matches = grouped((components[match[0]], match) for match in ordered)
        self._numbers = {match: at for within in self._matches.values() for at, match in enumerate(within)}
        self._places = {term: (at, side) for match, at in self._numbers.items() for side, term in enumerate(match)}
        self._above = [0] * len(firsts), [0] * len(firsts)
        for match, at in self._numbers.items():
            for above, term in zip(self._above, match, strict=True):
                above[self._own[term]] |= 1 << at
        for low, high in sorted({(self._own[low], self._own[high]) for low, high in inner}, reverse=True):
            for above in self._above:
                above[low] |= above[high]
        # For each component, the added matches that lead up from their source, and those that do from their target.
        self._added: dict[int, tuple[int, int]] = {}

    def emptied(self) -> "UpwardPaths":
        """The same index, with no match added."""
        other = copy(self)
        other._added = {}
        return other

    def add(self, match: Link, links: Collection[Link]) -> None:
        """`links` are the ways in which the match leads up: both for an equivalence, and one for a subsumption."""
        component, at = self._components[match[0]], self._numbers[match]
        forward, back = self._added.get(component, (0, 0))
        self._added[component] = forward | (match in links) << at, back | (match[::-1] in links) << at

    def up(self, start: Term, end: Term) -> UpwardPath | None:
        """A path from one end up to another, over the matches that were added."""
        component = self._components[start]
        matches, (forward, back) = self._matches[component], self._added.get(component, (0, 0))
        # Each term that the search has started from, with the match and its other end that led there.
        entered: dict[Term, tuple[Link, Term] | None] = {start: None}
        term, sources, targets = start, 0, 0
        while not self._is_above(end, term):
            sources, targets = sources | self._above[0][self._own[term]], targets | self._above[1][self._own[term]]
            if not (half_reached := sources & ~targets & forward | targets & ~sources & back):
                return None
            match = matches[lowest := half_reached.bit_length() - 1]
            near, term = match if sources >> lowest & 1 else match[::-1]
            entered[term] = match, near
        path = UpwardPath([(term, end)], [])
        while step := entered[term]:
            match, near = step
            term = next(low for low in entered if self._is_above(near, low))
            path.segments.insert(0, (term, near))
            path.matches.insert(0, match)
        return path

    def _is_above(self, high: Term, low: Term) -> bool:
        at, side = self._places[high]
        return bool(self._above[side][self._own[low]] >> at & 1)
