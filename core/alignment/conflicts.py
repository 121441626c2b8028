"""Removing the matches that would damage the merged ontology.

Matches join the merged hierarchy one at a time, equivalences and the strongest first. One that would do harm is
left out, so none goes because of another that went. A match that keeps out several others, which
together are worth more, is tried again after them.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from ..rdf.terms import Term
from ..rdf.traversal import grouped, reachable
from .duplicates import are_duplicates
from .entities import EntitySet, Pair, label_in_either
from .hierarchy import Hierarchy
from .matching import Candidate
from .relations import EXACT, MATCH_RELATIONS, upward_links
from .rulings import Key
from .upward_paths import UpwardPaths

ConflictKind = Literal["one-to-many", "criss-cross", "disjointness", "unsatisfiable class", "inconsistency"]

# Probabilities that are closer than this do not say which side is right.
TIE = 0.02
_RETRIES = 3


@dataclass(frozen=True)
class ConflictSet:
    """Matches that the reasoner has shown cannot all be kept, with the axioms that show it."""

    matches: frozenset[Key]
    unsatisfiable: str | None  # the label of that class, or None if the merge is inconsistent
    axioms: tuple[str, ...]


@dataclass(frozen=True)
class Conflict:
    kind: ConflictKind
    removed: Candidate
    # Empty if the match conflicts with the ontologies' own axioms.
    against: tuple[Candidate, ...]
    tie: bool
    explanation: str
    axioms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Validation:
    kept: list[Candidate]
    conflicts: list[Conflict]
    # Conflicts that held pairs cause. Their ``removed`` side is kept all the same.
    overruled: list[Conflict] = field(default_factory=list)


class _Violation(NamedTuple):
    kind: ConflictKind
    against: list[Candidate]
    effect: str
    axioms: tuple[str, ...] = ()


def validate(
    accepted: Iterable[Candidate],
    source: EntitySet,
    target: EntitySet,
    held: Collection[Pair] = (),
    clashes: Sequence[ConflictSet] = (),
) -> Validation:
    """Keep the matches that have no rival, add no subclass cycle and put nothing under two disjoint classes.

    Rivals are equivalences that give one term two counterparts which are not duplicates of each other.
    No clash is kept whole, but held pairs are always kept, whether or not they are among the accepted.
    """
    held = frozenset(held)
    matches = {pair: Candidate(*pair, 1.0, False, ("accepted by a person",)) for pair in held}
    matches |= {match.pair: match for match in sorted(accepted, key=lambda m: m.probability)}
    ranked = sorted(matches.values(), key=lambda m: (m.pair not in held, m.relation != EXACT, -m.probability, m.pair))
    whole = Hierarchy([source, target], matches)
    upward_paths = UpwardPaths(whole, [*source.subsumptions, *target.subsumptions], sorted(matches))
    # Disjointness that all the matches together do not breach needs no watching.
    disjoint = [group for group in (*source.disjoint, *target.disjoint) if whole.may_share_a_subclass(group)]

    def admitted() -> Validation:
        return _admit(ranked, _Merged(source, target, upward_paths.emptied(), disjoint, clashes), held)

    result = admitted()
    # One wrong match high in the hierarchy can be in conflict with many right ones below it.
    for _ in range(_RETRIES):
        if not (outweighed := _outweighed(result, held)):
            break
        ranked.sort(key=lambda match: match in outweighed)
        retried = admitted()
        if _worth(retried.kept) <= _worth(result.kept):
            break
        result = retried
    return result


def _admit(ranked: list[Candidate], merged: "_Merged", held: frozenset[Pair]) -> Validation:
    result = Validation([], [])
    for match in ranked:
        is_held = match.pair in held
        if violation := merged.violation(match):
            rivals = [
                rival.probability for rival in violation.against if rival.pair not in held and _is_peer(rival, match)
            ]
            tie = any(probability - match.probability < TIE for probability in rivals)
            others = f", with {' and '.join(map(merged.describe, violation.against))}," if violation.against else ""
            explanation = f"{merged.describe(match)}{others} would {violation.effect}"
            conflict = Conflict(violation.kind, match, tuple(violation.against), tie, explanation, violation.axioms)
            (result.overruled if is_held else result.conflicts).append(conflict)
        if not violation or is_held:
            merged.add(match)
            result.kept.append(match)
    return result


def _outweighed(result: Validation, held: frozenset[Pair]) -> set[Candidate]:
    """The kept matches that are worth less than the matches that they keep out."""
    structural = (conflict for conflict in result.conflicts if conflict.kind != "one-to-many")
    losers = grouped(
        (rival, conflict.removed)
        for conflict in structural
        for rival in conflict.against
        if _is_peer(rival, conflict.removed)
    )
    return {rival for rival, lost in losers.items() if rival.pair not in held and _worth(lost) > _worth([rival]) + TIE}


def _is_peer(kept: Candidate, removed: Candidate) -> bool:
    """A subsumption says less than an equivalence, so it never ties with one or outweighs it."""
    return kept.relation != EXACT or removed.relation == EXACT


def _worth(matches: Iterable[Candidate]) -> float:
    """How many more of them are expected to be right than wrong."""
    return math.fsum(2 * match.probability - 1 for match in matches)


class _Merged:
    """Both hierarchies and the matches so far. A term that both ontologies use is one node, as it is in RDF."""

    def __init__(
        self,
        source: EntitySet,
        target: EntitySet,
        upward_paths: UpwardPaths,
        disjoint: Sequence[Sequence[Term]],
        clashes: Sequence[ConflictSet],
    ) -> None:
        self._source, self._target, self._upward_paths = source, target, upward_paths
        self._label = partial(label_in_either, source, target)
        links = [*source.subsumptions, *target.subsumptions]
        self._up = grouped(links)
        self._down = grouped((broader, narrower) for narrower, broader in links)
        self._by_source: dict[Term, list[Candidate]] = {}
        self._by_target: dict[Term, list[Candidate]] = {}
        self._by_link: dict[Pair, Candidate] = {}
        self._by_pair: dict[Pair, Candidate] = {}
        self._by_key: dict[Key, Candidate] = {}
        self._clashes = grouped((key, clash) for clash in clashes for key in clash.matches)

        memberships = grouped((member, number) for number, group in enumerate(disjoint) for member in group)
        self._groups = {member: frozenset(numbers) for member, numbers in memberships.items()}
        # For each class, those at or above it that are disjoint with something.
        self._marks: dict[Term, set[Term]] = {}
        for member in self._groups:
            self._mark(member, {member})

    def describe(self, match: Candidate) -> str:
        sign = MATCH_RELATIONS[match.relation].sign
        return f"'{self._source.label(match.source)}' {sign} '{self._target.label(match.target)}'"

    def add(self, match: Candidate) -> None:
        self._by_pair[match.pair] = self._by_key[statement(match)] = match
        self._upward_paths.add(match.pair, _links(match))
        if match.relation == EXACT:
            self._by_source.setdefault(match.source, []).append(match)
            self._by_target.setdefault(match.target, []).append(match)
        for one, other in _links(match):
            self._mark(one, self._gained(one, other))
        for one, other in _links(match):
            self._up.setdefault(one, []).append(other)
            self._down.setdefault(other, []).append(one)
            self._by_link[one, other] = match

    def violation(self, match: Candidate) -> _Violation | None:
        return self._rivalry(match) or self._cycle(match) or self._contradiction(match) or self._completed_clash(match)

    def _completed_clash(self, match: Candidate) -> _Violation | None:
        for clash in self._clashes.get(statement(match), ()):
            if (others := clash.matches - {statement(match)}) <= self._by_key.keys():
                against, since = [self._by_key[other] for other in sorted(others)], "; ".join(clash.axioms)
                if clash.unsatisfiable is None:
                    return _Violation("inconsistency", against, f"make the merge inconsistent: {since}", clash.axioms)
                effect = f"make '{clash.unsatisfiable}' unsatisfiable: {since}"
                return _Violation("unsatisfiable class", against, effect, clash.axioms)
        return None

    def _rivalry(self, match: Candidate) -> _Violation | None:
        if match.relation != EXACT:
            return None
        of_source, of_target = self._by_source.get(match.source, ()), self._by_target.get(match.target, ())
        rivals = [r for r in of_source if not are_duplicates(self._target, r.target, match.target)]
        rivals += (r for r in of_target if not are_duplicates(self._source, r.source, match.source))
        if not rivals:
            return None
        shared = match.source if rivals[0].source == match.source else match.target
        return _Violation("one-to-many", rivals, f"give '{self._label(shared)}' two counterparts")

    def _cycle(self, match: Candidate) -> _Violation | None:
        up = self._upward_paths.up
        # With a path up from each the two are equivalent already.
        paths = (back for low, high in _links(match) if (back := up(high, low)) and not up(low, high))
        if not (path := next(paths, None)):
            return None
        ends = path.segments[0][0], path.segments[-1][1]
        low, high = next(((low, high) for low, high in path.segments if not up(high, low)), ends)
        effect = f"make '{self._label(low)}' the same as '{self._label(high)}', which is above it"
        return _Violation("criss-cross", [self._by_pair[pair] for pair in path.matches], effect)

    def _contradiction(self, match: Candidate) -> _Violation | None:
        for one, other in _links(match):
            gained = self._gained(one, other)
            for cls in self._lacking(one, gained):
                had = self._marks.get(cls, set())
                pair = self._disjoint_pair(gained - had, had | gained)
                if pair and not self._disjoint_pair(had, had):
                    paths = [self._path(cls, end) or self._path(cls, one) + self._path(other, end) for end in pair]
                    first, second = map(self._label, pair)
                    effect = f"put '{self._label(cls)}' under both '{first}' and '{second}', which are disjoint"
                    return _Violation("disjointness", self._matches_on(*paths), effect)
        return None

    def _disjoint_pair(self, some: set[Term], others: set[Term]) -> tuple[Term, Term] | None:
        groups = self._groups
        return min(
            ((a, b) for a in some for b in others if a != b and not groups[a].isdisjoint(groups[b])), default=None
        )

    def _gained(self, one: Term, other: Term) -> set[Term]:
        return self._marks.get(other, set()).difference(self._marks.get(one, ()))

    def _lacking(self, top: Term, marks: set[Term]) -> list[Term]:
        """The classes from ``top`` down that do not have all these marks yet."""

        def step(cls: Term) -> Iterator[Term]:
            return (child for child in self._down.get(cls, ()) if not marks <= self._marks.get(child, frozenset()))

        return reachable([top], step) if marks else []

    def _mark(self, top: Term, marks: set[Term]) -> None:
        for cls in self._lacking(top, marks):
            self._marks.setdefault(cls, set()).update(marks)

    def _path(self, start: Term, end: Term) -> list[Term]:
        """A shortest path up from one class to another, or nothing."""
        if start != end and end not in self._down:
            return []
        came_from, queue = {start: start}, [start]
        for node in queue:
            if node == end:
                path = [end]
                while path[-1] != start:
                    path.append(came_from[path[-1]])
                return path[::-1]
            for parent in self._up.get(node, ()):
                if parent not in came_from:
                    came_from[parent] = node
                    queue.append(parent)
        return []

    def _matches_on(self, *paths: list[Term]) -> list[Candidate]:
        links = (link for path in paths for link in pairwise(path))
        return list(dict.fromkeys(self._by_link[link] for link in links if link in self._by_link))


def statement(match: Candidate) -> Key:
    return match.source, match.relation, match.target


def _links(match: Candidate) -> list[Pair]:
    return upward_links(*statement(match))
