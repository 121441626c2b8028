"""What the steps of one compiled graph share: the operator's settings, the crew, and recent jobs."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from langgraph.runtime import get_runtime

from ...adapters.artifacts import Artifacts
from ...adapters.models import Gateway
from ...adapters.schemas import open_schema
from ...core.budget import Budget
from ...core.errors import InputError
from ...core.inputs import Inputs
from ...core.store import Rule
from ...core.synthesis.crew import Crew
from ...core.synthesis.job import Job, Options
from ...core.synthesis.plan import Plan
from ...core.synthesis.rounds import StallLimits, batch_size
from ...state.generate import Assignment, GenerateContext, GenerateState, JobReference
from ...state.settings import Settings, load_settings
from ...tools.roles import GENERATE_ROLES, Role
from ..line import Line

_KEPT = 8
T = TypeVar("T")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    job: Job | None = None


class Workshop:
    def __init__(self, settings: Settings | None, crew: Crew, limits: StallLimits) -> None:
        self._settings, self.crew, self.limits = settings, crew, limits
        self._jobs: OrderedDict[str, _Slot] = OrderedDict()
        self._gateways: OrderedDict[str, Gateway] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def settings(self) -> Settings:
        """The operator's settings, with the current run's context on top."""
        settings = self._settings or load_settings()
        context = _context()
        chosen = {"workers": context.workers, "batch_size": context.batch_size, "offline": context.offline}
        return settings.model_copy(update={name: value for name, value in chosen.items() if value})

    @property
    def gateway(self) -> Gateway:
        """Runs with the same models share a gateway, and so its cap on concurrent calls."""
        settings, context = self._settings or load_settings(), _context()
        models = {role: model for role, model in ({"default": context.model} | context.models).items() if model}
        if unknown := models.keys() - {"default", *GENERATE_ROLES}:
            raise InputError(f"there is no role {min(unknown)}. There are: {', '.join(GENERATE_ROLES)}.")
        key = (
            f"{settings!r} {[(role, model if isinstance(model, str) else id(model)) for role, model in models.items()]}"
        )
        with self._lock:
            return _recent(self._gateways, key, lambda: Gateway(settings, models))

    def line(self, role: Role, state: GenerateState | Assignment, step: str) -> Line | None:
        """None if the role has no model. A worker has the share of the budget that was reserved for it."""
        commission, settings = state["commission"], self.settings
        if role not in commission["models"]:
            return None
        if self.gateway.name(role) is None:
            raise InputError(f"this run was started with the model {commission['models'][role]}. Give it again.")
        if "ledger" in state:
            budget, seconds = remaining(state), None
        else:
            budget, seconds = Budget(**state["budget"]), settings.worker.timeout
        return Line(self.gateway, role, budget, Artifacts(settings.home), f"{commission['run']} {step}", seconds)

    def growth(self, job: Job) -> int:
        """How many shapes join the scope in a round."""
        settings, with_model = self.settings, bool(self.gateway.name("worker"))
        return settings.workers * (
            settings.batch_size or batch_size(len(job.layout.units), settings.workers, with_model)
        )

    def first_round(self, job: Job) -> dict[str, int]:
        return {"scope": self.growth(job), "pending": len(job.layout.units)}

    def job(self, reference: JobReference, inputs: Inputs | None = None) -> Job:
        """A job is derived state: one that is not in memory is rebuilt from the artifact store."""
        key = json.dumps(reference, sort_keys=True)
        with self._lock:
            slot = _recent(self._jobs, key, _Slot)
        with slot.lock:
            if slot.job is None:
                settings = self.settings
                inputs = inputs or Inputs.loads(Artifacts(settings.home).get(reference["inputs"]))
                schema, rules = open_schema(inputs, reference["reasoner"], settings), reference["rules"]
                options = Options(**reference["options"])
                options = replace(options, locale=reference["plan_locale"] or options.locale)
                plan = Plan.model_validate(reference["plan"] or {})
                slot.job = Job(schema, options, [Rule(**rule) for rule in rules], plan)
            return slot.job


def remaining(state: GenerateState) -> Budget:
    return Budget(**state["commission"]["budget"]).minus(usage for entry in state["ledger"] for usage in entry["usage"])


def _context() -> GenerateContext:
    return get_runtime(GenerateContext).context or GenerateContext()


def _recent(kept: OrderedDict[str, T], key: str, make: Callable[[], T]) -> T:
    if key not in kept:
        kept[key] = make()
    kept.move_to_end(key)
    if len(kept) > _KEPT:
        kept.popitem(last=False)
    return kept[key]
