"""The closure under the nine built-in rules, kept up one triple at a time, with the reason for each inference.

A triple is joined once, with what is there when its turn comes. Any two premises therefore meet when the later one
is joined, and the work follows what a write adds.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDF, RDFS
from .facts import Refused

TYPE, SUBCLASS, SUBPROPERTY = RDF.type, RDFS.subClassOf, RDFS.subPropertyOf
DOMAIN, RANGE, INVERSE = RDFS.domain, RDFS.range, OWL.inverseOf
TRANSITIVE, SYMMETRIC = OWL.TransitiveProperty, OWL.SymmetricProperty

# A long transitive chain has a closure of quadratic size, which would take all memory before it was done.
FREE_TRIPLES, TRIPLES_PER_FACT = 2_000_000, 50


class Reason(NamedTuple):
    """The first derivation of a triple. Its premises are older than it is, so reasons form no cycle."""

    rule: str
    premises: tuple[Triple, ...]


# The rule's name and then the premises. One flat tuple is half the memory of a Reason.
_Packed = tuple
# An axiom about a property: the rule it feeds, the class or property that it names, and the axiom itself.
_Axiom = tuple[str, Term, Triple]


class Reasoner:
    def __init__(self) -> None:
        self.closure = Graph()
        self.order: list[Triple] = []
        # What holds for an unnamed property, such as [ owl:inverseOf ex:p ], is not RDF, but leads back to RDF.
        self._unnamed = Graph()
        self._reasons: dict[Triple, _Packed] = {}
        self._joined = 0
        self._most_triples = FREE_TRIPLES
        self._axioms: dict[Term, list[_Axiom]] = {}
        # The predicates whose triples are closed under chaining at every moment, with the rule and its axiom.
        self._chained: dict[Term, _Packed] = {SUBCLASS: ("RDFS-SUB-TRANS",), SUBPROPERTY: ("RDFS-SUBPROP-TRANS",)}

    def tell(self, triples: Iterable[Triple], total: int) -> None:
        """Add asserted triples and what follows. ``total`` counts all that were ever asserted, these included."""
        self._most_triples = FREE_TRIPLES + TRIPLES_PER_FACT * total
        for triple in [triple for triple in triples if triple not in self.closure]:
            # Chaining may have run ahead of the write's own triples.
            self._reasons.pop(triple, None)
            self._add(triple, None)
        self.settle()

    def derive(self, triple: Triple, reason: Reason) -> None:
        """Add what another rule concluded. Call ``settle`` afterwards."""
        self._add(triple, (reason.rule, *reason.premises))

    def check_size(self, rule: str, predicate: Term, more: int = 1) -> None:
        if len(self.order) + more > self._most_triples:
            raise Refused(
                [f"{rule} infers so much {predicate} that the closure passes {self._most_triples:,} triples."]
            )

    def settle(self) -> None:
        order, axioms, apply = self.order, self._axioms, self._apply
        while self._joined < len(order):
            triple = order[self._joined]
            self._joined += 1
            s, p, o = triple
            if p == TYPE:
                self._join_type(triple)
            elif p == SUBCLASS:
                for member in list(self.closure.subjects(TYPE, s)):
                    self._add((member, TYPE, o), ("RDFS-TYPE", (member, TYPE, s), triple))
            for link, axiom in _read_axiom(triple) if p in _AXIOMATIC or o == SYMMETRIC else ():
                axioms.setdefault(link, []).append(axiom)
                for a, b in list(self._holder(link).pairs(link)):
                    apply(axiom, (a, link, b))
            for axiom in axioms.get(p, ()):
                apply(axiom, triple)

    def reason(self, triple: Triple) -> Reason | None:
        packed = self._reasons.get(triple)
        return Reason(packed[0], packed[1:]) if packed else None

    def since(self, start: int, end: int | None = None) -> list[Triple]:
        """What the closure gained between two lengths of ``order``."""
        return [triple for triple in self.order[start:end] if triple[1][0] == "<"]

    def rewind(self, length: int) -> None:
        while len(self.order) > length:
            s, p, o = triple = self.order.pop()
            self._holder(p).discard(s, p, o)
            self._reasons.pop(triple, None)
            if self._chained.get(s, ())[1:] == (triple,):
                del self._chained[s]
            for link, axiom in _read_axiom(triple):
                if axiom in self._axioms.get(link, ()):
                    self._axioms[link].remove(axiom)
        self._joined = min(self._joined, length)

    def _holder(self, predicate: Term) -> Graph:
        return self.closure if predicate[0] == "<" else self._unnamed

    def _join_type(self, triple: Triple) -> None:
        s, _, o = triple
        # The class tree is closed, so an inherited type has nothing above it that its origin lacks.
        if self._reasons.get(triple, ("",))[0] != "RDFS-TYPE":
            for above in list(self.closure.objects(o, SUBCLASS)):
                self._add((s, TYPE, above), ("RDFS-TYPE", triple, (o, SUBCLASS, above)))
        if o == TRANSITIVE and s not in self._chained:
            self._start_chaining(s, triple)

    def _apply(self, axiom: _Axiom, triple: Triple) -> None:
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
            self._add(conclusion, (rule, triple, stated))

    def _add(self, triple: Triple, reason: _Packed | None) -> None:
        if self._insert(triple, reason) and triple[1] in self._chained:
            self._chain(triple)

    def _insert(self, triple: Triple, reason: _Packed | None) -> bool:
        s, p, o = triple
        graph = self.closure if p[0] == "<" else self._unnamed
        if o in graph.about(s).get(p, ()):
            return False
        self.order.append(triple)  # first, so that a rewind after an interrupt finds it
        graph.add(s, p, o)
        if reason:
            self._reasons[triple] = reason
            self.check_size(reason[0], p, 0)
        return True

    def _chain(self, link: Triple) -> None:
        """Close a relation that was closed before this link. Joining each pair with each would take cubic time."""
        s, p, o = link
        graph, (rule, *axiom) = self._holder(p), self._chained[p]
        onward = [(o, p, end) for end in graph.objects(o, p)]
        for start in (s, *graph.subjects(p, s)):
            first = (start, p, o)
            if start == s or self._insert(first, (rule, (start, p, s), link, *axiom)):
                for second in onward:
                    self._insert((start, p, second[2]), (rule, first, second, *axiom))

    def _start_chaining(self, p: Term, axiom: Triple) -> None:
        self._chained[p] = ("OWL-TRANSITIVE", axiom)
        links = grouped(self._holder(p).pairs(p))
        for start, direct in links.items():
            reached = list(direct)
            for middle in reached:
                for end in links.get(middle, ()):
                    if self._insert((start, p, end), ("OWL-TRANSITIVE", (start, p, middle), (middle, p, end), axiom)):
                        reached.append(end)


_SAYS = {DOMAIN: "RDFS-DOMAIN", RANGE: "RDFS-RANGE", SUBPROPERTY: "RDFS-SUBPROP"}
_AXIOMATIC = {*_SAYS, INVERSE}


def _read_axiom(triple: Triple) -> tuple[tuple[Term, _Axiom], ...]:
    """The properties that a triple is an axiom about, each with what it says of it."""
    s, p, o = triple
    if p in _SAYS:
        return ((s, (_SAYS[p], o, triple)),)
    if p == INVERSE:
        return (s, ("OWL-INVERSE", o, triple)), (o, ("OWL-INVERSE", s, triple))
    if o == SYMMETRIC and p == TYPE:
        return ((s, ("OWL-SYMMETRIC", s, triple)),)
    return ()
