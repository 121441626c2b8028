"""An ontology's terms, hierarchy, domains, ranges, restrictions and disjointness, with the facts that show them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_blank, is_iri, local_name, text
from ..rdf.traversal import grouped, paths, reachable
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS, is_built_in
from .annotations import Annotations
from .declarations import described_classes, described_properties, used_classes, used_properties
from .inferred_hierarchy import listed, step_of
from .manchester import COUNTS, FILLERS
from .same_as import either_way

Facts = tuple[Triple, ...]
Reached = Mapping[Term, Facts]  # each term with the facts that lead to it

UNIONS = (OWL.unionOf, OWL.disjointUnionOf)
UPWARD = (RDFS.subClassOf, RDFS.subPropertyOf, SKOS.broader)
_SKOS_INVERSES = {SKOS.broader: SKOS.narrower, SKOS.narrower: SKOS.broader, SKOS.related: SKOS.related}


class Restriction(NamedTuple):
    node: Term
    step: Step
    kind: str  # some, only, value, min, max or exactly
    filler: Term
    amount: int = 1

    @property
    def requires(self) -> bool:
        return self.kind in ("some", "value", "min", "exactly") and self.amount > 0


class Disjointness(NamedTuple):
    """No two of the members, which may be expressions, share an instance or a pair."""

    members: list[Term]
    fact: Triple


class Ontology(Annotations):
    """A read-only view of a graph. It costs nothing to make, and remembers what it works out, so make a new one when
    the graph changes.

    Its hierarchy follows rdfs:subClassOf, equivalences, intersections, unions and owl:sameAs, and classifies nothing.
    """

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._told: dict[Term, Reached] = {}
        self._narrower_steps: dict[Step, list[Step]] = {}
        self._restrictions: dict[Term, tuple[Restriction, ...]] = {}

    @cached_property
    def classes(self) -> set[Term]:
        """The named classes that the graph declares, describes or uses."""
        graph = self.graph
        links = (RDFS.domain, OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass)
        implied = {cls for p in links for _, cls in graph.pairs(p) if is_iri(cls) and not is_built_in(cls)}
        implied.difference_update(graph.subjects(RDF.type, RDFS.Datatype))
        return described_classes(graph) | used_classes(graph) | implied

    @cached_property
    def properties(self) -> set[Term]:
        """The named properties that the graph declares, describes or uses."""
        return described_properties(self.graph) | used_properties(self.graph)

    def parents(self, term: Term) -> list[Term]:
        """What a class or a property is stated to be directly under, expressions included."""
        about = self.graph.about(term)
        return [above for p in (RDFS.subClassOf, RDFS.subPropertyOf) for above in about.get(p, ()) if above != term]

    def broader(self, term: Term) -> list[Term]:
        """What a class, a property or a SKOS concept is directly under, with each part of an intersection."""
        graph = self.graph
        direct = [node for predicate in UPWARD for node in graph.objects(term, predicate)]
        direct += graph.subjects(SKOS.narrower, term)
        direct += filter(is_blank, graph.subjects(OWL.equivalentClass, term))
        direct += filter(is_blank, graph.objects(term, OWL.equivalentClass))
        if OWL.intersectionOf not in graph.all_predicates():
            return direct
        direct += listed(graph, term, OWL.intersectionOf)
        return reachable(direct, lambda node: listed(graph, node, OWL.intersectionOf) if is_blank(node) else ())

    def domains(self, predicate: Term) -> list[Term]:
        """The stated domains, which may be expressions, and those that schema.org's domainIncludes suggests."""
        return [cls for link in self.end_predicates["domain"] for cls in self.graph.objects(predicate, link)]

    def ranges(self, predicate: Term) -> list[Term]:
        """The stated ranges, which may be expressions, and those that schema.org's rangeIncludes suggests."""
        return [cls for link in self.end_predicates["range"] for cls in self.graph.objects(predicate, link)]

    @cached_property
    def end_predicates(self) -> dict[str, list[Term]]:
        """For "domain" and "range", the predicates that give one: that of RDFS first, and then the looser ones."""
        # Dublin Core and gist have properties of the same names as schema.org's.
        including = grouped((local_name(p), p) for p in self.graph.all_predicates() if p.endswith("Includes>"))
        return {side: [RDFS[side], *sorted(including.get(f"{side}Includes", ()))] for side in ("domain", "range")}

    def union_members(self, nodes: Iterable[Term]) -> list[Term]:
        """The nodes, and the members of the unnamed unions among them, at any depth."""
        return reachable(nodes, lambda node: listed(self.graph, node, OWL.unionOf) if is_blank(node) else ())

    @cached_property
    def links_up(self) -> dict[Term, dict[Term, Triple]]:
        """For each class or expression, those directly above it, each with the fact that puts it there."""
        found: dict[Term, dict[Term, Triple]] = {}
        for lower, upper, fact in self._links():
            found.setdefault(lower, {}).setdefault(upper, fact)
        return found

    @cached_property
    def _links_down(self) -> dict[Term, list[Term]]:
        return grouped((upper, lower) for lower, upper, _ in self._links())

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

    def aliases(self, term: Term) -> Reached:
        """The term and all that owl:sameAs joins it with."""
        return paths({term: ()}, lambda name: either_way(self.graph, name))

    def told(self, term: Term) -> Reached:
        """The classes and expressions above a class, itself included, or those that an individual is in."""
        if term not in self._told:
            names = self.aliases(term).items()
            types = {cls: (*via, (n, RDF.type, cls)) for n, via in names for cls in self.graph.objects(n, RDF.type)}
            self._told[term] = self.with_superclasses({term: ()} if self.is_class(term) else types)
        return self._told[term]

    def with_superclasses(self, classes: Reached) -> dict[Term, Facts]:
        return paths(classes, lambda node: self.links_up.get(node, {}).items())

    def told_below(self, cls: Term) -> list[Term]:
        """The class, and the classes and expressions below it."""
        return reachable([cls], lambda node: self._links_down.get(node, ()))

    def named(self, nodes: Iterable[Term]) -> list[Term]:
        """The named classes among some nodes."""
        return [node for node in nodes if node in self.classes]

    def alternatives(self, node: Term) -> list[Term]:
        """The members of a union or an enumeration."""
        return [part for operator in (*UNIONS, OWL.oneOf) for part in listed(self.graph, node, operator)]

    def parts(self, node: Term) -> list[Term]:
        """The members of an unnamed union, or else the node itself."""
        return (self.alternatives(node) if is_blank(node) else []) or [node]

    def restrictions(self, known: Reached) -> list[tuple[Restriction, Facts]]:
        return [(has, facts) for node, facts in known.items() for has in self.restrictions_at(node)]

    def restrictions_at(self, node: Term) -> tuple[Restriction, ...]:
        """What one restriction node says. It may carry several keys."""
        if node not in self._restrictions:
            self._restrictions[node] = self._read_restrictions(node)
        return self._restrictions[node]

    def _read_restrictions(self, node: Term) -> tuple[Restriction, ...]:
        graph = self.graph
        if (step := step_of(graph, graph.value(node, OWL.onProperty))) is None:
            return ()
        on = graph.value(node, OWL.onClass) or graph.value(node, OWL.onDataRange) or OWL.Thing
        amounts = [(kind, text(n).strip()) for p, kind in COUNTS.items() for n in graph.objects(node, p)]
        return (
            *(Restriction(node, step, kind, v) for p, kind in FILLERS.items() for v in graph.objects(node, p)),
            *(Restriction(node, step, kind, on, int(n)) for kind, n in amounts if n.isdecimal() and len(n) < 19),
        )

    def single_valued(self, step: Step) -> Facts | None:
        """The fact that makes a step functional, if one does."""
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

    def narrower_steps(self, step: Step) -> list[Step]:
        """The step, and those that imply it."""
        if step not in self._narrower_steps:
            self._narrower_steps[step] = reachable([step], self._directly_narrower)
        return self._narrower_steps[step]

    def equivalent_steps(self, step: Step) -> list[Step]:
        """The step, and those that both imply it and follow from it."""
        return [other for other in self.narrower_steps(step) if step in self.narrower_steps(other)]

    def _directly_narrower(self, step: Step) -> Iterator[Step]:
        graph, p = self.graph, step.predicate
        same = [*graph.subjects(RDFS.subPropertyOf, p), *self._either(p, OWL.equivalentProperty)]
        turned = self._either(p, OWL.inverseOf)
        if (p, RDF.type, OWL.SymmetricProperty) in graph:
            turned.append(p)
        if p in _SKOS_INVERSES:
            turned.append(_SKOS_INVERSES[p])
        yield from (Step(other, step.inverse) for other in same if is_iri(other))
        yield from (Step(other, not step.inverse) for other in turned if is_iri(other))

    def _either(self, term: Term, link: Term) -> list[Term]:
        return [*self.graph.objects(term, link), *self.graph.subjects(link, term)]

    @cached_property
    def disjoint_classes(self) -> list[Disjointness]:
        """What owl:disjointWith, owl:AllDisjointClasses and owl:disjointUnionOf state."""
        unions = self.graph.pairs(OWL.disjointUnionOf)
        partitions = [Disjointness(self.graph.items(head), (s, OWL.disjointUnionOf, head)) for s, head in unions]
        return self._disjoint(OWL.disjointWith, OWL.AllDisjointClasses) + partitions

    @cached_property
    def disjoint_properties(self) -> list[Disjointness]:
        return self._disjoint(OWL.propertyDisjointWith, OWL.AllDisjointProperties)

    @cached_property
    def complements(self) -> list[Disjointness]:
        return [Disjointness([a, b], (a, OWL.complementOf, b)) for a, b in self.graph.pairs(OWL.complementOf)]

    @cached_property
    def disjoint(self) -> dict[Term, list[Disjointness]]:
        """For each class or expression, the groups of mutually disjoint ones that it is in."""
        return grouped((cls, group) for group in self.disjoint_classes + self.complements for cls in group.members)

    def _disjoint(self, pairwise: Term, kind: Term) -> list[Disjointness]:
        graph = self.graph
        lists = (
            (s, OWL.members, head) for s in graph.subjects(RDF.type, kind) for head in graph.objects(s, OWL.members)
        )
        pairs = [Disjointness([a, b], (a, pairwise, b)) for a, b in graph.pairs(pairwise)]
        return pairs + [Disjointness(graph.items(fact[2]), fact) for fact in lists]

    @cached_property
    def individuals(self) -> list[Term]:
        """The named members of classes and enumerations."""
        graph = self.graph
        kinds = (*self.classes, OWL.NamedIndividual, OWL.Thing)
        found = {member for cls in kinds for member in graph.subjects(RDF.type, cls)}
        found.update(member for node, _ in graph.pairs(OWL.oneOf) for member in listed(graph, node, OWL.oneOf))
        return sorted(filter(is_iri, found - self.classes - self.properties - self.text_nodes))

    def without_aliases(self, terms: Iterable[Term]) -> list[Term]:
        """The first of each group of terms that owl:sameAs joins."""
        kept, seen = [], set[Term]()
        for term in terms:
            if term not in seen:
                seen.update(self.aliases(term))
                kept.append(term)
        return kept

    def most_specific(self, classes: Iterable[Term]) -> list[Term]:
        """The classes without those that are strictly above another of them."""
        classes = list(dict.fromkeys(classes))
        passed = {upper for cls in classes for upper in self.told(cls) if cls not in self.told(upper)}
        return [cls for cls in classes if cls not in passed]

    def types(self, term: Term) -> list[Term]:
        """The narrowest named classes that an individual is told to be in."""
        return sorted(self.most_specific(self.named(self.told(term))))
