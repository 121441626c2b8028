"""Evidence for matches from parents, children, domains and ranges, given the matches believed so far."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple
from zlib import crc32

from ..rdf.terms import Term
from ..rdf.traversal import grouped
from .entities import EntitySet, Pair
from .hierarchy import Hierarchy
from .name_words import abbreviates, words_of
from .nearest import nearest_bags
from .phrases import family


class StructuralEvidence(NamedTuple):
    # In log-odds.
    weight: float
    # Has a gap for the label of each term.
    wording: str
    source: Term
    target: Term


# A finding of this weight, or less, puts even a pair of equal names in doubt.
CONTRARY = -2.5
# Unmatched children of a matched pair are compared all with all, if that makes no more pairs than this.
_SIBLING_PAIRS = 9
# Fewer short names than this among siblings are ordinary words, not a set of codes.
_CODES = 8


class Surroundings:
    """One ontology's hierarchy, with parts and wholes counted as children and parents."""

    def __init__(self, ontology: EntitySet) -> None:
        self.ontology = ontology
        self.up = {iri: (*entity.parents, *entity.wholes) for iri, entity in ontology.entities.items()}
        self.down = grouped((above, iri) for iri, found in self.up.items() for above in found)
        self.near = cache(lambda iri: self._above(iri, 2))
        self.far = cache(lambda iri: self._above(iri, 8))

    def is_under(self, low: Term, high: Term | None) -> bool:
        """Through parents, at any distance."""
        entities = self.ontology.entities
        return low in entities and high in entities and self._hierarchy.is_above(high, low)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy([replace(self.ontology, links=())])

    def words(self, iris: Sequence[Term]) -> dict[Term, list[str]]:
        return {iri: words for iri in iris if (words := words_of(self.ontology.label(iri)))}

    def _above(self, iri: Term, steps: int) -> dict[Term, None]:
        found: dict[Term, None] = {}
        level: Iterable[Term] = (iri,)
        for _ in range(steps):
            level = {above: None for term in level for above in self.up.get(term, ()) if above not in found}
            if not level:
                break
            found |= level
        return found


class Structure:
    def __init__(self, source: Surroundings, target: Surroundings, believed: Mapping[Term, Term]) -> None:
        self._source, self._target, self._believed = source, target, believed
        self._taken = grouped((other, iri) for iri, other in believed.items())
        self._matched_children = grouped(
            ((above, other_above), iri)
            for iri, other in believed.items()
            for above, other_above in product(source.up[iri], target.up[other])
        )

    def suggestions(self) -> Iterator[Pair]:
        """Unmatched parents of matched children, and children of matched parents that are left over or namesakes."""
        believed, taken = self._believed, self._taken
        yield from (pair for pair in self._matched_children if pair[0] not in believed and pair[1] not in taken)
        for left, right in self._unmatched_children():
            if len(left) * len(right) <= _SIBLING_PAIRS:
                yield from product(left, right)
            else:
                named = {self._target.ontology.label(child).casefold(): child for child in right}
                labels = ((child, self._source.ontology.label(child).casefold()) for child in left)
                yield from ((child, named[label]) for child, label in labels if label in named)

    def abbreviations(self) -> Iterator[tuple[Pair, float, str]]:
        """Where most children of a matched class go by short codes: the names across that each could stand for."""
        for left, right in self._unmatched_children():
            if min(len(left), len(right)) >= _CODES:
                names, other_names = self._source.words(left), self._target.words(right)
                yield from _spelt_out(names, other_names)
                yield from (((b, a), weight, wording) for (a, b), weight, wording in _spelt_out(other_names, names))

    def _unmatched_children(self) -> Iterator[tuple[list[Term], list[Term]]]:
        for iri, other in self._believed.items():
            if left := [child for child in self._source.down.get(iri, ()) if child not in self._believed]:
                yield left, [child for child in self._target.down.get(other, ()) if child not in self._taken]

    def findings(self, pair: Pair) -> list[StructuralEvidence]:
        found = [*self._above(*pair)]
        if children := self._matched_children.get(pair):
            sizes = len(self._source.down[pair[0]]) + len(self._target.down[pair[1]])
            wording = "children match: {} = {}" + (f" and {len(children) - 1} more" if len(children) > 1 else "")
            weight = 0.5 + 6 * len(children) / (sizes + 2)
            found.append(StructuralEvidence(weight, wording, children[0], self._believed[children[0]]))
        one, other = self._source.ontology.entities[pair[0]], self._target.ontology.entities[pair[1]]
        if one.domains or one.ranges:
            found += self._ends("domains", one.domains, other.domains)
            found += self._ends("ranges", one.ranges, other.ranges)
        return found

    def _above(self, iri: Term, other: Term) -> Iterator[StructuralEvidence]:
        source, target, believed = self._source, self._target, self._believed
        for above in source.up[iri]:
            if believed.get(above) in target.up[other]:
                wording = "parents" if above in source.ontology.parents(iri) else "wholes"
                yield StructuralEvidence(1.5, wording + " match: {} = {}", above, believed[above])
                return
        near = target.near(other)
        for above in source.near(iri):
            if believed.get(above) in near:
                yield StructuralEvidence(1, "both are below {} = {}", above, believed[above])
                return
        above = next((term for term in source.near(iri) if term in believed), None)
        other_above = next((term for term in near if term in self._taken), None)
        if above and other_above and target.far(other).keys().isdisjoint(map(believed.get, source.far(iri))):
            yield StructuralEvidence(-1, "in different branches: below {} and below {}", above, other_above)

    def _ends(self, which: str, ends: Sequence[Term], other_ends: Sequence[Term]) -> Iterator[StructuralEvidence]:
        if not ends or not other_ends:
            return
        source, target, believed = self._source.ontology, self._target.ontology, self._believed
        if ends[0] not in source.entities or other_ends[0] not in target.entities:
            # Datatypes and imported classes.
            yield from [
                StructuralEvidence(0, which + " match: {} = {}", end, end) for end in ends if end in other_ends
            ][:1]
            return
        for end in ends:
            if believed.get(end) in other_ends:
                yield StructuralEvidence(1, which + " match: {} = {}", end, believed[end])
                return
        for end, other in product(ends, other_ends):
            is_narrower = any(self._source.is_under(end, here) for here in self._taken.get(other, ()))
            if is_narrower or self._target.is_under(other, believed.get(end)):
                yield StructuralEvidence(CONTRARY, which + " differ in breadth: {} and {}", end, other)
                return
        is_known = ends[0] in believed or other_ends[0] in self._taken
        yield StructuralEvidence(-6 if is_known else -3, which + " differ: {} and {}", ends[0], other_ends[0])


