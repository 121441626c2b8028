"""One class's example: a laid-out instance with believable values, validated, and with the reason for each fact."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...ontology.reasoning.verdict import Consistency
from ...rdf.graph import Graph, to_lines
from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, is_literal
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, RDFS, SH, is_built_in
from ...shapes.schema import Schema
from ...shapes.verdict import Verdict, Violation
from ..consistency import Check, make_consistent
from ..draft import Draft
from ..fill_values import NodeDescriber
from ..job import Job, Options
from ..repair import repair
from ..solver.clash import Clash, Unsatisfiable
from ..solver.scenario_layout import ScenarioLayout
from .layout import Instance, InstanceLayouts
from .sample_individuals import without_linked_individuals
from .shrinking import merged, without_repeats

# Whether each turn adds optional facts. One of those may be what a SPARQL constraint or the reasoner objects to.
_TURNS = (True, True, False, False)


class ShownProperty(NamedTuple):
    """A property of the instance, or with an inverse step one that points at it, and why it is in the example."""

    step: Step
    is_own: bool  # whether it sets the class apart from those above it
    why: str
    definition: str  # of the property


@dataclass(frozen=True)
class Instantiation:
    cls: Term
    focus: Term
    triples: tuple[Triple, ...]
    facts: tuple[ShownProperty, ...]
    warnings: tuple[str, ...]  # the results of shapes that only warn
    unchecked: tuple[str, ...]


@dataclass(frozen=True)
class MissingExample:
    """A class that has no example."""

    cls: Term
    reason: str  # to follow its name
    axioms: tuple[str, ...] = ()
    is_proven: bool = False


class Instantiator:
    def __init__(self, schema: Schema, options: Options) -> None:
        self.job = Job(without_linked_individuals(schema), options, lay_out=self._start)

    def _start(self, *arguments: Any) -> ScenarioLayout:
        self._layouts = InstanceLayouts(*arguments)
        return self._layouts.current()

    def instantiate(self, cls: Term, check: Check | None = None) -> Instantiation | MissingExample:
        """With `check`, the example is also made consistent with the ontology."""
        omission = None
        for turn, with_optional in enumerate(_TURNS):
            instance = self._layouts.of(cls, turn, with_optional)
            if isinstance(instance, Clash):
                is_proven = isinstance(instance, Unsatisfiable)
                return omission or MissingExample(cls, instance.reason, tuple(instance.axioms), is_proven)
            if isinstance(omission := self._complete(cls, instance, check, may_repair=turn > 0), Instantiation):
                break
        assert omission
        return omission

    def _complete(
        self, cls: Term, instance: Instance, check: Check | None, may_repair: bool
    ) -> Instantiation | MissingExample:
        job, node = copy(self.job), instance.node
        job.layout, job.describer = instance.layout, NodeDescriber(instance.layout, job.hints, job.describer.writer)
        described = (one for nodes in job.layout.units.values() for one in nodes)
        draft: Draft = {one: to_lines(without_repeats(job, one)) for one in described}
        if not check:
            draft = merged(job, draft, node)
        data, named, verdict = _validated(job, draft, node, cls)
        if verdict.violations and not may_repair:
            return MissingExample(cls, "has no example that conforms")
        found, first = Consistency(), draft
        if verdict.violations:
            violations = job.schema.validator.validate(job.graph(draft)).violations  # under the layout's names
            draft = {**draft, **repair(job, draft, violations, attempt=1)}
        if check:
            repaired = make_consistent(job, draft, check(job.graph(draft)), check)
            draft, found = {**draft, **repaired.patch}, repaired.found
            if conflicts := found.conflicts or (repaired.repairs if draft.get(node) == "" else ()):
                return MissingExample(cls, "has no example that is consistent with the ontology", conflicts[0].axioms)
        if draft != first:
            data, named, verdict = _validated(job, draft, node, cls)
        if failed := [result for result in verdict.violations if result.severity == SH.Violation]:
            return MissingExample(cls, "has no example that conforms", tuple(dict.fromkeys(map(_in_words, failed))))
        if not any(cls in job.hints.taxonomy.ancestors(kind) for kind in data.objects(node, RDF.type)):
            return MissingExample(cls, "has no example: its instance could not be kept")
        facts = sorted(self._facts(job, data, node, cls), key=lambda fact: not fact.is_own)
        warnings = tuple(dict.fromkeys(map(_in_words, verdict.violations)))
        return Instantiation(
            cls, job.final_names(data).get(node, node), tuple(named), tuple(facts), warnings, found.unchecked
        )

    def _facts(self, job: Job, data: Graph, node: Term, cls: Term) -> Iterator[ShownProperty]:
        found = {Step(p): (s, p, o) for s, p, o in data.triples(node) if p not in (RDF.type, RDFS.label)}
        found |= {Step(p, True): (s, p, o) for s, p, o in data if o == node and s != node and p != RDF.type}
        features, short = self._layouts.features, job.prefixes.shorten
        for step, triple in found.items():
            held = job.schema.contract.roles.implied(step)
            owner, distance = min((features.owner(cls, one) for one in held), key=lambda near: near[1])
            is_own = not distance or features.is_singled_out(cls, step)
            props = [prop for one in held for prop in job.layout.working.on_step[node].get(one, ())]
            if requiring := [prop for prop in props if prop.floor]:
                is_own = not distance or features.is_declared_for(cls, step)
                why = "recommended" if all(prop.advisory for prop in requiring) else "required"
                why += f" of every {short(owner)}" if owner and not is_own else ""
            elif step.inverse:
                is_own = is_own or any(one.step == step and not one.distance for one in features.incoming(cls))
                why = f"used by {short(user) if (user := data.value(triple[0], RDF.type)) else 'another node'}"
            else:
                why = f"optional for any {short(owner)}" if owner and not is_own else "optional"
            described = (prop.description for prop in props if prop.path == step and prop.description)
            definition = next(described, "") or job.hints.ontology.definition(step.predicate, job.hints.language)
            yield ShownProperty(step, is_own, why, definition)


def _validated(job: Job, draft: Draft, node: Term, cls: Term) -> tuple[Graph, Graph, Verdict]:
    """A draft's data, the same with the names that it will be written with, and the verdict on that."""
    data = _around(job, job.graph(draft), node, cls)
    names = job.final_names(data)
    named = Graph((names.get(s, s), p, names.get(o, o)) for s, p, o in data)
    return data, named, job.schema.validator.validate(named)


def _in_words(result: Violation) -> str:
    return f"{result.root_name}: {result.problem}"


def _around(job: Job, data: Graph, node: Term, cls: Term) -> Graph:
    """The data in reading order, from the instance outwards. One of the input's individuals has its class restated."""
    if node in job.hints.terms and not data.objects(node, RDF.type):
        stated = sorted(kind for kind in job.hints.graph.objects(node, RDF.type) if not is_built_in(kind))
        data = Graph((*data, *((node, RDF.type, kind) for kind in stated or [cls])))
    order = reachable([node], lambda one: (o for _, p, o in data.triples(one) if p != RDF.type))
    subjects = dict.fromkeys((*order, *data.all_subjects()))
    return Graph(triple for subject in subjects for triple in sorted(data.triples(subject), key=_place))


def _place(triple: Triple) -> tuple[bool, bool, bool]:
    return triple[1] != RDF.type, triple[1] != RDFS.label, not is_literal(triple[2])
