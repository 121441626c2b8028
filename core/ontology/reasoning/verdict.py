"""The reasoner's input and results: a task, justifications, and what was left unchecked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, Triple
from ...rdf.vocabulary import OWL, RDFS, Namespace
from .axioms import Expression

SWRL = Namespace("http://www.w3.org/2003/11/swrl#")
MOST_CONFLICTS = 300  # that are looked for
_MOST_SPELT = 20
_DECLARATIONS = ("Class", "ObjectProperty", "DatatypeProperty", "AnnotationProperty", "NamedIndividual", "Ontology")
_HARMLESS = {OWL[name] for name in (*_DECLARATIONS, "Thing", "imports", "versionInfo", "versionIRI", "deprecated")}


@dataclass(frozen=True)
class ReasoningTask:
    ontology: list[Triple]
    data: Sequence[Triple]
    prefixes: Prefixes
    classes: Collection[Term] | None = ()  # whose satisfiability is asked; None for all
    explain: int = 0  # how many unsatisfiable classes get a justification

    @property
    def size(self) -> int:
        return len(self.ontology) + len(self.data)

    @property
    def may_clash(self) -> bool:
        """Without OWL, rules or ranges, anything is consistent, and no reasoner has to be started."""
        return _may_clash(self.ontology) or _may_clash(self.data)

    @property
    def subject(self) -> str:
        return "consistency with the ontology" if self.classes == () else "the satisfiability of the classes"


def _may_clash(triples: Sequence[Triple]) -> bool:
    terms = {p for _, p, _ in triples} | {o for o in {o for _, _, o in triples} if o in OWL}
    return any(term in OWL or term in SWRL or term == RDFS.range for term in terms - _HARMLESS)


@dataclass(frozen=True)
class Justification:
    """Axioms that contradict each other, or that leave a class without instances."""

    axioms: tuple[str, ...]  # in words, with prefixes
    triples: tuple[Triple, ...]  # the main triple of each, as in the input

    def __str__(self) -> str:
        more = [f"and {len(self.axioms) - _MOST_SPELT:,} more"] if len(self.axioms) > _MOST_SPELT else []
        return "; ".join([*self.axioms[:_MOST_SPELT], *more])


@dataclass(frozen=True)
class Consistency:
    conflicts: tuple[Justification, ...] = ()  # each uses some of the data
    ontology_conflicts: tuple[Justification, ...] = ()  # the ontology alone is inconsistent
    unsatisfiable: dict[Term, Justification | None] = field(default_factory=dict)
    unchecked: tuple[str, ...] = ()  # why the absence of a conflict proves less than it should
    is_cut_short: bool = False  # time ran out or the reasoner failed, so a like question is not worth asking


class Membership(NamedTuple):
    """That an individual, or every instance of a class, is in a class expression."""

    subject: Term
    is_class: bool
    expression: Expression


@dataclass(frozen=True)
class EntailmentTask:
    triples: Sequence[Triple]
    asked: Sequence[Membership]

    @property
    def size(self) -> int:
        return len(self.triples)


@dataclass(frozen=True)
class Entailed:
    """A proof is the main triples of its axioms. What has none does not follow, unless `unchecked` says why."""

    proofs: dict[Membership, tuple[Triple, ...]] = field(default_factory=dict)
    empty: dict[Term, tuple[Triple, ...]] = field(default_factory=dict)  # the unsatisfiable classes among the subjects
    set_aside: tuple[Triple, ...] = ()  # what the reasoner went on without, because the triples contradict each other
    unchecked: tuple[str, ...] = ()
    is_cut_short: bool = False  # time ran out or the reasoner failed
