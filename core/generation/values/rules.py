"""The ordered table that says what a property's name means.

The first rule that matches and gives a value that fits wins. The files are read in the order of
`_TABLES`, and a rule has these keys:

when    the last words of the property's name, as a regular expression
of      only for nodes of these families or kinds, or whose class name ends so
form    the datatype that suits, if the input names none; "anyURI" stands for an IRI as well
say     templates for a literal
iri     templates for an IRI
range   everyday lowest and highest number, in `unit` if there is one, with `places` decimals
share   the range is a percentage, which may also be written as a fraction of 1
phase   where in a node's life a date falls
vague   the name says little, so values that the description offers come first
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from ...rdf.terms import Term, words
from .phrases import ending, head_last
from .value_spec import ValueSpec

_TABLES = ("naming", "dates", "contact", "codes", "catalogue", "domains", "quantities", "general")


@dataclass(frozen=True, eq=False)
class ValueRule:
    when: re.Pattern[str]
    form: str
    of: re.Pattern[str] | None = None
    say: tuple[str, ...] = ()
    iri: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    unit: str = ""
    places: int = 1
    share: bool = False
    phase: str = ""
    vague: bool = False

    def suits(self, descriptors: tuple[str, ...]) -> bool:
        return self.of is None or any(self.of.search(descriptor) for descriptor in descriptors)


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__ or "") / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def all_rules() -> tuple[ValueRule, ...]:
    return tuple(_rule(entry) for name in _TABLES for entry in table(f"rules-{name}")["rules"])


def _rule(entry: dict[str, Any]) -> ValueRule:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
    fields |= {key: ending(entry[key]) for key in ("when", "of") if key in entry}
    if "range" in entry:
        fields.setdefault("form", "integer" if entry.get("places") == 0 else "decimal")
    fields.setdefault("form", "date" if "phase" in entry else "string" if "say" in entry else "anyURI")
    return ValueRule(**fields)


def rules_for(spec: ValueSpec) -> tuple[ValueRule, ...]:
    """The rules that match the property's label or its local name, in order."""
    return _matching(spec.name, spec.predicate)


@lru_cache(maxsize=1 << 14)
def _matching(name: str, predicate: Term) -> tuple[ValueRule, ...]:
    label, local = head_last(name), head_last(words(predicate))
    if label in ("", local):
        return rules_ending(local)
    matched = {*rules_ending(label), *rules_ending(local)}
    return tuple(rule for rule in all_rules() if rule in matched)


@lru_cache(maxsize=1 << 14)
def rules_ending(phrase: str) -> tuple[ValueRule, ...]:
    return tuple([rule for rule in all_rules() if rule.when.search(phrase)])


@lru_cache(maxsize=1 << 14)
def rules_within(phrase: str) -> tuple[ValueRule, ...]:
    """The rules for numbers that match anywhere in a phrase, as "speed" does in "maximum speed empty"."""
    parts = phrase.lower().split()[:12]
    prefixes = [" ".join(parts[:end]) for end in range(len(parts), 0, -1)]
    return tuple(rule for rule in all_rules() if rule.range and any(map(rule.when.search, prefixes)))
