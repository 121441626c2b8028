"""Tell from the form of the axioms where the rules may miss something, so that other questions need no reasoner.

The rules follow stated types and superclasses, domains and ranges. Anything else that can put a thing in a class is a
gap: a definition, the filler of a restriction, a case of a union, a complement, a property chain or a SWRL rule.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ..ontology.inferred_hierarchy import listed
from ..ontology.model import UNIONS, Ontology, Restriction
from ..ontology.reasoning.verdict import SWRL
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_iri, is_literal
from ..rdf.traversal import grouped
from ..rdf.vocabulary import OWL, RDF, RDFS

_EXPRESSIONS = (OWL.onProperty, OWL.intersectionOf, OWL.complementOf, OWL.oneOf, *UNIONS, SWRL.body)
_PROPERTY_LIMITS = (OWL.propertyDisjointWith, OWL.propertyChainAxiom)


class RuleGaps:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._graph = ontology, ontology.graph

    @cached_property
    def has_expressions(self) -> bool:
        """Without them, the stated disjointness is all that can keep a thing out of a class."""
        used = self._graph.all_predicates()
        return any(predicate in used for predicate in (*_EXPRESSIONS, *_PROPERTY_LIMITS))

    @cached_property
    def classes(self) -> set[Term]:
        """The classes and expressions that may have instances or subclasses which the rules do not find."""
        graph, told = self._graph, self._ontology.told
        concluded = [node for p in (OWL.complementOf, SWRL.classPredicate) for _, node in graph.pairs(p)]
        concluded += (cls for p in self._derived for turned in (False, True) for cls in self._ends(Step(p, turned)))
        concluded += (cls for has in self._restrictions for cls in self._concluded_by(has))
        found = {upper for node in concluded for upper in self._above(node)}
        found.update(self._above(OWL.Thing))
        nodes = {s for p in _EXPRESSIONS for s, _ in graph.pairs(p) if p != OWL.onProperty}
        nodes.update(node for node, _ in graph.pairs(OWL.onProperty) if is_iri(node) or node in self._ontology.links_up)
        for node in nodes:
            found.update(self._defined_by(node), self._by_cases(node))
            if members := listed(graph, node, OWL.oneOf):
                types = {cls for member in members for cls in told(member)}
                found.update(self._not_told(node, types.difference(self._above(node))))
        return found - {OWL.Thing}

    def is_derived(self, step: Step) -> bool:
        """Whether a property chain or a SWRL rule can give the property a value."""
        return any(one.predicate in self._derived for one in self._ontology.narrower_steps(step))

    def may_link(self, step: Step, value: Term) -> bool:
        """Whether something may have a value, or one in a class, in a way that the rules do not find."""
        ontology, steps = self._ontology, self._ontology.narrower_steps(step)
        if self.is_derived(step):
            return True
        own = [has for one in steps for has in self._by_step.get(one, ())]
        if not ontology.is_class(value):
            turned = [has for one in steps for has in self._by_step.get(one.reversed(), ())]
            return any(self._names_values(has) for has in (*own, *turned))
        if any(has.requires and has.node in self.classes and value in ontology.told(has.filler) for has in own):
            return True
        return value in self.classes and any(True for one in steps for _ in self._graph.pairs(one.predicate))

    @cached_property
    def _derived(self) -> set[Term]:
        graph = self._graph
        found = {p for p, _ in graph.pairs(OWL.propertyChainAxiom)} | {
            p for _, p in graph.pairs(SWRL.propertyPredicate)
        }
        found.update(graph.subjects(RDF.type, OWL.ReflexiveProperty))
        selves = (p for node, _ in graph.pairs(OWL.hasSelf) for p in graph.objects(node, OWL.onProperty))
        return set(filter(is_iri, (*found, *selves)))

    @cached_property
    def _restrictions(self) -> list[Restriction]:
        return [has for node, _ in self._graph.pairs(OWL.onProperty) for has in self._ontology.restrictions_at(node)]

    @cached_property
    def _by_step(self) -> dict[Step, list[Restriction]]:
        return grouped((has.step, has) for has in self._restrictions)

    @cached_property
    def _declared_ends(self) -> dict[Step, list[Term]]:
        """For each step, the domains or ranges of where it arrives, its own and inherited."""
        sides = ((RDFS.range, False), (RDFS.domain, True))
        stated = ((Step(p, turned), cls) for side, turned in sides for p, cls in self._graph.pairs(side))
        return grouped((one, cls) for step, cls in stated for one in self._ontology.narrower_steps(step))

    @cached_property
    def _counted(self) -> set[Step]:
        """The steps with a maximum, by which a value that is required may turn out to be one that is known."""
        kinds = ((OWL.FunctionalProperty, False), (OWL.InverseFunctionalProperty, True))
        steps = {Step(p, turned) for kind, turned in kinds for p in self._graph.subjects(RDF.type, kind)}
        steps.update(has.step for has in self._restrictions if has.kind in ("max", "exactly"))
        return {one for step in steps for one in self._ontology.narrower_steps(step)}

    @cached_property
    def _refutable(self) -> set[Term]:
        """The classes that something may be shown not to be in."""
        graph = self._graph
        parts = (part for _, head in graph.pairs(OWL.intersectionOf) for part in graph.items(head))
        atoms = (cls for _, cls in graph.pairs(SWRL.classPredicate))
        defined = (node for p in _EXPRESSIONS for node, _ in graph.pairs(p) if p not in UNIONS)
        return {
            OWL.Nothing,
            *self._ontology.disjoint,
            *parts,
            *atoms,
            *defined,
            *(r.filler for r in self._restrictions),
        }

    def _above(self, node: Term) -> Iterable[Term]:
        ontology = self._ontology
        return ontology.told(node) if ontology.is_class(node) else ontology.with_superclasses({node: ()})

    def _ends(self, step: Step) -> list[Term]:
        return self._declared_ends.get(step, [])

    def _enumerated(self, node: Term) -> list[Term]:
        """The individuals to which a class is limited."""
        if OWL.oneOf not in self._graph.all_predicates():
            return []
        lists = (listed(self._graph, upper, OWL.oneOf) for upper in self._above(node))
        return next(filter(None, lists), [])

    def _names_values(self, has: Restriction) -> bool:
        return has.kind == "value" or any(map(self._enumerated, (has.filler, *self._ends(has.step))))

    def _concluded_by(self, has: Restriction) -> Iterator[Term]:
        """The classes that a restriction can put something in: its filler, and its property's domain and range."""
        ontology, ranges = self._ontology, self._ends(has.step)
        if has.kind == "value":
            yield from (cls for cls in ranges if not is_literal(has.filler) and cls not in ontology.told(has.filler))
        elif self._names_values(has):
            yield from (has.filler, *ranges)
        elif (has.kind == "only" or has.step in self._counted) and all(
            has.filler not in self._above(c) for c in ranges
        ):
            yield has.filler
        # To be outside "only" or "at most" is to have a value.
        domains = self._ends(has.step.reversed())
        if domains and (has.requires or has.node in ontology.links_up or len(ontology.told_below(has.node)) == 1):
            yield from self._not_told(has.node, set(domains))

    def _not_told(self, node: Term, classes: set[Term]) -> set[Term]:
        """Of the classes that hold of all in an expression, those that are not stated of everything under it."""
        ontology = self._ontology
        if not classes or node in ontology.links_up:
            return classes
        lower = [*ontology.told_below(node)[1:], *self._graph.subjects(RDF.type, node)]
        named = [term for term in lower if not is_blank(term)]
        return {cls for cls in classes if not named or any(cls not in ontology.told(term) for term in named)}

    def _defined_by(self, node: Term) -> set[Term]:
        """The classes that an expression is enough for, but for those that it takes for granted."""
        graph = self._graph
        parts = listed(graph, node, OWL.intersectionOf)
        if any(union in graph.about(node) for union in UNIONS) or (
            is_blank(node) and node not in self._ontology.links_up
        ):
            return set()
        granted = {upper for part in parts for upper in self._above(part)}
        if members := self._enumerated(node):
            granted |= set.intersection(*(set(self._ontology.told(one)) for one in members))
        return set(self._above(node)) - granted

    def _by_cases(self, node: Term) -> set[Term]:
        """The classes that hold in each case of a union that cannot be ruled out."""
        cases = [set(self._above(part)) for union in UNIONS for part in listed(self._graph, node, union)]
        if not cases:
            return set()
        certain = [case for case in cases if case.isdisjoint(self._refutable)]
        return (set.intersection(*certain) if certain else set.union(*cases)) - set(self._above(node))
