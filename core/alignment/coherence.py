"""Finding the sets of matches that make the merge inconsistent, or a class newly unsatisfiable.

The reasoner is given the matches that would be kept. Each justification that it returns names a set that cannot be
kept whole. The matches are then chosen again around all known sets, until the reasoner finds no new one. So a match
is only ever left out because of matches that stay.

A match that is only probable is checked as the axiom that it would be, so that accepting it can add no fault.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from ..ontology.declarations import declared_classes
from ..ontology.reasoning.verdict import Consistency, Justification
from ..rdf.terms import Term, Triple, local_name, text
from ..text.english import counted
from .bridge_axioms import axiom
from .coherence_status import Coherence
from .conflicts import ConflictSet
from .entities import label_in_either
from .outputs import Sides
from .relations import EXACT
from .rulings import Key

# Takes the triples, and the classes to look at if not all of them.
Check = Callable[[list[Triple], Collection[Term] | None], Consistency]
Cause = Literal["the ontologies", "accepted matches", "unknown"]

_NAME = re.compile(r"<[^\s<>]+>|[\w.-]*:[\w.-]*\w")
_MOST_AXIOMS = 30
_MANY = 10  # inconsistencies


def find_clashes(
    sides: Sides,
    choose: Callable[[Sequence[ConflictSet]], list[Key]],
    held: Collection[Key],
    check: Check,
    known: Sequence[ConflictSet] = (),
) -> tuple[list[ConflictSet], Coherence]:
    """The sets of matches that cannot be kept together, and the verdict on the merge that is left.

    `choose` gives the matches to keep, given the sets found so far. It always keeps those that are `held`.
    `known` are the sets that an earlier search found.
    """
    search, kept = _Search(sides, check, known), choose(known)
    found = search.check(kept)
    while found.ontology_conflicts or found.unsatisfiable:
        if search.record_unavoidable(found, held):
            if search.is_explained(found):
                break
        elif search.learn(found, kept):
            kept = choose(search.clashes)
        else:
            search.note(found, "unknown")
            break
        found = search.check(kept)
    return search.clashes, search.coherence(found.unchecked)


class _Search:
    def __init__(self, sides: Sides, check: Check, known: Sequence[ConflictSet]) -> None:
        self._sides, self._check = sides, check
        self._label = partial(label_in_either, sides.source, sides.target)
        self._stated = [triple for document in sides.documents for triple in document.graph]
        # One axiom of each inconsistency that stays, without which the rest can still be checked.
        self._set_aside: set[Triple] = set()
        self._recorded: set[Justification] = set()
        # The classes that were also checked without the matches, or None before the first such check.
        self._examined: set[Term] | None = None
        self.clashes = [*known]
        self.inconsistencies: list[dict[str, Any]] = []
        self.unsatisfiable: dict[Term, dict[str, Any]] = {}

    def check(self, matches: Iterable[Key], classes: Iterable[Term] | None = None) -> Consistency:
        """Classes that are known to stay unsatisfiable are not asked about again."""
        triples = [t for t in (*self._stated, *self._axioms(matches)) if t not in self._set_aside]
        if classes is None and self.unsatisfiable:
            declared = (declared_classes(document.graph) for document in self._sides.documents)
            classes = set(self._examined or ()).union(*declared)
        return self._check(triples, None if classes is None else sorted({*classes}.difference(self.unsatisfiable)))

    def is_explained(self, found: Consistency) -> bool:
        """Whether all its faults are recorded. After many inconsistencies the reasoner stops, so more may be behind."""
        conflicts = found.ontology_conflicts
        are_known = len(conflicts) < _MANY and self._recorded.issuperset(conflicts)
        return are_known and found.unsatisfiable.keys() <= self.unsatisfiable.keys()

    def record_unavoidable(self, found: Consistency, held: Collection[Key]) -> bool:
        """Record those faults that no withdrawal would remove, and say whether there were any."""
        before = len(self.inconsistencies), len(self.unsatisfiable)
        suspects = found.unsatisfiable.keys() - (self._examined or ())
        if suspects or self._examined is None:
            self._examined = suspects.union(self._examined or ())
            self._note_faults([], suspects, "the ontologies")
            if held:
                self._note_faults(held, suspects, "accepted matches")
        return (len(self.inconsistencies), len(self.unsatisfiable)) != before

    def _note_faults(self, matches: Collection[Key], classes: Collection[Term], cause: Cause) -> None:
        axioms = self._axioms(matches)
        while True:
            found = self.check(matches, classes)
            self.learn(found, matches)
            self.note(found, cause)
            if not found.ontology_conflicts:
                return
            uses = Counter(triple for conflict in found.ontology_conflicts for triple in conflict.triples)
            for conflict in found.ontology_conflicts:
                # Facts come first in a justification. To go on without one hides least, unless there are many.
                preferred = (t for t in conflict.triples if t in axioms or uses[t] >= _MANY)
                self._set_aside.add(next(preferred, conflict.triples[0]))

    def note(self, found: Consistency, cause: Cause) -> None:
        self._recorded.update(found.ontology_conflicts)
        self.inconsistencies += ({"cause": cause, "axioms": self._readable(j)} for j in found.ontology_conflicts)
        for cls, why in found.unsatisfiable.items():
            about = {"class": text(cls), "label": self._label(cls), "cause": cause}
            self.unsatisfiable.setdefault(cls, about | {"axioms": self._readable(why) if why else []})

    def learn(self, found: Consistency, matches: Iterable[Key]) -> bool:
        """Add a clash for each justification that has matches in it, and say whether one was new."""
        axioms, known = self._axioms(matches), {clash.matches for clash in self.clashes}
        faults = [*((None, why) for why in found.ontology_conflicts), *found.unsatisfiable.items()]
        before = len(known)
        for cls, why in faults:
            blamed = frozenset(axioms[triple] for triple in why.triples if triple in axioms) if why else None
            if why and blamed and blamed not in known and cls not in self.unsatisfiable:
                known.add(blamed)
                self.clashes.append(ConflictSet(blamed, cls and self._label(cls), tuple(self._readable(why))))
        return len(known) > before

    def coherence(self, reasons: Iterable[str]) -> Coherence:
        unchecked = [*reasons]
        if missing := {lost.iri for side in self._sides.loaded for lost in side.missing}:
            unchecked.append(f"the reasoner lacked the axioms of {counted(len(missing), 'missing import')}")
        if self.inconsistencies or self.unsatisfiable:
            status = "inconsistent" if self.inconsistencies else "unsatisfiable classes"
        else:
            status = "not fully checked" if unchecked else "coherent"
        explained_first = sorted(self.unsatisfiable.values(), key=lambda fault: not fault["axioms"])
        return Coherence(
            status=status, unchecked=unchecked, inconsistencies=self.inconsistencies, unsatisfiable=explained_first
        )

    def _axioms(self, matches: Iterable[Key]) -> Mapping[Triple, Key]:
        """A match that an ontology states already adds nothing, and so is never to blame."""
        source, target, documents = self._sides.source, self._sides.target, self._sides.documents
        axioms = {
            axiom(source, target, s, o, relation): (s, relation, o) for s, relation, o in sorted(matches) if s != o
        }
        return {
            (s, p, o): match
            for (s, p, o), match in axioms.items()
            if not any((s, p, o) in d.graph or (match[1] == EXACT and (o, p, s) in d.graph) for d in documents)
        }

    def _readable(self, justification: Justification) -> list[str]:
        """Its axioms, with the label after each name that is a code."""

        def labelled(found: re.Match[str]) -> str:
            term = self._sides.terms.prefixes.expand(found[0]) or found[0]
            is_code = term.startswith("<") and re.search(r"\d{3}", local_name(term))
            return f"{found[0]} '{label}'" if is_code and (label := self._label(term)) != local_name(term) else found[0]

        shown, rest = justification.axioms[:_MOST_AXIOMS], justification.axioms[_MOST_AXIOMS:]
        more = [f"and {counted(len(rest), 'more axiom')}"] if rest else []
        return [*(_NAME.sub(labelled, axiom) for axiom in shown), *more]
