"""What the instances of some classes inherit from the class tree: further classes, and the shapes of all of them."""

from collections.abc import Iterable

from ..ontology.class_hierarchy import Taxonomy
from ..rdf.terms import Term
from ..shapes.contract import Contract
from ..shapes.model import Shape, conjuncts


def with_ancestors(taxonomy: Taxonomy, classes: Iterable[Term]) -> list[Term]:
    """Each class followed by those above it, nearest first, and none twice."""
    return list(dict.fromkeys(kind for cls in classes for kind in taxonomy.ancestors(cls)))


def inherited_shapes(contract: Contract, cls: Term) -> list[Shape]:
    """The shapes that every instance of a class has to meet."""
    return conjuncts(shape for kind in contract.taxonomy.ancestors(cls) for shape in contract.by_class.get(kind, ()))
