"""Decide which memberships follow from some triples, and from which axioms.

Many are denied at once. A model then shows that none of them follows, and a clash that needs just one denial proves
that membership. Denials that clash only with each other wait for another turn.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple
from .axioms import ASSERTIONS, NOTHING, Axiom
from .data_ranges import BUILT_IN
from .reading import read_axioms
from .refutation import ConflictFinder, FallbackReasoner, beyond_fallback, full_search, prepared
from .tableau import TableauOutcome
from .verdict import MOST_CONFLICTS, Entailed, EntailmentTask, Membership

_MOST_SET_ASIDE = 25


def entailments(task: EntailmentTask, backend: FallbackReasoner) -> Iterator[Entailed]:
    """Ever fuller results, so that what is found outlives a time limit. The last one is the whole result."""
    return _Prover(task, backend).results()


class _Prover:
    def __init__(self, task: EntailmentTask, backend: FallbackReasoner) -> None:
        self._asked, self._conflicts = task.asked, ConflictFinder(backend)
        self._axioms = read_axioms(Graph(task.triples))
        self._undecided: dict[Membership, None] = {}
        self._cores: dict[Membership, list[Axiom]] = {}
        self._most_tested: int | None = None  # in one model, once a search with more has given up
        self._found = Entailed()

    def results(self) -> Iterator[Entailed]:
        yield from self._decide(self._asked)
        # A class that can have no instance is under every class, which is not what was asked.
        yield from self._decide(_emptiness(one.subject) for one in list(self._cores) if one.is_class)
        self._cores = {one: self._conflicts.minimal(core) for one, core in self._cores.items()}
        yield self._result()

    def _decide(self, asked: Iterable[Membership]) -> Iterator[Entailed]:
        self._undecided = dict.fromkeys(one for one in asked if one not in self._cores)
        while self._undecided:
            batch = list(self._undecided)[: self._most_tested]
            while batch := self._test(batch):
                yield self._result()
            if len(self._found.set_aside) >= _MOST_SET_ASIDE:
                self._undecided.clear()
                self._note("the graph contradicts itself in too many places for the reasoner")
            yield self._result()

    def _test(self, batch: list[Membership]) -> list[Membership]:
        """Search once with all of a batch denied, and return the part of it to search with next."""
        probes = {probe: one for one in batch for probe in _denial(one)}
        axioms = prepared([*self._axioms, *probes])
        if len(batch) > 1:
            outcome = full_search(axioms, len(batch) + MOST_CONFLICTS)
            cores, fallback = outcome.cores, None
        else:
            found, outcome, fallback = self._conflicts.cores(axioms, 1)
            cores = list(found)
        if cores:
            waiting = {one for core in cores for one in self._learn(core, probes)}
            rest = [one for one in batch if one in self._undecided and one not in waiting]
            is_stuck = not rest and all(one in self._undecided for one in batch)
            return [] if len(self._found.set_aside) >= _MOST_SET_ASIDE else batch[:1] if is_stuck else rest
        if not outcome.is_complete and len(batch) > 1:
            self._most_tested = len(batch) // 8 + 1 if len(batch) > 2 else 1
            return batch[: self._most_tested]
        self._note_doubts(axioms, outcome, fallback)
        for one in batch:
            del self._undecided[one]
        return []

    def _learn(self, core: list[Axiom], probes: dict[Axiom, Membership]) -> list[Membership]:
        """Record what a clash proves. If it needs several denials, return one of them to put off."""
        if len(_denied(core, probes)) > 1:
            core = self._conflicts.minimal(core)
        denied = _denied(core, probes)
        if len(denied) > 1:
            return denied[-1:]
        if not denied:
            self._set_aside(self._conflicts.minimal(core))
        elif denied[0].expression == NOTHING:
            self._cores.setdefault(denied[0], core)
            self._undecided = {one: None for one in self._undecided if one[:2] != denied[0][:2]}
        else:
            self._cores.setdefault(denied[0], core)
            self._undecided.pop(denied[0], None)
        return []

    def _set_aside(self, core: list[Axiom]) -> None:
        """Everything follows from a contradiction, so go on without one of its axioms: a fact, if it has one."""
        stated = [axiom for axiom in core if axiom.triple != BUILT_IN]
        if all(axiom.triple not in self._found.set_aside for axiom in stated):
            triple = max(stated, key=lambda axiom: axiom.kind in ASSERTIONS).triple
            self._axioms = [axiom for axiom in self._axioms if axiom.triple != triple]
            self._found = replace(self._found, set_aside=(*self._found.set_aside, triple))

    def _note_doubts(self, axioms: list[Axiom], outcome: TableauOutcome, fallback: bool | None) -> None:
        if fallback is False or (fallback and beyond_fallback(axioms)) or outcome.doubtful_values:
            self._note("the reasoner could not decide every case")
        for axiom in axioms:
            if axiom.kind == "unread":
                self._note(f"the reasoner left out an axiom with {axiom.parts[0]}")
        if outcome.unapplied:
            self._note("the reasoner left out a rule with an unknown built-in or an unbound variable")

    def _note(self, reason: str) -> None:
        if reason not in self._found.unchecked:
            self._found = replace(self._found, unchecked=(*self._found.unchecked, reason))

    def _result(self) -> Entailed:
        proofs = {one: _stated(core) for one, core in self._cores.items()}
        empty = {one.subject: proof for one, proof in proofs.items() if one.expression == NOTHING}
        proofs = {one: proof for one, proof in proofs.items() if one.subject not in empty}
        return replace(self._found, proofs=proofs, empty=empty)


def _emptiness(cls: Term) -> Membership:
    return Membership(cls, True, NOTHING)


def _denial(one: Membership) -> list[Axiom]:
    """Axioms that say that the individual, or some instance of the class, is outside the expression."""
    node = f"?{one.subject}" if one.is_class else one.subject
    outside = [] if one.expression == NOTHING else [Axiom("type", (node, ("not", one.expression)), BUILT_IN)]
    return [Axiom("type", (node, one.subject), BUILT_IN), *outside] if one.is_class else outside


def _denied(core: list[Axiom], probes: dict[Axiom, Membership]) -> list[Membership]:
    """The memberships whose denials a clash needs. Where it needs only that a class has an instance, its emptiness."""
    used = [(axiom, probes[axiom]) for axiom in core if axiom.triple == BUILT_IN and axiom in probes]
    outside = [one for axiom, one in used if not isinstance(axiom.parts[1], str)]
    others = [one for _, one in used if all(one[:2] != other[:2] for other in outside)]
    return [_emptiness(others[0].subject)] if len(others) == 1 and not outside else [*others, *outside]


def _stated(core: list[Axiom]) -> tuple[Triple, ...]:
    """The facts about individuals come first."""
    ordered = sorted(core, key=lambda axiom: axiom.kind not in ASSERTIONS)
    return tuple(dict.fromkeys(axiom.triple for axiom in ordered if axiom.triple != BUILT_IN))
