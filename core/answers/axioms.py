"""What a graph tells of its classes and properties, with the facts that show it.

The store's rules stop at rdfs:subClassOf. This also follows equivalences, intersections, unions and owl:sameAs.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from ..graph.vocabulary import described_classes, described_properties, used_classes, used_properties
from ..owl.hierarchy import listed, step_of
from ..owl.manchester import COUNTS
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple, is_blank, is_iri, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from ..shapes.paths import Step

Facts = tuple[Triple, ...]


Reached = Mapping[Term, Facts]


UNIONS = (OWL.unionOf, OWL.disjointUnionOf)


_FILLERS = {OWL.someValuesFrom: "some", OWL.allValuesFrom: "only", OWL.hasValue: "value"}


class Restriction(NamedTuple):
    node: Term
    step: Step
    kind: str  # some, only, value, min, max or exactly
    filler: Term
    amount: int = 1

    @property
    def requires(self) -> bool:
        return self.kind in ("some", "value", "min", "exactly") and self.amount > 0


class Axioms:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        implied = (
            cls for p in (RDFS.domain, OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass) for _, cls in graph.pairs(p)
        )
        datatypes = graph.subjects(RDF.type, RDFS.Datatype)
        self.classes = described_classes(graph) | used_classes(graph)
        self.classes |= {cls for cls in implied if is_iri(cls) and not is_built_in(cls) and cls not in datatypes}
        self.properties = described_properties(graph) | used_properties(graph)
        self._up: dict[Term, dict[Term, Triple]] = {}
        self._down: dict[Term, list[Term]] = {}
        for lower, upper, fact in self._links():
            self._up.setdefault(lower, {}).setdefault(upper, fact)
            self._down.setdefault(upper, []).append(lower)
        self.told, self.narrower_steps = cache(self._told), cache(self._narrower_steps)
        self.restrictions_at = cache(self._restrictions_at)

    def _links(self) -> Iterator[tuple[Term, Term, Triple]]:
        graph = self.graph
        yield from ((a, b, (a, RDFS.subClassOf, b)) for a, b in graph.pairs(RDFS.subClassOf))
        for a, b in graph.pairs(OWL.equivalentClass):
            yield from ((a, b, (a, OWL.equivalentClass, b)), (b, a, (a, OWL.equivalentClass, b)))
        for whole, head in graph.pairs(OWL.intersectionOf):
            yield from ((whole, part, (whole, OWL.intersectionOf, head)) for part in graph.items(head))
        for union in UNIONS:
            for whole, head in graph.pairs(union):
                yield from ((part, whole, (whole, union, head)) for part in graph.items(head))

    def is_concept(self, term: Term) -> bool:
        about = self.graph.about(term)
        linked = any(p in about or self.graph.subjects(p, term) for p in (SKOS.broader, SKOS.narrower))
        return linked or SKOS.Concept in about.get(RDF.type, ())

    def is_class(self, term: Term) -> bool:
        about = self.graph.about(term)
        expression = is_blank(term) and any(p in about for p in (OWL.onProperty, OWL.complementOf, OWL.oneOf, *UNIONS))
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

    def named(self, nodes: Iterable[Term]) -> list[Term]:
        return [node for node in nodes if node in self.classes]

    def alternatives(self, node: Term) -> list[Term]:
        return [part for operator in (*UNIONS, OWL.oneOf) for part in listed(self.graph, node, operator)]

    def parts(self, node: Term) -> list[Term]:
        """The members of an unnamed union, or else the node itself."""
        return (self.alternatives(node) if is_blank(node) else []) or [node]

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
