"""Put the user's data into the working graph, and add what the shapes require of it."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial

from ...rdf.graph import Graph
from ...rdf.paths import Step, follow
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF
from ...shapes.model import Property, Shape, conjuncts
from ..solver.clash import Clash
from ..solver.evaluate import Evaluation
from ..solver.goals import Goals
from ..solver.solver import Solver
from ..solver.working_graph import Node, Requirement, WorkingGraph


def nodes_of(given: Graph) -> dict[Term, None]:
    """What some data describes or links to, in its order. A class that it only uses as a type is not among them."""
    linked = (o for _, p, o in given if p != RDF.type and not is_literal(o))
    return dict.fromkeys((*given.all_subjects(), *linked))


def seed_given(solver: Solver, goals: Goals, given: Graph) -> dict[Term, Clash]:
    """Start a layout from the given triples. Returns the nodes that could not be completed, each with its clash.

    All the triples go in before any choice is made, so that they are the ones that meet the requirements. Shapes that
    only warn are left out: the data is neither held to them nor extended for them.
    """
    _admit(solver, given)
    # Types come first, or a link would give its target the class that the range asks for.
    triples = sorted(given, key=lambda triple: triple[1] != RDF.type)
    caps, solver.caps, solver.lenient = solver.caps, {}, True
    failures: dict[Term, Clash] = {}
    _link_all(solver, triples, failures)
    for node in filter(solver.given_nodes.__contains__, solver.contract.by_node):
        if clash := solver.attempt(partial(_require, solver, node), choose=False):
            failures.setdefault(node, clash)
    solver.caps, solver.lenient = caps, False
    solver.working.trail.clear()
    for node, requirements in grouped(solver.take_open_choices()).items():
        unmet = [requirement for requirement in dict.fromkeys(requirements) if not _is_met(solver, node, requirement)]
        if unmet and not goals.achieve(node, "node", partial(_complete, solver, node, unmet)):
            failures.setdefault(node, goals.failures[node])
            # Meet what can be met, so that the violations that remain are the ones to report.
            for requirement in unmet:
                solver.attempt(partial(solver.reconsider, node, requirement))
            del goals.failures[node]
    # From here on, no choice may change what one of these nodes is.
    solver.settled = len(solver.working.nodes)
    return failures


def _admit(solver: Solver, given: Graph) -> None:
    working, hints = solver.working, solver.hints
    solver.given_nodes = nodes_of(given)
    solver.triple_rules.given = given
    for node in given.all_subjects():
        unit = min(given.objects(node, RDF.type), default=min(given.about(node)))
        if hints.describes(node):
            solver.constants[node] = None  # so that the data may say more of it than the input does
        else:
            working.put(working.nodes, node, Node("named", len(working.nodes), unit))


def _link_all(solver: Solver, triples: Sequence[Triple], failures: dict[Term, Clash]) -> None:
    """Link the triples at once. If that clashes, halve them until those that cause it are found."""

    def link() -> None:
        for s, p, o in triples:
            solver.link(s, Step(p), o)

    if (clash := solver.attempt(link, choose=False)) and len(triples) == 1:
        failures.setdefault(triples[0][0], clash)
    elif clash:
        _link_all(solver, triples[: len(triples) // 2], failures)
        _link_all(solver, triples[len(triples) // 2 :], failures)


def _require(solver: Solver, node: Term) -> None:
    solver.admit(node, node)
    for shape in solver.contract.by_node[node]:
        if not shape.advisory:
            solver.require(node, shape, top=True)


def _is_met(solver: Solver, node: Term, requirement: Requirement) -> bool:
    evaluation = Evaluation(solver.working)
    if isinstance(requirement, Property):
        return evaluation.property_holds(node, requirement)
    return not isinstance(requirement, Shape) or evaluation.holds(node, requirement)


def _complete(solver: Solver, node: Term, requirements: Iterable[Requirement]) -> None:
    for requirement in requirements:
        solver.reconsider(node, requirement)


def how_near(working: WorkingGraph, node: Term, option: Shape) -> int:
    """2 if a given node meets one of several alternatives already, 1 if it has a value for it, and otherwise 0."""
    if Evaluation(working).holds(node, option):
        return 2
    wanted = (prop for part in conjuncts([option]) for prop in part.properties if prop.floor)
    return 1 if any(follow(node, prop.path, working.values) for prop in wanted) else 0


def with_given_joined(groups: list[list[Term]], given: Collection[Term]) -> list[list[Term]]:
    """Connected components, with those that hold given nodes counted as one. It is for their author to link them."""
    own = [node for group in groups if any(node in given for node in group) for node in group]
    return [own, *(group for group in groups if not any(node in given for node in group))] if own else groups
