"""The one SHACL validator."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..rdf.graph import Graph, to_lines
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from .bulk_prefilter import BulkPrefilter
from .data_view import Background, View
from .engine import Engine, ValidationRun
from .messages import Messages
from .prefilter import Prefilter
from .results import Check
from .shacl_rules import ShaclRules
from .syntax import LIST_PARAMETERS, shape_name
from .targets import Targets
from .time_limits import QUERY_SECONDS, TimeLimits
from .verdict import Verdict, Violation
from .wellformed import usable

if TYPE_CHECKING:
    from .incremental import ShapeDependencies

__all__ = ["Validator", "Verdict", "Violation"]

_SCREENED, _BATCH = 400_000, 2000  # triples, and nodes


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
        """The same verdict, sooner: our engine only makes the checks that the Rust engine does not clear.

        That engine reads the whole graph, so with a focus it would save nothing.
        """
        if focus is not None:
            return self.validate(data, focus)
        run = self._run(data)
        targeted = self._targeted(run)
        return Verdict(self._violations(run, self._suspects(run, targeted)), len(targeted), self.unchecked)

    def screen_triples(self, triples: Sequence[Triple], lines: str = "") -> tuple[Violation, ...]:
        """The results that `screen` gives, for triples that are also at hand as N-Triples.

        They are not even indexed if the Rust engine clears them all.
        """
        reported = None if self.reads_whole_graph else self._line_screen.reported(triples, lines or to_lines(triples))
        if reported is None:
            return self.screen(Graph(triples)).violations
        screen = self._line_screen
        if not (reported or screen.unfinished):
            return ()
        run = self._run(Graph(triples))
        checks = _checks(self._targeted(run, None if screen.unfinished else reported))
        return self._violations(run, (c for c in checks if c.node in reported or screen.fails_rest(run, c)))

    def revalidate(self, data: Graph, added: Sequence[Triple]) -> Verdict:
        """Every violation in data that had none before these triples were added, at a cost that follows them.

        Where one triple can matter anywhere, as with a background, rules or lists, the whole is screened.
        """
        has_lists = any(parameter in self.shapes.all_predicates() for parameter in LIST_PARAMETERS)
        if len(self._background.graph) or self.reads_whole_graph or has_lists:
            return self.screen(data)
        run = self._run(data)
        checks = self._watch.checks(run, added)
        return Verdict(self._violations(run, checks), len({check.node for check in checks}), self.unchecked)

    def by_shape(self, data: Graph) -> dict[Term, list[Violation]]:
        """Every result, under the targeted shape that it came from, in little memory however large the data is.

        The Rust engine would hold a second copy of the data, so large data is checked here, some nodes at a time.
        """
        whole, is_large = self._run(data), len(data) > _SCREENED
        targeted = list(self._targeted(whole).items())
        size, found = _BATCH if is_large else len(targeted) or 1, defaultdict(list)
        for start in range(0, len(targeted), size):
            run, batch = ValidationRun(self._engine, whole.view, whole.limits), dict(targeted[start : start + size])
            for check in _checks(batch) if is_large else self._suspects(run, batch):
                if run.outcome(check) or run.errors:
                    found[check.shape] += self._violations(run, [check])
        return dict(found)

    def _run(self, data: Graph, focus: Collection[Term] | None = None) -> ValidationRun:
        limits = self._limits(len(data))
        whole = self._rules.applied(data, self._background, limits, focus) if self._rules else data
        return ValidationRun(self._engine, View(whole, self._background), limits)

    def _targeted(self, run: ValidationRun, focus: Collection[Term] | None = None) -> dict[Term, list[Term]]:
        return self._targets.find(run.view, focus, run.limits)

    def _suspects(self, run: ValidationRun, targeted: Mapping[Term, list[Term]]) -> Iterable[Check]:
        checks = list(_checks(targeted))
        # Handing a shape to the Rust engine costs more than making one check.
        return self._screen.suspects(run, checks) if len(checks) >= len(self._targets.shapes) else checks

    @cached_property
    def _watch(self) -> "ShapeDependencies":
        from .incremental import ShapeDependencies  # loads rdflib's SPARQL parser, which takes a while

        return ShapeDependencies(self.shapes, self._targets)

    @cached_property
    def _screen(self) -> Prefilter:
        return Prefilter(self._engine, self._targets.shapes)

    @cached_property
    def _line_screen(self) -> BulkPrefilter:
        return BulkPrefilter(self._engine, self._targets, self._background)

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
