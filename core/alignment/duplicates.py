"""Terms that one vocabulary has twice. They may share a counterpart, where other terms would be rivals for it."""

from ..rdf.terms import Term
from .entities import EntitySet


def are_duplicates(ontology: EntitySet, one: Term, other: Term) -> bool:
    """Whether two terms of one kind have the same label, or the ontology states that they are equivalent."""
    first, second = ontology.entities.get(one), ontology.entities.get(other)
    if not (first and second) or first.kind != second.kind:
        return False
    if first.label.casefold().split() == second.label.casefold().split():
        return True
    return (one, other) in ontology.links and (other, one) in ontology.links
