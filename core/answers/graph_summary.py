"""Answer questions about the whole graph: its classes, properties, individuals and size."""

from collections.abc import Callable, Iterable, Mapping

from ..ontology.declarations import declared_classes, declared_properties
from ..rdf.paths import Step
from ..rdf.terms import Term, is_iri
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from .answer import Answer, number
from .indexes import AnswerIndexes
from .listings import counting, in_order, listing
from .parsed_question import ParsedQuestion


def summarise(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    """The classes, properties or individuals of the whole graph."""
    graph, ontology, what = known.graph, known.ontology, query.topic
    # A school's graph has classes of its own.
    own = [cls for cls in known.lexicon.whole((what,)) if {RDFS.Class, RDF.Property}.isdisjoint(ontology.told(cls))]
    if any(map(ontology.members, own)):
        return None
    if what == "triples":
        said = f"The graph has {len(graph):,} triples, with those that its rules infer."
        return Answer(said, "count", (), (number(len(graph)),)) if query.count else None
    classes = declared_classes(graph) & ontology.classes or ontology.classes
    concepts = (
        [term for term in graph.all_subjects() if is_iri(term) and ontology.is_concept(term)]
        if "concept" in what
        else []
    )
    kinds: Mapping[str, Callable[[], Iterable[Term]]] = {
        "classes": lambda: classes,
        "concepts": lambda: concepts or classes,
        "top classes": lambda: (
            c for c in classes if all(c in ontology.told(up) for up in ontology.named(ontology.told(c)))
        ),
        "top concepts": lambda: (
            [c for c in concepts if not ontology.values(c, Step(SKOS.broader))] or kinds["top classes"]()
        ),
        "properties": lambda: declared_properties(graph) & ontology.properties or ontology.properties,
        "individuals": lambda: ontology.individuals,
    }
    declared = OWL[f"{what.split()[0].title()}Property"]
    terms = kinds[what]() if what in kinds else filter(is_iri, graph.subjects(RDF.type, declared))
    found = {t: tuple((t, RDF.type, c) for c in list(graph.objects(t, RDF.type))[:1]) for t in sorted(terms)}
    said = f"{what.capitalize()} in the graph: {len(found):,}."
    said += "" if query.count or not found else f" {in_order(known, found)}."
    return counting(listing(query, found, said), query)
