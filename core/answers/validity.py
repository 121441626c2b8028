"""Whether the data that is asked about is valid, and why not."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import InputError
from ..ontology.declarations import declared_classes, declared_properties
from ..rdf.document import Document, Loaded
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from ..rdf.vocabulary import RDF, SH
from ..shapes.draft_graph import DraftGraph
from ..shapes.verdict import Verdict
from ..text.stop_words import word_set

_MOST_FINDINGS, _MOST_NODES = 60, 200
_GOOD, _BAD = r"valid|validates?|conforms?|conformant", r"invalid|non-?conformant|violates?|violations?"
_VALIDITY = re.compile(rf"(?i)\b(?:({_GOOD})|{_BAD})\b")
_FAULTS, _INCONSISTENCY = word_set("wrong error errors problem problems"), word_set("inconsistent contradictions")
_THE_DATA = word_set("data dataset graph file files store shapes shacl")
_ABOUT_ALL_DATA = _THE_DATA | word_set(
    "a against and any anything are do does have has if in is isn it its my not of ontology our s t "
    "the there these this to what why with"
)
_NEGATION = re.compile(r"(?i)\b(?:not|no|never|without|fails?)\b(?!\s*,)|n['’]t\b")


@dataclass(frozen=True)
class Validity:
    verdict: Verdict
    report: str  # as `owlsmith validate` prints it
    is_inconsistent: bool = False

    @property
    def valid(self) -> bool | None:
        """None where nothing was found wrong, but not everything, or nothing at all, was checked."""
        if self.is_inconsistent or (self.verdict.focus_count and not self.verdict.conforms):
            return False
        return None if self.verdict.unchecked or not self.verdict.focus_count else True

    @property
    def findings(self) -> list[str]:
        """The lines of the report, or its first ones and its last."""
        lines = [line for line in self.report.split("\n") if line]
        return lines if len(lines) <= _MOST_FINDINGS else [*lines[:_MOST_FINDINGS], "...", lines[-1]]

    @property
    def nodes(self) -> list[Term]:
        return list(dict.fromkeys(found.focus for found in self.verdict.violations))[:_MOST_NODES]


class AskedGraph(DraftGraph):
    """The asserted triples, for the triplestore tools to read. `check` is called when a verdict is first wanted."""

    def __init__(self, data: Graph, namespaces: Mapping[str, str], check: Callable[[], Validity]) -> None:
        super().__init__(data, namespaces)
        self._check = check

    @cached_property
    def validity(self) -> Validity:
        return self._check()

    def change(self, removed: Sequence[Triple], added: Sequence[Triple]) -> tuple[int, int]:
        raise InputError("a question does not change the graph.")

    def validate(self) -> Verdict:
        return self.validity.verdict

    def report(self) -> str:
        return self.validity.report


def by_role(loaded: Loaded) -> tuple[list[Document], list[Document], list[Document]]:
    """The files that hold the data, the ontology and the shapes. If none is data alone, each is the data too."""
    shapes = [document for document in loaded.documents if _has_shapes(document.graph)]
    ontologies = [d for d in loaded.documents if declared_classes(d.graph) or declared_properties(d.graph)]
    data = [document for document in loaded.roots if not any(document is other for other in (*shapes, *ontologies))]
    return data or list(loaded.roots), ontologies, shapes


def _has_shapes(graph: Graph) -> bool:
    predicates = (SH.targetClass, SH.targetNode, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target, SH.property)
    return any(predicate in graph.all_predicates() for predicate in predicates) or bool(
        graph.subjects(RDF.type, SH.NodeShape)
    )


def asks_for_validity(question: str) -> bool:
    """Whether a question asks if all of the data is valid, and nothing else.

    >>> asks_for_validity("Is my data valid, and if not, why not?"), asks_for_validity("Is the permit valid?")
    (True, False)
    """
    words = _words(question)
    others = {word for word in words - _FAULTS if not _VALIDITY.fullmatch(word)}
    return others != words and others <= _ABOUT_ALL_DATA and not others.isdisjoint(_THE_DATA)


def asked_consistency(question: str) -> bool | None:
    """True if a question asks whether the whole graph is consistent, False if whether it is inconsistent.

    >>> [asked_consistency(f"Is {it}?") for it in ("the ontology consistent", "my data inconsistent", "Owl consistent")]
    [True, False, None]
    """
    words = _words(question)
    others = words - _INCONSISTENCY - {"consistent"}
    if others == words or not others <= _ABOUT_ALL_DATA or others.isdisjoint({*_THE_DATA, "ontology"}):
        return None
    return "consistent" in words


def _words(question: str) -> set[str]:
    return set(re.findall(r"\w+", question.lower()))


def stated_validity(text: str) -> bool | None:
    """Whether a text first speaks of the data as valid or as not valid, if it does either.

    >>> [stated_validity(text) for text in ("Yes, it conforms.", "No, it isn't valid.", "No violations.", "Ada")]
    [True, False, True, None]
    """
    if not (found := _VALIDITY.search(text)):
        return None
    clause = re.split(r"[.,:;!]", text[: found.start()])[-1]
    return bool(found[1]) != bool(_NEGATION.search(clause))
