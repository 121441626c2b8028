"""Read the keys of one property of one group."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...rdf.literals import INTEGER_LIMITS, compare, has_lexical_space
from ...rdf.terms import Term
from ...rdf.vocabulary import XSD
from ..values.datatype_choice import NUMBERS, ORDERED
from ..values.scales import position
from .document import Written, shown, suggestion
from .expressions import read_expression
from .faker_providers import PROVIDERS
from .grids import places_of
from .keys import keys_of
from .model import (
    After,
    Between,
    Computed,
    CountRange,
    FakerValues,
    LinkTargets,
    ListedValues,
    Mixture,
    Normal,
    PropertyRecipe,
    Quantiles,
    Series,
    TextPattern,
    Walk,
)
from .names import written_iri
from .text_patterns import pattern_problem
from .typed_values import AS_IRI, ValueReader

MOST_VALUES = 100_000  # of one property of one node
_LINK_KEYS = ("to", "owned", "skew", "inverse")
_SOURCES = ("values", "normal", "quantiles", "faker", "pattern", "mix", "after", "series", "walk", "expression")
_LANGUAGE = re.compile("[A-Za-z]{2,8}(?:-[A-Za-z0-9]{1,8})*")


def read_language(written: Written) -> str:
    if not _LANGUAGE.fullmatch(written.text("a language tag")):
        raise written.error(f"{shown(written.text())} is not a language tag, such as en or nl-BE.")
    return written.text().lower()


def weighted(written: Written, what: str) -> list[tuple[Written, float]]:
    """One thing, a list of them, or a table of them with weights. Those of weight 0 are left out."""
    if written.is_table:
        pairs = [(key, float(weight.number("a weight of 0 or more"))) for key, weight in written.entries()]
    else:
        pairs = [(item, 1.0) for item in written.items()]
    if not any(weight for _, weight in pairs):
        raise written.error(f"give at least one {what}, with a weight above 0.")
    return [(key, weight) for key, weight in pairs if weight]


def _count_range(written: Written, weight: float) -> CountRange:
    what = f"a number of values such as 2 or 1..5, at most {MOST_VALUES:,}"
    ends = [replace(written, content=end).whole(what, 0, MOST_VALUES) for end in written.text(what).split("..", 1)]
    if ends[0] > ends[-1]:
        raise written.error(f"the count {written.text()} runs backwards. Write {ends[-1]}..{ends[0]}.")
    return CountRange(ends[0], ends[-1], weight)


class PropertyReader:
    """`own` are the properties that the group's nodes can have. The targets of a link are left to the caller."""

    def __init__(self, values: ValueReader, own: Collection[Term]) -> None:
        self.values, self.names, self.own = values, values.names, own
        self.datatype: Term | None = None

    def read(self, written: Written, line: int | None) -> PropertyRecipe:
        keys = written.table(keys_of("property"), "a property")
        found: dict[str, Any] = {}
        if "datatype" in keys and "language" in keys:
            raise written.error("a value has a datatype or a language, not both.")
        if "datatype" in keys:
            self.values = replace(self.values, kind=self._datatype(keys["datatype"]))
            self.datatype = None if self.values.kind == AS_IRI else self.values.kind
        if "language" in keys:
            self.values = replace(self.values, language=read_language(keys["language"]))
        if "count" in keys:
            if isinstance(keys["count"].content, list):
                raise keys["count"].error("write a count as 2, as 1..5, or as a table of those with weights.")
            found["count"] = tuple(_count_range(*pair) for pair in weighted(keys["count"], "count"))
        if "presence" in keys:
            found["presence"] = float(keys["presence"].number("a share from 0 to 1", 0, 1))
        if "when" in keys:
            found["when"] = read_expression(keys["when"], self.names, self.own)
        if "decimals" in keys:
            found["decimals"] = keys["decimals"].whole("a number of decimal places up to 20", 0, 20)
        source = self._source(keys, written)
        if found.get("decimals") and self.datatype == XSD.integer and XSD.integer not in self.values.datatypes:
            self.datatype = XSD.decimal  # it was only guessed from the bounds
        return PropertyRecipe(**found, source=source, datatype=self.datatype, language=self.values.language, line=line)

    def _datatype(self, written: Written) -> Term:
        name = written.text("a datatype")
        kind = AS_IRI if name.upper() == AS_IRI else written_iri(name, self.names.prefixes)
        known = {str(one)[len(str(XSD)) + 1 : -1]: one for one in (*ORDERED, XSD.string, XSD.boolean, XSD.anyURI)}
        if kind is None or (kind in XSD and not has_lexical_space(kind) and kind != XSD.anyURI):
            hint = suggestion(name, {local.casefold(): f"xsd:{local}" for local in known})
            raise written.error(f"{shown(name)} is not a datatype.{hint}")
        return kind

    def _source(self, keys: Mapping[str, Written], whole: Written) -> Any:
        named = [key for key in _SOURCES if key in keys]
        named += ["between"] if "between" in keys and not {"normal", "walk"} & {*named} else []
        links = [key for key in _LINK_KEYS if key in keys]
        if len(clashing := named + links[:1]) > 1:
            raise whole.error(f"{clashing[0]} and {clashing[1]} both say where the values come from. Keep one.")
        if "by" in keys and "after" not in keys:
            raise keys["by"].error("by goes with after, which names the earlier property.")
        if links:
            return self._link(keys)
        return getattr(self, f"_{named[0]}")(keys[named[0]], keys) if named else None

    def _link(self, keys: Mapping[str, Written]) -> LinkTargets:
        owned = "owned" in keys and keys["owned"].flag()
        if owned and "skew" in keys:
            raise keys["skew"].error("an owned target has one owner, so it cannot be shared by a skew.")
        skew = float(keys["skew"].number("an exponent from 0 to 10", 0, 10)) if "skew" in keys else None
        inverse = self.names.properties.find(keys["inverse"]) if "inverse" in keys else None
        return LinkTargets(owned=owned, skew=skew, inverse=inverse)

    def _values(self, written: Written, _: object) -> ListedValues:
        weights: dict[Term, float] = {}
        for value, weight in weighted(written, "value"):
            term = self.values.value(value)
            weights[term] = weights.get(term, 0) + weight
        return ListedValues(weights=weights)

    def _points(self, points: list[Written], is_range: bool = False) -> list[Term]:
        self.datatype, kind = self.values.scale(points)
        terms = [self.values.point(point, kind, is_range and point is points[-1]) for point in points]
        for (low, _), (high, written) in pairwise(zip(terms, points, strict=True)):
            if (order := compare(low, high)) not in (-1, 0):
                cause = "is below the one before it" if order else "cannot be compared with the one before it"
                raise written.error(f"the bound {shown(written.text())} {cause}.")
        return terms

    def _between(self, written: Written, _: object) -> Between:
        low, high = self._points([*written.pair("the lowest value and the highest")], is_range=True)
        return Between(low=low, high=high)

    def _quantiles(self, written: Written, _: object) -> Quantiles:
        if len(written.items()) < 2:
            raise written.error("quantiles are a list of two or more values, from the lowest to the highest.")
        return Quantiles(points=tuple(self._points(written.items())))

    def _centre(self, centre: Written, spread: Written, keys: Mapping[str, Written]) -> tuple[Term, Term, dict]:
        """A mean or a start, a distance from it, and the bounds that `between` gives."""
        ends = [*keys["between"].pair("the lowest value and the highest")] if "between" in keys else []
        bounds = dict(zip(("low", "high"), self._points(ends, is_range=True), strict=True)) if ends else {}
        fraction = [spread] if re.fullmatch(r"\d*\.\d+", spread.text("a number or a duration")) else []
        self.datatype, kind = self.values.scale([centre, *ends, *fraction])
        is_fraction = kind in INTEGER_LIMITS and "normal" in keys and "." in centre.text()
        middle = self.values.point(centre, XSD.decimal if is_fraction else kind)
        if bounds and (compare(middle, bounds["low"]) == -1 or compare(middle, bounds["high"]) == 1):
            raise centre.error(f"{shown(centre.text())} is outside the bounds of between.")
        return middle, self.values.distance(spread, kind), bounds

    def _normal(self, written: Written, keys: Mapping[str, Written]) -> Normal:
        mean, deviation, bounds = self._centre(*written.pair("the mean and the deviation"), keys)
        return Normal(mean=mean, deviation=deviation, **bounds)

    def _walk(self, written: Written, keys: Mapping[str, Written]) -> Walk:
        own = self._required(written, "walk", "start", "step")
        start, step, bounds = self._centre(own["start"], own["step"], keys)
        if self.values.scale([own["start"]])[1] not in NUMBERS:
            raise written.error("a walk is for numbers. For times, use series.")
        return Walk(start=start, step=step, per=self._other(own.get("per")), **bounds)

    def _series(self, written: Written, _: object) -> Series:
        own = self._required(written, "series", "start", "every")
        self.datatype, kind = self.values.scale([own["start"]])
        every = self.values.distance(own["every"], kind)
        if not position(every):
            raise own["every"].error("the points of a series must be more than 0 apart.")
        if (kind == XSD.date and (position(every) or 0) < 86_400) or (kind in INTEGER_LIMITS and places_of([every])):
            raise own["every"].error(f"{self.values.property_name} has no values that are so close together.")
        return Series(start=self.values.point(own["start"], kind), every=every, per=self._other(own.get("per")))

    def _required(self, written: Written, part: str, *required: str) -> dict[str, Written]:
        own = written.table(keys_of(part), f"a {part}")
        if missing := [key for key in required if key not in own]:
            raise written.error(f"a {part} needs {' and '.join(missing)}.")
        return own

    def _other(self, written: Written | None) -> Term | None:
        if written is None:
            return None
        other = self.names.properties.find(written, self.own)
        if other not in self.own:
            raise written.error(f"this class has no {self.names.prefixes.shorten(other)}. List it under properties.")
        return other

    def _after(self, written: Written, keys: Mapping[str, Written]) -> After:
        other, by = self._other(written), None
        self.datatype = next((kind for kind in self.values.datatypes if kind in ORDERED), None)
        if self.datatype is None and (self.values.datatypes or not self.values.demands.takes_literals):
            raise written.error(f"{self.values.property_name} takes no numbers or dates, so it comes after nothing.")
        if "by" in keys:
            is_list = isinstance(keys["by"].content, list)
            ends = keys["by"].pair("the least and the most") if is_list else (keys["by"], keys["by"])
            by = (self.values.distance(ends[0], self.datatype), self.values.distance(ends[1], self.datatype))
            if (position(by[0]) or 0) > (position(by[1]) or 0):
                raise keys["by"].error("by gives the least first, and then the most.")
        assert other, "the key is there"
        return After(property=other, by=by)

    def _expression(self, written: Written, _: object) -> Computed:
        if len(kinds := self.values.datatypes) == 1 and kinds[0] != AS_IRI:
            self.datatype = kinds[0]
        return Computed(expression=read_expression(written, self.names, self.own))

    def _faker(self, written: Written, _: object) -> FakerValues:
        name = written.text("the name of a Faker provider")
        if name not in PROVIDERS:
            hint = suggestion(name, {one: one for one in PROVIDERS}) or f" There are: {', '.join(PROVIDERS)}."
            raise written.error(f"{shown(name)} is not among the Faker providers that a recipe may use.{hint}")
        return FakerValues(provider=name)

    def _pattern(self, written: Written, _: object) -> TextPattern:
        regex = written.text("a regular expression, in quotes")
        is_iri = self.values.kind == AS_IRI or not self.values.demands.takes_literals
        if problem := pattern_problem(regex, is_iri):
            raise written.error(f"the pattern {shown(regex)} {problem}.")
        if not is_iri and not self.values.language:
            self.datatype = self.datatype or next(iter(self.values.datatypes), None)
        return TextPattern(regex=regex, is_iri=is_iri)

    def _mix(self, written: Written, _: object) -> Mixture:
        parts = []
        for part in written.items():
            keys = part.table(keys_of("part"), "a part of a mix")
            weight = float(keys["weight"].number("a weight of 0 or more")) if "weight" in keys else 1.0
            parts += [(self._source(keys, part), weight)] if weight else []
        if not parts:
            raise written.error("a mix is a list of parts, such as [{weight: 3, values: [red]}, {weight: 1}].")
        return Mixture(parts=tuple(parts))
