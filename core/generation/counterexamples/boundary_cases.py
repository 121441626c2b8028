"""Build a confirmed valid graph at each boundary. Boundaries that come out as the same graph share its file."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.terms import Term, text
from ...rdf.vocabulary import SH
from ...shapes.model import Property, Qualified, Shape
from ...shapes.results import Check
from ..solver.evaluate import term_fits
from .boundaries import Boundary, boundaries
from .case import FORMAT, Case
from .checks import CheckedGraph, Data
from .constraints import Route
from .edits import added, with_least
from .mutations import MOST_VALUES
from .naming import Entry, plain, safe_name
from .near_misses import MOST_CHARACTERS
from .prepared import PreparedSchema, with_comments
from .seed_graphs import having

FOLDER = "boundaries"
_ROUTES, _GRAPHS, _LONGEST = 2, 4, 50


class BoundaryCases:
    def __init__(self, prepared: PreparedSchema) -> None:
        self._prepared, self._index, self._checker = prepared, prepared.index, prepared.checker
        self.wanted = list(boundaries(prepared.index, prepared.prefixes))
        self._confirmed: dict[Data, Data | None] = {}

    def build(self, progress: Callable[[int], None]) -> tuple[list[Case], list[Entry]]:
        """The cases, and the boundaries that have none."""
        shown: dict[Data, list[tuple[Boundary, Term]]] = {}
        unreached = []
        for done, boundary in enumerate(self.wanted):
            progress(done)
            is_large = (boundary.amount or 0) > MOST_VALUES
            is_large = is_large or (boundary.term is not None and boundary.term.min_length > MOST_CHARACTERS)
            if found := None if is_large else next(self._found(boundary), None):
                shown.setdefault(found[0], []).append((boundary, found[1]))
            else:
                unreached.append(self._entry(boundary) | {"reason": "too-large" if is_large else "not-found"})
        taken: Counter[str] = Counter()
        return [self._case(data, group, taken) for data, group in shown.items()], unreached

    def _found(self, boundary: Boundary) -> Iterator[tuple[Data, Term]]:
        """Graphs at the boundary, each with the node at which it is."""
        seeds = self._prepared.seeds
        for route in self._index.routes[boundary.shape][:_ROUTES]:
            grown = (data for goal in self._goals(boundary) for data in seeds.grow(route, goal))
            for data in chain(seeds.usual(route), islice(grown, _GRAPHS)):
                focus = self._site(self._checker.check(data), route, boundary)
                if focus and (whole := self._valid(data, route, boundary)) is not None:
                    yield whole, focus
        if boundary.branch and boundary.alone:
            yield from self._found(boundary._replace(alone=False))

    def _goals(self, boundary: Boundary) -> Iterator[Shape]:
        path, model, constraint = self._index.path(boundary.shape), self._prepared.seeds.model, boundary.constraint
        members = self._index.members(constraint) if constraint else []
        if boundary.term:
            yield having(path, 1, boundary.term)
        elif boundary.branch:
            rivals = self._prepared.seeds.rivals(constraint, boundary.branch) if constraint and boundary.alone else ()
            yield having(path, 1, Shape(all_of=(model(boundary.branch),), none_of=rivals))
        elif boundary.equal_to:
            yield Shape(properties=(Property(path, least=1, equals=(Step(boundary.equal_to),)),))
        elif (count := boundary.amount or 0) and members:
            yield Shape(properties=(Property(path, qualified=(Qualified(model(members[0]), count, count),)),))
        else:
            yield Shape(properties=(Property(path, least=count, most=None if boundary.kind == "unbounded" else count),))

    def _site(self, checked: CheckedGraph, route: Route, boundary: Boundary) -> Term | None:
        return next((node for _, node in checked.sites(route) if self._is_at(checked, node, boundary)), None)

    def _is_at(self, checked: CheckedGraph, node: Term, boundary: Boundary) -> bool:
        values, constraint = checked.values(Check(boundary.shape, node)), boundary.constraint
        if boundary.term:
            return any(term_fits(value, boundary.term) for value in values)
        if boundary.branch and constraint:
            meeting = (value for value in values if not checked.outcome(Check(boundary.branch, value)))
            return any(not boundary.alone or checked.matches(constraint, value) == 1 for value in meeting)
        if boundary.equal_to:
            return any(value in checked.view.objects(node, boundary.equal_to) for value in values)
        if constraint and constraint.parameter in (SH.qualifiedMinCount, SH.qualifiedMaxCount):
            values = [value for value in values if checked.matches(constraint, value)]
        return len(values) == boundary.amount or (boundary.kind == "unbounded" and len(values) > (boundary.amount or 0))

    def _valid(self, data: Data, route: Route, boundary: Boundary) -> Data | None:
        """With as much of the background written in as a validator needs that has only the file."""
        checker, prepared = self._checker, self._prepared

        def holds(more: Data) -> bool:
            checked = checker.check_plainly(more)
            return bool(self._site(checked, route, boundary)) and not checked.failures()

        typed = checker.typed(data)
        if (whole := with_least(data, added(typed, checker.tree(typed)), holds)) is None:
            return None
        if whole not in self._confirmed:
            validator = prepared.schema.validator
            # The background, and rules, may bring on results that a plain validator does not have.
            is_valid = not (prepared.schema.published and validator.validate(Graph(whole)).violations)
            is_valid = is_valid and prepared.confirmer.reports(prepared.turtle(whole)) == set()
            self._confirmed[whole] = whole if is_valid else None
        return self._confirmed[whole]

    def _entry(self, boundary: Boundary) -> Entry:
        names, constraint = self._prepared.names, boundary.constraint
        return {
            "kind": boundary.kind,
            **names.location(boundary.shape),
            "component": constraint and text(constraint.component),
            "boundary": f"{names.words(constraint) if constraint else names.place(boundary.shape)}: {boundary.words}",
        }

    def _case(self, data: Data, group: list[tuple[Boundary, Term]], taken: Counter[str]) -> Case:
        first = group[0][0]
        name = f"{self._prepared.names.stem(first.shape)}-{safe_name(first.name)[:_LONGEST]}"
        taken[name.lower()] += 1
        while taken[name.lower()] > 1:
            name = f"{name}_{taken[name.lower()]}"
            taken[name.lower()] += 1
        entries = [self._entry(boundary) | {"focus": plain(focus)} for boundary, focus in group]
        entry = {"file": f"{FOLDER}/{name}.ttl", "id": name, "boundaries": entries, "format": FORMAT}
        lines = [f"Valid at {one['boundary']}" for one in entries]
        return Case(entry, with_comments(lines, self._prepared.turtle(data)), data)
