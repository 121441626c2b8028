"""Which properties of the two sides are compared with each other, and how."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Literal

from ...rdf.terms import Term, is_iri
from ...rdf.traversal import grouped, reachable
from ...rdf.vocabulary import OWL, RDF, RDFS
from ..entities import Pair
from .individuals import NAME, SAME, Individuals, spelling
from .values import Agreement, TokenWeights, Value, level_of, similarity, unequal_agreement

Kind = Literal[
    "name",
    "key",  # inverse functional, or a standard identifier: one individual has it, and it seldom has two
    "identifier",  # of the dataset's own, or one that may change, such as a phone number
    "fixed",  # functional, or a date of birth or death: two values mean two individuals
    "other",
]

_STANDARD_KEY = re.compile(
    r"(?:isbn|issn|doi|orcid|gtin|ean|upc|isni|viaf|lei|vin|ssn|pmid|wikidata|inchi)(?:\d*|id|key|code)"
)
_IDENTIFIER = re.compile(r".*(?:id|identifier|code|email|emailaddress|mbox|phone|phonenumber|homepage|website|url|sku)")
# Spellings that say the same, whether or not the ontologies were found to agree.
_LIFE_EVENTS = {
    "birth": re.compile(r"(?:date|year)?(?:of)?birth(?:date|year)?|born(?:on|in)?(?:date|year)?|dob"),
    "death": re.compile(r"(?:date|year)?(?:of)?death(?:date|year)?|died(?:on|in)?(?:date|year)?"),
}
_FEW = 3  # individuals of one side, with a value that still counts as rare
_ENOUGH = 30  # values, from which it shows whether a short one is rare
_MOST_COMPARED = 16  # pairs of values


class Field:
    """Properties that say the same, with the values that the individuals of each side have for them."""

    def __init__(self, properties: Sequence[str], sides: Sequence[Individuals]) -> None:
        self.properties = properties
        self.values = [
            grouped((one.iri, value) for p in properties for one in side.holders.get(p, ()) for value in one.values[p])
            for side in sides
        ]
        self._sides = sides

    @cached_property
    def label(self) -> str:
        first = self.properties[0]
        return first if not is_iri(first) else min((side.model.display_name(first) for side in self._sides), key=len)

    @cached_property
    def kind(self) -> Kind:
        spelt = [*map(spelling, self.properties)]
        if NAME in self.properties:
            return "name"
        if SAME in self.properties or self.is_declared(OWL.InverseFunctionalProperty):
            return "key"
        if any(map(_STANDARD_KEY.fullmatch, spelt)):
            return "key"
        forms = Counter(value.form for side in self.values for values in side.values() for value in values)
        is_of_life = any(map(_life_event, self.properties)) and 2 * forms["text"] < forms.total()
        if is_of_life or self.is_declared(OWL.FunctionalProperty):
            return "fixed"
        return (
            "identifier"
            if any(map(_IDENTIFIER.fullmatch, spelt)) and 2 * (forms["code"] + forms["iri"]) > forms.total()
            else "other"
        )

    def is_declared(self, characteristic: Term) -> bool:
        return any((p, RDF.type, characteristic) in side.graph for side in self._sides for p in self.properties)

    @cached_property
    def counts(self) -> list[Counter[str]]:
        """How many individuals of each side have each value."""
        return [Counter(key for values in side.values() for key in {v.key for v in values}) for side in self.values]

    @cached_property
    def _weights(self) -> TokenWeights:
        return TokenWeights(value for side in self.values for values in side.values() for value in values)

    def compare(self, one: Term, other: Term) -> tuple[Agreement, Value, Value] | None:
        """The best agreement of two individuals' values, with those values. None if either has no value."""
        own, theirs = self.values[0].get(one), self.values[1].get(other)
        if not (own and theirs):
            return None
        by_key = {value.key: value for value in theirs}
        if same := [(self._rarity(value), value, by_key[value.key]) for value in own if value.key in by_key]:
            return min(same)
        # Each dataset may have its own IRI for what it links to, so names say more, and IRIs alone say nothing.
        if self.kind not in ("key", "identifier"):
            own, theirs = ([v for v in values if v.form != "iri"] for values in (own, theirs))
        if not (own and theirs) or SAME in self.properties:
            return None
        if len(own) * len(theirs) <= _MOST_COMPARED and (
            self.kind == "name" or own[0].form != "text" or len(own) == len(theirs) == 1
        ):
            return min((unequal_agreement(a, b, self._weights), a, b) for a, b in product(own, theirs))
        first, second = ([token for value in values for token in value.tokens] for values in (own, theirs))
        return level_of(similarity(first, second, self._weights)), own[0], theirs[0]

    def share_with(self, value: Value) -> float:
        """The share of the individuals that have a value, or 1 where they are too few to tell."""
        sizes = [*map(len, self.values)]
        shares = (counts[value.key] / size for counts, size in zip(self.counts, sizes, strict=True))
        return max(shares) if min(sizes) >= _ENOUGH else 1.0

    def _rarity(self, value: Value) -> Agreement:
        """Among a few individuals even "female" may be unique, so there a short value counts as common."""
        most, size = max(side[value.key] for side in self.counts), min(map(len, self.values))
        is_short = value.form == "number" or (value.form == "text" and len(value.tokens) == 1)
        is_vague = (is_short and self.kind != "key") or (self.kind == "other" and value.form in ("text", "iri"))
        if is_vague and size < _ENOUGH:
            return Agreement.RARE if self.kind == "name" or not is_short else Agreement.COMMON
        return Agreement.UNIQUE if most == 1 else Agreement.RARE if most <= _FEW else Agreement.COMMON


