"""List what is above or below a class, a property or a SKOS concept."""

from itertools import chain

from ..ontology.declarations import is_own_term
from ..ontology.model import Facts
from ..rdf.paths import Step
from ..rdf.terms import Term, is_iri
from ..rdf.traversal import paths
from ..rdf.vocabulary import RDFS, SKOS
from .entailments import InferredTerms
from .indexes import AnswerIndexes


def relatives(known: AnswerIndexes, term: Term, upward: bool) -> tuple[InferredTerms, list[Term]]:
    """All that is strictly above or below a term, and those among them that are next to it."""
    ontology = known.ontology
    if term in ontology.classes:
        return _classes(known, term, upward)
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
    return InferredTerms(dict(sorted(found.items()))), sorted(direct.intersection(found))


def _classes(known: AnswerIndexes, cls: Term, upward: bool) -> tuple[InferredTerms, list[Term]]:
    ontology, told = known.ontology, known.ontology.told
    if upward:
        above = known.entailments.above(cls)
        found = {upper: facts for upper, facts in above.terms.items() if cls not in told(upper)}
        same = known.entailments.among([upper for upper in found if upper not in told(cls)], cls).terms
        found = {upper: found[upper] for upper in sorted(found) if upper not in same}
        # A parent that the graph states stays one when the class also meets a definition below it.
        stated = ontology.most_specific(upper for upper in found if upper in told(cls))
        return above._replace(terms=found), sorted({*stated, *ontology.most_specific(found)})
    below = known.entailments.below(cls)
    found = below.terms
    return below, [lower for lower in found if all(lower in told(upper) for upper in told(lower) if upper in found)]
