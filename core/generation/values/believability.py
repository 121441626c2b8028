"""Whether a property can get a value that says something, found out by trying to write one."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from random import Random

from .datatype_choice import targets
from .entity_name import has_designation, identify
from .entity_profile import EntityProfile, names_itself
from .kinds import descriptors_of, kind_of
from .lexical_forms import fit
from .locales import Locale
from .natural_values import believable_proposals
from .regexes import is_format
from .rules import rules_for
from .value_spec import Subject, ValueSpec


class Believability:
    def __init__(self) -> None:
        self._locale = Locale("en_US")
        self._identify = cache(lambda subject: identify(subject, 0, self._locale))
        self._known: dict[Hashable, bool] = {}

    def holds(self, spec: ValueSpec, classes: tuple[str, ...]) -> bool:
        """The answer is the same for every seed and locale, and for any links that the node may get."""
        descriptors = descriptors_of(classes)
        rules = tuple(rule for rule in rules_for(spec) if rule.suits(descriptors))
        if rules and rules[0].is_unfit(descriptors):
            return False
        is_own_name = any("{named}" in rule.say for rule in rules) and names_itself(spec, classes)
        key = (spec, rules, kind_of(classes), is_own_name, has_designation(classes))
        if key not in self._known:
            self._known[key] = self._try(replace(spec, index=0), classes)
        return self._known[key]

    def _try(self, spec: ValueSpec, classes: tuple[str, ...]) -> bool:
        if any(is_format(pattern) for pattern, _ in spec.patterns):
            return True
        facts = EntityProfile(Subject("", classes), [spec], self._identify, self._locale, Random(0))
        target = targets(spec)[0]
        return any(fit(lexical, spec, target, tag) for lexical, tag in believable_proposals(spec, target, facts))
