"""Put a plan's things and links into the working graph, before the solver adds what they require."""

from functools import partial

from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, iri
from ...shapes.model import Shape
from ..plan import Plan, PlannedLink, Thing
from ..values import address_for
from .clash import Clash
from .new_nodes import new_node
from .optional_properties import OptionalProperties

_TRIES = 3


class PlanSeeder:
    def __init__(self, optionals: OptionalProperties, base: str) -> None:
        self.optionals, self.base, self.solver = optionals, base, optionals.solver
        self.nodes: dict[str, Term] = {}
        self.refused: list[str] = []
        self.links: set[Triple] = set()

    def add_plan(self, plan: Plan) -> None:
        """All at once where that works, so that the plan's links are the ones that meet the requirements."""
        solver = self.solver
        for turn in range(_TRIES if plan.things else 0):
            solver.retrying = turn > 0
            clash = solver.attempt(partial(self._place, plan, choose=False))
            solver.retrying = False
            if clash is None:
                return
        self._place(plan, choose=True)

    def _place(self, plan: Plan, choose: bool) -> None:
        solver, short = self.solver, self.solver.short
        self.nodes, self.refused, self.links = {}, [], set()
        for thing in plan.things:
            if clash := solver.attempt(partial(self._make, thing), choose):
                self.nodes.pop(thing.id, None)
                self._refuse(f"{thing.id} (a {short(thing.cls)})", clash)
        self.optionals.targets.planned = set(self.nodes.values())
        # A link may not change what the plan says a thing is.
        solver.settled = len(solver.working.nodes)
        try:
            for link in plan.links:
                usable = link.subject in self.nodes and (link.object in self.nodes or link.object.startswith("<"))
                if usable and (clash := solver.attempt(partial(self._link, link), choose)):
                    self._refuse(f"{link.subject} {short(link.predicate)} {self._shown(link.object)}", clash)
        finally:
            solver.settled = 0

    def _make(self, thing: Thing) -> None:
        solver, known = self.solver, [iri(thing.iri)] if thing.iri else []
        if known and known[0] in solver.hints.terms:
            solver.require(known[0], Shape(classes=(thing.cls,)))
            node = known[0]
        else:
            named = address_for(
                solver.hints.meanings.class_names(solver.contract.taxonomy.ancestors(thing.cls)), thing.label
            )
            node = new_node(solver, self.base, (thing.cls,), (), thing.cls, known_as=known or [*filter(None, [named])])
        if thing.iri and node != known[0]:
            raise solver.clash(f"{thing.iri} is taken, or the shapes do not allow that IRI")
        self.nodes[thing.id] = node

    def _link(self, link: PlannedLink) -> None:
        value = self.nodes.get(link.object, link.object)
        self.links.add(self.solver.link(self.nodes[link.subject], Step(link.predicate), value))

    def _shown(self, name: str) -> str:
        return self.solver.short(name) if name.startswith("<") else name

    def _refuse(self, what: str, clash: Clash) -> None:
        problem = clash.problem
        for name, node in sorted(self.nodes.items(), key=lambda entry: -len(entry[1])):
            problem = problem.replace(self.solver.short(node), name)
        self.refused.append(f"{what}: {problem}" + "".join(f" ({axiom})" for axiom in clash.axioms[:1]))
