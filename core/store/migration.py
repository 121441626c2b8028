"""Migrates a store to a new version of its ontology, by building a new store."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple, is_blank
from ..rdf.vocabulary import SH
from ..shapes.syntax import references, shapes_in
from ..sparql.query_text import iris, with_iris_renamed
from ..text.english import counted
from .adoption import enforceable, without_shapes
from .change import Change
from .facts import Fact, Refused, spelt
from .migration_checks import CheckOutcome, Select, run_checks
from .migration_edits import renamed, renamed_shapes, retractions
from .migration_spec import Deprecation, MigrationCheck, Spec, merged, read_spec
from .rules import Rule
from .store import Store, dataset_facts

__all__ = [
    "CheckOutcome",
    "Deprecation",
    "Migration",
    "MigrationCheck",
    "MigrationReport",
    "Spec",
    "migrate",
    "read_spec",
]


@dataclass
class MigrationReport:
    """The status is aborted if the old store fails its battery, and failed if the new one is invalid or does."""

    from_version: str
    to_version: str
    graph: Term | None
    status: Literal["migrated", "aborted", "failed"] = "aborted"
    # Counted in quads.
    added: int = 0
    removed: int = 0
    rewritten: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    before: list[CheckOutcome] = field(default_factory=list)
    after: list[CheckOutcome] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> Iterator[str]:
        counts = f"{self.added:,} added, {self.removed:,} removed, {self.rewritten:,} rewritten"
        detail = "nothing was migrated" if self.status == "aborted" else counts
        yield f"{self.from_version} to {self.to_version}: {self.status} ({detail})."
        for stage, outcomes in (("Before", self.before), ("After", self.after)):
            if outcomes:
                yield f"{stage}: {sum(outcome.passed for outcome in outcomes)} of {len(outcomes)} checks passed."
        yield from (f"error: {error}" for error in self.errors)
        yield from (f"warning: {warning}" for warning in self.warnings)


class Migration(NamedTuple):
    report: MigrationReport
    store: Store | None  # in memory


def migrate(store: Store, spec: Spec, select: Select, *, keep_failed: bool = False) -> Migration:
    """Build a store for the next version of the ontology. The old store is only read.

    Args:
        store: The store to migrate.
        spec: What to add, remove, rename and check, as ``read_spec`` gives it.
        select: Runs the queries of the spec's checks. Pass ``owlsmith.core.graph.sparql.select``.
        keep_failed: Return the new store even if it fails the spec's checks. An invalid one is never returned.

    Returns:
        The report, and the new store in memory or None. A failure is in the report's status and errors, and raises
        nothing.
    """
    report = MigrationReport(spec.from_version, spec.to_version, spec.graph)
    # One view for the battery and the copy, whatever other writers do meanwhile.
    with store.reading():
        report.before = run_checks(store, spec.battery, "before", select)
        report.errors += _failures(report.before, "before")
        if report.errors:
            return Migration(report, None)
        builder = _NewStoreBuilder(
            store.snapshot(), spec, Prefixes({**store.prefixes.namespaces, **spec.prefixes}), report
        )
    report.status, new = "failed", Store()
    try:
        change = builder.change()
        if not report.errors:
            report.warnings += _filled(new, change, store)
    except Refused as refusal:
        report.errors += refusal.problems
    except InputError as error:
        report.errors.append(str(error))
    if report.errors:
        return Migration(report, None)
    report.warnings += [*builder.still_inferred(new), *builder.stale_checks()]
    report.after = run_checks(new, spec.battery, "after", select)
    report.errors += _failures(report.after, "after")
    if not report.errors:
        report.status = "migrated"
    return Migration(report, new if keep_failed or not report.errors else None)


def _filled(new: Store, change: Change, old: Store) -> list[str]:
    """Write the new store. Returns the problems that it may keep, because the old store has such too."""
    try:
        new.write(change)
    except Refused:
        if not (inherited := old.validate()):
            raise
        new.restore(change)
        if len(kept := new.validate()) > len(inherited):
            raise
        return [f"As in the old store: {problem}" for problem in kept]
    return []


def _failures(outcomes: list[CheckOutcome], stage: str) -> Iterator[str]:
    for outcome in outcomes:
        why = f" ({outcome.reason})" if outcome.reason else ""
        yield from (f"{outcome.name}{why} fails {stage} the migration. {problem}" for problem in outcome.problems)


class _NewStoreBuilder:
    """Works out what the new store holds, and fills in the report."""

    def __init__(self, old: Change, spec: Spec, prefixes: Prefixes, report: MigrationReport) -> None:
        self._old, self._spec, self._prefixes, self._report = old, spec, prefixes, report
        replaced = {old.term: old.replacement for old in spec.deprecations if old.replacement}
        self._renames = {**spec.renames, **replaced}
        self._retracted: dict[Triple, None] = {}

    def change(self) -> Change:
        old, spec = self._old, self._spec
        facts = self._kept_facts()
        new = [fact for added in spec.added for fact in dataset_facts(added, spec.source or "", "file", spec.graph)]
        self._report.added = len({fact.quad for fact in new}.difference(fact.quad for fact in facts))
        prefixes = dict(old.prefixes)
        for declared in (spec.prefixes, *(dataset.prefixes for dataset in (*spec.added, *spec.shapes))):
            prefixes |= {name: space for name, space in declared.items() if name not in prefixes}
        typed_strings = [*old.typed_strings, *(term for added in spec.added for term in added.typed_strings)]
        # A version that moves to a new namespace redeclares its prefix.
        return Change(
            facts + new, self._shapes(), self._rules(), prefixes | dict(spec.prefixes), typed_strings, old.notes
        )

    def still_inferred(self, new: Store) -> Iterator[str]:
        for triple in self._retracted:
            if (proof := new.why(*self._renamed(triple))) and proof.rule:
                yield f"{spelt(triple, self._prefixes)} was removed, but still follows by {proof.rule}."

    def stale_checks(self) -> Iterator[str]:
        """A check for absence passes, and tests nothing, once the term that it looks for is gone."""
        short, gone = self._prefixes.shorten, self._renames.keys() - self._renames.values()
        for check in self._spec.battery:
            for old, new in self._renames.items():
                # Asking for an old name only afterwards is how to check that it is gone.
                if check.when == "both" and old in gone and _uses(check, old) and not _uses(check, new):
                    yield f"{check.name} is not rewritten, and still asks for {short(old)}, which is now {short(new)}."

    def _renamed(self, triple: Triple) -> Triple:
        s, p, o = (renamed(term, self._renames) for term in triple)
        return s, p, o

    def _kept_facts(self) -> list[Fact]:
        report, facts = self._report, self._old.facts
        if self._spec.removed:
            for statement, found in retractions(merged(self._spec.removed)[0], Graph(fact.triple for fact in facts)):
                self._retracted.update(dict.fromkeys(found))
                if not found:
                    shown = spelt(("[...]" if is_blank(term) else term for term in statement), self._prefixes)
                    report.warnings.append(f"{shown} is to be removed, but the store has no such asserted fact.")
        kept = [fact for fact in facts if fact.triple not in self._retracted]
        quads = {fact.quad for fact in kept}
        report.removed = len({fact.quad for fact in facts if fact.triple in self._retracted})
        report.rewritten = sum(self._renamed(quad[:3]) != quad[:3] for quad in quads)
        watched = {*self._spec.renames, *(old.term for old in self._spec.deprecations)}
        self._warn_of_terms(Counter(term for quad in quads for term in watched.intersection(quad[:3])))
        return [Fact(*self._renamed(fact.triple), fact.graph, fact.source, fact.by) for fact in kept]

    def _warn_of_terms(self, uses: Counter[Term]) -> None:
        short, warnings = self._prefixes.shorten, self._report.warnings
        for term in self._spec.renames:
            if not uses[term] and not any(fact.object.endswith(term) for fact in self._old.facts):
                warnings.append(f"{short(term)} is to be renamed, but no fact uses it.")
        for term, replacement, reason in self._spec.deprecations:
            fate = f"was replaced by {short(replacement)}" if replacement else "is still used"
            count = counted(uses[term], "fact")
            warnings.append(f"{short(term)} is deprecated{f' ({reason})' if reason else ''}, and {fate} in {count}.")

    def _shapes(self) -> list[Triple]:
        """The old shapes, renamed, less those that are dropped or that the spec defines anew; and the spec's."""
        spec, errors = self._spec, self._report.errors
        old = Graph() if spec.drop_shapes == "all" else renamed_shapes(Graph(self._old.shapes), self._renames)
        dropped = [] if spec.drop_shapes == "all" else [renamed(term, self._renames) for term in spec.drop_shapes]
        shapes = shapes_in(old)
        errors += (
            f"There is no shape {spelt([term], self._prefixes)} to drop." for term in dropped if term not in shapes
        )
        given, declared = merged(spec.shapes)
        redefined = [shape for shape in shapes_in(given) if not is_blank(shape) and _constrains(given, shape)]
        kept = without_shapes(old, [*dropped, *redefined])
        for shape in dropped:
            if any(inner == shape for user in shapes for _, _, inner in references(kept, user)):
                errors.append(f"The shape {spelt([shape], self._prefixes)} cannot be dropped: another shape uses it.")
        new, left_out = enforceable(given, kept, Prefixes({**self._prefixes.namespaces, **declared}))
        # Renaming can merge two shapes into one that is ill-formed.
        whole, lost = enforceable(Graph([*kept, *new]), Graph(), self._prefixes)
        self._report.warnings += (f"Not enforced: {part}." for part in dict.fromkeys([*left_out, *lost]))
        return list(whole)

    def _rules(self) -> list[Rule]:
        spec, errors = self._spec, self._report.errors
        old = {rule.id: rule for rule in self._old.rules}
        errors += (f"There is no rule {name} to drop." for name in spec.drop_rules if name not in old)
        for rule in spec.rules:
            if rule.id in old and old[rule.id].version == rule.version and old[rule.id] != rule:
                errors.append(f"The rule {rule.tag} differs from the store's rule of that version. Give it a new one.")
        gone, rules = {*spec.drop_rules, *(rule.id for rule in spec.rules)}, []
        for rule in (rule for rule in old.values() if rule.id not in gone):
            if (query := with_iris_renamed(rule.query, self._renames)) != rule.query:
                # A tag in a proof names one text.
                rules.append(Rule(rule.id, re.sub(r"[^\w.-]+", "-", f"{rule.version}-{spec.to_version}"), query))
                self._report.warnings.append(f"The rule {rule.tag} uses a renamed term, and is now {rules[-1].tag}.")
            else:
                rules.append(rule)
        return [*rules, *spec.rules]


def _uses(check: MigrationCheck, term: Term) -> bool:
    return check.ask is not None and term in iris(check.ask)


def _constrains(shapes: Graph, shape: Term) -> bool:
    """Whether the graph defines a shape, and does not only refer to it."""
    return any(key in SH for key in shapes.about(shape))
