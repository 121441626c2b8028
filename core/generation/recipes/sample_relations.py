"""Learn which values of a node follow from another of its values: copies, and dates that come later."""

import random
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import permutations

from ...rdf.literals import DAY
from ...rdf.terms import Term, datatype, is_literal, literal
from ...rdf.vocabulary import RDFS, XSD
from ..values import scales
from ..values.datatype_choice import DATED
from .expressions import variable_name
from .model import After, Computed, PropertyRecipe, Quantiles, RecipeExpression
from .observed import ObservedGroup
from .text_formats import RARE

_WORST_FIT = 0.1  # the Kolmogorov-Smirnov distance that drawing a date after another may cost


def with_relations(rules: Mapping[Term, PropertyRecipe], group: ObservedGroup) -> dict[Term, PropertyRecipe]:
    rules = dict(rules)
    single = {
        p: {node: values[0] for node, values in by_node.items()}
        for p, by_node in group.values.items()
        if p in rules and len(by_node) >= RARE and all(len(v) == 1 and is_literal(v[0]) for v in by_node.values())
    }
    # A label is a copy of a name, and not the other way round.
    for first, second in permutations(sorted(single, key=lambda p: (p == RDFS.label, p)), 2):
        earlier, later = single[first], single[second]
        is_used = any(second in rule.needs for rule in rules.values())
        if len(earlier) < len(group.nodes) or is_used or rules[second].needs or rules[first].needs:
            continue
        if all(earlier[node] == value for node, value in later.items()) and len(set(later.values())) > 1:
            copy = RecipeExpression(text=f"?{variable_name(first)}", variables={variable_name(first): first})
            rules[second] = PropertyRecipe(presence=rules[second].presence, source=Computed(expression=copy))
        elif all(isinstance(rules[p].source, Quantiles) for p in (first, second)) and (by := _gaps(earlier, later)):
            rules[second] = rules[second].model_copy(update={"source": After(property=first, by=by)})
    return rules


def _gaps(earlier: Mapping[Term, Term], later: Mapping[Term, Term]) -> tuple[Term, Term] | None:
    """The bounds of an even gap, if one date is always after the other and that gap gives its distribution."""
    if not all(datatype(value) in DATED and scales.position(value) for value in (*earlier.values(), *later.values())):
        return None
    starts, ends = ([int(scales.position(dates[node]) or 0) for node in later] for dates in (earlier, later))
    gaps = sorted(end - start for start, end in zip(starts, ends, strict=True))
    if gaps[0] < 0 or max(starts) <= min(ends):  # in the second case they are in order anyway
        return None
    unit = DAY if gaps[len(gaps) // 2] >= DAY else 1
    least, most = (
        round(sum(some) / RARE / unit) * unit for some in (gaps[:RARE], gaps[: max(len(gaps) * 9 // 10, RARE)][-RARE:])
    )
    rng = random.Random(0)
    if _distance([start + rng.randint(least, most) for start in starts], ends) > _WORST_FIT:
        return None
    return literal(scales.spell(least, XSD.dayTimeDuration), XSD.duration), literal(
        scales.spell(most, XSD.dayTimeDuration), XSD.duration
    )


def _distance(one: Sequence[int], other: Sequence[int]) -> float:
    one, other = sorted(one), sorted(other)
    return max(abs(bisect_right(one, point) - bisect_right(other, point)) for point in (*one, *other)) / len(one)
