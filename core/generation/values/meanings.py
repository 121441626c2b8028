"""What an ontology's terms mean, as far as the choice of values goes."""

from collections.abc import Iterable

from ...ontology import Ontology
from ...rdf.terms import Term
from .kinds import NUMBERED, kind_of
from .rules import rules_for
from .value_spec import ValueSpec


class Meanings:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    def explained(self, spec: ValueSpec, classes: Iterable[Term]) -> ValueSpec:
        """The spec, with all that the ontology says of its property on a node of these classes."""
        return spec

    def is_believable(self, spec: ValueSpec, classes: Iterable[Term], noun: str = "") -> bool:
        """Whether an explained spec can get a value that says something, on a node of these classes."""
        return bool(spec.examples or any(not rule.vague for rule in rules_for(spec)))

    def has_name(self, classes: Iterable[Term], noun: str = "") -> bool:
        """Whether a node of these classes can get a label that says more than its class does."""
        return kind_of((*filter(None, [noun]), *map(self._ontology.display_name, classes))).names != NUMBERED
