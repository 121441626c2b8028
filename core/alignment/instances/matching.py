"""Find the individuals that two datasets have in common, through the matches between their ontologies."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...rdf.terms import Term
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL
from ..entities import Pair
from ..relations import EXACT, RELATED
from ..rulings import Key
from .candidates import by_keys, candidates
from .classes import APART, ClassFit
from .fields import Field, fields_of, joined_by_values
from .individuals import NAME_CODE, Individuals
from .probabilities import chances
from .values import Agreement, is_time

# A pair below this is not shown, unless it has a doubt of its own.
WORTH_REVIEW = 0.3
CLASHING = "its values clash"
_KEY_WEIGHT = 8.0  # in log-odds
_SUREST, _PROBABLE, _DOUBTFUL = 0.999, 0.85, 0.45
_TELLING_SHARE = 0.02  # common values tell as much as a rare one if so few individuals would have them all
_SAMPLE = 300
_WORDS = ("the same", "the same", "the same", "nearly the same", "a similar", "a partly similar")


class InstanceMatch(NamedTuple):
    source: Term
    target: Term
    confidence: float
    evidence: tuple[str, ...]
    doubt: str = ""


def match_individuals(sides: Sequence[Individuals], matches: Sequence[Key]) -> list[InstanceMatch]:
    """The likely pairs, with rivals, the surest first. `matches` are those of the classes and properties."""
    matches = [match for match in matches if match[1] != RELATED]
    classes, pairs = ClassFit(sides, matches), [(one, other) for one, relation, other in matches if relation == EXACT]
    # Any other match joins two properties only if neither has a better one, or it would chain unlike ones.
    taken = {term for pair in pairs for term in pair}
    for one, _, other in matches:
        if taken.isdisjoint((one, other)):
            pairs.append((one, other))
            taken.update((one, other))
    fields = fields_of(sides, pairs)
    found = _matches(sides, fields, classes)
    likely = [(match.source, match.target) for match in found if match.confidence > 0.5]
    if more := joined_by_values(fields, likely[:: max(1, len(likely) // _SAMPLE)]):
        found = _matches(sides, fields_of(sides, [*pairs, *more]), classes)
    return found


def _matches(sides: Sequence[Individuals], fields: Sequence[Field], classes: ClassFit) -> list[InstanceMatch]:
    source, target = (side.by_iri for side in sides)
    fields = [field for field in fields if all(field.values)]
    different = {
        pair for side in sides for stated in side.graph.pairs(OWL.differentFrom) for pair in (stated, stated[::-1])
    }

    def fit(one: Term, other: Term) -> float | None:
        """An IRI that both sides describe is one individual already."""
        if one in target or other in source or (one, other) in different:
            return None
        return classes.weight(source[one].classes, target[other].classes)

    keyed = {pair: said for pair, said in by_keys(sides, fields, classes).items() if fit(*pair) is not None}
    pairs = sorted({*candidates(fields, lambda one, other: fit(one, other) not in (None, APART)), *keyed})
    if not pairs:
        return []
    columns = grouped((term, number) for number, field in enumerate(fields) for term in field.values[0])
    levels = (
        (row, column, compared[0])
        for row, (one, other) in enumerate(pairs)
        for column in columns.get(one, ())
        if (compared := fields[column].compare(one, other))
    )
    ends = np.column_stack([_numbered([pair[end] for pair in pairs]) for end in (0, 1)])
    groups = _numbered([source[one].classes[:1] for one, _ in pairs])
    offsets = np.array([(fit(*pair) or 0.0) + _KEY_WEIGHT * (pair in keyed) for pair in pairs])
    rows = np.fromiter(chain.from_iterable(levels), np.intp).reshape(-1, 3)
    found = chances(rows, [field.kind for field in fields], ends, groups, offsets).tolist()
    shown = (
        _judged(pair, chance, [fields[column] for column in columns.get(pair[0], ())], keyed)
        for pair, chance in zip(pairs, found, strict=True)
        if chance >= WORTH_REVIEW or pair in keyed
    )
    return sorted(shown, key=lambda match: (-match.confidence, match.source, match.target))


def _numbered(items: Sequence[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


def _judged(pair: Pair, chance: float, fields: Sequence[Field], keyed: Mapping[Pair, str]) -> InstanceMatch:
    """The model takes fields to be independent and any to be fallible. These limits make up for that."""
    compared = [(field, *found) for field in fields if (found := field.compare(*pair))]
    evidence = [keyed[pair]] if pair in keyed else []
    for field, level, own, theirs in sorted(compared, key=lambda entry: entry[1]):
        values = " and ".join(f"'{_short(shown)}'" for shown in dict.fromkeys((own.shown, theirs.shown)))
        if not (pair in keyed and own.shown in keyed[pair]):
            evidence.append(f"{_WORDS[level] if level < len(_WORDS) else 'a different'} {field.label} {values}")
    telling = sum(level <= Agreement.SIMILAR and level != Agreement.COMMON for _, level, *_ in compared)
    common = (field.share_with(own) for field, level, own, _ in compared if level == Agreement.COMMON)
    telling += math.prod(common) <= _TELLING_SHARE
    identifying = (level for f, level, *_ in compared if f.kind == "identifier" and NAME_CODE not in f.properties)
    is_identified = pair in keyed or Agreement.UNIQUE in identifying
    clashes = any(level > Agreement.NEAR for field, level, *_ in compared if field.kind in ("fixed", "key"))
    names_differ = any(field.kind == "name" and level == Agreement.DIFFERENT for field, level, *_ in compared)
    times_differ = any(is_time(own) and level == Agreement.DIFFERENT for _, level, own, _ in compared)
    limit, doubt = _SUREST, ""
    if clashes:
        limit, doubt = _PROBABLE if is_identified or telling > 3 else _DOUBTFUL, CLASHING
    elif names_differ and pair not in keyed and telling < 3:
        limit, doubt = _PROBABLE, "its names differ"
    elif times_differ and not is_identified and telling < 3:
        limit, doubt = _PROBABLE, "its dates differ"
    elif not is_identified and telling < 2:
        limit, doubt = _PROBABLE, "too little agrees" if chance > _PROBABLE else ""
    return InstanceMatch(*pair, round(min(chance, limit), 4), tuple(evidence), doubt)


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
