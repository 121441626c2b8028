"""The three hierarchies, of classes, of properties and of SKOS concepts, read alike."""

from ..ontology.model import Facts, Reached
from ..rdf.paths import Step
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import RDFS, SKOS, is_built_in
from .classification import Classifier


def relatives(taxonomy: Classifier, term: Term, upward: bool) -> tuple[Reached, list[Term]]:
    """All that is strictly above or below a term, and those among them that are next to it."""
    if term in taxonomy.classes:
        return _classes(taxonomy, term, upward)
    is_property = term in taxonomy.properties
    step = Step(RDFS.subPropertyOf if is_property else SKOS.broader, not upward)
    found: dict[Term, Facts] = {term: ()}
    for node in (waiting := [term]):
        for other, facts in taxonomy.values(node, step).items():
            if other not in found and is_iri(other) and (is_property or not is_built_in(other)):
                found[other] = (*found[node], *facts)
                waiting.append(other)
    del found[term]
    direct = set(taxonomy.values(term, step))
    if is_property:  # the closure has chained these
        direct -= {
            far for near in found for far in taxonomy.values(near, step) if near not in taxonomy.values(far, step)
        }
    return dict(sorted(found.items())), sorted(direct.intersection(found))


def _classes(taxonomy: Classifier, cls: Term, upward: bool) -> tuple[Reached, list[Term]]:
    if upward:
        above = taxonomy.above(cls)
        found = {upper: above[upper] for upper in sorted(taxonomy.named(above)) if cls not in taxonomy.told(upper)}
        # A parent that the graph states stays one when the class also meets a definition below it.
        stated = taxonomy.most_specific(upper for upper in found if upper in taxonomy.told(cls))
        return found, sorted({*stated, *taxonomy.most_specific(found)})
    below, told = taxonomy.below(cls), taxonomy.told
    return below, [lower for lower in below if all(lower in told(upper) for upper in told(lower) if upper in below)]
