"""The routes of the curation table: an integrate run's rows, the decisions on them, and what those lead to."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field, model_validator
from starlette.responses import JSONResponse

from ...adapters.storage.run_decisions import Change, Decided, RowDecision, RowKey, RunDecisions
from ...adapters.storage.runs import ACTIVE, CANCELLED, FAILED, Run
from ...core.alignment.questions import Task
from ...core.errors import InputError
from ..server.refusal import Refusal, without_paths
from ..server.registry import Registry
from ..server.row_names import RELATIONS
from ..server.run_routes import AppRegistry
from .term_details import details_of_pair

if TYPE_CHECKING:
    from ..server.curation import Curation

LONGEST_COMMENT = 2000

router = APIRouter(prefix="/dashboard/runs/{id}/curation")


class Verdict(BaseModel):
    decision: Literal["", "accept", "reject"]
    relation: str
    comment: str


class RowChange(BaseModel):
    task: Task
    subject_id: str
    object_id: str
    was: Verdict
    now: Verdict

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.now.relation not in (RELATIONS[self.task] if self.now.decision else ("",)):
            raise ValueError(f"a decision needs one of the relations {', '.join(RELATIONS[self.task])}")
        if len(self.now.comment) > LONGEST_COMMENT:
            raise ValueError(f"a comment may have at most {LONGEST_COMMENT:,} characters")
        return self

    @property
    def change(self) -> Change:
        was, now = (RowDecision(one.decision, one.relation, one.comment) for one in (self.was, self.now))
        return Change(RowKey(self.task, self.subject_id, self.object_id), was, now)


Revision = Annotated[int, Field(ge=0, lt=2**63)]


class Changes(BaseModel):
    changes: list[RowChange]
    after: Revision = 0


class Finish(BaseModel):
    revision: Revision
    interrupt_id: str


def _integrate_run(id: str, registry: AppRegistry) -> Run:
    if (run := registry.get(id)).graph != "integrate":
        raise Refusal(404, "only an integrate run has rows to decide.")
    return run


IntegrateRun = Annotated[Run, Depends(_integrate_run)]


@router.get("")
def table(run: IntegrateRun, registry: AppRegistry) -> JSONResponse:
    try:
        rows, locked = [*_opened(registry, run).rows.values()], None
    except InputError as error:
        rows, locked = _recorded(registry, run), without_paths(str(error), registry.settings)
    relations = {
        task: [{"name": name, "short": short, "words": words} for name, (short, words) in names.items()]
        for task, names in RELATIONS.items()
    }
    return JSONResponse({"rows": rows, "relations": relations, "locked": locked and f"Read only: {locked}"})


@router.get("/decisions")
def decisions(run: IntegrateRun, registry: AppRegistry, after: Revision = 0) -> JSONResponse:
    return JSONResponse(_listed(RunDecisions(registry.runs.folder(run)).read(after)))


@router.post("/decisions")
def decide(given: Changes, run: IntegrateRun, registry: AppRegistry) -> JSONResponse:
    """Make all of the changes or none, except for rows that someone else has changed meanwhile."""
    curation = _opened(registry, run)
    overtaken = curation.decisions.write([one.change for one in given.changes], curation.check)
    return JSONResponse(_listed(curation.decisions.read(given.after)) | {"overtaken": len(overtaken)})


@router.get("/effects")
def effects(run: IntegrateRun, registry: AppRegistry, full: bool = False) -> JSONResponse:
    return JSONResponse(_opened(registry, run).effects(full))


@router.get("/terms")
def terms(run: IntegrateRun, registry: AppRegistry, task: Task, subject_id: str, object_id: str) -> JSONResponse:
    return JSONResponse(details_of_pair(_opened(registry, run).reviser.sides, task, subject_id, object_id))


@router.post("/finish", status_code=204)
def finish(seen: Finish, run: IntegrateRun, registry: AppRegistry) -> None:
    """Answer the review with the decisions, if they are still those whose knock-on changes the person saw."""
    registry.check_waits_on(run, seen.interrupt_id)
    curation = _opened(registry, run)
    if (decided := curation.decisions.read()).revision != seen.revision:
        raise Refusal(409, "more has been decided meanwhile. Go back and finish again, to see what that changes.")
    registry.resume(run.id, {"rows": curation.as_answer(decided.rows), "final": True}, seen.interrupt_id)


def _opened(registry: Registry, run: Run) -> "Curation":
    from ..server.curation import curation_of  # it imports the graph, which the server otherwise leaves to its workers

    status = registry.current(run).status
    if status in (*ACTIVE, CANCELLED, FAILED):
        # The page sends a decision again after a 503, so none is lost while another tab finishes the run.
        raise Refusal(503 if status in ACTIVE else 409, f"the run has no rows to decide while it is {status}.")
    return curation_of(registry, run)


def _listed(decided: Decided) -> dict[str, Any]:
    rows = [key._asdict() | decision._asdict() for key, decision in decided.rows.items()]
    return {"revision": decided.revision, "decisions": rows}


def _recorded(registry: Registry, run: Run) -> list[dict[str, Any]]:
    """The rows in the run's result, for one whose checkpoints or stored inputs are gone."""
    view, task_of = registry.view(run), {name: task for task, names in RELATIONS.items() for name in names}
    result = view["output"] or view["interrupt"]
    return [
        row | {"task": task_of[row["relation"]], "subject_curie": row["subject_id"], "object_curie": row["object_id"]}
        for part in ("matches", "edges", "placements", "queue")
        for row in result.get(part, ())
    ]
