"""Evidence for matches from parents, children, domains and ranges, given the matches believed so far."""

import math
import re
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
from .name_words import abbreviates, content_words, words_of
from .nearest import nearest_bags
from .phrases import family


class StructuralEvidence(NamedTuple):
    # A key of the table of weights.
    feature: str
    # Has a gap for the label of each term.
    wording: str
    source: Term
    target: Term
    value: float = 1
    # Of two domains or ranges that differ in breadth, the narrower: 0 for the source's, 1 for the target's.
    narrower: int | None = None


# The findings that put even a pair of equal names in doubt, and those that bear a name out.
OTHER_ENDS = frozenset(["ends differ in breadth", "ends differ", "ends unmatched"])
CONTRARY = OTHER_ENDS | {"branches differ", "parents unrelated", "children differ"}
SUPPORTING = frozenset(["parents match", "ancestors match", "children match", "descendants match"])
# Unmatched children of a matched pair are compared all with all, if that makes no more pairs than this.
_SIBLING_PAIRS = 9
# Fewer short names than this among siblings are ordinary words, not a set of codes.
_CODES = 8
# Not at the start of a sentence, nor a unit after a number.
_CAPITALISED = re.compile(r"(?:(?<=[a-z,:] )|(?<=[(\"']))[A-Z][A-Za-z]{0,2}\b")
# The log-odds of a code and a name, to which their fit adds up to 4.
_CODE = -2.5
# Those of a code and the one name whose definition gives it.
STATED_CODE = 5.0


class Surroundings:
    """One ontology's hierarchy, with parts and wholes counted as children and parents."""

    def __init__(self, ontology: EntitySet) -> None:
        self.ontology = ontology
        self.up = {iri: (*entity.parents, *entity.wholes) for iri, entity in ontology.entities.items()}
        self.down = grouped((above, iri) for iri, found in self.up.items() for above in found)
        self.near = cache(lambda iri: self._above(iri, 2))
        self._label_words = cache(lambda iri: content_words(words_of(ontology.label(iri))))
        self.far = cache(lambda iri: self._above(iri, 8))

    def is_under(self, low: Term, high: Term | None) -> bool:
        """Through parents, at any distance."""
        entities = self.ontology.entities
        return low in entities and high in entities and self._hierarchy.is_above(high, low)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy([replace(self.ontology, links=())])

    def words_above(self, iri: Term) -> set[str]:
        return {word for above in self.near(iri) for word in self._label_words(above)}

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

    @cached_property
    def _matched_below(self) -> dict[Pair, Pair]:
        source, target = self._source, self._target
        return {pair: (a, b) for a, b in self._believed.items() for pair in product(source.near(a), target.near(b))}

    @cached_property
    def _matched_properties(self) -> dict[Pair, Pair]:
        """The classes that matched properties have as domains, or as ranges, each with one such match."""
        ours, theirs = self._source.ontology.entities, self._target.ontology.entities
        return {
            ends: (iri, other)
            for iri, other in self._believed.items()
            for ends in (
                *product(ours[iri].domains, theirs[other].domains),
                *product(ours[iri].ranges, theirs[other].ranges),
            )
        }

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
                yield from _stated_codes(self._source.ontology, left, self._target.ontology, right)
                stated = _stated_codes(self._target.ontology, right, self._source.ontology, left)
                yield from (((b, a), weight, wording) for (a, b), weight, wording in stated)
                yield from (((b, a), weight, wording) for (a, b), weight, wording in _spelt_out(other_names, names))

    def _unmatched_children(self) -> Iterator[tuple[list[Term], list[Term]]]:
        for iri, other in self._believed.items():
            if left := [child for child in self._source.down.get(iri, ()) if child not in self._believed]:
                yield left, [child for child in self._target.down.get(other, ()) if child not in self._taken]

    def mostly_bears_out(self, findings: Mapping[Pair, Sequence[StructuralEvidence]]) -> bool:
        """Whether the hierarchies agree on a good part of these pairs, so that it means something where they do not."""
        placed = [found for (a, b), found in findings.items() if self._source.up[a] and self._target.up[b]]
        agreeing = sum(any(finding.feature in SUPPORTING for finding in found) for found in placed)
        return (agreeing + 2) / (len(placed) + 3) >= 0.4

    def findings(self, pair: Pair) -> list[StructuralEvidence]:
        found = [*self._above(*pair)]
        if children := self._matched_children.get(pair):
            wording = "children match: {} = {}" + (f" and {len(children) - 1} more" if len(children) > 1 else "")
            found.append(StructuralEvidence("children match", wording, children[0], self._believed[children[0]]))
        elif pair[0] in self._source.down and pair[1] in self._target.down:
            if lower := self._matched_below.get(pair):
                found.append(StructuralEvidence("descendants match", "both are above {} = {}", *lower))
            else:
                found.append(StructuralEvidence("children differ", "", *pair))
        sizes = len(self._source.down.get(pair[0], ())), len(self._target.down.get(pair[1], ()))
        if sizes[0] != sizes[1]:
            found.append(
                StructuralEvidence(
                    "children: numbers differ", "", *pair, min(abs(math.log((1 + sizes[0]) / (1 + sizes[1]))), 2)
                )
            )
        if properties := self._matched_properties.get(pair):
            found.append(StructuralEvidence("properties match", "properties match: {} = {}", *properties))
        one, other = self._source.ontology.entities[pair[0]], self._target.ontology.entities[pair[1]]
        if one.domains or one.ranges:
            ends = *self._ends("domains", one.domains, other.domains), *self._ends("ranges", one.ranges, other.ranges)
            found += map(_among_examples, ends) if one.open_ended or other.open_ended else ends
        return found

    def _above(self, iri: Term, other: Term) -> Iterator[StructuralEvidence]:
        source, target, believed = self._source, self._target, self._believed
        for above in source.up[iri]:
            if believed.get(above) in target.up[other]:
                wording = "parents" if above in source.ontology.parents(iri) else "wholes"
                yield StructuralEvidence("parents match", wording + " match: {} = {}", above, believed[above])
                return
        near = target.near(other)
        for above in source.near(iri):
            if believed.get(above) in near:
                yield StructuralEvidence("ancestors match", "both are below {} = {}", above, believed[above])
                return
        above = next((term for term in source.near(iri) if term in believed), None)
        other_above = next((term for term in near if term in self._taken), None)
        if not (source.up[iri] and near) or not target.far(other).keys().isdisjoint(map(believed.get, source.far(iri))):
            return
        if above and other_above:
            yield StructuralEvidence(
                "branches differ", "in different branches: below {} and below {}", above, other_above
            )
        elif source.words_above(iri).isdisjoint(target.words_above(other)):
            yield StructuralEvidence(
                "parents unrelated", "parents differ: {} and {}", source.up[iri][0], target.up[other][0]
            )

    def _narrower(self, iri: Term, other: Term) -> int | None:
        """Which of two classes is below the counterpart of the other: 0 for the source's, 1 for the target's."""
        source, target, here, there = self._source, self._target, self._taken.get(other, ()), self._believed.get(iri)
        if any(source.is_under(iri, term) for term in here) or (there and target.is_under(there, other)):
            return 0
        return 1 if any(source.is_under(term, iri) for term in here) or target.is_under(other, there) else None

    def _ends(self, which: str, ends: Sequence[Term], other_ends: Sequence[Term]) -> Iterator[StructuralEvidence]:
        if not ends or not other_ends:
            return
        source, target, believed = self._source.ontology, self._target.ontology, self._believed
        if ends[0] not in source.entities or other_ends[0] not in target.entities:
            # Datatypes and imported classes.
            yield from [
                StructuralEvidence("ends match", which + " match: {} = {}", end, end, 0)
                for end in ends
                if end in other_ends
            ][:1]
            return
        for end in ends:
            if believed.get(end) in other_ends:
                yield StructuralEvidence("ends match", which + " match: {} = {}", end, believed[end])
                return
        for end, other in product(ends, other_ends):
            if (narrower := self._narrower(end, other)) is not None:
                wording = which + " differ in breadth: {} and {}"
                yield StructuralEvidence("ends differ in breadth", wording, end, other, 1, narrower)
                return
        is_known = ends[0] in believed or other_ends[0] in self._taken
        yield StructuralEvidence(
            "ends differ" if is_known else "ends unmatched", which + " differ: {} and {}", ends[0], other_ends[0]
        )


