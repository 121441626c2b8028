"""A valid graph, a confirmed case for each constraint that can be broken, and a reason for each of the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from ...errors import InputError
from ...rdf.graph import Graph
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Triple
from ...rdf.vocabulary import RDFS, SH
from ...rdf.write import serialise
from ...shapes.schema import Schema
from ...sparql.rdflib_bridge import rdflib_alone
from ..scope import DEFAULT_BASE
from .checks import BrokenConstraint, Checker, Data
from .confirmation import Confirmer, ResultKey
from .constraints import Constraint, ConstraintIndex
from .edits import added, without
from .naming import ConstraintNames, Entry, plain
from .proofs import Proofs
from .reasons import NoCaseReason, Reasons
from .search import BreakingGraph, CaseSearch
from .seed_graphs import Seeds
from .valid_graph import valid_data

FORMAT = 1
_CONFIRMATIONS = 8


@dataclass(frozen=True)
class Case:
    entry: Entry  # its part of the manifest
    turtle: str


@dataclass(frozen=True)
class Suite:
    valid: str
    conforms: bool  # whether plain pySHACL found nothing in `valid`, though shapes apply to it
    cases: list[Case]
    unbroken: list[Entry]


def build_suite(schema: Schema, seed: int = 0, progress: Callable[[int, int], None] = lambda *_: None) -> Suite:
    with rdflib_alone():
        return _Builder(schema, seed).build(progress)


def _report(constraint: Constraint) -> ResultKey:
    return ResultKey(
        constraint.shape, constraint.component, constraint.value if constraint.parameter == SH.sparql else None
    )


class _Builder:
    def __init__(self, schema: Schema, seed: int) -> None:
        self.schema, self.seed, shapes = schema, seed, schema.validator.shapes
        self.index = ConstraintIndex(shapes)
        if not self.index.targets.shapes:
            raise InputError(_NO_TARGETS if schema.published else _NO_CLASSES, schema.inputs.names)
        # Derived shapes spell out the class tree and the individuals.
        background = schema.graph if schema.published else Graph()
        self.checker = Checker(self.index, background)
        self.seeds = Seeds(self.index, schema, background, seed)
        proofs = Proofs(self.checker, self.seeds.taxonomy)
        self.search = CaseSearch(self.checker, self.seeds, proofs, seed)
        self.reasons = Reasons(self.index, proofs, schema.shapes)
        self.confirmer = Confirmer(shapes, self.index.targets)
        taken = schema.prefixes.namespaces
        self.prefixes = Prefixes({"data" if "ex" in taken else "ex": DEFAULT_BASE} | taken)
        self.names = ConstraintNames(shapes, schema.shapes, self.prefixes)
        self.ontology = schema.inputs.ontologies.merged()

    def build(self, progress: Callable[[int, int], None]) -> Suite:
        constraints = self.index.constraints()
        for constraint in constraints:
            self.names.identifier(constraint)
        cases, unbroken = [], []
        for done, constraint in enumerate(constraints):
            progress(done, len(constraints))
            outcome = self.reasons.beforehand(constraint) or self._case(constraint)
            if isinstance(outcome, Case):
                cases.append(outcome)
            else:
                unbroken.append((constraint, outcome))
        unbroken += self.reasons.dropped(self.schema.validator.left_out)
        data = valid_data(self.schema, self.checker, self.seed)
        valid = self._turtle(data)
        conforms = bool(self.checker.check_plainly(data).targeted) and self.confirmer.reports(valid) == set()
        return Suite(valid, conforms, cases, [self.names.entry(c) | reason._asdict() for c, reason in unbroken])

    def _case(self, constraint: Constraint) -> Case | NoCaseReason:
        found, second_best = False, None
        for hit in islice(self.search.hits(constraint), _CONFIRMATIONS):
            found = True
            if not (alone := self._self_contained(hit)):
                continue
            if self.schema.validator.inferred(Graph(alone.data)) and not self._fails_with_rules(alone):
                continue
            reports = self.confirmer.reports(turtle := self._turtle(alone.data))
            if reports == {_report(failure.constraint) for failure in alone.failures}:
                return self._written(hit, alone, turtle, alone.failures)
            if reports and not second_best and _report(alone.chain[0].constraint) in reports and len(alone.chain) == 1:
                second_best = self._written(hit, alone, turtle, self._as_reported(alone, reports))
        return second_best or self.reasons.afterwards(constraint, unconfirmed=found)

    def _fails_with_rules(self, hit: BreakingGraph) -> bool:
        """Whether the case still stands once the shapes' rules, which the search does not apply, have added to it."""
        shape, _, _, component = hit.chain[0].constraint
        violations = self.schema.validator.validate(Graph(hit.data)).violations
        return any((found.shape, found.component) == (shape, component) for found in violations)

    def _as_reported(self, hit: BreakingGraph, reports: set[ResultKey]) -> list[BrokenConstraint]:
        """Where rdflib rewrites a literal as it reads, pySHACL's results are not quite the specification's."""
        agreed = [failure for failure in hit.failures if _report(failure.constraint) in reports]
        more = sorted(reports - {_report(failure.constraint) for failure in agreed}, key=str)
        return agreed + [
            BrokenConstraint(next(c for c in self.index.of(report.shape) if _report(c) == report), "", None)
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

    def _turtle(self, triples: Iterable[Triple]) -> str:
        return serialise(triples, "turtle", self.prefixes.namespaces, self.schema.typed_strings)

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
        return Case(entry, "".join(f"# {' '.join(line.splitlines())}\n" for line in lines) + f"\n{turtle}")


_NO_TARGETS = "no shape has a target, so no data can break one. Give a shape an sh:targetClass."
_NO_CLASSES = "there are no classes or properties to derive shapes from."
