"""Learn where the values of one property come from: categories, a distribution of numbers or dates, or formats."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ...rdf.graph import Graph
from ...rdf.literals import INTEGER_LIMITS
from ...rdf.terms import Term, datatype, is_blank, is_iri, is_literal, language, local_name, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, XSD
from ..values.datatype_choice import NUMBERS, ORDERED
from ..values.scales import position
from .grids import Grid, places_of
from .model import ListedValues, Mixture, Quantiles, TextPattern
from .text_formats import RARE, formats
from .typed_values import inferred

Owned = tuple[Term, Term]  # a node, and one of its values
_MOST_CATEGORIES = 300
_MOST_NUMBER_CATEGORIES = 30
_MOST_GAPS = 40
_MOST_PLACES = 8
_NEGLIGIBLE = 0.1


class Rarity:
    """Tells the texts and IRIs that too few nodes of a sample have. What the input itself says is no secret."""

    def __init__(self, sample: Graph, public: Graph) -> None:
        owners = grouped((text(o), s) for s, _, o in sample if not is_blank(o))
        known = {text(term) for triple in public for term in triple}
        self._common = {value for value, nodes in owners.items() if len(set(nodes)) >= RARE} | known
        self.texts = {*owners, *(text(s) for s in sample.all_subjects() if is_iri(s))} - self._common

    def allows(self, term: Term) -> bool:
        return text(term) in self._common or (is_literal(term) and datatype(term) == XSD.boolean)


def learn_values(values: Sequence[Owned], rarity: Rarity, predicate: Term) -> dict[str, Any]:
    """The fields of a PropertyRecipe that say how to make values like these."""
    kind = Counter(_kind(value) for _, value in values).most_common(1)[0][0]
    usual = [(node, value) for node, value in values if _kind(value) == kind]
    common = Counter(value for _, value in values if rarity.allows(value))
    is_few = len(common) <= _MOST_NUMBER_CATEGORIES and common.total() >= 0.98 * len(values)
    if not is_few and (numbers := as_numbers(usual)):
        return _distribution(numbers, datatype(usual[0][1]))
    listed = dict(sorted(common.items(), key=lambda entry: (-entry[1], entry[0]))[:_MOST_CATEGORIES])
    rest = [(node, value) for node, value in usual if value not in listed]
    parts: list[tuple[Any, float]] = [(ListedValues(weights={**listed}), sum(listed.values()))] if listed else []
    tag = language(usual[0][1])
    stated = {} if kind == "iri" else {"language": tag} if tag else {"datatype": kind}
    # Where nearly all values are categories, the few others are best imitated by a category too, and the reverse.
    if len(rest) <= _NEGLIGIBLE * len(values) and listed:
        return {"source": parts[0][0]} | (stated if all(_kind(value) == kind for value in listed) else {})
    parts = parts if sum(listed.values()) > 1.5 * _NEGLIGIBLE * len(values) else []
    if kind == "iri":
        parts.append((TextPattern(regex=_address_pattern(rest, predicate), is_iri=True), len(rest)))
    else:
        found = formats([(node, text(value)) for node, value in rest], rarity.texts)
        parts += [(TextPattern(regex=regex), weight) for regex, weight in found.items()]
        left = len(rest) - sum(found.values())
        parts += [(None, left)] if not found or left > 4 * _NEGLIGIBLE * len(rest) else []
    source = parts[0][0] if len(parts) == 1 else Mixture(parts=tuple(parts))
    return {"source": source} | stated


def _kind(value: Term) -> str:
    return (
        "iri"
        if not is_literal(value)
        else f"@{language(value)}"
        if datatype(value) == RDF.langString
        else datatype(value)
    )


def as_numbers(values: Sequence[Owned]) -> list[Owned]:
    """The values as numbers or dates, if that is what they are, whatever their datatype. Codes of digits are not."""
    if not all(is_literal(value) and not language(value) for _, value in values):
        return []
    if datatype(values[0][1]) in ORDERED:
        return [(node, value) for node, value in values if position(value) is not None]
    texts = [text(value) for _, value in values]
    is_year = all(re.fullmatch("1[5-9][0-9]{2}|20[0-9]{2}", one) for one in texts)
    if not is_year and any(re.fullmatch(r"\+\d+|0\d+|\d{4,}", one) for one in texts):
        return []
    read = [(node, term) for (node, _), one in zip(values, texts, strict=True) if (term := inferred(one))]
    spaces = {"number" if datatype(term) in NUMBERS else datatype(term) for _, term in read}
    return read if len(spaces) == 1 and len(read) >= 0.95 * len(values) else []


def _distribution(values: Sequence[Owned], kind: Term) -> dict[str, Any]:
    """Each point is the mean of at least five nodes' values, so that it is not one node's own."""
    if len({node for node, _ in values}) < RARE:
        return {"datatype": kind}
    terms = [value for _, value in values]
    example = next((term for term in terms if datatype(term) != XSD.integer), terms[0])
    is_number = datatype(example) in NUMBERS
    places = min(sorted(places_of([term]) for term in terms)[len(terms) * 9 // 10], _MOST_PLACES) if is_number else None
    grid = Grid(example if is_number else _whole_seconds(example), None, places)
    ranked = sorted((grid.at(value), node) for node, value in values)
    # An even last gap would turn a few outliers into many.
    has_tail = 2 * (ranked[-1][0] - ranked[-1 - len(ranked) // _MOST_GAPS][0]) > ranked[-1][0] - ranked[0][0]
    gaps = min(3 * _MOST_GAPS if has_tail else _MOST_GAPS, max(len(ranked) // RARE, 1))
    means = sorted(_mean_around(ranked, (len(ranked) - 1) * at // gaps) for at in range(gaps + 1))
    source = Quantiles(points=tuple(grid.term(round(mean)) for mean in means))
    return {
        "source": source,
        "datatype": kind,
        "decimals": places if grid.is_number and datatype(example) not in INTEGER_LIMITS else None,
    }


def _whole_seconds(moment: Term) -> Term:
    return re.sub(r"(?<=\d\d)\.\d+", "", moment, count=1) if "." in text(moment) else moment


def _mean_around(ranked: Sequence[tuple[Fraction | int, Term]], middle: int) -> Fraction:
    start, end, nodes = middle, middle + 1, {ranked[middle][1]}
    while len(nodes) < RARE:
        if start and (end == len(ranked) or middle - start < end - middle):
            start -= 1
            nodes.add(ranked[start][1])
        else:
            nodes.add(ranked[end][1])
            end += 1
    return Fraction(sum(point for point, _ in ranked[start:end])) / (end - start)


def _address_pattern(values: Sequence[Owned], predicate: Term) -> str:
    """Rare IRIs become addresses at example.org, so that the data points at nothing real."""
    schemes: Mapping[str, int] = Counter(text(value).partition(":")[0] for _, value in values)
    scheme = max(sorted(schemes), key=schemes.__getitem__)
    name = re.sub(r"[^a-z0-9]+", "", local_name(predicate).lower()) or "item"
    own = {"mailto": r"mailto:contact-[0-9a-f]{8}@example\.org", "tel": r"tel:\+1-[2-9][0-9]{2}-555-01[0-9]{2}"}
    return own.get(scheme, rf"https://example\.org/{name}/[0-9a-f]{{12}}")
