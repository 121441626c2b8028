"""The one SHACL validator."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, Triple
from .affected import Watch
from .bridge import rdflib_alone
from .engine import Check, Engine, Run
from .line_screen import LineScreen
from .screen import Screen
from .targets import Targets
from .verdict import Verdict, Violation
from .view import Background, View
from .wellformed import usable
from .wording import Wording

__all__ = ["Validator", "Verdict", "Violation"]

_SCREENED, _BATCH = 400_000, 2000  # triples, and nodes


class Validator:
    """Validates any number of graphs, or states of one graph, against one set of shapes.

    The background is the ontology and shapes files merged. The shapes see its class tree, and the types of those
    of its individuals that the data points at. Threads may share a validator, and take turns.
    """

    def __init__(self, shapes: Graph, background: Graph | None = None, prefixes: Prefixes | None = None) -> None:
        prefixes = prefixes or Prefixes()
        self.shapes, self.left_out = usable(shapes, prefixes)
        self._background = Background(background or Graph())
        self._targets = Targets(self.shapes)
        self._wording = Wording(self.shapes, prefixes)
        with rdflib_alone():
            self._engine = Engine(self.shapes)

    def validate(self, data: Graph, focus: Collection[Term] | None = None) -> Verdict:
        """pySHACL's verdict on all targeted nodes, or on those among the focus at a cost that follows their number.

        After a change, the focus should include the nodes that point at a changed one.
        """
        run = Run(self._engine, View(data, self._background))
        targeted = self._targets.find(run.view, focus)
        checks = (Check(shape, node) for node, shapes in targeted.items() for shape in shapes)
        with rdflib_alone():
            return Verdict(self._violations(run, checks), len(targeted))

    def screen(self, data: Graph, focus: Collection[Term] | None = None) -> Verdict:
        """The same verdict, sooner: pySHACL only makes the checks that the Rust engine does not clear.

        That engine reads the whole graph, so with a focus it would save nothing.
        """
        if focus is not None:
            return self.validate(data, focus)
        run = Run(self._engine, View(data, self._background))
        targeted = self._targets.find(run.view)
        with rdflib_alone():
            return Verdict(self._violations(run, self._suspects(run, targeted)), len(targeted))

    def screen_triples(self, triples: Sequence[Triple], lines: str) -> tuple[Violation, ...]:
        """The results that `screen` gives, for triples that are also at hand as N-Triples.

        They are not even indexed if the Rust engine clears them all.
        """
        screen = self._line_screen
        with rdflib_alone():
            reported = screen.reported(triples, lines)
            if reported is None:
                return self.screen(Graph(triples)).violations
            if not (reported or screen.unfinished):
                return ()
            run = Run(self._engine, View(Graph(triples), self._background))
            targeted = self._targets.find(run.view, None if screen.unfinished else reported)
            checks = (Check(shape, node) for node, shapes in targeted.items() for shape in shapes)
            return self._violations(run, (c for c in checks if c.node in reported or screen.fails_rest(run, c)))

    def revalidate(self, data: Graph, added: Sequence[Triple]) -> Verdict:
        """Every violation in data that had none before these triples were added, at a cost that follows them.

        A background can come into view with a triple, so with one the whole is screened.
        """
        if len(self._background.graph):
            return self.screen(data)
        run = Run(self._engine, View(data))
        with rdflib_alone():
            checks = self._watch.checks(run, added)
            return Verdict(self._violations(run, checks), len({check.node for check in checks}))

    def by_shape(self, data: Graph) -> dict[Term, list[Violation]]:
        """Every result, under the targeted shape that it came from, in little memory however large the data is.

        The Rust engine would hold a second copy of the data, so large data goes to pySHACL, some nodes at a time.
        """
        view, is_large = View(data, self._background), len(data) > _SCREENED
        targeted = list(self._targets.find(view).items())
        size, found = _BATCH if is_large else len(targeted) or 1, defaultdict(list)
        for start in range(0, len(targeted), size):
            run, batch = Run(self._engine, view), dict(targeted[start : start + size])
            checks = (Check(shape, node) for node, shapes in batch.items() for shape in shapes)
            with rdflib_alone():
                for check in filter(run.outcome, checks if is_large else self._suspects(run, batch)):
                    found[check.shape] += self._violations(run, [check])
        return dict(found)

    def _suspects(self, run: Run, targeted: Mapping[Term, list[Term]]) -> Iterable[Check]:
        checks = [Check(shape, node) for node, shapes in targeted.items() for shape in shapes]
        # Handing a shape to the Rust engine costs more than making one check.
        return self._screen.suspects(run, checks) if len(checks) >= len(self._targets.shapes) else checks

    @cached_property
    def _watch(self) -> Watch:
        return Watch(self.shapes, self._targets)

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._engine, self._targets.shapes)

    @cached_property
    def _line_screen(self) -> LineScreen:
        return LineScreen(self._engine, self._targets, self._background)

    def _violations(self, run: Run, checks: Iterable[Check]) -> tuple[Violation, ...]:
        found = [
            self._wording.violation(run, result, root)
            for check in checks
            if run.outcome(check)
            for result, root in run.results(check)
            if result.focus == check.node or not run.view.is_borrowed(result.focus)
        ]
        return tuple(sorted(found, key=lambda violation: [part or "" for part in vars(violation).values()]))
