"""What goes into the integrate graph, the blackboard that it keeps in checkpoints, and what comes out."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from ..core.alignment.coherence_status import Coherence
from ..core.alignment.questions import TASKS, Model, Task
from ..core.alignment.routing import Policy
from .ledger import LedgerEntry, collected
from .reports import IntegrateReport, KnockOnRow, MappingRow
from .requests import EmbedderChoice, File, GraphInput, ModelChoice, StoreChoice, StoreReference


class IntegrateInput(GraphInput):
    source: File = Field(description="The ontology to match and place: a path, a URL or {name, content}.")
    target: File = Field(description="The ontology to match it against.")
    background: list[File] = Field(default=[], description="Other ontologies, whose synonyms can link the two.")
    decisions: list[File] = Field(default=[], description="Edited review tables or SSSOM files. They hold.")
    reference: File | None = Field(default=None, description="An alignment or SSSOM file to score the matches against.")
    policy: Policy = Field(default="routed", description="Which tiers may answer.")
    tasks: list[Task] = Field(default=[*TASKS], description="What to do. Without match, the evidence alone matches.")
    about: list[str] = Field(default=[], description="Find edges and parents for these classes only.")
    instances: bool = Field(default=False, description="Also match the individuals, by keys, names and values.")
    review: Literal["auto", "human"] = Field(default="auto", description="With human, stop for the review queue.")


class IntegrateOutput(TypedDict):
    status: Literal["accepted", "rejected"]  # only a store rejects a merge
    matches: list[MappingRow]
    edges: list[MappingRow]
    placements: list[MappingRow]
    queue: list[MappingRow]
    files: dict[str, str]  # the text of each, by name
    report: IntegrateReport


class IntegrateContext(BaseModel):
    """Choices for one run. None of them widens what the operator's settings allow."""

    local: ModelChoice = Field(default=None, description="The cheap model: provider:name, or a LangChain chat model.")
    api: ModelChoice = Field(default=None, description="The model that gets what the local one is unsure of.")
    embeddings: EmbedderChoice = Field(default=None, description="True, an embedder's name, or a LangChain Embeddings.")
    offline: bool = Field(default=False, description="Do not fetch imports, look anything up or download an embedder.")
    store: StoreChoice = Field(default=None, description="Commit the merge to this store. True is the operator's.")


class IntegrateRequest(TypedDict):
    """What the user asked for. Ontologies are keys of the artifact store."""

    sides: list[str]
    background: list[str]
    models: dict[Model, str]
    budget: dict[str, Any]
    cap: dict[str, Any]  # the operator's, for all tiers together
    policy: Policy
    tasks: list[Task]
    about: list[str] | None
    reference: list[Any] | None
    notes: list[str]
    human: bool
    instances: NotRequired[bool]


class IntegrateState(IntegrateOutput):
    brief: IntegrateRequest
    store: NotRequired[StoreReference | None]  # where the merge is committed
    read: list[str]  # the local files that were read, imports included
    decided: list[Any]  # by people
    tables: list[list[str]]  # the name and the artifact key of each file of decisions

    questions: dict[Task, str]  # each subagent's, as keys of the artifact store
    posed: list[Task]  # the tasks that the orchestrator is working on
    round: list[Any] | None  # the task and the question ids being asked now
    rounds: int  # how many have begun
    answers: Annotated[list[Any], collected]  # each a Judgement, as a list
    local_trust: float  # the confidence from which a local answer is kept
    dropped: list[Model]  # those that failed, or whose budget is spent
    dried_up: list[Task]  # tasks on which asking no longer pays
    starved: Annotated[list[str], collected]  # questions that the budget kept from a model

    rulings: dict[Task | Literal["individuals"], list[dict[str, Any]]]  # each a Ruling, as a dict
    conflicts: list[dict[str, Any]]  # among the matches, as the report gives them
    coherence: Coherence  # what the reasoner found in the merge
    clashes: list[Any] | None  # the sets of matches that it showed cannot all be kept
    knock_on: list[KnockOnRow]  # the matches that people's decisions removed or let in
    checks: dict[str, Any]  # what the validation tools found
    reviewed: bool  # whether a person has seen the queue
    shown: list[KnockOnRow] | None  # the knock-on changes that they have seen, or None if they want to see no more

    ledger: Annotated[list[LedgerEntry], collected]  # the model calls
    log: Annotated[list[str], collected]  # the orchestrator's decisions, for the report
    notes: Annotated[list[str], collected]  # warnings, for the report
