"""What the steps of the integrate graph derive from its state. Any process can rebuild all of it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from ...adapters.models import Gateway
from ...adapters.storage.artifacts import Artifacts
from ...core.alignment.blackboard import Blackboard
from ...core.alignment.decisions import Decision
from ...core.alignment.entities import Pair
from ...core.alignment.final_rulings import FinalRulings
from ...core.alignment.outputs import Sides
from ...core.alignment.questions import TASKS, AlignmentQuestion, Model, Task
from ...core.alignment.relations import EXACT
from ...core.alignment.routing import RoutingRules
from ...core.alignment.rulings import Ruling
from ...core.budget import Budget
from ...core.rdf.document import Loaded
from ...core.rdf.terms import Term
from ...state.integrate import IntegrateContext, IntegrateState
from ...state.ledger import usage_of
from ...state.settings import Settings
from ..resources import GraphResources, Recent


class IntegrateResources(GraphResources[IntegrateContext]):
    def __init__(self, settings: Settings | None) -> None:
        super().__init__(settings, IntegrateContext)
        self._sides: Recent[Sides] = Recent(4)
        self._questions: Recent[list[AlignmentQuestion]] = Recent(12)

    @property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.settings)

    @property
    def rules(self) -> RoutingRules:
        return RoutingRules(
            **self.settings.integrate.model_dump(include={field.name for field in fields(RoutingRules)})
        )

    def named_models(self) -> dict[Model, Any]:
        """A model that is set for every job is the API tier, unless a tier has one of its own."""
        context, settings = self.context, self.settings
        tiers: dict[Model, Any] = {"local": context.local, "api": context.api}
        named: dict[Model, Any] = {
            tier: m for tier, given in tiers.items() if (m := given or settings.models.get(tier))
        }
        return named or ({"api": settings.model} if settings.model else {})

    @property
    def gateway(self) -> Gateway:
        return self.gateway_for({str(tier): model for tier, model in self.named_models().items()})

    def loaded(self, key: str) -> Loaded:
        return Loaded.from_json(json.loads(self.artifacts.get(key)))

    def sides(self, state: Mapping[str, Any], ready: Sides | None = None) -> Sides:
        """The two ontologies of the state's request. `ready` saves reading them back from the artifact store."""
        (source, target), instances = state["brief"]["sides"], state["brief"].get("instances", False)
        return self._sides.get(
            (source, target, instances), lambda: ready or Sides((self.loaded(source), self.loaded(target)), instances)
        )

    def pose(self, state: IntegrateState, task: Task, questions: list[AlignmentQuestion]) -> dict[Task, str]:
        """Store a task's questions as an artifact, and return the new value of the state's `questions`."""
        records = [[getattr(question, name) for name in AlignmentQuestion.__slots__] for question in questions]
        key = self.artifacts.put(json.dumps(records))
        self._questions.get(key, lambda: questions)
        return {**state["questions"], task: key}

    def board(self, state: IntegrateState, answers: Sequence[Any] = ()) -> Blackboard:
        def stored(key: str) -> list[AlignmentQuestion]:
            return self._questions.get(
                key, lambda: [AlignmentQuestion(*record) for record in json.loads(self.artifacts.get(key))]
            )

        return Blackboard(
            (q for key in state["questions"].values() for q in stored(key)), [*state["answers"], *answers]
        )

    def final_rulings(self, state: IntegrateState) -> FinalRulings:
        sides = self.sides(state)
        decisions = [decision for decision in decisions_of(state) if decision.subject not in sides.source.individuals]
        names, starved = state["brief"]["models"], set(state["starved"])
        return FinalRulings(self.board(state), sides.source, sides.target, decisions, names, starved)


def rulings_of(state: IntegrateState, *tasks: Task) -> list[Ruling]:
    return [Ruling(**stored) for task in tasks for stored in state["rulings"].get(task, ())]


def all_rulings(state: IntegrateState) -> list[Ruling]:
    """Those of every task, and the matches of individuals, which no step for classes and properties sees."""
    return [*rulings_of(state, *TASKS), *(Ruling(**stored) for stored in state["rulings"].get("individuals", ()))]


def counterparts(state: IntegrateState) -> dict[Term, Term]:
    return dict(counterpart_pairs(rulings_of(state, "match")))


def counterpart_pairs(matches: Iterable[Ruling]) -> list[Pair]:
    """The equivalences that hold."""
    return [(match.subject, match.object) for match in matches if match.holds and match.relation == EXACT]


def decisions_of(state: IntegrateState) -> list[Decision]:
    return [Decision(*stored) for stored in state["decided"]]


def remaining(state: IntegrateState, model: Model) -> Budget:
    """The budget left for a model. Dollars count for every tier, and calls and tokens only for the highest."""
    whole, highest = Budget(**state["brief"]["budget"]), list(state["brief"]["models"])[-1]
    used = usage_of(state["ledger"])
    own = whole.minus(usage for usage in used if usage["role"] == model) if model == highest else Budget()
    return Budget(own.calls, own.tokens, whole.minus(used).dollars).within(Budget(**state["brief"]["cap"]).minus(used))
