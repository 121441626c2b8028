"""The data of a run in the form that checkpoints keep: for each node, its triples as text."""

from collections.abc import Iterable, Mapping

from ..rdf.graph import Graph, from_lines
from ..rdf.terms import Term

# An empty description marks a node that was withdrawn. A patch has the same form as a draft.
Draft = Mapping[Term, str]


def graph_of(draft: Draft, order: Iterable[Term] = ()) -> Graph:
    """The triples of a draft, without links to withdrawn nodes. Subjects named in `order` come first."""
    subjects = dict.fromkeys((*(node for node in order if node in draft), *sorted(draft)))
    return Graph(triple for node in subjects for triple in from_lines(draft[node]) if draft.get(triple[2]) != "")