def _spelt_out(short: dict[Term, list[str]], long: dict[Term, list[str]]) -> Iterator[tuple[Pair, float, str]]:
    codes = {iri: words[0] for iri, words in short.items() if len(words) == 1 and len(words[0]) <= 3}
    if len(codes) < _CODES or 2 * len(codes) < len(short):
        return
    by_initial = grouped((words[0][0], iri) for iri, words in long.items() if len("".join(words)) > 3)
    for iri, code in codes.items():
        for other in by_initial.get(code[0], ())[:50]:
            if code.isalpha() and (fit := abbreviates(code, long[other])):
                yield (iri, other), 6 + 4 * fit, f"'{code}' may be short for '{' '.join(long[other])}'"


def same_shapes(source: EntitySet, target: EntitySet) -> Iterator[tuple[Pair, float]]:
    """Entities that sit alike in their hierarchies, whatever they are called, with the likeness from 0 to 1."""
    iris, other_iris = list(source.entities), list(target.entities)
    for i, j, cosine in nearest_bags(_shapes(source), _shapes(target), 3, 0.1):
        yield (iris[i], other_iris[j]), cosine


def _shapes(ontology: EntitySet) -> list[list[str]]:
    """Each entity's kinds of link, then its neighbours' kinds, and so on outwards."""
    links: list[tuple[Term, tuple[str, Term]]] = []
    for iri, entity in ontology.entities.items():
        ends = {"parent": entity.parents, "whole": entity.wholes, "domain": entity.domains, "range": entity.ranges}
        for role, others in ends.items():
            links += [link for other in others for link in ((iri, (role, other)), (other, (f"{role} of", iri)))]
    around = grouped(links)
    colours = {iri: family(entity) for iri, entity in ontology.entities.items()}
    shapes: dict[Term, set[str]] = {iri: set() for iri in colours}
    for _ in range(3):
        seen = {
            iri: sorted(f"{colour} {role} {colours.get(other, other)}" for role, other in around.get(iri, ()))
            for iri, colour in colours.items()
        }
        colours = {iri: f"{crc32(' '.join(found).encode()):x}" for iri, found in seen.items()}
        for iri, found in seen.items():
            shapes[iri].update(found, [colours[iri]] if found else [])
    return [sorted(shape) for shape in shapes.values()]
