"""The orders that links must not run round in a circle: part-of, ancestry, sequence, and each property by itself."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from ...rdf.paths import Step
from ...rdf.terms import Term, Triple
from ...rdf.traversal import reachable
from ...rdf.vocabulary import OWL, RDF
from ...text.stemming import verb_stem
from ...text.stop_words import AUXILIARIES
from ...text.tokens import split_case, tokenise
from ..vocabulary_hints import VocabularyHints
from .working_graph import WorkingGraph

PART_OF = "part of"
# For each order: the names of a step that leads up it (to the whole, the ancestor, the earlier), and down it.
_DIRECTIONS = {
    PART_OF: (
        r"(part|parts|component|constituent|portion|sub ?\w+|unit) of$|^(part|component) of \w+"
        r"|(contained|included|located|situated) in$|within$|belongs to$|^(has )?super\w+|broader"
        r"|teil von|deel van|partie de|parte d[ei]|gehort zu|ligt in",
        r"^(has |had )?(\w+ )?(parts?|components?|constituents?)$|^(has )?sub(?!j|s[ct]|mi)\w+|^(has )?sub \w+"
        r"|contains?\b|consists? of|composed of|comprises|narrower|(deel|teil)$|besteht aus|enthalt|bevat"
        r"|bestaat uit|contient|contiene|tiene parte",
    ),
    "ancestry": (
        r"(child|son|daughter|descendant|offspring) of$|(parent|father|mother|ancestor)s?$|^(has )?parent (?!of|for)"
        r"|(vater|mutter|vader|moeder|ouder|pere|mere|padre|madre)$",
        r"(parent|father|mother|ancestor) of$|(child|children|son|daughter|descendant|offspring)s?$|(hat|heeft) kind",
    ),
    "sequence": (
        r"\b(after|follows|previous|prior|succeeds|supersedes|replaces)\b|predecessor$|successor of$|preceded by"
        r"|derived from|revision of|vorganger|vorige|precedent|anterior",
        r"\b(before|precedes|next)\b|successor$|predecessor of$|(followed|succeeded|superseded|replaced) by"
        r"|nachfolger|volgende|suivant|siguiente",
    ),
}
_PATTERNS = {order: tuple(map(re.compile, pair)) for order, pair in _DIRECTIONS.items()}
# Words that show an order, though not which way it runs.
_ORDERING = re.compile(r"\b(part|parent|child|father|mother|sub|super|derived|reports|depends|inherits?)\b")


class OrderPosition(NamedTuple):
    """What a triple means in one order."""

    order: str  # one of the three above, a predicate, or the stem of its name
    forward: bool  # whether the subject lies below the object


class Orders:
    def __init__(self, working: WorkingGraph, hints: VocabularyHints) -> None:
        self.working, self.hints = working, hints
        self.of = cache(self._of)
        self._named = cache(self._find_named)
        self._state: object = None
        self._under: dict[tuple[str, Term], set[Term]] = {}
        self.refusing = False  # whether a required link may not close a circle even as its last resort
        self.refused: set[str] = set()  # the orders in which that has stood in the way
        self.circular: set[str] = set()  # the orders in which the input is taken to require circles

    @contextmanager
    def refusing_circles(self) -> Iterator[None]:
        outer, self.refusing = self.refusing, True
        try:
            yield
        finally:
            self.refusing = outer

    def _of(self, predicate: Term) -> tuple[OrderPosition, ...]:
        """The orders that a property takes part in, through its superproperties and inverses too."""
        step, places = Step(predicate), list[OrderPosition]()
        implied = [held for held in self.hints.properties.implied(step) if not held.told]
        for held in implied:
            if held.reversed() in implied:
                continue
            named = self._named(held.predicate)
            places += [OrderPosition(order, up != held.inverse) for order, up in named or ()]
            if named is not None or step in self.hints.properties.implied(held):
                places.append(OrderPosition(held.predicate, not held.inverse))
        if step.reversed() not in implied:
            places.append(self._by_name(predicate))
        return tuple(place for place in dict.fromkeys(places) if (place.order, not place.forward) not in places)

    def _by_name(self, predicate: Term) -> OrderPosition:
        """One order for a property and its converse, though they are not declared inverses: replaces, replaced by."""
        words = [word for word in tokenise(split_case(self.hints.name(predicate))) if word not in AUXILIARIES]
        is_converse = len(words) > 1 and words[-1] in ("of", "by")
        return OrderPosition(
            " ".join(map(verb_stem, words[:-1] if is_converse else words)) or predicate, not is_converse
        )

    def _find_named(self, predicate: Term) -> list[OrderPosition] | None:
        """The shared orders that a property's names put it in. None if nothing marks it as an order at all."""
        hints = self.hints
        said = (hints.name(predicate), hints.ontology.label(predicate), hints.meanings.link_name(predicate))
        names = [" ".join(tokenise(split_case(one))).removeprefix("is ").removeprefix("was ") for one in said]
        found = []
        for order, patterns in _PATTERNS.items():
            matches = [any(map(pattern.search, names)) for pattern in patterns]
            found += [OrderPosition(order, matches[0])] if any(matches) else []
        is_named = bool(found)
        kinds = self.hints.graph.objects(predicate, RDF.type)
        is_order = OWL.TransitiveProperty in kinds or OWL.AsymmetricProperty in kinds
        return found if is_order or is_named or any(map(_ORDERING.search, names)) else None

    def is_part(self, step: Step) -> bool:
        """Whether a step leads from a whole to one of its parts."""
        return OrderPosition(PART_OF, step.inverse) in self.of(step.predicate)

    def is_hierarchy(self, step: Step) -> bool:
        return self.is_part(step) or self.is_part(step.reversed())

    def record(self, triple: Triple) -> None:
        working, (s, p, o) = self.working, triple
        for order, forward in self.of(p):
            lower, upper = (s, o) if forward else (o, s)
            working.put(working.above[order, lower], upper)
            working.put(working.below[order, upper], lower)

    def closed_by(self, triple: Triple, ignored: Collection[str] = ()) -> list[str]:
        """The orders in which a triple would close a circle."""
        s, p, o = triple
        places = (place for place in self.of(p) if place.order not in ignored)
        return [order for order, forward in places if self._lies_below(order, *((o, s) if forward else (s, o)))]

    def _lies_below(self, order: str, lower: Term, upper: Term) -> bool:
        above, below = self.working.above, self.working.below
        if lower == upper or not (above.get((order, lower)) and below.get((order, upper))):
            return lower == upper
        # Many candidates are tried for one node before the graph changes.
        state = self.working.trail[-1:]
        if not state or state != self._state:
            self._state, self._under = state, {}
        if (order, upper) not in self._under:
            self._under[order, upper] = set(reachable([upper], lambda node: below.get((order, node), ())))
        return lower in self._under[order, upper]

    def wholes(self, node: Term) -> Collection[Term]:
        """What a node is directly a part of."""
        return self.working.above.get((PART_OF, node), ())

    def outermost(self, node: Term) -> set[Term]:
        """The largest things that a node is part of, or the node itself."""
        return {whole for whole in reachable([node], self.wholes) if not self.wholes(whole)}
