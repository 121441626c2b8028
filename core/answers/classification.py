"""Decide which classes a class or an individual is in or is excluded from, with the facts that show it.

Beyond what is told, this compares restrictions and values with the definitions of classes. What it concludes is
entailed, given that two names are two things, but it is no complete OWL reasoner.
"""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from ..ontology.class_hierarchy import EVERYTHING
from ..ontology.inferred_hierarchy import listed
from ..ontology.model import UNIONS, Facts, Ontology, Reached, Restriction
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_iri, is_literal
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import OWL, RDF, RDFS, XSD

# How far definitions are applied inside the fillers of other definitions, and how deep an expression is read.
_DEPTH, _NESTING = 2, 12


class Classifier(Ontology):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._above = cache(self._classify)
        self.below, self.members = cache(self._below), cache(self._members)

    def above(self, term: Term) -> Reached:
        """What is told, and the defined classes whose conditions the term meets."""
        return self._above(term, _DEPTH)

    @cached_property
    def _definitions(self) -> dict[Term, Term | None]:
        """Each expression that is enough for membership of a named class, with a class that it starts from."""
        graph = self.graph
        nodes = {
            s: None
            for p in (OWL.intersectionOf, OWL.onProperty, OWL.complementOf, OWL.oneOf)
            for s, _ in graph.pairs(p)
        }
        return {
            node: next((c for c in listed(graph, node, OWL.intersectionOf) if is_iri(c) and c not in EVERYTHING), None)
            for node in nodes
            if is_iri(node) or any(upper in self.classes for upper in self._sufficient_for(node))
        }

    def _sufficient_for(self, node: Term) -> Iterator[Term]:
        return (upper for upper, fact in self.links_up.get(node, {}).items() if fact[1] != OWL.intersectionOf)

    @cached_property
    def _by_genus(self) -> dict[Term | None, list[Term]]:
        return grouped((genus, node) for node, genus in self._definitions.items())

    def _classify(self, term: Term, depth: int) -> Reached:
        if not depth or not self._definitions:
            return self.told(term)
        known, size = dict(self.told(term)), -1
        while size < len(known):
            size = len(known)
            for node in [node for genus in (None, *known) for node in self._by_genus.get(genus, ())]:
                if node not in known and (facts := self._meets_body(term, known, node, depth, 0)) is not None:
                    known = known | self.with_superclasses({node: facts}) | known
        return known

    def falls_under(self, term: Term, node: Term, depth: int = _DEPTH, nesting: int = 0) -> Facts | None:
        """The facts by which a class or an individual is in a class or an expression, or None."""
        if is_literal(term) or nesting > _NESTING:
            return None
        found = self._meets(term, self._above(term, depth), node, depth, nesting)
        if found is None and (parts := self.alternatives(term)):
            return _all(self.falls_under(part, node, depth, nesting + 1) for part in parts)
        return found

    def _meets(self, term: Term, known: Reached, node: Term, depth: int, nesting: int) -> Facts | None:
        if node in known or node in EVERYTHING:
            return known.get(node, ())
        return (
            self._meets_body(term, known, node, depth, nesting + 1) if is_blank(node) and nesting < _NESTING else None
        )

    def _meets_body(self, term: Term, known: Reached, node: Term, depth: int, nesting: int) -> Facts | None:
        graph = self.graph
        if parts := listed(graph, node, OWL.intersectionOf):
            return _all(self._meets(term, known, part, depth, nesting) for part in parts)
        if parts := [part for union in UNIONS for part in listed(graph, node, union)]:
            return _any(self._meets(term, known, part, depth, nesting) for part in parts)
        if head := graph.value(node, OWL.oneOf):
            return ((node, OWL.oneOf, head),) if term in graph.items(head) else None
        if not depth:
            return None
        if other := graph.value(node, OWL.complementOf):
            return self._excluded(term, known, other, depth - 1, nesting)
        goals = self.restrictions_at(node) if OWL.hasSelf not in graph.about(node) else ()
        return _all(_any(self._meeting(term, known, one, depth - 1, nesting)) for one in goals) if goals else None

    def _meeting(
        self, term: Term, known: Reached, goal: Restriction, depth: int, nesting: int
    ) -> Iterator[Facts | None]:
        def within(filler: Term) -> Facts | None:
            return () if goal.filler == OWL.Thing else self.falls_under(filler, goal.filler, depth, nesting + 1)

        existential = goal.kind == "some" or (goal.kind, goal.amount) == ("min", 1)
        for has, facts in self._stated(term, known, goal.step):
            if goal.kind == "value" and has.kind == "value" and has.filler == goal.filler:
                yield facts
            elif has.requires and (existential or (goal.kind == "min" and has.amount >= goal.amount)):
                yield _all([facts, within(has.filler)])
            elif goal.kind == "only" and has.requires and has.filler != OWL.Thing:
                yield _all([facts, self.single_valued(goal.step), within(has.filler)])
        if goal.kind == "only":
            yield from (_all([facts, within(has.filler)]) for has, facts in self.limits(known, goal.step))

    def _stated(self, term: Term, known: Reached, step: Step) -> Iterator[tuple[Restriction, Facts]]:
        """The restrictions on a property or one below it. An individual's values count as such."""
        steps = self.narrower_steps(step)
        yield from ((has, facts) for has, facts in self.restrictions(known) if has.step in steps)
        if not self.is_class(term):
            yield from ((Restriction(term, step, "value", v), facts) for v, facts in self.values(term, step).items())

    def stated(self, term: Term, step: Step) -> list[tuple[Restriction, Facts]]:
        return list(self._stated(term, self.above(term), step))

    def limits(self, known: Reached, step: Step) -> Iterator[tuple[Restriction, Facts]]:
        """The "only" restrictions that bind a property."""
        found = self.restrictions(known)
        return ((has, facts) for has, facts in found if has.kind == "only" and step in self.narrower_steps(has.step))

    def excluded_from(self, term: Term, node: Term, depth: int = _DEPTH, nesting: int = 0) -> Facts | None:
        """The facts by which a class or an individual cannot be in a class or an expression, or None."""
        if is_literal(term) or is_literal(node) or nesting > _NESTING:
            return None
        found = self._excluded(term, self._above(term, depth), node, depth, nesting)
        if found is None and (parts := self.alternatives(term)):
            return _all(self.excluded_from(part, node, depth, nesting + 1) for part in parts)
        return found

    def _excluded(self, term: Term, known: Reached, node: Term, depth: int, nesting: int) -> Facts | None:
        for upper, path in self.told(node).items():
            for group, fact in self.disjoint.get(upper, ()):
                for other in group:
                    met = self._meets(term, known, other, depth, nesting + 1) if other != upper else None
                    if met is not None:
                        return (*met, *path, fact)
            for goal in self.restrictions_at(upper) if depth else ():
                if (clash := _any(self._clashes(term, known, goal, depth - 1, nesting + 1))) is not None:
                    return (*clash, *path)
        parts = [part for union in UNIONS for part in listed(self.graph, node, union)] if nesting < _NESTING else []
        return _all(self._excluded(term, known, part, depth, nesting + 1) for part in parts) if parts else None

    def cannot_have(self, term: Term, step: Step, value: Term) -> Facts | None:
        goal = Restriction(term, step, "some" if self.is_class(value) else "value", value)
        return _any(self._clashes(term, self.above(term), goal, _DEPTH - 1, 0))

    def _clashes(
        self, term: Term, known: Reached, goal: Restriction, depth: int, nesting: int
    ) -> Iterator[Facts | None]:
        def apart(a: Term, b: Term) -> Facts | None:
            if self.is_class(b):
                return self.excluded_from(a, b, depth, nesting)
            if self.is_class(a):
                return self.excluded_from(b, a, depth, nesting)
            # As in the store, two names are two things unless owl:sameAs links them.
            things = is_iri(a) and is_iri(b) and goal.kind == "value" and OWL.Thing not in (a, b)
            return () if things and a not in self.aliases(b) and not _is_datatype(a) else None

        if goal.requires:
            yield from (_all([facts, apart(has.filler, goal.filler)]) for has, facts in self.limits(known, goal.step))
        single = self.single_valued(goal.step) if goal.requires else () if goal.kind == "only" else None
        for has, facts in self._stated(term, known, goal.step) if single is not None else ():
            if has.requires:
                yield _all([facts, single, apart(has.filler, goal.filler)])

    def contradiction(self, cls: Term) -> Facts | None:
        """The facts by which a class can have no instance, if its superclasses, domains and restrictions show it."""
        if not self.disjoint and OWL.Nothing not in self._links_down:
            return None
        told = self.told(cls)
        domains = {
            domain: (*facts, (has.step.predicate, side, domain))
            for has, facts in self.restrictions(told)
            if has.requires
            for side in [RDFS.range if has.step.inverse else RDFS.domain]
            for domain in self.graph.objects(has.step.predicate, side)
        }
        known = self.with_superclasses(domains) | dict(told)
        return known.get(OWL.Nothing) or self._excluded(cls, known, cls, 1, 0)

    def _candidate_classes(self, cls: Term) -> list[Term] | None:
        """The classes whose members may meet a definition at or below this one. None stands for all."""
        genus_of = self._definitions
        found = reachable([cls], lambda node: (*self._links_down.get(node, ()), genus_of.get(node) or node))
        return None if any(genus_of.get(node, node) is None for node in found) else found

    def _below(self, cls: Term) -> dict[Term, Facts]:
        """The named classes strictly below a class."""
        candidates = self._candidate_classes(cls)
        told, same = set(self.told_below(cls)), self.told(cls)
        classes = sorted(self.classes if candidates is None else self.named(candidates))
        found = ((c, (self.told(c) if c in told else self.above(c)).get(cls)) for c in classes if c not in same)
        return {lower: facts for lower, facts in found if facts is not None}

    def _members(self, cls: Term) -> dict[Term, Facts]:
        graph, found = self.graph, {}
        for lower in self.told_below(cls):
            for member in graph.subjects(RDF.type, lower):
                found.setdefault(member, ((member, RDF.type, lower), *self.told(lower).get(cls, ())))
        candidates = self._candidate_classes(cls)
        pool = self.individuals if candidates is None else [m for c in candidates for m in graph.subjects(RDF.type, c)]
        for member in pool:
            if member not in found and not self.is_class(member) and cls in self.above(member):
                found[member] = self.above(member)[cls]
        return dict(sorted(found.items()))


def _is_datatype(term: Term) -> bool:
    return term in XSD or term in RDFS or term in RDF


def _all(parts: Iterable[Facts | None]) -> Facts | None:
    found: Facts = ()
    for part in parts:
        if part is None:
            return None
        found += part
    return found


def _any(parts: Iterable[Facts | None]) -> Facts | None:
    return next((part for part in parts if part is not None), None)
