"""What the shapes demand of a group of nodes and of each of its properties, whatever else is chosen."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from ...rdf.literals import has_lexical_space
from ...rdf.paths import Step
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, RDFS
from ...shapes.model import IRI, LITERAL, Property, Shape, conjuncts
from ...shapes.schema import Schema
from ..solver.evaluate import term_fits
from ..solver.node_facts import Consequences, NodeFacts
from ..solver.value_options import Need, options

Types = tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class PropertyDemands:
    """The constraints on one step from the nodes of one group."""

    step: Step
    constraints: tuple[Property, ...]
    on_values: tuple[tuple[Shape, str], ...]  # each with where it comes from
    on_subjects: tuple[Shape, ...]  # what a node must be to have the property
    closed_by: str | None  # a closed shape that does not allow it
    range_datatypes: tuple[Term, ...] = ()  # by the ontology, which published shapes need not repeat

    @cached_property
    def least(self) -> tuple[int, str]:
        """The fewest values, and the constraint that says so. What a subproperty can meet does not count."""
        own = [(prop.floor, prop.origin) for prop in self.constraints if prop.path == self.step]
        return max(own, default=(0, ""))

    @cached_property
    def most(self) -> tuple[int, str] | None:
        limits = [(prop.most, prop.origin) for prop in self.constraints if prop.most is not None]
        return (0, self.closed_by) if self.closed_by is not None else min(limits, default=None)

    @cached_property
    def needs(self) -> tuple[Need, ...]:
        """The ways in which a value can meet the shapes."""
        return options([shape for shape, _ in self.on_values])

    @cached_property
    def expected(self) -> tuple[Need, ...]:
        """As `needs`, and first the ways that also meet what some value must, as under owl:someValuesFrom."""
        wished = [q.shape for prop in self.constraints for q in prop.qualified if q.least]
        each = [shape for shape, _ in self.on_values]
        ways = (*(need for shape in wished for need in options([*each, shape])), *self.needs)
        if self.range_datatypes and all(need.datatypes is None and need.among is None for need in ways):
            return options([*each, Shape(kinds=frozenset({LITERAL}), datatypes=self.range_datatypes)]) or ways
        return ways

    @property
    def takes_literals(self) -> bool:
        return any(LITERAL in need.kinds for need in self.needs)

    @property
    def takes_iris(self) -> bool:
        return any(IRI in need.kinds for need in self.needs)

    @property
    def takes_nodes(self) -> bool:
        return any(need.kinds - {LITERAL} and need.among is None for need in self.needs)

    @property
    def origin(self) -> str:
        return "; ".join(list(dict.fromkeys(origin for _, origin in self.on_values if origin))[:3])

    def against(self, value: Term) -> str | None:
        """The constraint that a value breaks by its spelling alone, if any."""
        for prop in self.constraints:
            if prop.has_values and prop.most == len(prop.has_values) and value not in prop.has_values:
                return prop.origin
        return next((origin for shape, origin in self.on_values if not _may_fit(value, shape)), None)

    def against_target(self, classes: Collection[Term]) -> str | None:
        """The constraint that a new node of just these classes breaks as a value, if any."""
        return next((origin for shape, origin in self.on_values if not may_be(classes, shape)), None)


def _may_fit(value: Term, shape: Shape, depth: int = 8) -> bool:
    parts = conjuncts([shape])
    if not all(term_fits(value, part) and not (part.classes and value[0] == '"') for part in parts):
        return False
    if any(banned.is_about_the_term and not banned.incomplete and term_fits(value, banned) for banned in _bans(parts)):
        return False
    groups = (group for part in parts for group in part.any_of)
    return not depth or all(any(_may_fit(value, option, depth - 1) for option in group) for group in groups)


def _bans(parts: Iterable[Shape]) -> list[Shape]:
    return [banned for part in parts for banned in part.none_of]


def may_be(classes: Collection[Term], shape: Shape, depth: int = 8) -> bool:
    """Whether a new node can meet a shape with no class besides these."""
    parts = conjuncts([shape])
    need = Need(tuple(parts))
    if not need.kinds - {LITERAL} or need.among is not None or any(cls not in classes for cls in need.classes):
        return False
    for banned in _bans(parts):
        is_plain = not (banned.properties or banned.all_of or banned.any_of or banned.none_of or banned.incomplete)
        if is_plain and banned.classes and all(cls in classes for cls in banned.classes):
            return False
    groups = (group for part in parts for group in part.any_of)
    return not depth or all(any(may_be(classes, option, depth - 1) for option in group) for group in groups)


class GroupConstraints:
    """Looks up constraints by a group's types. Types that cannot go together raise the solver's `Unsatisfiable`."""

    def __init__(self, schema: Schema) -> None:
        self.contract, self._ontology = schema.contract, schema.graph
        self._known = Consequences(self.contract, schema.prefixes.shorten)
        self.facts = cache(self._facts)
        self.of = cache(self._of)

    def _facts(self, types: Types) -> NodeFacts:
        # In a profile without targets, a group is named after its shape.
        named = (self.contract.shapes.get(name) for name in types if name not in self.contract.by_class)
        shapes = (Shape(classes=types), *filter(None, named))
        return NodeFacts(self._known).extended((shape, None, False) for shape in shapes)

    def predicates(self, types: Types) -> list[Term]:
        """The properties that the shapes of these types speak of."""
        paths = (prop.path for prop in self.facts(types).properties)
        found = (path.predicate for path in paths if isinstance(path, Step) and not path.inverse)
        return [predicate for predicate in dict.fromkeys(found) if predicate != RDF.type]

    def alternatives(self, types: Types) -> set[Term]:
        """The properties that are required in a branch of an sh:or, or the like."""
        branches = conjuncts(option for group in self.facts(types).alternatives for option in group)
        paths = (prop.path for shape in branches for prop in shape.properties if prop.floor)
        return {path.predicate for path in paths if isinstance(path, Step)}

    def _of(self, types: Types, step: Step) -> PropertyDemands:
        facts, implied = self.facts(types), self.contract.roles.implied(step)
        subjects, objects = (
            [shape for held in steps for shape in self.contract.by_step.get(held, ()) if _binds(shape)]
            for steps in (implied, self.contract.roles.implied(step.reversed()))
        )
        stated = (prop for shape in conjuncts(subjects) for prop in shape.properties if not prop.advisory)
        constraints = tuple(
            _named(prop, cause)
            for prop, cause in (dict.fromkeys(stated) | facts.properties).items()
            if prop.path in implied
        )
        values = [(prop.each, prop.origin) for prop in constraints if prop.each and _binds(prop.each)]
        closing = (shape for shape in facts.shapes if shape.closed is not None and step.predicate not in shape.closed)
        closed_by = None if step.inverse else next((shape.origin for shape in closing), None)
        on_values = (*values, *((shape, shape.origin) for shape in objects))
        ranges = () if step.inverse else self._ontology.objects(step.predicate, RDFS.range)
        datatypes = tuple(sorted(filter(has_lexical_space, ranges)))
        return PropertyDemands(step, constraints, on_values, tuple(subjects), closed_by, datatypes)


def _binds(shape: Shape) -> bool:
    return not (shape.advisory or shape.approximate)


def _named(prop: Property, cause: tuple | None) -> Property:
    """A restriction of OWL has no origin of its own, and takes that of its axiom."""
    return prop if prop.origin or not cause else Property(**vars(prop) | {"origin": cause[0]})
