"""Labels for blank nodes that depend only on what a graph says, and not on its old labels or its order.

RDFC-1.0 does the same for every graph, but takes factorial time on a few dozen look-alike nodes, which shapes have.
This is colour refinement, with one node singled out wherever that leaves a tie.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..rdf.terms import Term, is_blank
from ..rdf.traversal import grouped, reachable

Row = tuple[Term, ...]
Colours = dict[Term, int]

# In a component of up to this many blank nodes, each way to break a tie is tried. Only in a regular mesh of blank
# nodes do they differ, and never in lists or nested descriptions.
_MOST_COMPARED = 40


def canonical_rows(rows: Iterable[Row], stem: str = "b") -> list[Row]:
    """Triples or quads, sorted, with their blank nodes numbered so that isomorphic graphs give the same list.

    >>> canonical_rows([("_:y", "<urn:p>", "_:x"), ("_:x", "<urn:q>", '"1"')])
    [('_:b0', '<urn:p>', '_:b1'), ('_:b1', '<urn:q>', '"1"')]
    """
    rows = list(dict.fromkeys(rows))
    around = grouped((term, row) for row in rows for term in dict.fromkeys(row) if is_blank(term))
    seen: set[Term] = set()
    components: list[Colours] = []
    for start in around:
        if start not in seen:
            blanks = reachable([start], lambda node: (term for row in around[node] for term in row if is_blank(term)))
            seen.update(blanks)
            components.append(_distinguished(dict.fromkeys(blanks, 0), around))
    components.sort(key=lambda colours: _described(colours, around))
    ordered = (node for colours in components for node in sorted(colours, key=colours.__getitem__))
    labels = {node: f"_:{stem}{number:0{len(str(len(around)))}}" for number, node in enumerate(ordered)}
    return sorted(tuple(labels.get(term, term) for term in row) for row in rows)


def _distinguished(colours: Colours, around: Mapping[Term, Sequence[Row]]) -> Colours:
    """Give each blank node of a connected component a colour of its own."""
    colours = _refined(colours, around)
    while tied := [colour for colour, size in Counter(colours.values()).items() if size > 1]:
        first = min(tied)
        alike = [node for node, colour in colours.items() if colour == first]
        compared = alike if len(colours) <= _MOST_COMPARED else alike[:1]
        ways = [_refined(colours | {node: -1}, around) for node in compared]
        colours = min(ways, key=lambda way: _described(way, around)) if len(ways) > 1 else ways[0]
    return colours


def _refined(colours: Colours, around: Mapping[Term, Sequence[Row]]) -> Colours:
    """Split each colour by the colours of the neighbours, until none splits."""
    while True:
        sizes = Counter(colours.values())
        signatures = {
            node: (colour, _spelt(around[node], colours, node) if sizes[colour] > 1 else ())
            for node, colour in colours.items()
        }
        ranks = {signature: rank for rank, signature in enumerate(sorted(set(signatures.values())))}
        colours = {node: ranks[signature] for node, signature in signatures.items()}
        if len(ranks) == len(sizes):
            return colours


def _described(colours: Colours, around: Mapping[Term, Sequence[Row]]) -> tuple[Row, ...]:
    return _spelt({row for node in colours for row in around[node]}, colours)


def _spelt(rows: Iterable[Row], colours: Colours, itself: Term | None = None) -> tuple[Row, ...]:
    def name(term: Term) -> str:
        return "_" if term == itself else f"_{colours[term]}" if term in colours else term

    return tuple(sorted(tuple(map(name, row)) for row in rows))
