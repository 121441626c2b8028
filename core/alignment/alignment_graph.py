"""A reference alignment that was parsed as RDF, as one in Turtle or in an rdflib graph is."""

from ..rdf.graph import Graph
from ..rdf.terms import Term, local_name, text
from .alignment_format import Reference
from .entities import Pair


def alignment_in(graph: Graph) -> Reference:
    """Terms go by their local names, since published alignments spell the namespace with and without its #."""
    found: dict[str, list[Pair]] = {"=": [], "?": []}
    for cell in graph.all_subjects():
        said: dict[str, Term] = {local_name(p).removeprefix("alignment"): o for _, p, o in graph.triples(cell)}
        if "entity1" in said and "entity2" in said:
            relation = text(said.get("relation", '"="')).strip()
            found.get(relation, []).append((said["entity1"], said["entity2"]))
    return Reference(found["="], found["?"])
