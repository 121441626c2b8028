"""Give example target nodes to a shapes graph that has no targets."""

from collections.abc import Mapping
from dataclasses import replace

from ..ontology.declarations import declared_classes
from ..rdf.document import Document
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import iri, is_iri, local_name, words
from ..rdf.vocabulary import RDF, SH
from ..shapes.schema import EXAMPLE_TARGETS, TARGETS, Inputs
from .solver.new_nodes import iri_stem

_EXAMPLES = 2


def with_example_targets(inputs: Inputs, counts: Mapping[str, int], base: str) -> tuple[Inputs, dict[str, int]]:
    """Counts then name shapes. Returns the inputs, and the counts that are left."""
    graph, prefixes = inputs.shapes.merged(), Prefixes(inputs.prefixes)
    shapes = sorted(
        filter(is_iri, {*graph.subjects(RDF.type, SH.NodeShape), *(s for s, _ in graph.pairs(SH.property))})
    )
    if not shapes or any(target in graph.all_predicates() for target in TARGETS) or declared_classes(graph) & {*shapes}:
        return inputs, dict(counts)
    nested = {o for p in (SH.node, SH.qualifiedValueShape, SH["not"], RDF.first) for _, o in graph.pairs(p)}
    outermost = [shape for shape in shapes if shape not in nested] or shapes
    left, targets = dict(counts), Graph()
    for shape in shapes:
        spellings = (shape[1:-1].casefold(), prefixes.shorten(shape).casefold(), local_name(shape).casefold())
        asked = [left.pop(name) for name in list(left) if name.casefold() in spellings]
        stem = iri_stem(words(shape).removesuffix(" shape"))
        usual = _EXAMPLES if shape in outermost else 0
        for number in range(asked[0] if asked else usual):
            targets.add(shape, SH.targetNode, iri(f"{base}{stem}-{number + 1}"))
    shapes_with_targets = replace(inputs.shapes, imports=(*inputs.shapes.imports, Document(EXAMPLE_TARGETS, targets)))
    return replace(inputs, shapes=shapes_with_targets), left
