"""Notice that two ontologies are versions of one, which `owlsmith diff` compares better than a matcher does."""

from ..rdf.document import Loaded
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import OWL, RDF
from .outputs import Sides

_OF_ANOTHER_VERSION = (OWL.priorVersion, OWL.backwardCompatibleWith, OWL.incompatibleWith)


def versions_note(sides: Sides) -> list[str]:
    (own, earlier), (other, other_earlier) = map(_identifiers, sides.loaded)
    source, target = (
        {e.iri for e in side.entities.values() if not e.borrowed} for side in (sides.source, sides.target)
    )
    shared = len(source & target)
    if own & other_earlier or other & earlier:
        why = "one names the other as an earlier version"
    elif shared and own & other:
        why = "they have the same ontology IRI"
    elif 2 * shared > max(len(source), len(target)):
        why = f"they share {shared:,} of their terms"
    else:
        return []
    return [f"These seem to be two versions of one ontology: {why}. To see what changed, run `owlsmith diff OLD NEW`."]


def _identifiers(loaded: Loaded) -> tuple[set[Term], set[Term]]:
    """The IRIs of the ontology and of its version, and those of the other versions that it names."""
    graph = loaded.roots[0].graph
    imported = {o for _, o in graph.pairs(OWL.imports)}
    named = {term for term in graph.subjects(RDF.type, OWL.Ontology) if is_iri(term)} - imported
    versions = {o for term in named for o in graph.objects(term, OWL.versionIRI)}
    return named | versions, {o for term in named for p in _OF_ANOTHER_VERSION for o in graph.objects(term, p)}
