"""Read an ontology's axioms as a closed-world contract."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from ...ontology import Ontology, manchester
from ...ontology.class_hierarchy import EVERYTHING
from ...ontology.inferred_hierarchy import (
    DOMAIN_INCLUDES,
    RANGE_INCLUDES,
    Reasoner,
    check_depth,
    class_tree,
    property_tree,
    step_of,
)
from ...rdf.graph import Graph
from ...rdf.paths import SELF, Step, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_iri, local_name
from ...rdf.vocabulary import OWL, RDF, RDFS, is_built_in
from ..contract import Contract, Disjoint, Implication
from ..model import LITERAL, RESOURCE, Key, Property, Shape, conjuncts
from .expressions import CONSTRUCTORS, ExpressionShapes, UnreadableError
from .spellings import list_other_datatypes


def derive_contract(graph: Graph, reasoner: Reasoner, prefixes: Prefixes) -> Contract:
    deriver = _Deriver(graph, reasoner, prefixes)
    check_depth(deriver.contract.taxonomy, prefixes)
    deriver.read_classes()
    deriver.read_disjointness()
    deriver.read_properties()
    deriver.read_includes()
    deriver.note_inferences()
    contract = deriver.contract
    list_other_datatypes(contract)
    # Axioms are ordered by what they say, so that the order of a file's statements changes nothing.
    for shapes in (*contract.by_class.values(), *contract.by_step.values(), contract.everywhere):
        shapes.sort(key=lambda shape: shape.origin)
    contract.by_class, contract.by_step = (
        dict(sorted(contract.by_class.items())),
        dict(sorted(contract.by_step.items())),
    )
    contract.rules.sort(key=lambda rule: rule.origin)
    contract.disjoint = sorted({group.classes: group for group in contract.disjoint}.values(), key=lambda g: g.classes)
    contract.ignored.sort()
    return contract


class _Deriver:
    def __init__(self, graph: Graph, reasoner: Reasoner, prefixes: Prefixes) -> None:
        self.graph, self.reasoner, self.prefixes = graph, reasoner, prefixes
        self.ontology = Ontology(graph)
        self.expressions = ExpressionShapes(graph, reasoner)
        self.contract = Contract(class_tree(graph, reasoner), from_owl=True, roles=property_tree(graph, reasoner))

    def spell(self, node: Term) -> str:
        return manchester.spell(self.graph, node, self.prefixes)

    @contextmanager
    def axiom(self, origin: str) -> Iterator[str]:
        try:
            yield origin
        except UnreadableError as error:
            self.contract.ignored.append(f"{origin}: {error}")

    def on_class(self, cls: Term, shape: Shape, origin: str) -> Shape:
        stated = Shape(origin, all_of=(shape,))
        shapes = self.contract.everywhere if cls in EVERYTHING else self.contract.by_class.setdefault(cls, [])
        shapes.append(stated)
        return stated

    def on_step(self, step: Step, shape: Shape, origin: str) -> None:
        for prop in shape.properties:
            prop.origin = prop.origin or origin
        self.contract.by_step.setdefault(step, []).append(Shape(origin, all_of=(shape,)))

    def read_classes(self) -> None:
        graph = self.graph
        for sub, sup in graph.pairs(RDFS.subClassOf):
            self.subsume(sub, sup, f"{self.spell(sub)} SubClassOf {self.spell(sup)}")
        for a, b in graph.pairs(OWL.equivalentClass):
            origin = f"{self.spell(a)} EquivalentTo {self.spell(b)}"
            self.subsume(a, b, origin)
            self.subsume(b, a, origin)
        for cls in dict.fromkeys(s for constructor in CONSTRUCTORS for s, _ in graph.pairs(constructor)):
            if is_iri(cls) and not self.expressions.is_datatype(cls):
                body = manchester.spell_body(graph, cls, self.prefixes)
                with self.axiom(f"{self.spell(cls)} EquivalentTo {body}") as origin:
                    definition = self.expressions.body(cls)
                    self.on_class(cls, definition, origin)
                    self.define(cls, definition, origin)
        for cls, head in graph.pairs(OWL.hasKey):
            members = graph.items(head)
            steps = tuple(step for member in members if (step := step_of(graph, member)))
            with self.axiom(f"{self.spell(cls)} HasKey {', '.join(map(self.spell, members))}") as origin:
                if not is_iri(cls) or not steps or len(steps) < len(members):
                    raise UnreadableError("a key needs a named class and a list of properties")
                self.on_class(cls, Shape(keys=(Key(cls, steps, origin),)), origin)

    def subsume(self, sub: Term, sup: Term, origin: str) -> None:
        if sup in EVERYTHING or any(map(self.expressions.is_datatype, (sub, sup))):
            return
        if is_iri(sub) and sup in self.contract.taxonomy.ancestors(sub):
            return
        with self.axiom(origin):
            if is_iri(sub):
                self.on_class(sub, self.expressions.shape(sup), origin)
            elif is_iri(sup) and sup != OWL.Nothing:
                self.define(sup, self.expressions.shape(sub), origin)
            else:
                condition, consequence = self.expressions.shape(sub), self.expressions.shape(sup)
                self.contract.rules.append(
                    Implication(condition, consequence=Shape(origin, all_of=(consequence,)), origin=origin)
                )

    def define(self, cls: Term, condition: Shape, origin: str) -> None:
        if self.reasoner == "owl":
            self.contract.rules.append(Implication(condition, cls, origin=origin))

    def read_disjointness(self) -> None:
        for members, _ in self.ontology.disjoint_classes:
            named = tuple(sorted({member for member in members if is_iri(member)}))
            shown = [*map(self.spell, (*named, *(m for m in members if not is_iri(m))))]
            origin = " DisjointWith ".join(shown) if len(shown) == 2 else f"DisjointClasses {', '.join(shown[:8])}"
            origin += ", ..." if len(shown) > 8 else ""
            if len(named) > 1:
                self.contract.disjoint.append(Disjoint(named, origin))
            for expression in (member for member in members if not is_iri(member)):
                with self.axiom(origin):
                    excluded = Shape(origin, none_of=(self.expressions.shape(expression),))
                    for other in members:
                        if is_iri(other):
                            self.on_class(other, excluded, origin)
                        elif other != expression:
                            rule = Implication(self.expressions.shape(other), consequence=excluded, origin=origin)
                            self.contract.rules.append(rule)

    def read_properties(self) -> None:
        graph = self.graph
        for key, word in ((RDFS.domain, "Domain"), (RDFS.range, "Range")):
            for expression, cls in graph.pairs(key):
                step = step_of(graph, expression)
                if step is None or step.predicate == RDF.type or cls in EVERYTHING:
                    continue
                with self.axiom(f"{self.spell(expression)} {word} {self.spell(cls)}") as origin:
                    if key == RDFS.domain:
                        self.on_step(step, self.expressions.shape(cls), origin)
                    else:
                        each = self.expressions.shape(cls, self.expressions.takes_literals(step.predicate))
                        self.on_step(step, _having(Property(step, each=each)), origin)
        for kind in _CHARACTERISTICS:
            for predicate in filter(is_iri, graph.subjects(RDF.type, kind)):
                kinds = graph.objects(predicate, RDF.type)
                if kind not in _SORTS or not all(sort in kinds for sort in _SORTS):
                    target, prop = _CHARACTERISTICS[kind](Step(predicate))
                    self.on_step(target, _having(prop), f"{self.spell(predicate)} is an owl:{local_name(kind)}")
        for members, _ in self.ontology.disjoint_properties:
            steps = [step for member in members if (step := step_of(graph, member))]
            origin = f"DisjointProperties {', '.join(map(self.spell, members))}"
            for i, step in enumerate(steps[:-1]):
                self.on_step(step, _having(Property(step, disjoint=tuple(steps[i + 1 :]))), origin)

    def note_inferences(self) -> None:
        """Axioms that add facts, and ask nothing of data."""
        graph = self.graph
        said = [f"{self.spell(p)} is reflexive" for p in graph.subjects(RDF.type, OWL.ReflexiveProperty)]
        said += dict.fromkeys(f"{self.spell(p)} has a property chain" for p, _ in graph.pairs(OWL.propertyChainAxiom))
        said += ["the ontology has SWRL rules"] if graph.subjects(RDF.type, _SWRL_RULE) else []
        self.contract.ignored += [f"{axiom}: what follows from that is neither written nor checked" for axiom in said]

    def read_includes(self) -> None:
        """schema.org's lists are read as unions, widened by what the restrictions on the property expect."""
        users: dict[Term, list[Shape]] = defaultdict(list)
        fillers: dict[Term, list[Shape]] = defaultdict(list)
        for cls, shapes in sorted(self.contract.by_class.items()):
            for prop in (prop for shape in conjuncts(shapes) for prop in shape.properties):
                values = [shape for shape in (prop.each, *(q.shape for q in prop.qualified)) if shape]
                for step in steps_in(prop.path):
                    owner = [self.expressions.shape(cls)]
                    users[step.predicate] += values if step.inverse else owner
                    fillers[step.predicate] += owner if step.inverse else values
        for keys, word, widening in (
            (DOMAIN_INCLUDES, "domainIncludes", users),
            (RANGE_INCLUDES, "rangeIncludes", fillers),
        ):
            for predicate in sorted({s for key in keys for s, _ in self.graph.pairs(key)}):
                classes = sorted(cls for key in keys for cls in self.graph.objects(predicate, key))
                if not is_iri(predicate) or is_built_in(predicate):
                    continue
                with self.axiom(f"{self.spell(predicate)} {word} {', '.join(map(self.spell, classes))}") as origin:
                    options = (*map(self.expressions.shape, classes), *widening[predicate])
                    union, step = Shape(any_of=(tuple(dict.fromkeys(options)),)), Step(predicate, told=True)
                    self.on_step(step, union if widening is users else _having(Property(step, each=union)), origin)


def _having(prop: Property) -> Shape:
    return Shape(properties=(prop,))


_SWRL_RULE = "<http://www.w3.org/2003/11/swrl#Imp>"
_SORTS = (OWL.ObjectProperty, OWL.DatatypeProperty)
# For each kind of property: whom it targets, and what it asks of them.
_CHARACTERISTICS = {
    OWL.ObjectProperty: lambda step: (step, Property(step, each=Shape(kinds=RESOURCE))),
    OWL.DatatypeProperty: lambda step: (step, Property(step, each=Shape(kinds=frozenset({LITERAL})))),
    OWL.FunctionalProperty: lambda step: (step, Property(step, most=1)),
    OWL.InverseFunctionalProperty: lambda step: (step.reversed(), Property(step.reversed(), most=1)),
    OWL.IrreflexiveProperty: lambda step: (step, Property(SELF, disjoint=(step,))),
    OWL.AsymmetricProperty: lambda step: (step, Property(step.reversed(), disjoint=(step,))),
}
