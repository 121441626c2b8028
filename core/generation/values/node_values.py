"""Realistic values for all of a node's properties at once."""

import random
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from ...rdf.literals import value_of
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, RDFS, SKOS
from .dataset_context import Links, settle
from .datatype_choice import DURATIONS, NUMBERS, Target, targets
from .entity_name import Identity, class_noun, identify
from .entity_profile import EntityProfile
from .lexical_forms import doubtful, fit
from .locales import Locale
from .natural_values import Proposal, believable_proposals, last_resorts
from .ordered_numbers import ceilings, read
from .phrases import head_last
from .scales import Point, Span, position, window
from .value_spec import Subject, ValueSpec

Source = Callable[[ValueSpec, Target, EntityProfile], Iterator[Proposal]]

# A repair makes a dozen attempts, numbered from 12, so its first few still look for natural values.
_FIRST_SPREAD = 16
_WIDEST_SPREAD = 12
# SKOS forbids a node to have one text as two of these.
_SKOS_LABELS = {SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel}


class NodeValueWriter:
    """Names and describes nodes. Every result depends only on the arguments, the seed and the locale."""

    def __init__(self, seed: int, locale: str = "en_US", place: str = "") -> None:
        self._seed, self._locale = seed, Locale(locale, place)
        self.language = self._locale.language
        self._identities = lru_cache(maxsize=1 << 14)(lambda subject: identify(subject, seed, self._locale))

    def name(self, subject: Subject) -> str:
        """The node's display name, whatever its links."""
        return self._identify(subject).name

    def settle(
        self, subjects: Mapping[Term, Subject], links: Mapping[Term, Links], sources: Mapping[Term, Links]
    ) -> dict[Term, Subject]:
        """The subjects, with what their names and dates owe to each other."""
        return settle(subjects, links, sources, self._identify, self._seed)

    def _identify(self, subject: Subject) -> Identity:
        linked = subject.links or subject.linked_from
        return self._identities(replace(subject, links=(), linked_from=()) if linked else subject)

    def describe(
        self, subject: Subject, specs: Sequence[ValueSpec], attempt: int = 0, draw: int = 0
    ) -> list[Term | None]:
        """A value for each spec, or None where nothing good fits.

        The name is always the same. Another `draw` gives other values; a late `attempt` also less usual ones.
        """
        if not specs:
            return []
        specs = [_list_member(spec, subject) if spec.predicate == RDF.first else spec for spec in specs]
        rng = random.Random(f"{self._seed} values {subject.id} {attempt} {draw}")
        facts = EntityProfile(subject, specs, self._identify, self._locale, rng)
        facts.spread = min(max(0, attempt - _FIRST_SPREAD + 1), _WIDEST_SPREAD)
        amounts = [at for at, spec in enumerate(specs) if targets(spec)[0].like in NUMBERS | DURATIONS]
        above = {amounts[low]: amounts[high] for low, high in ceilings([specs[at] for at in amounts]).items()}
        values: list[Term | None] = [None] * len(specs)
        written: Counter[Hashable] = Counter()

        def turn(at: int) -> tuple[bool, bool, bool, bool, int]:
            """The label has first claim on the name; a whole comes before its parts, and their ratio last."""
            spec = specs[at]
            is_lowest = above.get(at) in above
            return spec.predicate != RDFS.label, read(spec).role == "fullness", at in above, is_lowest, spec.index

        for at in sorted(range(len(specs)), key=turn):
            facts.narrow = _narrowing(at, specs, values, above) if at in amounts else None
            values[at] = _choose(specs[at], facts, written)
        return values


def _list_member(spec: ValueSpec, cell: Subject) -> ValueSpec:
    """A text in an "author list" is an author, not the name of the list."""
    return replace(spec, meaning=head_last(class_noun(cell).removesuffix(" list"))) if spec.name == "name" else spec


def _choose(spec: ValueSpec, facts: EntityProfile, written: Counter[Hashable]) -> Term | None:
    """The first proposal that fits and does not repeat. `written` counts the node's values, and its texts."""
    slot = SKOS.prefLabel if spec.predicate in _SKOS_LABELS else spec.predicate

    def fitting(source: Source) -> Iterator[tuple[Term, str]]:
        for target in targets(spec):
            for lexical, tag in source(spec, target, facts):
                term = fit(lexical, spec, target, tag)
                if term and not written[slot, value_of(term)] and not doubtful(spec, term):
                    yield term, lexical

    def best_first() -> Iterator[tuple[Term, str]]:
        """A sentence is said twice only if there is no other that says something."""
        repeated = []
        for term, lexical in fitting(believable_proposals):
            if written[lexical] and lexical.endswith(".") and lexical != facts.me.name:
                repeated.append((term, lexical))
            else:
                yield term, lexical
        yield from repeated
        yield from fitting(last_resorts)

    for term, lexical in best_first():
        written.update([(slot, value_of(term)), lexical])
        return term
    return None


def _narrowing(
    at: int, specs: Sequence[ValueSpec], values: list[Term | None], above: dict[int, int]
) -> Callable[[Span], Span] | None:
    """How the numbers that are already chosen, or still to come, move this one's usual range."""

    def point(place: int) -> Point | None:
        return position(term) if (term := values[place]) else None

    role = read(specs[at]).role
    if at in above and (ceiling := point(above[at])) is not None:
        if role in ("free", "taken"):
            used = sum(point(other) or 0 for other, whole in above.items() if whole == above[at] and other != at)
            left = max(0, ceiling - used)
            return lambda _: (left, left) if used else (Fraction(left) / 10, Fraction(left) * 9 / 10)
        if re.search(r"\b(?:limit|bound)\b", f"{specs[at].name} {specs[above[at]].name}"):
            return lambda usual: (
                usual if usual[0] == usual[1] <= ceiling else (ceiling - abs(Fraction(ceiling)) / 10, ceiling)
            )
        return lambda usual: (
            (usual[0], min(usual[1], ceiling))
            if usual[0] < ceiling
            else (ceiling - abs(Fraction(ceiling)) / 2, ceiling)
        )
    if role == "fullness":
        for part, whole in above.items():
            part_role, size, capacity = read(specs[part]).role, point(part), point(whole)
            if part_role in ("free", "taken") and size is not None and capacity:
                full = Fraction(capacity - size if part_role == "free" else size) / capacity
                percent, fraction = round(full * 100, 1), round(full, 2)
                return lambda usual: (percent, percent) if usual[1] > 1 else (fraction, fraction)
    floors = [window(specs[low], targets(specs[low])[0].like).low for low, high in above.items() if high == at]
    if floor := max((floor for floor in floors if floor is not None), default=None):
        return lambda usual: (max(usual[0], floor), max(usual[1], floor + abs(floor)))
    return None
