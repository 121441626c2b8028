"""The checks that a change can make fail, found from its triples so that the rest of the data costs nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..rdf.graph import Graph
from ..rdf.path_search import any_but, is_open, walk
from ..rdf.paths import SELF, Path, Step, reverse
from ..rdf.terms import Term, Triple, text
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, RDFS, SH
from ..sparql.read_sets import Read, query_reads, reads_along
from .engine import ValidationRun
from .reader import read_path
from .results import Check
from .syntax import dependencies, with_path
from .targets import Targets, instances

_PAIRED = (SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
_VALIDATORS = (SH.validator, SH.nodeValidator, SH.propertyValidator)


class ShapeDependencies:
    """What each shape reads."""

    def __init__(self, shapes: Graph, targets: Targets) -> None:
        self.shapes, self.targets = shapes, targets
        self.paths: dict[Term, Path] = {}
        self.uses: dict[Term, list[Term]] = defaultdict(list)  # the shapes that each refers to
        self.users: dict[Term, list[Term]] = defaultdict(list)  # the shapes that refer to each
        # The shapes that can break another by starting to hold. Any other must fail to do harm.
        self.negated: set[Term] = set()
        self.add_shapes(targets.shapes)
        self._readers: dict[Term | None, list[tuple[Term, Read]]] = defaultdict(list)
        self._class_readers: dict[Term, list[Term]] = defaultdict(list)
        for shape in self.paths:
            for read in self.reads(shape):
                backwards = read._replace(route=read.route and reverse(read.route))
                self._readers[None if is_open(read.step) else read.step.predicate].append((shape, backwards))
            for cls in shapes.objects(shape, SH["class"]):
                self._class_readers[cls].append(shape)

    def checks(self, run: ValidationRun, added: Sequence[Triple], removed: Sequence[Triple] = ()) -> list[Check]:
        """The checks of targeted nodes that may fail now, if all passed before these triples came and went.

        A route to a removed triple may be gone too, but then it is whole up to the first triple that it has lost.
        """
        memberships = list(_memberships(run, added))
        readers = [
            (shape, n) for n, cls in memberships for shape in self._class_readers.get(cls, ()) if shape in self.negated
        ]
        # What was above a class may have gone with it, so a lost type can matter to any sh:class.
        untyped = dict.fromkeys(node for node, _ in _memberships(run, removed))
        readers += ((shape, node) for shapes in self._class_readers.values() for shape in shapes for node in untyped)
        touched, everywhere = self._touched(run, [*added, *removed], readers)
        found: list[tuple[Term, Term]] = [check for check in touched if check.shape in self.targets.shapes]
        found += self.targets.gained(added, memberships)
        targeted = self.targets.find(run.view, [node for _, node in found])
        found = [(shape, node) for shape, node in found if shape in targeted.get(node, ())]
        for shape in everywhere:
            found += ((shape, node) for node in self.targets.nodes_of(run.view.data, shape))
        return [Check(*check) for check in dict.fromkeys(found)]

    def _touched(
        self, run: ValidationRun, changed: Sequence[Triple], readers: list[tuple[Term, Term]]
    ) -> tuple[list[Check], list[Term]]:
        """The checks whose outcome may have changed, and the shapes for which that is so at any node.

        `readers` are shapes with an sh:class, each with a value node whose classes have changed.
        """
        starts: dict[tuple[Term, Path], dict[Term, None]] = defaultdict(dict)
        anywhere: list[Term] = []
        for s, p, o in changed:
            for shape, (back, step, end) in (*self._readers.get(p, ()), *self._readers.get(None, ())):
                near, far = (o, s) if step.inverse else (s, o)
                if end in (None, far):
                    if back is None:
                        anywhere.append(shape)
                    else:
                        starts[shape, back][near] = None
        for shape, node in readers:
            starts[shape, reverse(self.paths[shape])][node] = None
        touched: dict[Check, None] = {}
        while starts:
            (shape, back), nodes = starts.popitem()
            for node in walk(run.view.data, nodes, back):
                if (check := Check(shape, node)) in touched:
                    continue
                touched[check] = None
                for user in self.users.get(shape, ()):
                    # Many nodes may point at this one. If it still conforms, they need no look.
                    if self.paths[user] == SELF or shape in self.negated or run.outcome(check):
                        starts[user, reverse(self.paths[user])][node] = None
        above = reachable(anywhere, lambda shape: self.users.get(shape, ()))
        return list(touched), [shape for shape in above if shape in self.targets.shapes]

    def add_shapes(self, roots: Iterable[Term]) -> None:
        """Record the paths and references of these shapes, and of all that they refer to."""
        waiting, negated = list(roots), []
        for shape in waiting:
            if shape in self.paths:
                continue
            path = self.shapes.value(shape, SH.path)
            self.paths[shape] = read_path(self.shapes, path) if path else SELF
            for inner, negates in dependencies(self.shapes, shape):
                self.uses[shape].append(inner)
                self.users[inner].append(shape)
                waiting.append(inner)
                if negates:
                    negated.append(inner)
        self.negated.update(self.below(negated))

    def below(self, roots: Iterable[Term]) -> list[Term]:
        """These shapes and all that they refer to."""
        return reachable(roots, lambda shape: self.uses.get(shape, ()))

    def reads(self, shape: Term) -> Iterator[Read]:
        shapes, path = self.shapes, self.paths[shape]
        yield from reads_along(SELF, path)
        yield from (Read(SELF, Step(other)) for key in _PAIRED for other in shapes.objects(shape, key))
        if SH.closed in shapes.about(shape):
            yield Read(path, any_but())
        for holder in (*shapes.objects(shape, SH.sparql), *self.custom_validators(shape)):
            for form in (SH.select, SH.ask):
                for written in shapes.objects(holder, form):
                    yield from query_reads(with_path(text(written), shapes, shape), path if form == SH.ask else None)

    def custom_validators(self, shape: Term) -> Iterator[Term]:
        shapes = self.shapes
        unused = SH.nodeValidator if shapes.objects(shape, SH.path) else SH.propertyValidator
        for component, parameter in shapes.pairs(SH.parameter):
            if shapes.value(parameter, SH.path) in shapes.about(shape):
                yield from (node for role in _VALIDATORS if role != unused for node in shapes.objects(component, role))


def _memberships(run: ValidationRun, added: Sequence[Triple]) -> Iterator[tuple[Term, Term]]:
    """Each node with each class that it may have become an instance of."""
    for s, p, o in added:
        if p == RDF.type:
            yield from ((s, cls) for cls in run.view.ancestors(o))
        elif p == RDFS.subClassOf:
            yield from ((node, cls) for node in instances(run.view.data, [s]) for cls in run.view.ancestors(o))
