"""The view that some nodes are validated in: their triples, and as much of the rest of the data as the shapes read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from operator import itemgetter

from ...errors import InputError
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, text
from ...rdf.vocabulary import RDF, SH
from ...shapes.verdict import Violation
from .dataset import SizedDataset
from .nodes import Description, NodeWriter
from .template import Copy, NodeTemplate

MOST_IN_VIEW = 2_500_000  # triples
_EXAMPLES = "<urn:owlsmith:examples>"


@dataclass
class ChunkView:
    nodes: NodeWriter
    own: Sequence[range]  # by template
    triples: list[Triple]  # the chunk's own
    keys: list[tuple[str, Term]]
    marks: list[Triple]  # they make the own nodes targets of the shapes that they are examples of
    around: list[Triple]  # about the nodes that are read into, in full
    elsewhere: list[Triple]  # the types of the other nodes that are linked to
    foreign: list[Copy]  # those that are in `around`

    @property
    def described(self) -> list[Triple]:
        return self.triples + self.around

    @cached_property
    def copies(self) -> dict[Term, Copy]:
        """Each node that is described in full, by its name."""
        own = ((place, index) for place, indexes in enumerate(self.own) for index in indexes)
        return {self.nodes.names[place](index): (place, index) for place, index in (*own, *self.foreign)}

    def is_copy(self, node: Term) -> bool:
        return node in self.copies and not self.nodes.dataset.templates[self.copies[node][0]].single

    def blamed(self, violations: Sequence[Violation]) -> dict[Copy, list[Violation]]:
        """For a value, a node that is not described here, or another chunk's node that objects to a link, the nodes
        that point at it answer."""
        blamed: dict[Copy, list[Violation]] = {}
        foreign = set(self.foreign) if any(self.own) else set()

        def is_outside(found: Violation) -> bool:
            return found.focus not in self.copies or (self.copies[found.focus] in foreign and "^" in (found.path or ""))

        outside = {found.focus: found for found in violations if found.component and is_outside(found)}
        pairs = [(found.focus, found) for found in violations if outside.get(found.focus) is not found]
        for node, found in (*pairs, *((s, outside[o]) for s, _, o in self.described if outside and o in outside)):
            if node in self.copies:
                blamed.setdefault(self.copies[node], []).append(found)
        return blamed


class Viewer:
    def __init__(self, dataset: SizedDataset) -> None:
        self.dataset, self.nodes, templates = dataset, NodeWriter(dataset), dataset.templates
        singles = [place for place, template in enumerate(templates) if template.single and dataset.copies[place]]
        self._named = {templates[place].solved: place for place in singles}
        self._targeted = [
            (place, 0) for place, template in enumerate(templates) if template.targeted and dataset.copies[place]
        ]
        self._types = [[slot.solved for slot in t.values if slot.predicate == RDF.type] for t in templates]

    def of_chunk(self, number: int, attempts: Mapping[Copy, int]) -> ChunkView:
        own = [self.dataset.indexes(place, number) for place in range(len(self.dataset.templates))]
        return self._view(own, [] if number else self.dataset.facts, (), attempts)

    def of_copies(self, copies: Iterable[Copy], attempts: Mapping[Copy, int]) -> ChunkView:
        return self._view([range(0)] * len(self.dataset.templates), [], copies, attempts)

    def _view(
        self, own: Sequence[range], facts: list[Triple], wanted: Iterable[Copy], attempts: Mapping[Copy, int]
    ) -> ChunkView:
        dataset, nodes, made = self.dataset, self.nodes, Description(own)
        made.triples += facts
        waiting, marks = [*wanted, *self._targeted], list[Triple]()
        for place, indexes in enumerate(own):
            if not indexes:
                continue
            describe = nodes.of(place).describe
            for index in indexes:
                describe(index, attempts.get((place, index), 0) if attempts else 0, made)
            if dataset.templates[place].examples_of:
                marks += self._marks((place, index) for index in indexes)
            if place in dataset.watched and not dataset.is_periodic:
                waiting += (source for index in indexes for source in self._sources(place, index))
        around, foreign, linked = Description(own), dict[Copy, None](), dict[Copy, None]()
        restated, latest, targets = dict.fromkeys(facts), made.triples, made.targets
        describes = dataset.bulk.depth.describes
        while True:
            for place, index, predicate in targets:
                if describes(predicate, targets is made.targets):
                    waiting.append((place, index))
                else:
                    linked[place, index] = None
            start, around.targets = len(around.triples), []
            if self._named or dataset.bulk.facts:
                mentioned = dict.fromkeys(map(itemgetter(2), latest)).keys()
                waiting += [(self._named[term], 0) for term in sorted(mentioned & self._named.keys())]
                about = dataset.facts_about(sorted(mentioned & dataset.bulk.facts.keys()))
                around.triples += [triple for triple in about if triple not in restated]
                restated |= dict.fromkeys(about)
            for place, index in waiting:
                if index not in own[place] and (place, index) not in foreign:
                    foreign[place, index] = None
                    nodes.of(place).describe(index, attempts.get((place, index), 0), around)
                    waiting += self._sources(place, index)
                    waiting += [(source, index) for source, _ in dataset.parallel.get(place, ())]
                    if len(around.triples) > MOST_IN_VIEW:
                        raise InputError(_too_much(dataset.templates[place]))
            waiting, latest, targets = [], around.triples[start:], around.targets
            if not latest and not targets:
                break
        elsewhere = [
            (nodes.names[place](index), RDF.type, cls)
            for place, index in linked
            if (place, index) not in foreign
            for cls in self._types[place]
        ]
        around.triples += self._marks(foreign)
        return ChunkView(nodes, own, made.triples, made.keys, marks, around.triples, elsewhere, list(foreign))

    def _sources(self, place: int, index: int) -> Iterator[Copy]:
        """The nodes whose links to a copy the shapes count. Where they only ask for some, so many are enough."""
        for pool in self.dataset.watched.get(place, ()):
            sources = islice(pool.sources(place, index), None if pool.is_tracked else pool.least)
            yield from ((link.place, source) for link, source in sources)

    def _marks(self, copies: Iterable[Copy]) -> list[Triple]:
        templates, names = self.dataset.templates, self.nodes.names
        return [
            (_EXAMPLES, _mark(shape), names[at](index)) for at, index in copies for shape in templates[at].examples_of
        ]


def with_marked_targets(shapes: Graph, templates: Sequence[NodeTemplate]) -> Graph:
    """The shapes, with each copy of an example node as a target in place of that node."""
    examples = {(shape, SH.targetNode, t.solved) for t in templates for shape in t.examples_of}
    if not examples:
        return shapes
    marked = ((shape, SH.targetObjectsOf, _mark(shape)) for shape, _, _ in sorted(examples))
    return Graph((*(triple for triple in shapes if triple not in examples), *marked))


def _mark(shape: Term) -> Term:
    return f"<urn:owlsmith:example-of:{text(shape)}>"


def _too_much(template: NodeTemplate) -> str:
    return (
        f"the shapes read so far along the links of {template.noun} that one chunk would be validated with more than "
        f"{MOST_IN_VIEW:,} triples. Ask for less data, or give those links fewer values or no skew."
    )
