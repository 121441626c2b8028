"""List what is above or below a class, a property or a SKOS concept."""

from itertools import chain

from ..ontology.declarations import is_own_term
from ..ontology.model import Facts, Reached
from ..rdf.paths import Step
from ..rdf.terms import Term, is_iri
from ..rdf.traversal import paths
from ..rdf.vocabulary import RDFS, SKOS
from .classification import Classifier


def relatives(ontology: Classifier, term: Term, upward: bool) -> tuple[Reached, list[Term]]:
    """All that is strictly above or below a term, and those among them that are next to it."""
    if term in ontology.classes:
        return _classes(ontology, term, upward)
    is_property = term in ontology.properties
    step = Step(RDFS.subPropertyOf if is_property else SKOS.broader, not upward)

    def onward(node: Term) -> list[tuple[Term, Facts]]:
        values = ontology.values(node, step).items()
        return [(other, facts) for other, facts in values if (is_iri if is_property else is_own_term)(other)]

    found = {other: tuple(chain(*path)) for other, path in paths({term: ()}, onward).items() if other != term}
    direct = set(ontology.values(term, step))
    if is_property:  # the closure has chained these
        direct -= {
            far for near in found for far in ontology.values(near, step) if near not in ontology.values(far, step)
        }
    return dict(sorted(found.items())), sorted(direct.intersection(found))


def _classes(ontology: Classifier, cls: Term, upward: bool) -> tuple[Reached, list[Term]]:
    if upward:
        above = ontology.above(cls)
        found = {upper: above[upper] for upper in sorted(ontology.named(above)) if cls not in ontology.told(upper)}
        # A parent that the graph states stays one when the class also meets a definition below it.
        stated = ontology.most_specific(upper for upper in found if upper in ontology.told(cls))
        return found, sorted({*stated, *ontology.most_specific(found)})
    below, told = ontology.below(cls), ontology.told
    return below, [lower for lower in below if all(lower in told(upper) for upper in told(lower) if upper in below)]
