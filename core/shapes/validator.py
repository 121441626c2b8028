"""The one SHACL validator."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from ..rdf.triple_table import TripleTable
from .data_view import Background, View
from .engine import Engine, ValidationRun
from .messages import Messages
from .results import Check
from .set_engine import RecheckRun, SetEngine, SetRun
from .set_view import SetView
from .shacl_rules import ShaclRules
from .syntax import LIST_PARAMETERS, shape_name
from .targets import Targets
from .time_limits import QUERY_SECONDS, TimeLimits
from .verdict import Verdict, Violation
from .wellformed import usable

if TYPE_CHECKING:
    from .incremental import ShapeDependencies

__all__ = ["Validator", "Verdict", "Violation"]


class Validator:
    """Validates any number of graphs, or states of one graph, against one set of shapes.

    Besides the data, the shapes see the background's class tree, the types of those of its individuals that the data
    points at, and what their own rules infer. Threads may share a validator.

    Args:
        shapes: The shapes graph. What cannot be applied is left out, and named in ``left_out`` and ``unchecked``.
        background: The ontology and shapes files merged, or None.
        prefixes: For the messages, and for queries that do not declare their own.
        query_seconds: How long one SPARQL query may take on small data.

    Every method that validates raises TooSlowError, with the shape's name, if a pattern, query or rule runs too long.
    """

    def __init__(
        self,
        shapes: Graph,
        background: Graph | None = None,
        prefixes: Prefixes | None = None,
        query_seconds: float = QUERY_SECONDS,
    ) -> None:
        prefixes = prefixes or Prefixes()
        self.shapes, self.left_out = usable(shapes, prefixes)
        self.unchecked = tuple(f"in {part.name}, {part.reason}" for part in self.left_out)
        self._background = Background(background or Graph())
        self._targets = Targets(self.shapes)
        self._wording = Messages(self.shapes, prefixes)
        self._engine = Engine(self.shapes)
        self._set_engine = SetEngine(self._engine)
        self._rules = ShaclRules(self._engine)
        self._limits = partial(TimeLimits, partial(shape_name, self.shapes, prefixes=prefixes), seconds=query_seconds)

    @property
    def reads_whole_graph(self) -> bool:
        """Whether rules or SPARQL targets let a triple anywhere decide what is checked at a node."""
        return bool(self._rules) or self._targets.has_queries

    def inferred(self, data: Graph, focus: Collection[Term] | None = None) -> list[Triple]:
        """What the shapes' rules add to the data, everywhere or at the focus and its neighbours."""
        return [triple for triple in self._run(data, focus).view.data if triple not in data] if self._rules else []

    def targeted(self, data: Graph) -> dict[Term, list[Term]]:
        """Each focus node, with the shapes that target it."""
        return self._targeted(self._run(data))

    def validate(self, data: Graph, focus: Collection[Term] | None = None) -> Verdict:
        """The verdict on all targeted nodes, or on those among the focus at a cost that follows their number.

        After a change, the focus should include the nodes that point at a changed one. With a focus, rules fire only at
        those nodes and their neighbours, so end with a validation of the whole.
        """
        run = self._run(data, focus)
        targeted = self._targeted(run, focus)
        return Verdict(self._violations(run, _checks(targeted)), len(targeted), self.unchecked)

    def screen(self, data: Graph, focus: Collection[Term] | None = None) -> Verdict:
        """The same verdict, sooner on large data: whole sets of nodes are cleared, and only the rest checked singly.

        That reads the whole graph, so with a focus it would save nothing.
        """
        if focus is not None:
            return self.validate(data, focus)
        run, checks, targeted = self._suspects(data)
        return Verdict(self._violations(run, checks), len(set().union(*targeted)), self.unchecked)

    def screen_triples(self, triples: Sequence[Triple], elsewhere: Sequence[Triple] = ()) -> tuple[Violation, ...]:
        """The results that `screen` gives, for triples that need not be indexed first.

        `elsewhere` has the rdf:type triples of nodes that these link to, and that are validated with other triples. The
        shapes see those types, but no class target or SPARQL target selects those nodes.
        """
        table = TripleTable([*triples, *elsewhere] if elsewhere else triples)
        run, checks, _ = self._suspects(table, {node for node, _, _ in elsewhere})
        return self._violations(run, checks)

    def revalidate(self, data: Graph, added: Sequence[Triple], removed: Sequence[Triple] = ()) -> Verdict:
        """Every violation in data that had none before these triples came and went, at a cost that follows them.

        Where one triple can matter anywhere, as with a background, rules or lists, the whole is screened.
        """
        has_lists = any(parameter in self.shapes.all_predicates() for parameter in LIST_PARAMETERS)
        if len(self._background.graph) or self.reads_whole_graph or has_lists:
            return self.screen(data)
        run = self._run(data)
        checks = self._watch.checks(run, added, removed)
        return Verdict(self._violations(run, checks), len({check.node for check in checks}), self.unchecked)

    def by_shape(self, data: Graph) -> dict[Term, list[Violation]]:
        """Every result, under the targeted shape that it came from."""
        run, checks, _ = self._suspects(data)
        found = defaultdict(list)
        for check in checks:
            if run.outcome(check) or run.errors:
                found[check.shape] += self._violations(run, [check])
        return dict(found)

    def _run(self, data: Graph, focus: Collection[Term] | None = None) -> ValidationRun:
        limits = self._limits(len(data))
        return ValidationRun(self._engine, View(self._with_inferred(data, limits, focus), self._background), limits)

    def _with_inferred(self, data: Graph, limits: TimeLimits, focus: Collection[Term] | None = None) -> Graph:
        if not self._rules:
            return data
        indexed = Graph(data) if isinstance(data, TripleTable) else data
        return self._rules.applied(indexed, self._background, limits, focus)

    def _targeted(self, run: ValidationRun, focus: Collection[Term] | None = None) -> dict[Term, list[Term]]:
        return self._targets.find(run.view, focus, run.limits)

    def _suspects(
        self, data: Graph, elsewhere: Set[Term] = frozenset()
    ) -> tuple[ValidationRun, list[Check], Iterable[Set[Term]]]:
        """The checks that may fail, a run to make them in, and the focus nodes of each shape."""
        limits, targets = self._limits(len(data)), self._targets
        view = SetView(self._with_inferred(data, limits), self._background)
        selected = targets.selected(view, limits) if targets.has_queries else {}
        selected = {node: shapes for node, shapes in selected.items() if node not in elsewhere}
        sets, targeted = SetRun(self._set_engine, view, limits), targets.by_shape(view, selected, elsewhere)
        suspects = {shape: sets.suspects(shape, nodes) for shape, nodes in targeted.items()}
        nodes = set().union(*suspects.values())
        checks = [
            Check(shape, node)
            for node in filter(nodes.__contains__, targets.candidates(view, selected) if nodes else ())
            for shape in targets.shapes_of(view, node, selected.get(node, ()))
            if node in suspects[shape]
        ]
        return RecheckRun(self._engine, sets), checks, targeted.values()

    @cached_property
    def _watch(self) -> "ShapeDependencies":
        from .incremental import ShapeDependencies  # loads rdflib's SPARQL parser, which takes a while

        return ShapeDependencies(self.shapes, self._targets)

    def _violations(self, run: ValidationRun, checks: Iterable[Check]) -> tuple[Violation, ...]:
        results = [
            (result, root)
            for check in checks
            if run.outcome(check)
            for result, root in run.results(check)
            if result.focus == check.node or not run.view.is_borrowed(result.focus)
        ]
        found = [self._wording.violation(run, result, root) for result, root in results]
        # What could not be evaluated is reported even from within an sh:not or an sh:or that holds.
        reported = {id(result) for result, _ in results}
        hidden = [error for errors in run.errors.values() for error in errors if id(error) not in reported]
        run.errors.clear()
        found += (self._wording.violation(run, error, error.shape) for error in hidden)
        return tuple(sorted(found, key=lambda violation: [part or "" for part in vars(violation).values()]))


def _checks(targeted: Mapping[Term, list[Term]]) -> Iterable[Check]:
    return (Check(shape, node) for node, shapes in targeted.items() for shape in shapes)
