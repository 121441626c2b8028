"""The checks that added triples can make fail, found from those triples so that the rest of the data costs nothing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..rdf.graph import Graph
from ..rdf.path_search import any_but, is_open, walk
from ..rdf.paths import SELF, Path, Step, reverse
from ..rdf.terms import Term, Triple, text
from ..rdf.vocabulary import RDF, RDFS, SH
from ..sparql.read_sets import Read, query_reads, reads_along
from .engine import ValidationRun
from .reader import read_path
from .results import Check
from .syntax import TRUE, references, with_path
from .targets import Targets, instances

_PAIRED = (SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
_VALIDATORS = (SH.validator, SH.nodeValidator, SH.propertyValidator)


class ShapeDependencies:
    """What each shape reads."""

    def __init__(self, shapes: Graph, targets: Targets) -> None:
        self._shapes, self._targets = shapes, targets
        self._paths: dict[Term, Path] = {}
        self._users: dict[Term, list[Term]] = defaultdict(list)
        # The shapes that can break another by starting to hold. Any other must fail to do harm.
        self._negated: set[Term] = set()
        self._link(targets.shapes)
        self._readers: dict[Term | None, list[tuple[Term, Read]]] = defaultdict(list)
        self._class_readers: dict[Term, list[Term]] = defaultdict(list)
        for shape in self._paths:
            for read in self._reads(shape):
                backwards = read._replace(route=read.route and reverse(read.route))
                self._readers[None if is_open(read.step) else read.step.predicate].append((shape, backwards))
            for cls in shapes.objects(shape, SH["class"]) if shape in self._negated else ():
                self._class_readers[cls].append(shape)

    def checks(self, run: ValidationRun, added: Sequence[Triple]) -> list[Check]:
        """The checks of targeted nodes that may fail now, if all passed before these triples came."""
        memberships = list(_memberships(run, added))
        touched, everywhere = self._touched(run, added, memberships)
        found: list[tuple[Term, Term]] = [check for check in touched if check.shape in self._targets.shapes]
        found += self._targets.gained(added, memberships)
        targeted = self._targets.find(run.view, [node for _, node in found])
        found = [(shape, node) for shape, node in found if shape in targeted.get(node, ())]
        for shape in everywhere:
            found += ((shape, node) for node in self._targets.nodes_of(run.view.data, shape))
        return [Check(*check) for check in dict.fromkeys(found)]

    def _touched(
        self, run: ValidationRun, added: Sequence[Triple], memberships: list[tuple[Term, Term]]
    ) -> tuple[list[Check], list[Term]]:
        """The checks whose outcome may have changed, and the shapes for which that is so at any node."""
        starts: dict[tuple[Term, Path], dict[Term, None]] = defaultdict(dict)
        anywhere: list[Term] = []
        for s, p, o in added:
            for shape, (back, step, end) in (*self._readers.get(p, ()), *self._readers.get(None, ())):
                near, far = (o, s) if step.inverse else (s, o)
                if end in (None, far):
                    if back is None:
                        anywhere.append(shape)
                    else:
                        starts[shape, back][near] = None
        for node, cls in memberships:
            for shape in self._class_readers.get(cls, ()):
                starts[shape, reverse(self._paths[shape])][node] = None
        touched: dict[Check, None] = {}
        while starts:
            (shape, back), nodes = starts.popitem()
            for node in walk(run.view.data, nodes, back):
                if (check := Check(shape, node)) in touched:
                    continue
                touched[check] = None
                for user in self._users.get(shape, ()):
                    # Many nodes may point at this one. If it still conforms, they need no look.
                    if self._paths[user] == SELF or shape in self._negated or run.outcome(check):
                        starts[user, reverse(self._paths[user])][node] = None
        above = _spread(anywhere, self._users)
        return list(touched), [shape for shape in above if shape in self._targets.shapes]

    def _link(self, roots: Iterable[Term]) -> None:
        waiting, uses, negated = list(roots), defaultdict(list), []
        for shape in waiting:
            if shape in self._paths:
                continue
            path = self._shapes.value(shape, SH.path)
            self._paths[shape] = read_path(self._shapes, path) if path else SELF
            for inner, negates in self._references(shape):
                uses[shape].append(inner)
                self._users[inner].append(shape)
                waiting.append(inner)
                negated += [inner] * negates
        self._negated.update(_spread(negated, uses))

    def _references(self, shape: Term) -> Iterator[tuple[Term, bool]]:
        """The shapes that a shape's values are checked against, and whether conforming to one can count against it."""
        shapes = self._shapes
        has_maximum = SH.qualifiedMaxCount in shapes.about(shape)
        for key, _, inner in references(shapes, shape):
            yield inner, key in (SH["not"], SH.xone) or (key == SH.qualifiedValueShape and has_maximum)
        if (shape, SH.qualifiedValueShapesDisjoint, TRUE) in shapes:
            for parent in shapes.subjects(SH.property, shape):
                for sibling in shapes.objects(parent, SH.property):
                    yield from ((inner, True) for inner in shapes.objects(sibling, SH.qualifiedValueShape))

    def _reads(self, shape: Term) -> Iterator[Read]:
        shapes, path = self._shapes, self._paths[shape]
        yield from reads_along(SELF, path)
        yield from (Read(SELF, Step(other)) for key in _PAIRED for other in shapes.objects(shape, key))
        if SH.closed in shapes.about(shape):
            yield Read(path, any_but())
        for holder in (*shapes.objects(shape, SH.sparql), *self._custom_validators(shape)):
            for form in (SH.select, SH.ask):
                for written in shapes.objects(holder, form):
                    yield from query_reads(with_path(text(written), shapes, shape), path if form == SH.ask else None)

    def _custom_validators(self, shape: Term) -> Iterator[Term]:
        shapes = self._shapes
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


def _spread(starts: Iterable[Term], links: dict[Term, list[Term]]) -> list[Term]:
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for shape in found:
        found += (linked for linked in dict.fromkeys(links.get(shape, ())) if linked not in seen)
        seen.update(links.get(shape, ()))
    return found