def _among_examples(finding: StructuralEvidence) -> StructuralEvidence:
    """Where a property's domains are only examples of its use, a broader or a narrower one is no clash."""
    if finding.feature != "ends differ in breadth":
        return finding
    wording = finding.wording.replace("differ in breadth", "are compatible")
    return finding._replace(feature="ends compatible", wording=wording, narrower=None)


def _spelt_out(short: dict[Term, list[str]], long: dict[Term, list[str]]) -> Iterator[tuple[Pair, float, str]]:
    codes = {iri: words[0] for iri, words in short.items() if len(words) == 1 and len(words[0]) <= 3}
    if len(codes) < _CODES or 2 * len(codes) < len(short):
        return
    by_initial = grouped((words[0][0], iri) for iri, words in long.items() if len("".join(words)) > 3)
    for iri, code in codes.items():
        for other in by_initial.get(code[0], ())[:50]:
            if code.isalpha() and (fit := abbreviates(code, long[other])):
                yield (iri, other), _CODE + 4 * fit, f"'{code}' may be short for '{' '.join(long[other])}'"


def _stated_codes(
    short: EntitySet, codes: Sequence[Term], long: EntitySet, names: Sequence[Term]
) -> Iterator[tuple[Pair, float, str]]:
    """The codes that the definition of just one of the names gives, past its first word."""
    if coded := {code.casefold(): iri for iri in codes if len(code := short.label(iri)) <= 3}:
        texts = ((iri, text) for iri in names for text in long.entities[iri].definitions[:1])
        giving = grouped({(word, iri): None for iri, text in texts for word in _CAPITALISED.findall(text)})
        for word, iris in giving.items():
            if len(iris) == 1 and (code := coded.get(word.casefold())):
                yield (code, iris[0]), STATED_CODE, f"the definition of '{long.label(iris[0])}' gives '{word}'"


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
