"""The input's individuals as values: which would do as well as the scenario's, and what is restated of each."""

from collections.abc import Collection, Hashable, Iterator, Sequence

from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, is_blank
from ...rdf.vocabulary import RDF, is_built_in
from ...shapes.model import Shape
from ..solver.evaluate import Evaluation
from .scenarios import Scenario
from .variation_limits import VariationLimits

_DEEPEST = 4


class Individuals:
    """Published shapes see only the data, so what they ask of an individual is restated from the input."""

    def __init__(self) -> None:
        self.facts: dict[Term, list[Triple]] = {}
        self._alike: dict[Hashable, tuple[Term, ...]] = {}

    def constants(self, scenario: Scenario) -> set[Term]:
        """Note the facts of the individuals that need no generated node, and return those individuals."""
        data, working = scenario.data, scenario.job.layout.working
        found = {node for node in working.nodes if working.is_given(node) and node not in working.contract.by_node}
        for s, p, o in data:
            if (
                p != RDF.type
                and s in working.nodes
                and o in working.nodes
                and working.is_given(s) != working.is_given(o)
            ):
                if working.is_given(s):
                    found.discard(s)
                elif VariationLimits(scenario.job.layout, s, p, o).needed_by_object:
                    found.discard(o)
        made = {node for node, facts in working.nodes.items() if facts.role == "new"}
        for triple in data:
            membership = scenario.job.hints.code_lists.membership(triple)
            is_listing = membership and not any(end in made for end in membership)
            about = membership[1] if membership and is_listing and membership[1] != triple[0] else triple[0]
            if (about in found or about != triple[0]) and triple not in self.facts.setdefault(about, []):
                self.facts[about].append(triple)
        return found

    def suiting(self, scenario: Scenario, triple: Triple, limits: VariationLimits) -> Sequence[Term]:
        """Of the values that conform as well as a triple's, those for which there is as much reason."""
        (node, predicate, value), layout = triple, scenario.job.layout
        found, targets = self._conforming(scenario, value, limits), layout.optionals.targets
        classes = [cls for shape in limits.demands for cls in shape.classes]
        classes += sorted(cls for cls in scenario.job.hints.graph.objects(value, RDF.type) if not is_built_in(cls))
        if triple in layout.working.matched and not classes:
            return (value,)
        if len(found) < 2 or not classes:
            return found
        liked = targets.preference(node, Step(predicate), classes[0], optional=False)
        worst = targets.against_kind(liked, value) or 0
        return [other for other in found if (targets.against_kind(liked, other) or 0) <= worst]

    def _conforming(self, scenario: Scenario, value: Term, limits: VariationLimits) -> tuple[Term, ...]:
        """The value, and the other members of its list, its code list or its classes that would do as well."""
        job, data = scenario.job, scenario.data
        key = (id(scenario), value, tuple(limits.demands))
        if key not in self._alike:
            lists = [shape.among for shape in limits.demands if shape.among is not None]
            others = lists[0] if lists else _fellows(scenario, value)
            usable = (other for other in others if other != value and not job.hints.ontology.is_retired(other))
            is_restated = value in self.facts or bool(data.about(value))
            fits = self._can_restate if is_restated else lambda _, __, other, limits: limits.met_by(job.layout, other)
            self._alike[key] = (value, *(other for other in usable if fits(scenario, value, other, limits)))
        return self._alike[key]

    def _can_restate(self, scenario: Scenario, value: Term, other: Term, limits: VariationLimits) -> bool:
        working = scenario.job.layout.working
        restated = dict(self._restated(scenario, value, other, _DEEPEST))
        said = Graph(triple for triples in restated.values() for triple in triples)

        def values(node: Term, step: Step) -> Collection[Term]:
            if node not in restated:
                return working.values(node, step)
            return said.subjects(step.predicate, node) if step.inverse else said.objects(node, step.predicate)

        evaluation = Evaluation(working, values)
        shapes = [each for each in working.requirements.get(value, ()) if isinstance(each, Shape)]
        if not all(evaluation.holds(other, shape) for shape in (*limits.demands, *shapes)):
            return False
        for node, triples in restated.items():
            self.facts[node] = list(dict.fromkeys((*self.facts.get(node, ()), *triples)))
        return True

    def _restated(self, scenario: Scenario, like: Term, node: Term, depth: int) -> Iterator[tuple[Term, list[Triple]]]:
        """What the input says of a node by the properties that are restated of another, and so on along them."""
        graph, triples = scenario.job.hints.graph, []
        for s, p, o in self.facts.get(like, ()):
            if s != like:
                triples += [(s, p, node)] if (s, p, node) in graph else []
            elif p == RDF.type:
                triples += [(node, p, o)] if o in scenario.job.hints.classes_of(node) else []
            else:
                for value in (value for value in graph.objects(node, p) if not is_blank(value)):
                    triples.append((node, p, value))
                    if depth and o in self.facts and value not in self.facts:
                        yield from self._restated(scenario, o, value, depth - 1)
        yield node, triples


def _fellows(scenario: Scenario, value: Term) -> list[Term]:
    """The individuals with the same types that are in the same code lists."""
    hints = scenario.job.hints
    graph, to_list = hints.graph, hints.code_lists.to_list.values()

    def sort(node: Term) -> tuple[set[Term], set[Term]]:
        wholes = (graph.subjects(s.predicate, node) if s.inverse else graph.objects(node, s.predicate) for s in to_list)
        return set(graph.objects(node, RDF.type)), {whole for found in wholes for whole in found}

    kinds, wholes = own = sort(value) if hints.describes(value) else (set(), set())
    groups = [
        *(hints.individuals[cls] for cls in kinds if cls in hints.individuals),
        *map(hints.code_lists.members, wholes),
    ]
    return sorted(other for other in min(groups, key=len, default=()) if sort(other) == own)
