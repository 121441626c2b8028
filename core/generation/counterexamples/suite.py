"""Valid graphs, a confirmed case for each constraint that can be broken, and a reason for each of the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from ...errors import InputError
from ...rdf.graph import Graph
from ...rdf.vocabulary import RDFS
from ...shapes.schema import Schema
from ...sparql.rdflib_bridge import rdflib_alone
from .boundary_cases import BoundaryCases
from .case import FORMAT, VALID, Case
from .checks import BrokenConstraint, Data
from .confirmation import ResultKey, result_key
from .constraints import Constraint
from .edits import added, without
from .naming import Entry, plain
from .prepared import PreparedSchema, with_comments
from .proofs import Proofs
from .reasons import NoCaseReason, Reasons
from .search import BreakingGraph, CaseSearch
from .valid_graph import valid_data
from .w3c_manifest import w3c_manifest

_CONFIRMATIONS = 8


@dataclass(frozen=True)
class Suite:
    valid: str
    conforms: bool  # whether plain pySHACL found nothing in `valid`, though shapes apply to it
    cases: list[Case]
    unbroken: list[Entry]
    boundaries: list[Case]  # valid graphs. Each entry lists the boundaries that its graph is at
    unreached: list[Entry]  # the boundaries that have no graph
    shapes: str  # those that the cases were made for, as Turtle
    w3c_manifest: str


def build_suite(schema: Schema, seed: int = 0, progress: Callable[[int, int], None] = lambda *_: None) -> Suite:
    with rdflib_alone():
        return _Builder(schema, seed).build(progress)


class _Builder:
    def __init__(self, schema: Schema, seed: int) -> None:
        self.schema, self.seed = schema, seed
        self.prepared = prepared = PreparedSchema(schema, seed)
        self.index, self.checker, self.prefixes = prepared.index, prepared.checker, prepared.prefixes
        if not self.index.targets.shapes:
            raise InputError(_NO_TARGETS if schema.published else _NO_CLASSES, schema.inputs.names)
        proofs = Proofs(self.checker, prepared.seeds.taxonomy)
        self.search = CaseSearch(self.checker, prepared.seeds, proofs, seed)
        self.reasons = Reasons(self.index, proofs, schema.shapes)
        self.confirmer, self.names = prepared.confirmer, prepared.names
        self.ontology = schema.inputs.ontologies.merged()

    def build(self, progress: Callable[[int, int], None]) -> Suite:
        constraints = self.index.constraints()
        for constraint in constraints:
            self.names.identifier(constraint)
        cases, unbroken = [], []
        boundaries = BoundaryCases(self.prepared)
        total = len(constraints) + len(boundaries.wanted)
        for done, constraint in enumerate(constraints):
            progress(done, total)
            outcome = self.reasons.beforehand(constraint) or self._case(constraint)
            if isinstance(outcome, Case):
                cases.append(outcome)
            else:
                unbroken.append((constraint, outcome))
        unbroken += self.reasons.dropped(self.schema.validator.left_out)
        data = valid_data(self.schema, self.checker, self.seed)
        valid = self.prepared.turtle(data)
        conforms = bool(self.checker.check_plainly(data).targeted) and self.confirmer.reports(valid) == set()
        at_bounds, unreached = boundaries.build(lambda done: progress(len(constraints) + done, total))
        tests = [*([Case({"id": "valid", "file": VALID}, valid, data)] if conforms else []), *at_bounds, *cases]
        reasons = [self.names.entry(c) | reason._asdict() for c, reason in unbroken]
        shapes = self.prepared.turtle(self.index.shapes)
        return Suite(valid, conforms, cases, reasons, at_bounds, unreached, shapes, w3c_manifest(self.prepared, tests))

    def _case(self, constraint: Constraint) -> Case | NoCaseReason:
        found, second_best = False, None
        for hit in islice(self.search.hits(constraint), _CONFIRMATIONS):
            found = True
            if not (alone := self._self_contained(hit)):
                continue
            if self.schema.validator.inferred(Graph(alone.data)) and not self._fails_with_rules(alone):
                continue
            reports = self.confirmer.reports(turtle := self.prepared.turtle(alone.data))
            if reports == {result_key(failure.constraint) for failure in alone.failures}:
                return self._written(hit, alone, turtle, alone.failures)
            if (
                reports
                and not second_best
                and result_key(alone.chain[0].constraint) in reports
                and len(alone.chain) == 1
            ):
                second_best = self._written(hit, alone, turtle, self._as_reported(alone, reports))
        return second_best or self.reasons.afterwards(constraint, unconfirmed=found)

    def _fails_with_rules(self, hit: BreakingGraph) -> bool:
        """Whether the case still stands once the shapes' rules, which the search does not apply, have added to it."""
        shape, _, _, component = hit.chain[0].constraint
        violations = self.schema.validator.validate(Graph(hit.data)).violations
        return any((found.shape, found.component) == (shape, component) for found in violations)

    def _as_reported(self, hit: BreakingGraph, reports: set[ResultKey]) -> list[BrokenConstraint]:
        """Where rdflib rewrites a literal as it reads, pySHACL's results are not quite the specification's."""
        agreed = [failure for failure in hit.failures if result_key(failure.constraint) in reports]
        more = sorted(reports - {result_key(failure.constraint) for failure in agreed}, key=str)
        return agreed + [
            BrokenConstraint(next(c for c in self.index.of(report.shape) if result_key(c) == report), "", None)
            for report in more
        ]

    def _self_contained(self, hit: BreakingGraph) -> BreakingGraph | None:
        """With as much of the background written in as a validator needs that has only the file."""

        def weigh(data: Data) -> BreakingGraph | None:
            return self.search.weigh(self.checker.check_plainly(data), data, hit.route, hit.chain[-1].constraint)

        typed = self.checker.typed(hit.data)
        best = weigh(added(typed, self.checker.tree(typed)))
        lent = without(best.data, hit.data) if best else ()
        groups = [lent, *([triple] for triple in lent[::-1])] if lent else []
        for group in groups:
            if best and not set(group).isdisjoint(best.data) and (new := weigh(without(best.data, group))):
                now, before = set(new.failures), set(best.failures)
                # What the ontology's tree brings on stays in, so that giving pySHACL the ontology changes nothing.
                may_differ = not any(t[1] == RDFS.subClassOf and t in self.ontology for t in group)
                if new.chain == best.chain and (now == before or (may_differ and now < before)):
                    best = new
        return best

    def _written(self, hit: BreakingGraph, alone: BreakingGraph, turtle: str, failures: list[BrokenConstraint]) -> Case:
        chain, names = alone.chain, self.names
        own, reported = chain[-1], chain[0]

        def listed(found: Iterable[BrokenConstraint], known: Iterable[BrokenConstraint]) -> list[Entry]:
            skipped = {failure.constraint for failure in known}
            others = {failure.constraint: failure for failure in found if failure.constraint not in skipped}
            return [names.entry(c) | {"implies_it": self.search.explains(f, chain)} for c, f in others.items()]

        inside = self.search.within(self.checker.check_plainly(alone.data), alone.route, chain)
        entry = {"file": f"{names.identifier(own.constraint)}.ttl", **names.entry(own.constraint)}
        entry |= {
            "focus": plain(own.focus),
            "value": plain(own.value),
            "nested": len(chain) > 1,
            "reported": names.entry(reported.constraint) | {"focus": plain(reported.focus)},
            "also_breaks": listed(failures, [reported]),
            "also_breaks_inside": listed(inside, chain),
            "also_breaks_with_background": listed(hit.failures, failures),
            "format": FORMAT,
        }
        lines = [f"Breaks {entry['constraint']}", f"At {self.prefixes.shorten(own.focus)}"]
        lines += [f"Reported as {entry['reported']['constraint']}"] if entry["nested"] else []
        lines += [f"Also breaks {other['constraint']}" for other in entry["also_breaks"]]
        return Case(entry, with_comments(lines, turtle), alone.data)


_NO_TARGETS = "no shape has a target, so no data can break one. Give a shape an sh:targetClass."
_NO_CLASSES = "there are no classes or properties to derive shapes from."
