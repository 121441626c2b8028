"""How triples fold into nested descriptions and lists, for the syntaxes that nest."""

from collections import Counter
from collections.abc import Iterable

from .document import Quad
from .terms import Term, Triple, is_blank, is_literal
from .vocabulary import RDF, RDFS

# Deeper nodes get a label instead. This bounds the recursion of our writers, and of rdflib's parsers.
MAX_DEPTH = 20

_FIRST = {RDF.type: 0, RDFS.label: 1}


class Nesting:
    """A blank node that is used once is written where it is used, as a list if it is a well-formed one.

    ``resource_lists`` is for RDF/XML, whose collections hold neither literals nor collections. ``labels`` is shared
    by the graphs of one document, and a blank node that has a label there is always written by it.
    """

    def __init__(
        self, triples: Iterable[Triple], *, resource_lists: bool = False, labels: dict[Term, str] | None = None
    ) -> None:
        self._about: dict[Term, dict[Term, dict[Term, None]]] = {}
        self._uses: Counter[Term] = Counter()
        for s, p, o in triples:
            objects = self._about.setdefault(s, {}).setdefault(p, {})
            if is_blank(o) and o not in objects:
                self._uses[o] += 1
            objects[o] = None
        self._resource_lists = resource_lists
        self._labels = {} if labels is None else labels
        self._uses.update({node: 2 for node in (*self._about, *self._uses) if node in self._labels})
        self._not_lists: set[Term] = set()
        self._placed: set[Term] = set()
        self.nested: set[Term] = set()
        self.lists: dict[Term, list[Term]] = {}
        # What the first pass does not reach hangs on a cycle, or lies too deep.
        starts = [s for s in self._about if self._uses[s] != 1]
        self.subjects = [s for s in (*starts, *self._about) if self._place(s)]
        order = {subject: index for index, subject in enumerate(self._about)}
        self.subjects.sort(key=order.__getitem__)

    def about(self, subject: Term) -> list[tuple[Term, list[Term]]]:
        """Predicates and their objects: the type, the label, then the rest as given."""
        entries = [(p, list(objects)) for p, objects in self._about.get(subject, {}).items()]
        return sorted(entries, key=lambda entry: _FIRST.get(entry[0], len(_FIRST)))

    def is_anonymous(self, subject: Term) -> bool:
        """Whether this is a blank node that nothing points at, which needs no label."""
        return is_blank(subject) and not self._uses[subject]

    def label(self, blank: Term) -> str:
        """A label that is legal in every syntax."""
        return self._labels.setdefault(blank, f"b{len(self._labels) + 1}")

    def _place(self, subject: Term) -> bool:
        """Make a subject a top-level one, unless it has a place already."""
        if subject in self._placed:
            return False
        self._placed.add(subject)
        self._nest(self._objects(subject), 1)
        return True

    def _objects(self, subject: Term) -> list[Term]:
        return [o for objects in self._about.get(subject, {}).values() for o in objects if is_blank(o)]

    def _is_free(self, node: Term) -> bool:
        return self._uses[node] == 1 and node not in self._placed

    def _nest(self, nodes: list[Term], depth: int) -> None:
        if depth > MAX_DEPTH:
            return
        for node in filter(self._is_free, nodes):
            if cells := self._cells(node):
                self._placed.update(cells)
                inside = self.lists[node] = list(cells.values())
                if self._resource_lists:
                    self._not_lists.update(inside)
            else:
                self._placed.add(node)
                self.nested.add(node)
                inside = self._objects(node)
            self._nest(inside, depth + 1)

    def _cells(self, cell: Term) -> dict[Term, Term] | None:
        """Each cell of a list with its member, if the list says nothing that ( ) would lose."""
        cells: dict[Term, Term] = {}
        while cell != RDF.nil:
            about = self._about.get(cell, {})
            first, rest = list(about.get(RDF.first, ())), list(about.get(RDF.rest, ()))
            plain = len(about) == 2 and len(first) == len(rest) == 1
            usable = plain and not (self._resource_lists and is_literal(first[0]))
            if not usable or not self._is_free(cell) or cell in self._not_lists:
                self._not_lists.update(cells)
                return None
            cells[cell], cell = first[0], rest[0]
        return cells


def own_labels(quads: Iterable[Quad]) -> dict[Term, str]:
    """For a piece of a document: any blank node may be used in another piece too, so each keeps its label."""
    return {node: node[2:] for s, _, o, name in quads for node in (s, o, name) if node and node[0] == "_"}


def graph_layouts(quads: Iterable[Quad], labels: dict[Term, str] | None = None) -> dict[Term | None, Nesting]:
    """A layout for each graph of one document. The default graph comes first, even if it is empty."""
    graphs: dict[Term | None, list[Triple]] = {None: []}
    homes: dict[Term, Term | None] = {}
    shared: dict[Term, None] = {}
    for s, p, o, name in quads:
        graphs.setdefault(name, []).append((s, p, o))
        shared.update((node, None) for node in (s, o) if is_blank(node) and homes.setdefault(node, name) != name)
    shared.update((name, None) for name in graphs if name and is_blank(name))
    labels = labels or {node: f"b{number}" for number, node in enumerate(shared, 1)}
    return {name: Nesting(triples, labels=labels) for name, triples in graphs.items()}
