"""Everything that data must obey: shapes, what they target, and the trees they are read under."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..ontology.class_hierarchy import Taxonomy
from ..rdf.paths import Step
from ..rdf.terms import Term
from .model import Property, Shape


class Roles:
    """Which steps a triple stands for: its own, and those of super-, inverse and equivalent properties."""

    def __init__(self, links: Iterable[tuple[Step, Step]] = (), told: Iterable[Term] = ()) -> None:
        self._up: dict[Step, list[Step]] = defaultdict(list)
        self._down: dict[Step, list[Step]] = defaultdict(list)
        for narrow, wide in sorted({*links}):
            for a, b in ((narrow, wide), (narrow.reversed(), wide.reversed())):
                self._up[a].append(b)
                self._down[b].append(a)
        self._told = set(told)
        self._implied: dict[Step, tuple[Step, ...]] = {}

    def implied(self, step: Step) -> tuple[Step, ...]:
        """The steps that hold between two nodes once this one is written, itself first."""
        if step not in self._implied:
            told = [step._replace(told=True)] if step.predicate in self._told else []
            self._implied[step] = (*_closure(step, self._up), *told)
        return self._implied[step]

    def implying(self, step: Step) -> list[Step]:
        """The steps that, written, make this one hold."""
        return [step._replace(told=False)] if step.told else _closure(step, self._down)


def _closure(start: Step, links: dict[Step, list[Step]]) -> list[Step]:
    found = [start]
    for step in found:
        found += [other for other in dict.fromkeys(links.get(step, ())) if other not in found]
    return found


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
    roles: Roles = field(default_factory=Roles)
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
