"""A contract: all that data must obey, as the solver reads it, whether it comes from SHACL or from OWL."""

from dataclasses import dataclass, field

from ..ontology.class_hierarchy import Taxonomy
from ..ontology.property_hierarchy import PropertyHierarchy
from ..rdf.paths import Step
from ..rdf.terms import Term
from .model import Property, Shape


@dataclass(eq=False, repr=False)
class Implication:
    """Whatever provably meets the condition is in the class, or else must meet the consequence."""

    condition: Shape
    cls: Term | None = None
    consequence: Shape | None = None
    origin: str = ""


@dataclass(frozen=True)
class Disjoint:
    """No node is in two of these classes."""

    classes: tuple[Term, ...]
    origin: str


@dataclass
class Contract:
    taxonomy: Taxonomy
    # True when derived from OWL. Properties then have a hierarchy, and classes definitions.
    from_owl: bool = False
    roles: PropertyHierarchy = field(default_factory=PropertyHierarchy)
    by_class: dict[Term, list[Shape]] = field(default_factory=dict)
    # A forward step targets the subjects of its predicate, and an inverse step the objects.
    by_step: dict[Step, list[Shape]] = field(default_factory=dict)
    by_node: dict[Term, list[Shape]] = field(default_factory=dict)
    by_query: dict[Term, Shape] = field(default_factory=dict)  # the shapes that have a SPARQL target, by their nodes
    everywhere: list[Shape] = field(default_factory=list)  # said of owl:Thing
    rules: list[Implication] = field(default_factory=list)
    disjoint: list[Disjoint] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # axioms that have no reading as a shape
    # What each node of a shapes graph was read as.
    shapes: dict[Term, Shape] = field(default_factory=dict)
    properties: dict[Term, Property] = field(default_factory=dict)

    def targeted(self) -> list[Shape]:
        groups = (*self.by_class.values(), *self.by_step.values(), *self.by_node.values(), self.everywhere)
        return [*(shape for group in groups for shape in group), *self.by_query.values()]
