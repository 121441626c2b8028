"""Decide consistency and the satisfiability of classes, and explain each failure by a minimal set of axioms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_iri
from .axioms import ASSERTIONS, NOTHING, THING, Axiom, signature
from .classes_to_test import UndecidedClasses
from .data_ranges import BUILT_IN
from .functional_syntax import FunctionalDocument
from .modules import module
from .reading import read_axioms
from .refutation import ConflictFinder, FallbackReasoner, beyond_fallback, expressions_in, full_search, prepared
from .tableau import TableauOutcome
from .verdict import MOST_CONFLICTS, Consistency, Justification, ReasoningTask
from .wording import demand_in_words, in_words

_MOST_SET_ASIDE = 25
_GAVE_UP = "the reasoner could not decide {}"


def answers(question: ReasoningTask, backend: FallbackReasoner) -> Iterator[Consistency]:
    """Ever fuller answers, so that what is found outlives a time limit. The last one is the whole answer."""
    return _Check(question, backend).answers()


class _Check:
    def __init__(self, question: ReasoningTask, backend: FallbackReasoner) -> None:
        self._question, self._backend = question, backend
        self._graph = Graph(question.ontology)
        self._data = {triple for triple in question.data if self._graph.add(*triple)}
        self._axioms = read_axioms(self._graph)
        self._conflicts = ConflictFinder(backend, self._data)
        self._found = Consistency()
        self._most_tested: int | None = None  # classes in one model, once a search with more has given up

    def answers(self) -> Iterator[Consistency]:
        yield from self._consistency()
        if self._question.classes != () and len(self._found.ontology_conflicts) < _MOST_SET_ASIDE:
            yield from self._classes()
        yield self._found

    def _consistency(self) -> Iterator[Consistency]:
        while len(self._found.ontology_conflicts) < _MOST_SET_ASIDE:
            axioms = prepared(self._axioms)
            cores, outcome, fallback = self._conflicts.cores(axioms, MOST_CONFLICTS)
            set_aside: set[Triple] = set()
            conflicts: dict[Justification, None] = {}
            for core in cores:
                if any(axiom.triple in self._data for axiom in core):
                    conflicts[self._justification(core)] = None
                    if len(conflicts) == 1:
                        yield replace(self._found, conflicts=tuple(conflicts))
                elif set_aside.isdisjoint(axiom.triple for axiom in core):
                    set_aside.add(self._set_aside(core))
                    yield self._found
            if not set_aside:
                self._found = replace(self._found, conflicts=tuple(conflicts))
                if fallback is not None and not conflicts:
                    self._note_fallback(axioms, fallback, "consistency with the ontology")
                return self._note_omissions(axioms, outcome)
            self._axioms = [axiom for axiom in self._axioms if axiom.triple not in set_aside]

    def _set_aside(self, core: list[Axiom]) -> Triple:
        """Record that the ontology contradicts itself, and choose an axiom to go on without: a fact, if any."""
        found, justification = self._found, self._justification(core)
        if not found.ontology_conflicts:
            self._note(f"the ontology is inconsistent on its own ({justification})")
        self._found = replace(self._found, ontology_conflicts=(*found.ontology_conflicts, justification))
        stated = [axiom for axiom in core if axiom.triple != BUILT_IN]
        return max(stated, key=lambda axiom: axiom.kind in ASSERTIONS).triple

    def _classes(self) -> Iterator[Consistency]:
        asked = self._question.classes
        classes = _named_classes(self._axioms) if asked is None else sorted(asked)
        self._axioms = [axiom for axiom in module([*self._axioms, *map(_probe, classes)]) if not _probed([axiom])]
        used = {term for axiom in self._axioms for term in signature(axiom)}
        # A class that the module does not name can hold of everything.
        undecided = UndecidedClasses(self._axioms, (cls for cls in classes if cls in used))
        while undecided.classes:
            if not self._test(undecided):
                undecided.empty += self._classify(list(undecided.classes))
                undecided.classes.clear()
            self._found = replace(self._found, unsatisfiable=dict.fromkeys(sorted(undecided.empty)))
            yield self._found
        roots = undecided.topmost_empty()
        ordered = sorted(undecided.empty, key=lambda cls: (cls not in roots, undecided.rank[cls]))
        for cls in ordered[: self._question.explain]:
            core = next(self._conflicts.cores(prepared([*self._axioms, _probe(cls)]), 1)[0], None)
            explained = {cls: self._justification(core) if core else None}
            self._found = replace(self._found, unsatisfiable=self._found.unsatisfiable | explained)
            yield self._found

    def _test(self, undecided: UndecidedClasses) -> bool:
        """Give some classes an instance, all in one model, and say whether that settled any.

        Those that clash only with each other wait for another turn.
        """
        batch, before = dict.fromkeys(undecided.next_to_test()[: self._most_tested]), len(undecided.classes)
        while batch:
            axioms = prepared([*undecided.axioms, *map(_probe, batch)])
            outcome, size = full_search(axioms, len(batch) + MOST_CONFLICTS), len(batch)
            self._note_omissions(axioms, outcome)
            for core in outcome.cores:
                probed = _probed(core if len(_probed(core)) == 1 else self._conflicts.minimal(core))
                if len(probed) == 1:
                    undecided.settle(probed[0], is_satisfiable=False)
                if probed and all(cls in batch for cls in probed):
                    del batch[probed[-1]]
            if outcome.is_complete and not outcome.cores:
                for cls in batch:
                    undecided.settle(cls, is_satisfiable=True)
            if len(batch) == size:
                if outcome.is_complete or size == 1:
                    break
                self._most_tested = size // 8 + 1
                batch = dict.fromkeys(list(batch)[: self._most_tested])
        return len(undecided.classes) < before

    def _classify(self, classes: list[Term]) -> list[Term]:
        axioms = prepared([*self._axioms, *map(_probe, classes)])
        document = FunctionalDocument(axiom for axiom in axioms if not _probed([axiom]))
        names = {cls: document.class_iri(cls) for cls in classes}
        empty, is_complete = self._backend.unsatisfiable(document.text())
        self._note_fallback(axioms, is_complete, "the satisfiability of the classes")
        return [cls for cls, name in names.items() if name in empty]

    def _justification(self, core: list[Axiom]) -> Justification:
        stated = {axiom.triple: axiom for axiom in core if axiom.triple != BUILT_IN}
        ordered = sorted(stated.values(), key=lambda axiom: axiom.kind not in ASSERTIONS)
        spelt = tuple(in_words(axiom, self._graph, self._question.prefixes) for axiom in ordered)
        return Justification(spelt, tuple(axiom.triple for axiom in ordered))

    def _note_fallback(self, axioms: list[Axiom], is_complete: bool, subject: str) -> None:
        if not is_complete:
            self._note(_GAVE_UP.format(subject))
        elif ignored := beyond_fallback(axioms):
            self._note(_GAVE_UP.format(f"{subject} under its {ignored}"))

    def _note_omissions(self, axioms: list[Axiom], outcome: TableauOutcome) -> None:
        for axiom in (*(axiom for axiom in axioms if axiom.kind == "unread"), *outcome.unapplied):
            why = axiom.parts[0] if axiom.kind == "unread" else "an unknown built-in or an unbound variable"
            self._note(f"the reasoner left out an axiom with {why} ({self._justification([axiom])})")
        for demand in outcome.doubtful_values:
            self._note(_GAVE_UP.format(demand_in_words(demand, self._question.prefixes)))

    def _note(self, reason: str) -> None:
        if reason not in self._found.unchecked:
            self._found = replace(self._found, unchecked=(*self._found.unchecked, reason))


def _named_classes(axioms: Sequence[Axiom]) -> list[Term]:
    found = (
        *expressions_in(axioms),
        *(term for axiom in axioms if axiom.kind == "unread" for term in signature(axiom)),
    )
    return sorted({cls for cls in found if isinstance(cls, str) and is_iri(cls)} - {THING, NOTHING})


def _probe(cls: Term) -> Axiom:
    """Says that a class has an instance."""
    return Axiom("type", (f"?{cls}", cls), BUILT_IN)


def _probed(axioms: Iterable[Axiom]) -> list[Term]:
    return [axiom.parts[1] for axiom in axioms if axiom.kind == "type" and axiom.triple == BUILT_IN]
