"""Find a small graph that one version accepts and the other rejects for a given constraint.

The accepting version's solver builds it, towards the opposite of the constraint. Where it cannot, conformant data is
changed as for a counterexample. The validator and pySHACL both have to agree before it counts.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from itertools import chain, islice
from random import Random
from typing import Literal, NamedTuple

from ...rdf.graph import Graph
from ...rdf.paths import SELF, Step
from ...rdf.terms import Term, is_iri
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, SH
from ...shapes.model import Shape
from ...shapes.reader import read_contract
from ...shapes.sparql_as_shapes import requirements
from ...shapes.syntax import TARGETS, parameters_of, references
from ..counterexamples.checks import BrokenConstraint, CheckedGraph, Data
from ..counterexamples.confirmation import result_key
from ..counterexamples.constraints import HIGHS, LOWS, Constraint, Route
from ..counterexamples.edits import added, connected, fresh, renamed, with_least, without
from ..counterexamples.mutations import FAIL_WITH_A_MEMBER, MOST_VALUES, Mutator
from ..counterexamples.seed_graphs import having
from ..counterexamples.seed_solver import Target
from .occurrences import Occurrence
from .signatures import allowed
from .versions import SchemaVersion

# Limits on graphs, not on time, so that the outcome is the same on every machine.
_LEADS, _TARGETS, _SUBCLASSES, _CHANGES, _INNER, _CONFIRMATIONS, _ROUNDS = 8, 2, 12, 80, 6, 16, 3
_COMPANIONS = (SH.path, SH.flags, SH.qualifiedValueShape, SH.ignoredProperties)
# How a validator has to be run to tell the versions apart.
Condition = Literal["with-ontology", "without-ontology", "allow-warnings"]


class Lead(NamedTuple):
    """A place to look for a witness."""

    occurrence: Occurrence
    goal: Shape | None = None  # for the node there, in place of the opposite of the constraint
    # For a change of hierarchy: the witness has to use the lower term, which may be written in place of the upper.
    lower: Term | Step | None = None
    upper: Term | Step | None = None


class Witness(NamedTuple):
    lead: Lead
    data: Data
    focus: Term
    also_breaks: list[Constraint]
    conditions: tuple[Condition, ...]


class _Hit(NamedTuple):
    data: Data
    root: Term
    chain: list[BrokenConstraint]
    others: list[Constraint]


class WitnessSearch:
    def __init__(self, accepting: SchemaVersion, rejecting: SchemaVersion) -> None:
        self._accepting, self._rejecting, self._index = accepting, rejecting, rejecting.index
        self._alone = cache(self._shape_with_only)
        self._named = [node for v in (accepting, rejecting) for _, node in v.index.shapes.pairs(SH.targetNode)]

    def find(self, leads: Sequence[Lead]) -> Witness | None:
        leads = leads[:_LEADS]
        self._accepting.seeds.solver.allow_types(cls for _, cls in self._index.shapes.pairs(SH["class"]))
        found = next(filter(None, (self._best(lead, typed=True) for lead in leads)), None)
        if found or not len(self._accepting.checker.background.types):
            return found
        # Only the types of the input's individuals may stand between the versions, and data need not repeat those.
        by_class = (lead for lead in leads if lead.occurrence.constraint.parameter == SH["class"] and not lead.lower)
        return next(filter(None, (self._best(lead, typed=False) for lead in by_class)), None)

    def _best(self, lead: Lead, typed: bool) -> Witness | None:
        """The first witness may be rejected for other changes too. The solver is then told of those."""
        best, met = None, list[Constraint]()
        for _ in range(_ROUNDS):
            extra = [(target, self._alone(other)) for other in met for target in self._targets_of(other)]
            with self._accepting.seeds.solver.also_requiring(extra) if extra else nullcontext():
                hits = filter(None, (self._weigh(lead, data, typed) for data in self._graphs(lead)))
                confirmed = (self._confirmed(lead, self._shrunk(lead, hit, typed), typed) for hit in hits)
                found = next(filter(None, islice(confirmed, _CONFIRMATIONS)), None)
            if not found:
                break
            best = found if not best or len(found.also_breaks) < len(best.also_breaks) else best
            own = lead.occurrence.reported.shape
            if not (more := [other for other in found.also_breaks if other not in met and other.shape != own]):
                break
            met += more
        return best

    def _targets_of(self, constraint: Constraint) -> list[Target]:
        routes = self._index.routes.get(constraint.shape, ())
        direct = (r for r in routes if not r.enclosing and all(self._index.path(h.parent) == SELF for h in r.hops))
        return [target for route in direct for target in self._index.targets.of(route.start)]

    def _graphs(self, lead: Lead) -> Iterator[Data]:
        occurrence, rng, seen = lead.occurrence, Random(self._accepting.seed), set[Data]()
        route, constraint = occurrence.route, occurrence.constraint
        if constraint.parameter in (SH.maxCount, SH.qualifiedMaxCount) and constraint.number >= MOST_VALUES:
            return
        mutator = Mutator(self._rejecting.checker, self._rejecting.seeds)
        inner = islice(mutator.inside(route, constraint), _INNER) if constraint.parameter in FAIL_WITH_A_MEMBER else ()
        goals = [lead.goal] if lead.goal else chain(mutator.excesses(constraint), self._opposites(occurrence))
        first = (data for goal in goals for data in self._grow(occurrence.target, route, goal))
        later = (
            data
            for way, broken in chain([(route, constraint)], inner)
            for goal in chain(filter(None, [lead.goal]), mutator.goals(broken, rng))
            for seed in self._grow(occurrence.target, way, goal)
            for data in (seed, *islice(mutator.changes(way, broken, seed, rng), _CHANGES))
        )
        skeleton = self._rejecting.seeds.skeleton(route, occurrence.target)
        # For a bound, the value just past it says most, and that is a mutation's first choice.
        tries = (later, first) if constraint.parameter in (*LOWS, *HIGHS) else (first, later)
        for data in chain(*tries, islice(mutator.changes(route, constraint, skeleton, rng), _CHANGES)):
            for variant in (self._with_own_nodes(data), data, *_substituted(data, lead)):
                if variant not in seen:
                    seen.add(variant)
                    yield variant

    def _with_own_nodes(self, data: Data) -> Data:
        """With new nodes in place of the input's individuals that it describes, since those are not validated."""
        checker = self._accepting.checker
        described = dict.fromkeys(s for s, p, _ in data if p != RDF.type and checker.background.types.about(s))
        for node in described:
            data = renamed(checker.typed(data), node, next(fresh(data, "node")))
        return data

    def _opposites(self, occurrence: Occurrence) -> Iterator[Shape]:
        """The constraint's negation, and then each thing that the accepting version allows by name in its place."""
        constraint, other = occurrence.constraint, occurrence.other
        path = self._index.path(constraint.shape)
        if constraint.parameter == SH.closed:
            known = [step for step in (*other.by_path, *other.of_values) if isinstance(step, Step) and not step.inverse]
            known += [Step(link) for closed in other.own(SH.closed) for link in sorted(allowed(other.form, closed))]
            listed = allowed(occurrence.here.form, constraint)
            yield from (having(path, 1, having(step)) for step in known if step.predicate not in listed)
        yield Shape(none_of=(self._alone(constraint),))
        if occurrence.demand.path == SELF and other.form is self._accepting.form:
            branches = (one for c in (*other.own(SH["or"]), *other.own(SH.xone)) for one in other.form.index.members(c))
            yield from (having(path, 1, self._accepting.seeds.model(branch)) for branch in branches)

    def _grow(self, target: Target, route: Route, goal: Shape) -> Iterator[Data]:
        """Data that the accepting version's solver builds, with a node at the end of the route that meets the goal."""
        for parent, via, child in reversed(route.hops):
            if via and (rivals := self._rejecting.seeds.rivals(via, child)):
                goal = Shape(all_of=(goal,), none_of=rivals)
            goal = having(self._index.path(parent), 1, goal)
        kind, term = target
        solver = self._accepting.seeds.solver
        # A class may be abstract, so those below it come into question too.
        below = islice(self._accepting.form.taxonomy.descendants(term), _SUBCLASSES)
        terms = filter(solver.instance, filter(is_iri, below)) if kind == SH.targetClass else [term]
        if kind != SH.target:
            grown = (solver.solve_for((kind, one), goal) for one in islice(terms, _TARGETS))
            yield from (data for data in grown if data is not None)

    def _shape_with_only(self, constraint: Constraint) -> Shape:
        """The solver's model of one constraint, with its path."""
        shapes, (shape, parameter, value, component) = self._index.shapes, constraint
        kept = {*_COMPANIONS, *parameters_of(shapes, component)} - {parameter}
        graph = Graph([("_:alone", parameter, value), ("_:alone", SH.targetNode, "_:alone")])
        graph.update(("_:alone", p, o) for _, p, o in shapes.triples(shape) if p in kept)
        if parameter == SH.closed:
            listed = [path for inner in shapes.objects(shape, SH.property) for path in shapes.objects(inner, SH.path)]
            for number, path in enumerate(listed):
                graph.update([("_:alone", SH.property, f"_:listed{number}"), (f"_:listed{number}", SH.path, path)])

        def parts(node: Term) -> list[Term]:
            inner = [child for source in (graph, shapes) for *_, child in references(source, node)]
            return inner + [o for source in (graph, shapes) for _, p, o in source.triples(node) if _is_part(p, o)]

        nodes = reachable(["_:alone"], parts)
        graph.update([t for node in nodes for t in shapes.triples(node) if t[1] not in (*TARGETS, SH.target, RDF.type)])
        version = self._rejecting
        model = read_contract(graph, version.taxonomy, version.prefixes, partial(requirements, graph))
        return model.shapes["_:alone"]

    def _check(self, version: SchemaVersion, data: Data, typed: bool) -> CheckedGraph:
        checker = version.checker
        return checker.check(data) if typed else checker.check_plainly(added(data, checker.tree(data)))

    def _weigh(self, lead: Lead, data: Data, typed: bool) -> _Hit | None:
        lower = lead.lower.predicate if isinstance(lead.lower, Step) else lead.lower
        if lower and not any(lower in triple for triple in data):
            return None
        accepted = partial(self._check, self._accepting, data, typed)
        return self._hit(lead, data, self._check(self._rejecting, data, typed), accepted)

    def _hit(self, lead: Lead, data: Data, rejected: CheckedGraph, accepted: Callable[[], CheckedGraph]) -> _Hit | None:
        found = rejected.chain(lead.occurrence.route, lead.occurrence.constraint)
        if not found or self._counted(lead, self._accepting, [f.constraint.shape for f in accepted().failures()]):
            return None
        root, broken = found
        others = dict.fromkeys(f.constraint for f in rejected.failures() if f.constraint != broken[0].constraint)
        return _Hit(data, root, broken, [c for c in others if self._counted(lead, self._rejecting, [c.shape])])

    def _counted(self, lead: Lead, version: SchemaVersion, shapes: list[Term]) -> bool:
        """Whether a result from any of these shapes counts. Warnings do not, where the change is one of severity."""
        if lead.occurrence.standing == "warned":
            return any(version.form.severity(shape) == SH.Violation for shape in shapes)
        return bool(shapes)

    def _shrunk(self, lead: Lead, hit: _Hit, typed: bool) -> _Hit:
        """Take out one triple after another, each with whatever only it led to."""
        waiting = hit.data
        while waiting:
            before = hit.data
            for triple in waiting:
                if triple in hit.data:
                    data = connected(without(hit.data, [triple]), [hit.root, *self._named])
                    if (new := self._weigh(lead, data, typed)) and len(new.others) <= len(hit.others):
                        hit = new
            # A triple that was needed may have been so for one beside it that has gone since.
            touched = {
                node for s, p, o in without(before, set(hit.data)) for node in ((s,) if p == RDF.type else (s, o))
            }
            waiting = tuple(triple for triple in hit.data if triple[0] in touched or triple[2] in touched)
        return hit

    def _confirmed(self, lead: Lead, hit: _Hit, typed: bool) -> Witness | None:
        """With as much written in of the background, which the versions share, as a plain validator needs."""
        accepting, rejecting = self._accepting, self._rejecting

        def plainly(data: Data) -> _Hit | None:
            accepted = partial(accepting.checker.check_plainly, data)
            return self._hit(lead, data, rejecting.checker.check_plainly(data), accepted)

        old, new = (_with_background(version, hit.data, typed) for version in (accepting, rejecting))
        data = with_least(hit.data, tuple(triple for triple in old if triple in new), plainly)
        conditions: list[Condition] = []
        if lead.occurrence.standing == "warned":
            conditions.append("allow-warnings")
        if data is not None:
            hit, old, new = hit._replace(data=data), data, data
            if not typed:
                conditions.append("without-ontology")
        elif typed:
            conditions.append("with-ontology")
        else:
            return None
        passed, failed = (v.confirmer.reports(v.turtle(seen)) for v, seen in ((accepting, old), (rejecting, new)))
        if passed is None or self._counted(lead, accepting, [result.shape for result in passed]):
            return None
        if result_key(hit.chain[0].constraint) not in (failed or ()):
            return None
        if typed:  # the search applies no rules
            before, after = (v.schema.validator.validate(Graph(hit.data)).violations for v in (accepting, rejecting))
            if self._counted(lead, accepting, [found.shape for found in before]) or not after:
                return None
        return Witness(lead, hit.data, hit.chain[-1].focus, hit.others, tuple(conditions))


def _is_part(predicate: Term, value: Term) -> bool:
    return value.startswith("_:") or predicate in (SH["in"], RDF.rest, SH.sparql)


def _with_background(version: SchemaVersion, data: Data, typed: bool) -> Data:
    data = version.checker.typed(data) if typed else data
    return added(data, version.checker.tree(data))


def _substituted(data: Data, lead: Lead) -> Iterator[Data]:
    """With the lower term of a changed link in place of the upper, or an individual without its types."""
    lower, upper = lead.lower, lead.upper
    if isinstance(lower, Step) and isinstance(upper, Step):
        uses = [triple for triple in data if triple[1] == upper.predicate]
        for chosen in (uses, *([use] for use in uses[:3])):
            ends = [(s, o) if lower.inverse == upper.inverse else (o, s) for s, _, o in chosen]
            yield added(without(data, chosen), [(s, lower.predicate, o) for s, o in ends])
    elif isinstance(lower, str) and upper:
        yield added((), ((s, p, lower if (p, o) == (RDF.type, upper) else o) for s, p, o in data))
        yield tuple(triple for triple in data if triple[:2] != (lower, RDF.type))
