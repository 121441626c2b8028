"""What the steps of one compiled graph share: the operator's settings, the crew, and recent jobs."""

import json
import threading
from collections import OrderedDict
from dataclasses import dataclass, field

from langgraph.runtime import get_runtime

from ...adapters.artifacts import Artifacts
from ...adapters.schemas import open_schema
from ...core.inputs import Inputs
from ...core.store import Rule
from ...core.synthesis.crew import Crew
from ...core.synthesis.job import Job, Options
from ...core.synthesis.rounds import StallLimits
from ...state.generate import GenerateContext, JobReference
from ...state.settings import Settings, load_settings

_JOBS_KEPT = 8


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    job: Job | None = None


class Workshop:
    def __init__(self, settings: Settings | None, crew: Crew, limits: StallLimits) -> None:
        self._settings, self.crew, self.limits = settings, crew, limits
        self._jobs: OrderedDict[str, _Slot] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def settings(self) -> Settings:
        """The operator's settings, with the current run's context on top."""
        settings = self._settings or load_settings()
        context = get_runtime(GenerateContext).context or GenerateContext()
        chosen = {"workers": context.workers, "batch_size": context.batch_size, "offline": context.offline}
        return settings.model_copy(update={name: value for name, value in chosen.items() if value})

    def job(self, reference: JobReference, inputs: Inputs | None = None) -> Job:
        """A job is derived state: one that is not in memory is rebuilt from the artifact store."""
        key = json.dumps(reference, sort_keys=True)
        with self._lock:
            slot = self._jobs.setdefault(key, _Slot())
            self._jobs.move_to_end(key)
            while len(self._jobs) > _JOBS_KEPT:
                self._jobs.popitem(last=False)
        with slot.lock:
            if slot.job is None:
                settings = self.settings
                inputs = inputs or Inputs.loads(Artifacts(settings.home).get(reference["inputs"]))
                schema, rules = open_schema(inputs, reference["reasoner"], settings), reference["rules"]
                slot.job = Job(schema, Options(**reference["options"]), [Rule(**rule) for rule in rules])
            return slot.job
