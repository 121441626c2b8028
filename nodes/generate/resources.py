"""What the steps of one compiled graph share: the operator's settings, and recent jobs."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

from ...adapters.loading.schemas import open_schema
from ...adapters.models import Gateway
from ...adapters.storage.artifacts import Artifacts
from ...core.budget import Budget
from ...core.errors import InputError
from ...core.generation.job import Job, Options
from ...core.generation.plan import Plan
from ...core.generation.recipes.model import Recipe
from ...core.generation.rounds import batch_size
from ...core.rdf.document import Loaded
from ...core.shapes.schema import Inputs, Schema
from ...core.store import Rule
from ...state.events import announce
from ...state.generate import Assignment, GenerateContext, GenerateState, JobReference
from ...state.ledger import usage_of
from ...state.settings import Settings
from ...tools.roles import GENERATE_ROLES, Role
from ..model_session import ModelSession
from ..resources import GraphResources, Recent


class GenerateResources(GraphResources[GenerateContext]):
    def __init__(self, settings: Settings | None) -> None:
        super().__init__(settings, GenerateContext)
        self._jobs: Recent[Job] = Recent()
        self.generators: Recent[list[Any]] = Recent(2)  # from the step that tries one out to the step that writes
        self._schemas: Recent[Schema] = Recent()

    @property
    def gateway(self) -> Gateway:
        models = {"default": self.context.model} | self.context.models
        if unknown := models.keys() - {"default", *GENERATE_ROLES}:
            raise InputError(f"there is no role {min(unknown)}. There are: {', '.join(GENERATE_ROLES)}.")
        return self.gateway_for(models)

    def session(self, role: Role, state: GenerateState | Assignment) -> ModelSession | None:
        """None if the role has no model. A worker has the share of the budget that was reserved for it."""
        run_config, settings = state["commission"], self.settings
        if role not in run_config["models"]:
            return None
        if self.gateway.name(role) is None:
            raise InputError(f"this run was started with the model {run_config['models'][role]}. Give it again.")
        if "ledger" in state:
            budget, seconds = remaining(state), None
        else:
            budget, seconds = Budget(**state["budget"]), settings.worker.timeout
        return ModelSession(self.gateway, role, budget, seconds)

    def growth(self, job: Job) -> int:
        """How many shapes join the scope in a round."""
        settings, with_model = self.settings, bool(self.gateway.name("worker"))
        return settings.workers * (
            settings.batch_size or batch_size(len(job.layout.units), settings.workers, with_model)
        )

    def first_round(self, job: Job) -> dict[str, int]:
        return {"scope": self.growth(job), "pending": len(job.layout.units)}

    def schema(self, reference: JobReference, inputs: Inputs | None = None) -> Schema:
        def build() -> Schema:
            stored = inputs or Inputs.loads(Artifacts(self.settings).get(reference["inputs"]))
            return open_schema(stored, reference["reasoner"], self.settings)

        return self._schemas.get((reference["inputs"], reference["reasoner"], self.settings.shapes_timeout), build)

    def job(self, reference: JobReference, inputs: Inputs | None = None) -> Job:
        """A job is derived state: one that is not in memory is rebuilt from the artifact store."""

        def build() -> Job:
            settings = self.settings
            schema, rules = self.schema(reference, inputs), [Rule(**rule) for rule in reference["rules"]]
            options = options_of(reference)
            key = reference.get("given")
            given = Loaded.from_json(json.loads(Artifacts(settings).get(key))) if key else None
            plan = Plan.model_validate(reference["plan"] or {})
            key = reference.get("recipe")
            recipe = Recipe.model_validate_json(Artifacts(settings).get(key)) if key else None
            key = reference.get("absent")
            absent = [(s, p, o) for s, p, o in json.loads(Artifacts(settings).get(key))] if key else []
            return Job(schema, options, rules, plan, partial(announce, "prepare"), given, recipe, absent=absent)

        return self._jobs.get(json.dumps(reference, sort_keys=True), build)


def options_of(reference: JobReference) -> Options:
    """What the user asked for, in the plan's locale and without the classes that can have no instance."""
    options = Options(**reference["options"])
    counts = {**options.counts, **dict.fromkeys(reference.get("empty_classes", ()), 0)}
    return replace(options, counts=counts, locale=reference["plan_locale"] or options.locale)


def remaining(state: GenerateState) -> Budget:
    return Budget(**state["commission"]["budget"]).minus(usage_of(state["ledger"]))
