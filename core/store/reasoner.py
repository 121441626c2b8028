"""The closure under the built-in rules, kept up one triple at a time, with the reason for each inference.

A triple is joined once, with what is there when its turn comes. Any two premises therefore meet when the later one
is joined, and the work follows what a write adds.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_blank, is_iri
from ..rdf.traversal import grouped
from .built_in_rules import (
    AXIOMATIC,
    EQUIVALENCES,
    HIERARCHIES,
    SUBCLASS,
    SYMMETRIC,
    TRANSITIVE,
    TYPE,
    Axiom,
    axioms_about,
    read_axiom,
)
from .change import PackedReason, legal
from .closure import Closure, SavedClosure
from .facts import Refused
from .saved import Saved

# A long transitive chain has a closure of quadratic size, which would take all memory before it was done.
FREE_TRIPLES, TRIPLES_PER_FACT = 2_000_000, 50


class Reason(NamedTuple):
    """The first derivation of a triple. Its premises are older than it is, so reasons form no cycle."""

    rule: str
    premises: tuple[Triple, ...]


class _Removal(NamedTuple):
    triple: Triple
    position: int  # the length of `order` at the time
    reason: PackedReason | None
    is_first: bool  # of this triple since the last save


class Reasoner:
    def __init__(self, *, is_saved: bool = False) -> None:
        self.closure = SavedClosure(is_iri) if is_saved else Closure()
        # What holds for an unnamed property, such as [ owl:inverseOf ex:p ], is not RDF, but leads back to RDF.
        self._unnamed = SavedClosure(is_blank) if is_saved else Closure()
        self._is_closed = True
        self.rebase(Saved(), is_current=False)

    def rebase(self, saved: Saved, *, is_current: bool) -> None:
        """Start from what has been saved. If that is current, it equals what the reasoner holds already."""
        for graph in (self.closure, self._unnamed):
            graph.rebase(saved, is_current=is_current)
        self._saved = saved
        self.order: list[Triple] = []  # what has been added since
        self.removals: list[_Removal] = []
        self._reasons: dict[Triple, PackedReason] = {}
        self._outdated: set[Triple] = set()  # whatever the saved reasons say of these no longer counts
        self._dependents: dict[Triple, dict[Triple, None]] = {}
        self._joined = self._indexed = 0
        self._most_added = self._most_triples = FREE_TRIPLES
        if not is_current:
            self._axioms: dict[Term, list[Axiom]] = {}
            # The predicates whose triples are closed under chaining at every moment, with the rule and its axiom.
            self.chained: dict[Term, PackedReason] = {p: (found.transitivity,) for p, found in HIERARCHIES.items()}
            for p in self.closure.subjects(TYPE, TRANSITIVE):
                self.chained.setdefault(p, ("OWL-TRANSITIVE", (p, TYPE, TRANSITIVE)))

    def allow(self, facts: int) -> None:
        """Set the limit on the closure to that for so many asserted facts."""
        self._most_triples = FREE_TRIPLES + TRIPLES_PER_FACT * facts
        self._most_added = self._most_triples - len(self.closure) - len(self._unnamed) + len(self.order)

    def tell(self, triples: Iterable[Triple], total: int) -> None:
        """Add asserted triples and what follows. ``total`` counts all that are asserted, these included."""
        self.allow(total)
        closure, order, chained = self.closure, self.order, self.chained
        for triple in [triple for triple in triples if triple not in closure] if len(closure) else triples:
            if triple[1] in chained:
                self._reasons.pop(triple, None)  # chaining may have run ahead of the write's own triples
                self.add(triple, None)
            else:
                order.append(triple)  # first, so that a rewind after an interrupt finds it
                if not closure.add(*triple):
                    order.pop()
        self.settle()

    def add(self, triple: Triple, reason: PackedReason | None) -> None:
        """Add a triple, with no reason if it is asserted. Call ``settle`` afterwards."""
        if self._insert(triple, reason) and triple[1] in self.chained and self._is_closed:
            self._chain(triple)

    def check_size(self, rule: str, predicate: Term, more: int = 1) -> None:
        if len(self.order) + more > self._most_added:
            raise Refused(
                [f"{rule} infers so much {predicate} that the closure passes {self._most_triples:,} triples."]
            )

    def settle(self) -> None:
        order, axioms, apply = self.order, self._axioms, self._apply
        while (start := self._joined) < len(order):
            self._joined = len(order)
            applied: set[Axiom] = set()  # to every triple that was there, which includes all of this round
            for triple in order[start:]:
                _, p, o = triple
                if p == TYPE:
                    self._join_type(triple)
                if p in AXIOMATIC or o == SYMMETRIC:
                    applied.update(self._join_axiom(triple))
                if not self._is_closed and p in self.chained:
                    self._join_link(triple)
                if (known := axioms.get(p)) is None:
                    known = axioms[p] = axioms_about(self.closure, p)
                for axiom in known:
                    if axiom not in applied:
                        apply(axiom, triple)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Add without the shortcuts that need closed relations, which a removal has left with gaps."""
        self._is_closed = False
        try:
            yield
            self.settle()
        finally:
            self._is_closed = True

    def reason(self, triple: Triple) -> Reason | None:
        packed = self._reasons.get(triple) or (None if triple in self._outdated else self._saved.reason(triple))
        return Reason(packed[0], packed[1:]) if packed else None

    def new_reasons(self, triples: Iterable[Triple]) -> list[PackedReason | None]:
        """Those of triples that have just been added."""
        return list(map(self._reasons.get, triples))

    def dependents(self, triple: Triple) -> list[Triple]:
        """The triples whose reason has this one as a premise. Only a store that retracts pays for the index."""
        for conclusion in self.order[self._indexed :]:
            for premise in self._reasons.get(conclusion, ())[1:]:
                self._dependents.setdefault(premise, {})[conclusion] = None
        self._indexed = len(self.order)
        found = [each for each in self._dependents.get(triple, ()) if triple in self._reasons.get(each, ())]
        return found + [each for each in self._saved.dependents(triple) if each not in self._outdated]

    def remove(self, triple: Triple) -> None:
        """Take out one triple, and leave what depends on it."""
        self.removals.append(_Removal(triple, len(self.order), self._reasons.get(triple), triple not in self._outdated))
        self._outdated.add(triple)
        self._discard(triple)

    def since(self, start: int) -> list[Triple]:
        """What was added to the closure after some length of ``order``."""
        return legal(self.order[start:])

    def rewind(self, added: int, removed: int) -> None:
        """Go back to these lengths of ``order`` and ``removals``."""
        while len(self.order) > added or len(self.removals) > removed:
            if len(self.removals) > removed and self.removals[-1].position == len(self.order):
                self._put_back(self.removals.pop())
            else:
                self._discard(self.order.pop())
        self._joined, self._indexed = min(self._joined, added), min(self._indexed, added)

    def holder(self, predicate: Term) -> Graph:
        return self.closure if predicate[0] == "<" else self._unnamed

    def _discard(self, triple: Triple) -> None:
        s, p, o = triple
        self.holder(p).discard(s, p, o)
        self._reasons.pop(triple, None)
        if self.chained.get(s, ())[1:] == (triple,):
            del self.chained[s]
        self._forget_axioms(triple)

    def _put_back(self, removal: _Removal) -> None:
        s, p, o = triple = removal.triple
        self.holder(p).add(s, p, o)
        if removal.reason:
            self._reasons[triple] = removal.reason
        if removal.is_first:
            self._outdated.discard(triple)
        if (p, o) == (TYPE, TRANSITIVE):
            self.chained.setdefault(s, ("OWL-TRANSITIVE", triple))
        self._forget_axioms(triple)

    def _forget_axioms(self, triple: Triple) -> None:
        for link, _ in read_axiom(triple):
            self._axioms.pop(link, None)

    def _join_type(self, triple: Triple) -> None:
        s, _, o = triple
        # The class tree is closed, so an inherited type has nothing above it that its origin lacks.
        if not self._is_closed or self._reasons.get(triple, ("",))[0] != "RDFS-TYPE":
            for above in list(self.closure.objects(o, SUBCLASS)):
                self.add((s, TYPE, above), ("RDFS-TYPE", triple, (o, SUBCLASS, above)))
        if o == TRANSITIVE and s not in self.chained:
            self._start_chaining(s, triple)

    def _join_axiom(self, triple: Triple) -> list[Axiom]:
        """Returns what it says of properties, which has now been applied to all their triples."""
        s, p, o = triple
        if p == SUBCLASS:
            for member in list(self.closure.subjects(TYPE, s)):
                self.add((member, TYPE, o), ("RDFS-TYPE", (member, TYPE, s), triple))
        if (found := HIERARCHIES.get(p)) and s != o and (o, p, s) in self.closure:
            self.add((s, found.equivalence, o), (found.mutuality, triple, (o, p, s)))
            self.add((o, found.equivalence, s), (found.mutuality, (o, p, s), triple))
        if (found := EQUIVALENCES.get(p)) and o[0] != '"':
            self.add((s, found.below, o), (found.inclusion, triple))
            self.add((o, found.below, s), (found.inclusion, triple))
        said = read_axiom(triple)
        for link, axiom in said:
            self._axioms.pop(link, None)
            for a, b in list(self.holder(link).pairs(link)):
                self._apply(axiom, (a, link, b))
        return [axiom for _, axiom in said]

    def _apply(self, axiom: Axiom, triple: Triple) -> None:
        rule, term, stated = axiom
        s, _, o = triple
        if rule == "RDFS-DOMAIN":
            conclusion = s, TYPE, term
        elif rule == "RDFS-RANGE":
            conclusion = o, TYPE, term
        elif rule == "RDFS-SUBPROP":
            conclusion = s, term, o
        else:
            conclusion = o, term, s
        if conclusion[0][0] != '"' and conclusion[1][0] != '"':
            add = self.add if conclusion[1] in self.chained else self._insert
            add(conclusion, (rule, triple, stated))

    def _insert(self, triple: Triple, reason: PackedReason | None) -> bool:
        s, p, o = triple
        graph = self.closure if p[0] == "<" else self._unnamed
        if o in graph.objects(s, p):
            return False
        self.order.append(triple)  # first, so that a rewind after an interrupt finds it
        graph.add(s, p, o)
        if reason:
            self._reasons[triple] = reason
            if len(self.order) > self._most_added:
                self.check_size(reason[0], p, 0)
        return True

    def _chain(self, link: Triple) -> None:
        """Close a relation that was closed before this link. Joining each pair with each would take cubic time."""
        s, p, o = link
        graph, (rule, *axiom) = self.holder(p), self.chained[p]
        onward = [(o, p, end) for end in graph.objects(o, p)]
        for start in (s, *graph.subjects(p, s)):
            first = (start, p, o)
            if start == s or self._insert(first, (rule, (start, p, s), link, *axiom)):
                for second in onward:
                    self._insert((start, p, second[2]), (rule, first, second, *axiom))

    def _join_link(self, link: Triple) -> None:
        s, p, o = link
        graph, (rule, *axiom) = self.holder(p), self.chained[p]
        for end in list(graph.objects(o, p)):
            self._insert((s, p, end), (rule, link, (o, p, end), *axiom))
        for start in list(graph.subjects(p, s)):
            self._insert((start, p, o), (rule, (start, p, s), link, *axiom))

    def _start_chaining(self, p: Term, axiom: Triple) -> None:
        self.chained[p] = ("OWL-TRANSITIVE", axiom)
        links = grouped(self.holder(p).pairs(p))
        for start, direct in links.items():
            reached = list(direct)
            for middle in reached:
                for end in links.get(middle, ()):
                    if self._insert((start, p, end), ("OWL-TRANSITIVE", (start, p, middle), (middle, p, end), axiom)):
                        reached.append(end)
