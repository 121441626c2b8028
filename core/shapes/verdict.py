"""What a validation found, as plain strings that survive a checkpoint."""

from dataclasses import dataclass

from ..rdf.terms import Term
from ..rdf.vocabulary import SH


@dataclass(frozen=True)
class Violation:
    """One validation result, of any severity."""

    focus: Term
    path: str | None  # SPARQL path syntax with full IRIs, so a plain predicate is its term
    value: Term | None
    component: Term
    shape: Term
    root: Term  # the nearest named shape, else the targeted one
    severity: Term
    message: str = ""  # the author's
    query: str = ""  # the SPARQL that fired, with its prefixes declared
    problem: str = ""
    root_name: str = ""  # readable even when the root is a blank node


@dataclass(frozen=True)
class Verdict:
    violations: tuple[Violation, ...]
    focus_count: int
    unchecked: tuple[str, ...] = ()  # why the verdict covers less than the shapes demand

    @property
    def conforms(self) -> bool:
        """Whether what was checked holds. Warnings pass, and data that no shape looked at does not."""
        return self.focus_count > 0 and all(found.severity != SH.Violation for found in self.violations)
