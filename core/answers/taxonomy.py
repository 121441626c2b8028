"""What a class or an individual falls under, with the facts that show it.

The store's rules stop at rdfs:subClassOf. This also follows equivalences, intersections and unions, and compares
restrictions with definitions. All that it concludes is entailed, but it is no complete OWL reasoner.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from ..graph.vocabulary import described_classes, described_properties, used_classes, used_properties
from ..owl.hierarchy import listed, step_of
from ..owl.manchester import COUNTS
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_blank, is_iri, is_literal, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, XSD
from ..shapes.paths import Step
from ..shapes.taxonomy import EVERYTHING

Facts = tuple[Triple, ...]
Reached = Mapping[Term, Facts]
_UNIONS = (OWL.unionOf, OWL.disjointUnionOf)
_FILLERS = {OWL.someValuesFrom: "some", OWL.allValuesFrom: "only", OWL.hasValue: "value"}
# How far definitions are applied inside the fillers of other definitions, and how deep an expression is read.
_DEPTH, _NESTING = 2, 12


class Restriction(NamedTuple):
    node: Term
    step: Step
    kind: str  # some, only, value, min, max or exactly
    filler: Term
    amount: int = 1

    @property
    def requires(self) -> bool:
        return self.kind in ("some", "value", "min", "exactly") and self.amount > 0


class Taxonomy:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.classes = described_classes(graph) | used_classes(graph)
        self.properties = described_properties(graph) | used_properties(graph)
        self._up: dict[Term, dict[Term, Triple]] = {}
        self._down: dict[Term, list[Term]] = {}
        for lower, upper, fact in self._links():
            self._up.setdefault(lower, {}).setdefault(upper, fact)
            self._down.setdefault(upper, []).append(lower)
        self.told, self.narrower_steps = cache(self._told), cache(self._narrower_steps)
        self.restrictions_at, self._above = cache(self._restrictions_at), cache(self._classify)
        self.below, self.members = cache(self._below), cache(self._members)

    def _links(self) -> Iterator[tuple[Term, Term, Triple]]:
        graph = self.graph
        yield from ((a, b, (a, RDFS.subClassOf, b)) for a, b in graph.pairs(RDFS.subClassOf))
        for a, b in graph.pairs(OWL.equivalentClass):
            yield from ((a, b, (a, OWL.equivalentClass, b)), (b, a, (a, OWL.equivalentClass, b)))
        for whole, head in graph.pairs(OWL.intersectionOf):
            yield from ((whole, part, (whole, OWL.intersectionOf, head)) for part in graph.items(head))
        for union in _UNIONS:
            for whole, head in graph.pairs(union):
                yield from ((part, whole, (whole, union, head)) for part in graph.items(head))

    def is_concept(self, term: Term) -> bool:
        about = self.graph.about(term)
        linked = any(p in about or self.graph.subjects(p, term) for p in (SKOS.broader, SKOS.narrower))
        return linked or SKOS.Concept in about.get(RDF.type, ())

    def is_class(self, term: Term) -> bool:
        about = self.graph.about(term)
        expression = is_blank(term) and any(p in about for p in (OWL.onProperty, OWL.complementOf, OWL.oneOf, *_UNIONS))
        return term in self.classes or expression or OWL.intersectionOf in about

    def aliases(self, term: Term) -> dict[Term, Facts]:
        """The term and all that owl:sameAs joins it with."""
        found: dict[Term, Facts] = {term: ()}
        for name in (waiting := [term]):
            links = [(name, OWL.sameAs, other) for other in self.graph.objects(name, OWL.sameAs)]
            for link in links + [(other, OWL.sameAs, name) for other in self.graph.subjects(OWL.sameAs, name)]:
                if (other := link[2] if link[0] == name else link[0]) not in found:
                    found[other] = (*found[name], link)
                    waiting.append(other)
        return found

    def _told(self, term: Term) -> Reached:
        """The classes and expressions above a class, itself included, or those that an individual is in."""
        if self.is_class(term):
            return self._spread({}, {term: ()})
        names = self.aliases(term).items()
        types = ((cls, (*via, (n, RDF.type, cls))) for n, via in names for cls in self.graph.objects(n, RDF.type))
        return self._spread({}, dict(types))

    def _spread(self, known: dict[Term, Facts], new: Mapping[Term, Facts]) -> dict[Term, Facts]:
        known.update(new)
        for node in (waiting := list(new)):
            for upper, fact in self._up.get(node, {}).items():
                if upper not in known:
                    known[upper] = (*known[node], fact)
                    waiting.append(upper)
        return known

    def told_below(self, cls: Term) -> list[Term]:
        seen = {cls}
        for node in (found := [cls]):
            for lower in self._down.get(node, ()):
                if lower not in seen:
                    seen.add(lower)
                    found.append(lower)
        return found

    def above(self, term: Term) -> Reached:
        """What is told, and the defined classes whose conditions the term meets."""
        return self._above(term, _DEPTH)

    def named(self, nodes: Iterable[Term]) -> list[Term]:
        return [node for node in nodes if node in self.classes]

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
            node: next(filter(is_iri, self._own(listed(graph, node, OWL.intersectionOf))), None)
            for node in nodes
            if is_iri(node) or any(upper in self.classes for upper in self._sufficient_for(node))
        }

    def _own(self, nodes: Iterable[Term]) -> Iterator[Term]:
        return (node for node in nodes if node not in EVERYTHING)

    def _sufficient_for(self, node: Term) -> Iterator[Term]:
        return (upper for upper, fact in self._up.get(node, {}).items() if fact[1] != OWL.intersectionOf)

    @cached_property
    def _by_genus(self) -> dict[Term | None, list[Term]]:
        found: dict[Term | None, list[Term]] = {}
        for node, genus in self._definitions.items():
            found.setdefault(genus, []).append(node)
        return found

    def _classify(self, term: Term, depth: int) -> Reached:
        if not depth or not self._definitions:
            return self.told(term)
        known, size = dict(self.told(term)), -1
        while size < len(known):
            size = len(known)
            for node in [node for genus in (None, *known) for node in self._by_genus.get(genus, ())]:
                if node not in known and (facts := self._meets_body(term, known, node, depth, 0)) is not None:
                    self._spread(known, {node: facts})
        return known

    def falls_under(self, term: Term, node: Term, depth: int = _DEPTH, nesting: int = 0) -> Facts | None:
        """The facts by which a class or an individual is in a class or an expression, or None."""
        if is_literal(term) or nesting > _NESTING:
            return None
        found = self._meets(term, self._above(term, depth), node, depth, nesting)
        if found is None and (parts := self.alternatives(term)):
            return _all(self.falls_under(part, node, depth, nesting + 1) for part in parts)
        return found

    def alternatives(self, node: Term) -> list[Term]:
        return [part for operator in (*_UNIONS, OWL.oneOf) for part in listed(self.graph, node, operator)]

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
        if parts := [part for union in _UNIONS for part in listed(graph, node, union)]:
            return _any(self._meets(term, known, part, depth, nesting) for part in parts)
        if head := graph.value(node, OWL.oneOf):
            return ((node, OWL.oneOf, head),) if term in graph.items(head) else None
        if not depth:
            return None
        if other := graph.value(node, OWL.complementOf):
            return self._excluded(term, known, other, depth - 1, nesting)
        wanted = self.restrictions_at(node) if OWL.hasSelf not in graph.about(node) else ()
        return _all(_any(self._meeting(term, known, one, depth - 1, nesting)) for one in wanted) if wanted else None

    def _meeting(
        self, term: Term, known: Reached, want: Restriction, depth: int, nesting: int
    ) -> Iterator[Facts | None]:
        def within(filler: Term) -> Facts | None:
            return () if want.filler == OWL.Thing else self.falls_under(filler, want.filler, depth, nesting + 1)

        existential = want.kind == "some" or (want.kind, want.amount) == ("min", 1)
        for has, facts in self._stated(term, known, want.step):
            if want.kind == "value" and has.kind == "value" and has.filler == want.filler:
                yield facts
            elif has.requires and (existential or (want.kind == "min" and has.amount >= want.amount)):
                yield _all([facts, within(has.filler)])
            elif want.kind == "only" and has.requires and has.filler != OWL.Thing:
                yield _all([facts, self.single_valued(want.step), within(has.filler)])
        if want.kind == "only":
            yield from (_all([facts, within(has.filler)]) for has, facts in self.limits(known, want.step))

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

    def restrictions(self, known: Reached) -> list[tuple[Restriction, Facts]]:
        return [(has, facts) for node, facts in known.items() for has in self.restrictions_at(node)]

    def _restrictions_at(self, node: Term) -> tuple[Restriction, ...]:
        graph = self.graph
        if (step := step_of(graph, graph.value(node, OWL.onProperty))) is None:
            return ()
        on = graph.value(node, OWL.onClass) or graph.value(node, OWL.onDataRange) or OWL.Thing
        amounts = [(kind, text(n).strip()) for p, kind in COUNTS.items() for n in graph.objects(node, p)]
        return (
            *(Restriction(node, step, kind, v) for p, kind in _FILLERS.items() for v in graph.objects(node, p)),
            *(Restriction(node, step, kind, on, int(n)) for kind, n in amounts if n.isdecimal() and len(n) < 19),
        )

    def single_valued(self, step: Step) -> Facts | None:
        fact = (step.predicate, RDF.type, OWL.InverseFunctionalProperty if step.inverse else OWL.FunctionalProperty)
        return (fact,) if fact in self.graph else None

    def values(self, term: Term, step: Step) -> dict[Term, Facts]:
        """What the graph's triples give as values of a property, under any name of the term or the property."""
        found: dict[Term, Facts] = {}
        for name, via in self.aliases(term).items():
            for p, inverse in ((one.predicate, one.inverse) for one in self.narrower_steps(step)):
                for value in self.graph.subjects(p, name) if inverse else self.graph.objects(name, p):
                    found.setdefault(value, (*via, (value, p, name) if inverse else (name, p, value)))
        return found

    def _narrower_steps(self, step: Step) -> dict[Step, None]:
        """The step, and those that imply it."""
        graph, found = self.graph, {step: None}
        for one in (waiting := [step]):
            p = one.predicate
            same = [*graph.subjects(RDFS.subPropertyOf, p), *self._either(p, OWL.equivalentProperty)]
            turned = [*self._either(p, OWL.inverseOf), *[p] * ((p, RDF.type, OWL.SymmetricProperty) in graph)]
            turned += {SKOS.broader: [SKOS.narrower], SKOS.narrower: [SKOS.broader], SKOS.related: [p]}.get(p, [])
            for other in [Step(q, one.inverse) for q in same] + [Step(q, not one.inverse) for q in turned]:
                if other not in found and is_iri(other.predicate):
                    found[other] = None
                    waiting.append(other)
        return found

    def _either(self, term: Term, link: Term) -> list[Term]:
        return [*self.graph.objects(term, link), *self.graph.subjects(link, term)]

    @cached_property
    def disjoint(self) -> dict[Term, list[tuple[list[Term], Triple]]]:
        """For each class, the groups of mutually disjoint classes that it is in."""
        graph, found = self.graph, {}
        groups = [([a, b], (a, p, b)) for p in (OWL.disjointWith, OWL.complementOf) for a, b in graph.pairs(p)]
        owners = [(s, OWL.members) for s in graph.subjects(RDF.type, OWL.AllDisjointClasses)]
        owners += [(s, OWL.disjointUnionOf) for s, _ in graph.pairs(OWL.disjointUnionOf)]
        groups += [(graph.items(head), (s, p, head)) for s, p in owners for head in graph.objects(s, p)]
        for group in groups:
            for cls in group[0]:
                found.setdefault(cls, []).append(group)
        return found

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
            for want in self.restrictions_at(upper) if depth else ():
                if (clash := _any(self._clashes(term, known, want, depth - 1, nesting + 1))) is not None:
                    return (*clash, *path)
        parts = [part for union in _UNIONS for part in listed(self.graph, node, union)] if nesting < _NESTING else []
        return _all(self._excluded(term, known, part, depth, nesting + 1) for part in parts) if parts else None

    def cannot_have(self, term: Term, step: Step, value: Term) -> Facts | None:
        want = Restriction(term, step, "some" if self.is_class(value) else "value", value)
        return _any(self._clashes(term, self.above(term), want, _DEPTH - 1, 0))

    def _clashes(
        self, term: Term, known: Reached, want: Restriction, depth: int, nesting: int
    ) -> Iterator[Facts | None]:
        def apart(a: Term, b: Term) -> Facts | None:
            if self.is_class(b):
                return self.excluded_from(a, b, depth, nesting)
            if self.is_class(a):
                return self.excluded_from(b, a, depth, nesting)
            # As in the store, two names are two things unless owl:sameAs links them.
            things = is_iri(a) and is_iri(b) and want.kind == "value" and OWL.Thing not in (a, b)
            return () if things and a not in self.aliases(b) and not _is_datatype(a) else None

        if want.requires:
            yield from (_all([facts, apart(has.filler, want.filler)]) for has, facts in self.limits(known, want.step))
        single = self.single_valued(want.step) if want.requires else () if want.kind == "only" else None
        for has, facts in self._stated(term, known, want.step) if single is not None else ():
            if has.requires:
                yield _all([facts, single, apart(has.filler, want.filler)])

    def is_defined(self, cls: Term) -> bool:
        """Whether something can be in the class by meeting conditions, which these rules may not see."""
        return any(node in self._definitions and not self.alternatives(node) for node in self.told_below(cls))

    def is_primitive(self, cls: Term) -> bool:
        """Whether each definition at or below the class starts from a class that is already inside it."""
        inside = set(self.told_below(cls))
        starts = [self._definitions[node] for node in inside if node in self._definitions]
        return all(genus in inside for genus in starts)

    def is_stated_of(self, term: Term, step: Step, filler: Term) -> bool:
        return any(has.requires and has.filler == filler for has, _ in self.stated(term, step))

    def _suspects(self, cls: Term) -> list[Term] | None:
        """The classes whose members may meet a definition at or below this one. None stands for all."""
        found = dict.fromkeys(self.told_below(cls))
        for node in (waiting := list(found)):
            if node in self._definitions:
                if (genus := self._definitions[node]) is None:
                    return None
                more = [lower for lower in self.told_below(genus) if lower not in found] if genus not in found else []
                found.update(dict.fromkeys(more))
                waiting += more
        return list(found)

    def _below(self, cls: Term) -> dict[Term, Facts]:
        """The named classes strictly below a class."""
        suspects = self._suspects(cls)
        told, same = set(self.told_below(cls)), self.told(cls)
        classes = sorted(self.classes if suspects is None else self.named(suspects))
        found = ((c, (self.told(c) if c in told else self.above(c)).get(cls)) for c in classes if c not in same)
        return {lower: facts for lower, facts in found if facts is not None}

    def _members(self, cls: Term) -> dict[Term, Facts]:
        graph, found = self.graph, {}
        for lower in self.told_below(cls):
            for member in graph.subjects(RDF.type, lower):
                found.setdefault(member, ((member, RDF.type, lower), *self.told(lower).get(cls, ())))
        suspects = self._suspects(cls)
        pool = self.individuals if suspects is None else [m for c in suspects for m in graph.subjects(RDF.type, c)]
        for member in pool:
            if member not in found and not self.is_class(member) and cls in self.above(member):
                found[member] = self.above(member)[cls]
        return dict(sorted(found.items()))

    @cached_property
    def individuals(self) -> list[Term]:
        graph = self.graph
        kinds = (*self.classes, OWL.NamedIndividual, OWL.Thing)
        found = {member for cls in kinds for member in graph.subjects(RDF.type, cls)}
        found.update(member for node, _ in graph.pairs(OWL.oneOf) for member in listed(graph, node, OWL.oneOf))
        return sorted(filter(is_iri, found - self.classes - self.properties))

    def most_specific(self, classes: Iterable[Term]) -> list[Term]:
        classes = list(dict.fromkeys(classes))
        passed = {upper for cls in classes for upper in self.told(cls) if cls not in self.told(upper)}
        return [cls for cls in classes if cls not in passed]

    def types(self, term: Term) -> list[Term]:
        """The narrowest named classes that an individual is told to be in."""
        return sorted(self.most_specific(self.named(self.told(term))))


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
