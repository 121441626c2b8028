"""Graphs that may break a constraint: conformant data with one change, the most telling change first."""

from collections.abc import Iterator
from itertools import combinations, islice
from random import Random

from ...rdf.graph import Graph
from ...rdf.paths import SELF, TYPE, Step
from ...rdf.terms import Term, datatype, iri, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, RDFS, SH
from ...shapes.model import Shape
from ...shapes.results import Check
from ..scope import DEFAULT_BASE
from .checks import Checker, Data
from .constraints import Constraint, Route
from .edits import Place, added, copied, fresh, linked, places, renamed, swapped, unshared, without
from .near_misses import LANGUAGES, UNRELATED_TERMS, near_misses, neighbours, past
from .query_mutations import outline, query_mutations
from .seed_graphs import Seeds, having

MOST_VALUES = 1000
_PAIRS = (SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
FAIL_WITH_A_MEMBER = (SH.node, SH["and"], SH["or"], SH.xone, SH.qualifiedMinCount)
_INNER, _DEPTH, _SITES, _CONSTANTS = 6, 3, 2, 6
_UNDECLARED = (iri(f"{DEFAULT_BASE}undeclared"), RDFS.comment)


class Mutator:
    def __init__(self, checker: Checker, seeds: Seeds) -> None:
        self._checker, self._seeds = checker, seeds
        self._index, self._shapes = checker.index, checker.index.shapes

    def batches(self, route: Route, constraint: Constraint, rng: Random, depth: int = 0) -> Iterator[Iterator[Data]]:
        """The changes to each of several graphs."""
        if constraint.parameter in (SH.maxCount, SH.qualifiedMaxCount) and constraint.number >= MOST_VALUES:
            return
        if constraint.parameter in FAIL_WITH_A_MEMBER and depth < _DEPTH:
            for longer, inner in islice(self.inside(route, constraint), _INNER if depth == 0 else 2):
                yield from islice(self.batches(longer, inner, rng, depth + 1), 1)
        for goal in self.excesses(constraint):
            yield from (iter([data]) for data in self._seeds.grow(route, goal, relaxed=constraint))
        if self._seeds.are_derived:
            # Axioms make large graphs, and most that are about a class can be broken in any instance of it.
            usual = (data for data in self._seeds.usual(route) if self._has_values(route, constraint, data))
            yield from (self.changes(route, constraint, data, rng) for data in usual)
        grown = False
        for goal in self.goals(constraint, rng):
            for data in self._seeds.grow(route, goal):
                grown = True
                yield self.changes(route, constraint, data, rng)
            if grown and constraint.parameter != SH.sparql:
                break
        yield self.changes(route, constraint, self._seeds.skeleton(route), rng)

    def _has_values(self, route: Route, constraint: Constraint, data: Data) -> bool:
        checked = self._checker.check(data)
        return any(checked.values(Check(constraint.shape, node)) for _, node in checked.sites(route))

    def inside(self, route: Route, constraint: Constraint) -> Iterator[tuple[Route, Constraint]]:
        """Constraints of the shapes that this one refers to."""
        waiting = [route.then(hop) for hop in self._index.hops(constraint.shape) if hop.constraint == constraint]
        for longer in waiting:
            shape = longer.hops[-1].child
            yield from ((longer, inner) for inner in self._index.of(shape))
            if len(longer.hops) - len(route.hops) < _DEPTH:
                waiting += [longer.then(hop) for hop in self._index.hops(shape) if not hop.constraint]

    def excesses(self, constraint: Constraint) -> Iterator[Shape]:
        """Ways to break a constraint by having more, which the solver can build once the constraint is relaxed."""
        path, members = self._index.path(constraint.shape), self._index.members(constraint)
        if constraint.parameter == SH.maxCount:
            yield having(path, constraint.number + 1)
        elif constraint.parameter == SH.qualifiedMaxCount:
            yield having(path, constraint.number + 1, self._seeds.model(members[0]))
        elif constraint.parameter == SH["not"]:
            yield having(path, 1, self._seeds.model(members[0]))
        elif constraint.parameter == SH.xone:
            for pair in islice(combinations(members, 2), 3):
                yield having(path, 1, Shape(all_of=tuple(map(self._seeds.model, pair))))

    def goals(self, constraint: Constraint, rng: Random) -> Iterator[Shape]:
        """What the data needs so that there is something to change, and then less."""
        path = self._index.path(constraint.shape)
        if constraint.parameter == SH.sparql:
            patterns = outline(self._shapes, constraint, path, rng).patterns
            if links := [link for s, link, _ in patterns if s == "?this" and link != TYPE]:
                yield Shape(all_of=tuple(map(having, dict.fromkeys(links))))
        if constraint.parameter in _PAIRS:
            yield Shape(all_of=(having(path), having(Step(constraint.value))))
        if path != SELF and constraint.parameter != SH.minCount:
            yield having(path)
        yield having(SELF)

    def changes(self, route: Route, constraint: Constraint, data: Data, rng: Random) -> Iterator[Data]:
        """Copies of a graph, each with one change at the end of the route."""
        data = self._checker.typed(data)
        graph, path = Graph(data), self._index.path(constraint.shape)
        checked = self._checker.check(data)
        roots, meeting = checked.roots(route), {node for _, node in checked.sites(route)}
        links = {o: (s, p, o) for p in self._shapes.objects(route.start, SH.targetObjectsOf) for s, o in graph.pairs(p)}
        sites = [Place(root, links.get(root)) for root in roots]
        for hop in route.hops:
            sites = [place for site in sites[:50] for place in places(graph, site, self._index.path(hop.parent))]
        # Of the values of a path, only those that meet a member of an sh:or can be made to break it.
        sites = [site for site in sites if site.node in meeting] or sites
        for site in sorted(sites, key=lambda site: not places(graph, site, path))[:_SITES]:
            yield from self._at(constraint, data, site.node, places(graph, site, path), rng)
            apart, own = unshared(data, site)
            if own != site:
                yield from self._at(constraint, apart, own.node, places(Graph(apart), own, path), rng)

    def _at(self, constraint: Constraint, data: Data, focus: Term, values: list[Place], rng: Random) -> Iterator[Data]:
        parameter, path = constraint.parameter, self._index.path(constraint.shape)
        if parameter == SH.qualifiedMinCount:
            checked = self._checker.check(data)
            counted = [place for place in values if checked.matches(constraint, place.node)]
            yield self._cut(data, focus, constraint, counted[constraint.number - 1 :])
            values = sorted(values, key=lambda place: place not in counted)
        if parameter == SH.minCount:
            for start in range(min(len(values), 4) or 1):
                turned = sorted(values[start:] + values[:start], key=lambda place: place.node != focus)
                yield self._cut(data, focus, constraint, turned[constraint.number - 1 :])
        elif parameter in (SH.maxCount, SH.qualifiedMaxCount):
            yield from self._crowded(constraint, data, focus, values)
        elif parameter == SH.uniqueLang:
            yield from self._same_language(constraint, data, focus, values)
        elif parameter == SH.closed:
            nodes = [place.node for place in values[:2]]
            yield from (added(data, [(node, p, literal("undeclared"))]) for node in nodes for p in _UNDECLARED)
        elif parameter in _PAIRS:
            yield from self._mismatched(constraint, data, focus, values)
        elif parameter == SH.sparql:
            yield from query_mutations(self._shapes, constraint, path, data, focus, rng)
        else:
            if parameter in (SH.hasValue, SH.qualifiedMinCount):
                values = sorted(values, key=lambda place: place.node != constraint.value)
                yield from (self._cut(data, focus, constraint, [place]) for place in values[:4])
            yield from self._replaced(constraint, data, focus, values, rng)
            if constraint.component not in SH:
                yield self._cut(data, focus, constraint, values)
                yield from query_mutations(self._shapes, constraint, path, data, focus, rng)

    def _cut(self, data: Data, focus: Term, constraint: Constraint, values: list[Place]) -> Data:
        """Without these values, to each of which a complex path may lead in several ways."""
        gone, path = {place.node for place in values}, self._index.path(constraint.shape)
        while links := [p.link for p in places(Graph(data), Place(focus), path) if p.node in gone and p.link]:
            data = without(data, links)
        return data

    def _replaced(
        self, constraint: Constraint, data: Data, focus: Term, values: list[Place], rng: Random
    ) -> Iterator[Data]:
        """With a value that fails, in place of one that conforms or beside it."""
        path = self._index.path(constraint.shape)
        place = next((place for place in values if place.link), values[0] if values else None)
        old = place.node if place else UNRELATED_TERMS[1]
        if place and constraint.parameter == SH["class"]:
            below = self._seeds.taxonomy.descendants(constraint.value)
            untyped = without(data, [(old, RDF.type, cls) for cls in below])
            yield swapped(data, place, next(fresh(data)))
            yield untyped
            yield added(untyped, [(old, RDF.type, cls) for cls in self._seeds.taxonomy.parents[constraint.value]])
        constants = list(islice(self._index.constants(constraint), _CONSTANTS))
        yield from (added(data, [(old, RDF.type, cls)]) for key, cls in constants if key == SH["class"])
        terms = [term for key, term in constants if key != SH["class"]]
        for new in dict.fromkeys((*terms, *near_misses(self._shapes, constraint, old, rng))):
            if place and constraint.parameter != SH["not"]:
                yield swapped(data, place, new)
                yield renamed(data, old, new)
            if path != SELF:
                yield linked(data, focus, path, new)
            if place and constraint.parameter == SH["not"]:
                yield swapped(data, place, new)

    def _crowded(self, constraint: Constraint, data: Data, focus: Term, values: list[Place]) -> Iterator[Data]:
        """With one value too many, where the solver found no way to have so many."""
        path, first = self._index.path(constraint.shape), values[0].node if values else UNRELATED_TERMS[0]
        missing = constraint.number + 1 - (len(values) if constraint.parameter == SH.maxCount else 0)
        copies = list(islice(fresh(data), missing))
        pools = [[*neighbours(first)], copies] if is_literal(first) else [copies]
        for pool in pools:
            for turn in range(2):
                crowded = data
                for new in pool[:missing]:
                    crowded = linked(copied(crowded, first, new), focus, path, new, turn)
                yield crowded

    def _same_language(self, constraint: Constraint, data: Data, focus: Term, values: list[Place]) -> Iterator[Data]:
        path, old = self._index.path(constraint.shape), values[0].node if values else UNRELATED_TERMS[1]
        for tag in dict.fromkeys((language(old) or LANGUAGES[0], LANGUAGES[1])):
            first = literal(text(old), language=tag)
            one = swapped(data, values[0], first) if values else linked(data, focus, path, first)
            for second in (literal(f"{text(old)} again", language=tag), *neighbours(first)):
                yield linked(one, focus, path, second)

    def _mismatched(self, constraint: Constraint, data: Data, focus: Term, values: list[Place]) -> Iterator[Data]:
        path, step = self._index.path(constraint.shape), Step(constraint.value)
        others = places(Graph(data), Place(focus), step)
        for side, (own, way), (theirs, _) in (
            (1, (values, path), (others, step)),
            (-1, (others, step), (values, path)),
        ):
            for term in [place.node for place in theirs[:1]] or UNRELATED_TERMS[2::-2]:
                start = data if theirs else linked(data, focus, step if side == 1 else path, term)
                terms = [term]
                if constraint.parameter == SH.equals:
                    terms = [*neighbours(term)]
                elif constraint.parameter == SH.lessThanOrEquals:
                    terms = [*(past(term, side, datatype(term)) if is_literal(term) else ()), *neighbours(term)]
                for new in terms[:4]:
                    like = copied(start, term, new)
                    yield from (swapped(like, place, new) for place in own[:1] if way != SELF)
                    yield linked(like, focus, way, new)
            if constraint.parameter == SH.equals:
                yield without(data, [place.link for place in own[:1]])
