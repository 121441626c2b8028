"""The ordered table that says what a property's name means.

The first rule that matches and gives a value that fits wins. The files are read in the order of
`_TABLES`, and a rule has these keys:

when    the last words of the property's name, as a regular expression
of      only for nodes of these families or kinds, or whose class name ends so
unless  not believable for those
form    the datatype that suits, if the input names none; "anyURI" stands for an IRI as well
say     templates for a literal
iri     templates for an IRI
range   everyday lowest and highest number, in `unit` if there is one, with `places` decimals
share   the range is a percentage, which may also be written as a fraction of 1
phase   where in a node's life a date falls
vague   the name says little, so values that the description offers come first
guess   a last resort: an optional value is left out rather than written by this rule
prose   the value is a sentence or more
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from ...rdf.terms import Term, words
from ...rdf.vocabulary import RDF, XSD
from .phrases import ending, head_last
from .value_spec import ValueSpec

_FORM = re.compile(r"\{(?:given|family|email|phone|street|postcode|interval|uuid|digest|position\.\w+)\}")
_ADDRESS = re.compile(r"\b(?:url|uri|iri|link|page|web ?site|web resource)\b")
_TABLES = ("naming", "dates", "contact", "codes", "catalogue", "domains", "quantities", "general")


@dataclass(frozen=True, eq=False)
class ValueRule:
    when: re.Pattern[str]
    form: str
    of: re.Pattern[str] | None = None
    unless: re.Pattern[str] | None = None
    say: tuple[str, ...] = ()
    iri: tuple[str, ...] = ()
    range: tuple[float, float] | None = None
    unit: str = ""
    places: int = 1
    share: bool = False
    phase: str = ""
    vague: bool = False
    guess: bool = False
    prose: bool = False

    def suits(self, descriptors: tuple[str, ...]) -> bool:
        return self.of is None or any(self.of.search(descriptor) for descriptor in descriptors)

    def is_unfit(self, descriptors: tuple[str, ...]) -> bool:
        return self.unless is not None and any(map(self.unless.search, descriptors[:2]))

    def is_sure(self, spec: ValueSpec, descriptors: tuple[str, ...]) -> bool:
        """Whether there is reason to think that the rule's values are what the property means on such a node."""
        if self.guess or not self.suits(descriptors) or self.is_unfit(descriptors):
            return False
        # A vague name gives way to a definition that does not bear it out.
        said = (head_last(spec.defined_as), spec.defined_as.partition(" of ")[0])
        if not (self.vague and spec.defined_as) or any(map(self.when.search, said)):
            return True
        heads = (head_last(name).rpartition(" ")[2] for name in (spec.name, *spec.synonyms))
        return any(re.search(rf"\b{re.escape(head[:5])}", spec.description.lower()) for head in heads)


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__ or "") / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def all_rules() -> tuple[ValueRule, ...]:
    return tuple(_rule(entry) for name in _TABLES for entry in table(f"rules-{name}")["rules"])


def _rule(entry: dict[str, Any]) -> ValueRule:
    fields: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
    fields |= {key: ending(entry[key]) for key in ("when", "of", "unless") if key in entry}
    if "range" in entry:
        fields.setdefault("form", "integer" if entry.get("places") == 0 else "decimal")
    fields.setdefault(
        "form", "date" if "phase" in entry else "string" if "say" in entry or "prose" in entry else "anyURI"
    )
    return ValueRule(**fields)


def rules_for(spec: ValueSpec) -> tuple[ValueRule, ...]:
    """The rules for a property, best first: by its own names, then by those above it, then by its definition."""
    if spec.meaning:
        return rules_ending(spec.meaning)
    is_text = spec.datatype in (XSD.string, RDF.langString)
    return _matching(spec.name, spec.predicate, spec.synonyms, spec.broader, spec.defined_as, is_text)


@lru_cache(maxsize=1 << 14)
def _matching(
    name: str, predicate: Term, synonyms: tuple[str, ...], broader: tuple[str, ...], defined_as: str, is_text: bool
) -> tuple[ValueRule, ...]:
    own = _in_table_order((name, words(predicate), *synonyms))
    if any(_is_firm(rule) and rule.of is None for rule in own):
        return own
    above = [rule for other in broader for rule in rules_ending(head_last(other))]
    defined = [rule for rule in rules_ending(head_last(defined_as)) if _tells_only_form(rule, defined_as, is_text)]
    if " " not in name:
        # An identifier with a name of its own, such as "pmid", has a format of its own too.
        above = [_as_guess(rule) if rule.vague else rule for rule in above]
    # A code under "uuid" is unique, but has the format of its own scheme.
    above = [_as_guess(rule) if rule.say == ("{uuid}",) else rule for rule in above]
    sure = (rule for rule in own if not rule.guess)
    ordered = (*filter(_is_firm, own), *filter(_is_firm, above), *sure, *filter(_is_firm, defined), *(own or above))
    return tuple(dict.fromkeys((*ordered, *(rule for rule in defined if rule.guess))))


@cache
def _as_guess(rule: ValueRule) -> ValueRule:
    return replace(rule, guess=True)


def _is_firm(rule: ValueRule) -> bool:
    return not (rule.vague or rule.guess)


def _tells_only_form(rule: ValueRule, defined_as: str, is_text: bool) -> bool:
    """A definition often starts with what the value concerns, so it is trusted for a form, but not for words."""
    if rule.say:
        return rule.prose or all(map(_FORM.fullmatch, rule.say))
    if rule.iri:
        return bool(_ADDRESS.search(defined_as))
    return rule.prose or (_is_firm(rule) and not (is_text and rule.range))


def _in_table_order(names: Iterable[str]) -> tuple[ValueRule, ...]:
    phrases = {head_last(name) for name in names} - {""}
    if len(phrases) == 1:
        return rules_ending(phrases.pop())
    matched = {rule for phrase in phrases for rule in rules_ending(phrase)}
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
