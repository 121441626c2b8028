"""The data of a run in the form that checkpoints keep: for each node, its triples as text."""

from collections.abc import Iterable, Mapping, Sequence

from ..rdf.graph import Graph, from_lines
from ..rdf.terms import Term, Triple

# An empty description marks a node that was withdrawn. A patch has the same form as a draft.
Draft = Mapping[Term, str]
# Why a node was withdrawn, where it was not for a violation.
DECLINED = "the model left it out"


def redescribe(data: Graph, descriptions: Mapping[Term, Sequence[Triple]]) -> dict[Term, Sequence[Triple]]:
    """Replace all the triples of some nodes, and return those that they had."""
    before: dict[Term, Sequence[Triple]] = {node: data.triples(node) for node in descriptions}
    for node, triples in descriptions.items():
        for triple in before[node]:
            data.discard(*triple)
        data.update(triples)
    return before


def graph_of(draft: Draft, order: Iterable[Term] = ()) -> Graph:
    """The triples of a draft, without links to withdrawn nodes. Subjects named in `order` come first."""
    subjects = dict.fromkeys((*(node for node in order if node in draft), *sorted(draft)))
    return Graph(triple for node in subjects for triple in from_lines(draft[node]) if draft.get(triple[2]) != "")
