"""Try changes until one breaks a constraint and nothing else, then cut the graph down."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_iri, is_literal
from ...rdf.vocabulary import RDF, SH
from ...shapes.results import Check
from ..scope import DEFAULT_BASE
from .checks import BrokenConstraint, CheckedGraph, Checker, Data
from .constraints import Constraint, Route
from .edits import added, connected, fresh, renamed, without
from .mutations import Mutator
from .proofs import Proofs
from .seed_graphs import Seeds

# Limits on graphs, not on time, so that the outcome is the same on every machine.
_BATCHES, _BATCHES_ONCE_FOUND, _CHANGES, _HITS, _MENDS, _SUSPECTS = 24, 4, 130, 8, 4, 8
_WORK = 600  # triples looked at, after which a graph that breaks more than it should will do


class Score(NamedTuple):
    """Lower is better."""

    others: int  # constraints that are reported beside the one in question
    unexplained: int  # those of them that do not imply it
    elsewhere: int  # those of them that belong to another shape
    inside: int  # constraints needlessly broken within the reported one
    gap: int  # how far the count of values is below the boundary
    repeats: int  # results beyond the first of each constraint

    @property
    def is_enough(self) -> bool:
        return not (self.unexplained or self.inside or self.gap)


@dataclass(frozen=True)
class BreakingGraph:
    """A graph that breaks the constraint."""

    data: Data
    route: Route
    root: Term
    chain: list[BrokenConstraint]  # from the one that is reported down to the constraint's own
    failures: list[BrokenConstraint]
    score: Score


class CaseSearch:
    def __init__(self, checker: Checker, seeds: Seeds, proofs: Proofs, seed: int) -> None:
        self._checker, self._seeds, self._proofs, self._seed = checker, seeds, proofs, seed
        self._index, self._mutator = checker.index, Mutator(checker, seeds)
        self._named = [node for _, node in self._index.shapes.pairs(SH.targetNode)]
        self._work = 0
        self._needed: set[Hashable] = set()

    def hits(self, constraint: Constraint) -> Iterator[BreakingGraph]:
        """The best found first. The search goes on only for as long as more are asked for."""
        rng, kept, seen = Random(self._seed), list[BreakingGraph](), set()
        routes = self._index.routes.get(constraint.shape, [])
        batches = ((route, batch) for route in routes for batch in self._mutator.batches(route, constraint, rng))
        since, start = 0, self._work
        for route, batch in islice(batches, _BATCHES):
            found: list[BreakingGraph] = []
            for data in islice(batch, _CHANGES):
                if (route, data) in seen or len(found) >= _HITS:
                    continue
                seen.add((route, data))
                if hit := self.weigh(self._checker.check(data), data, route, constraint):
                    if hit.score.is_enough:
                        yield self._shrunk(hit)
                    else:
                        found.append(hit)
            for hit in sorted(found, key=lambda hit: hit.score)[:2]:
                kept.append(hit := self._eased(self._mended(hit)))
                if hit.score.is_enough:
                    yield self._shrunk(kept.pop())
            since += bool(kept)
            if since >= _BATCHES_ONCE_FOUND or self._work - start > _WORK * (1 if kept else 8):
                break
        yield from map(self._shrunk, sorted(kept, key=lambda hit: (hit.score, len(hit.data))))

    def weigh(self, checked: CheckedGraph, data: Data, route: Route, constraint: Constraint) -> BreakingGraph | None:
        self._work += len(data)
        if not (found := checked.chain(route, constraint)):
            return None
        root, chain = found
        failures = checked.failures()
        others = {failure.constraint for failure in failures} - {chain[0].constraint}
        unexplained = {failure.constraint for failure in failures if not self.explains(failure, chain)}
        score = Score(
            len(others),
            len(unexplained),
            sum(other.shape != chain[0].constraint.shape for other in others),
            self._inside(checked, route, chain),
            self._gap(checked, chain[-1]),
            len(failures) - len(others) - 1,
        )
        return BreakingGraph(data, route, root, chain, failures, score)

    def explains(self, failure: BrokenConstraint, chain: list[BrokenConstraint]) -> bool:
        """Whether a failure is on the chain, or comes with it because its constraint implies one there."""
        return any(
            failure.constraint == link.constraint
            or (failure.focus == link.focus and self._proofs.implies(failure.constraint, link.constraint))
            for link in chain
        )

    def within(self, checked: CheckedGraph, route: Route, chain: list[BrokenConstraint]) -> list[BrokenConstraint]:
        """What is broken in the nested shapes that the route passes through."""
        hops = [hop for hop in route.hops if hop.constraint]
        checks = (
            Check(hop.child, link.value or below.focus)
            for hop, link, below in zip(hops, chain, chain[1:], strict=False)
        )
        return [failure for check in checks for failure in checked.failures_of(check)]

    def _inside(self, checked: CheckedGraph, route: Route, chain: list[BrokenConstraint]) -> int:
        needless = {f.constraint for f in self.within(checked, route, chain) if not self.explains(f, chain)}
        constraint, _, value = chain[-1]
        if constraint.parameter not in (SH.node, SH["and"]) or value is None:
            return len(needless)
        below = {f.constraint for m in self._index.members(constraint) for f in checked.failures_of(Check(m, value))}
        return len(needless) + max(len(below) - 1, 0)

    def _gap(self, checked: CheckedGraph, failure: BrokenConstraint) -> int:
        constraint = failure.constraint
        if constraint.parameter not in (SH.minCount, SH.qualifiedMinCount):
            return 0
        values = checked.values(Check(constraint.shape, failure.focus))
        counted = [v for v in values if constraint.parameter == SH.minCount or checked.matches(constraint, v)]
        return max(constraint.number - 1 - len(counted), 0)

    def _changed(self, hit: BreakingGraph, data: Data) -> BreakingGraph | None:
        """The hit that other data gives, unless it is worse."""
        new = self.weigh(self._checker.check(data), data, hit.route, hit.chain[-1].constraint)
        return new if new and new.score <= hit.score else None

    def _shrunk(self, hit: BreakingGraph) -> BreakingGraph:
        """Take out one triple after another, each with whatever only it led to."""
        if len(core := connected(hit.data, [hit.root, *self._named])) < len(hit.data):
            hit = self._changed(hit, core) or hit
        size = None
        while size != (size := len(hit.data)):
            settings = _settings(hit.data)
            for triple in hit.data:
                if triple not in hit.data or settings[triple] in self._needed:
                    continue
                new = self._less(hit, triple)
                if new and new.score <= hit.score:
                    hit = new
                elif new and new.score.others > hit.score.others:
                    # Many cases start from the same data, and each would find this out again.
                    self._needed.add(settings[triple])
        return hit

    def _less(self, hit: BreakingGraph, triple: Triple) -> BreakingGraph | None:
        rest, roots = without(hit.data, [triple]), [hit.root, *self._named]
        data = without(rest, set(connected(hit.data, roots)) - set(connected(rest, roots)))
        return self.weigh(self._checker.check(data), data, hit.route, hit.chain[-1].constraint)

    def _eased(self, hit: BreakingGraph) -> BreakingGraph:
        """Drop the types and links that bring on other results."""
        others = [f for f in hit.failures if not self.explains(f, hit.chain)]
        nodes = {node for failure in others for node in (failure.focus, failure.value)}
        suspects = [t for t in hit.data if t[0] in nodes and (t[1] == RDF.type or t[2] in nodes)]
        suspects += [t for t in hit.data if t[2] in nodes and t[0] not in nodes]
        for triple in suspects[:_SUSPECTS]:
            if triple in hit.data and (new := self._less(hit, triple)) and new.score < hit.score:
                hit = new
        return hit

    def _mended(self, hit: BreakingGraph) -> BreakingGraph:
        """Give the nodes that a change brought in, or gave a new type, what their shapes ask of them."""
        for constraint, focus, value in [f for f in hit.failures if not self.explains(f, hit.chain)][:_MENDS]:
            named = [(constraint.parameter, constraint.value), *islice(self._index.constants(constraint), 1)]
            classes = [cls for key, cls in named if key == SH["class"] and constraint.parameter != SH["not"]]
            if classes and value and not is_literal(value):
                data = self._completed(added(hit.data, [(value, RDF.type, classes[0])]), value)
            else:
                data = self._completed(hit.data, focus)
            if len(data) > len(hit.data) and (new := self._changed(hit, data)) and new.score < hit.score:
                hit = new
        return hit

    def _completed(self, data: Data, node: Term) -> Data:
        for cls in [o for s, p, o in data if (s, p) == (node, RDF.type) and is_iri(o)]:
            if model := self._seeds.instance(cls):
                data = self._grafted(data, node, model)
        return data

    def _grafted(self, data: Data, node: Term, model: Data) -> Data:
        """With the properties of the model's first node that this one lacks."""
        used = {s for s, _, _ in data} | {o for _, _, o in data}
        for old in dict.fromkeys(s for s, _, _ in model[1:] if s in used and s != model[0][0]):
            if old.startswith(f"<{DEFAULT_BASE}"):
                model = renamed(model, old, next(fresh((*data, *model), "part")))
        model, present = renamed(model, model[0][0], node), {p for s, p, _ in data if s == node}
        return added(data, connected(tuple(t for t in model if t[0] != node or t[1] not in present), [node]))


def _settings(data: Data) -> dict[Triple, Hashable]:
    """What mostly decides whether a triple is needed: its subject's types, its rivals, and what points at it."""
    graph, incoming = Graph(data), defaultdict(set)
    for _, p, o in data:
        incoming[o].add(p)
    return {
        (s, p, o): (
            s,
            p,
            is_literal(o) or o,
            len(graph.objects(s, p)),
            *graph.objects(s, RDF.type),
            frozenset(incoming[s]),
        )
        for s, p, o in data
    }