def fields_of(sides: Sequence[Individuals], matches: Iterable[Pair]) -> list[Field]:
    """A field for each group of properties that matches, shared IRIs or equivalences join, names first."""
    used = sorted({*sides[0].holders, *sides[1].holders})
    is_used = set(used)
    links: list[tuple[str, str]] = [*matches]
    links += ((p, event) for p in used if (event := _life_event(p)))
    for side in sides:
        links += side.graph.pairs(OWL.equivalentProperty)
    links += [(p, NAME) for pair in links for p in pair if is_iri(p) and any(side.is_naming(p) for side in sides)]
    across = grouped(pair for a, b in links for pair in ((a, b), (b, a)))
    # A property that nothing matches is compared as the one above it is.
    for p in (p for p in used if p not in across and not all(p in side.graph.all_predicates() for side in sides)):
        for parent in [o for side in sides for o in side.graph.objects(p, RDFS.subPropertyOf) if o in across][:1]:
            across[p], across[parent] = [parent], [*across[parent], p]
    groups = {tuple(sorted({*reachable([p], lambda term: across.get(term, ()))} & is_used, key=_order)) for p in used}
    return [Field(group, sides) for group in sorted(groups, key=lambda group: _order(group[0]))]


def joined_by_values(fields: Sequence[Field], pairs: Sequence[Pair]) -> list[Pair]:
    """Properties that only one side has, and whose values agree on most of some individuals that are the same."""
    alone = [[field for field in fields if not field.values[1 - end]] for end in (0, 1)]
    words: list[Mapping[int, list[tuple[int, str]]]] = [
        grouped(
            (row, (number, token))
            for number, field in enumerate(alone[end])
            for row, pair in enumerate(pairs)
            for token in {t for value in field.values[end].get(pair[end], ()) for t in value.tokens or [value.key]}
        )
        for end in (0, 1)
    ]
    agreed: Counter[tuple[int, int]] = Counter()
    both: Counter[tuple[int, int]] = Counter()
    for row in words[0].keys() & words[1].keys():
        own, theirs = (grouped(side[row]) for side in words)
        for (a, first), (b, second) in product(own.items(), theirs.items()):
            both[a, b] += 1
            agreed[a, b] += 2 * len({*first} & {*second}) > min(len(first), len(second))
    joined: dict[int, int] = {}
    for a, b in sorted(agreed, key=lambda pair: (-agreed[pair], pair)):
        if agreed[a, b] >= max(5, both[a, b] / 2) and a not in joined and b not in joined.values():
            joined[a] = b
    return [(alone[0][a].properties[0], alone[1][b].properties[0]) for a, b in joined.items()]


def _order(predicate: str) -> tuple[bool, str]:
    return is_iri(predicate), predicate


def _life_event(predicate: str) -> str:
    return next((event for event, names in _LIFE_EVENTS.items() if names.fullmatch(spelling(predicate))), "")
