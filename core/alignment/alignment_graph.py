"""A reference alignment that was parsed as RDF, as one in Turtle or in an rdflib graph is."""

from collections.abc import Iterator

from ..rdf.graph import Graph
from ..rdf.terms import Term, local_name, text


def cells_in(graph: Graph) -> Iterator[tuple[Term, str, Term]]:
    """Each cell's two terms, with its sign between them.

    Terms go by their local names, since published alignments spell the namespace with and without its #.
    """
    for cell in graph.all_subjects():
        said: dict[str, Term] = {local_name(p).removeprefix("alignment"): o for _, p, o in graph.triples(cell)}
        if "entity1" in said and "entity2" in said:
            yield said["entity1"], text(said.get("relation", '"="')).strip(), said["entity2"]
