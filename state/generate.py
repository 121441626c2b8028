"""What goes into the generate graph, what it keeps in checkpoints, and what comes out."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired

from langgraph.channels import DeltaChannel
from pydantic import BaseModel, Field, NonNegativeInt
from typing_extensions import TypedDict

from ..core.generation.bulk.writing import Format
from ..core.generation.rounds import Round
from ..core.generation.scope import DEFAULT_BASE, Richness
from ..core.ontology.inferred_hierarchy import Reasoner
from .ledger import LedgerEntry, collected
from .reports import GenerateReport, Status
from .requests import File, GraphInput, ModelChoice, StoreChoice, StoreReference


class GenerateInput(GraphInput):
    ontologies: list[File] = Field(default=[], description="OWL or RDFS files: a path, a URL or {name, content}.")
    shapes: list[File] = Field(default=[], description="SHACL files. When given, they are the contract.")
    from_data: list[File] = Field(default=[], description="Your own data, which is kept as it is and completed.")
    queries: list[File] = Field(
        default=[], description="Files or folders of SPARQL to answer. With a model, also of questions in plain words."
    )
    save_answers: bool = Field(default=False, description="Also return each query's result, as SPARQL JSON.")
    rules: list[File] = Field(default=[], description="Files of CONSTRUCT rules, whose conclusions are written too.")
    prompt: str | None = Field(default=None, description="A scenario in words. It needs a model.")
    documents: list[File] = Field(default=[], description="Background for the model: text, RDF, PDF or web pages.")
    review: Literal["auto", "human"] = Field(default="auto", description="With human, stop at the plan and the review.")
    seed: int = Field(default=0, description="The same input and seed give the same bytes.")
    richness: Richness = Field(default="balanced", description="How much that is optional to add.")
    counts: dict[str, NonNegativeInt] = Field(default={}, description="Exact numbers of instances, by class.")
    recipe: File | dict[str, Any] | None = Field(
        default=None, description="What data is wanted: a file, YAML text, or the same keys as a mapping."
    )
    save_recipe: bool = Field(default=False, description="Also return what the run decided, as a recipe.")
    locale: str = Field(default="en_US", description="The locale of names, addresses and language tags.")
    base: str = Field(default=DEFAULT_BASE, description="The namespace of generated nodes.")
    reasoner: Reasoner = Field(default="owl", description="How much is inferred when shapes are derived.")
    triples: int | None = Field(default=None, ge=1, description="Make this many triples, in bulk, into a file.")
    shard: str | None = Field(
        default=None, pattern=r"^[0-9]{1,6}/[0-9]{1,6}$", description="I/N: only part I of N of the bulk data."
    )
    format: Format = Field(default="nt.gz", description="The syntax of bulk data.")


def is_recipe_text(given: str) -> bool:
    """Whether a recipe that is a text is the YAML itself, and no path or URL."""
    return "\n" in given or given.lstrip().startswith("{")


class GenerateOutput(TypedDict):
    status: Status
    data: str  # Turtle; the best there was, if the status is not "accepted". In bulk, the path of the file
    report: GenerateReport
    saved_recipe: NotRequired[str | None]  # YAML, with save_recipe
    answers: NotRequired[dict[str, dict[str, Any]] | None]  # SPARQL JSON by query, with save_answers


class GenerateContext(BaseModel):
    """Choices for one run. None of them widens what the operator's settings allow."""

    model: ModelChoice = Field(default=None, description="provider:name, such as ollama:qwen3:8b, or a chat model.")
    models: dict[str, ModelChoice] = Field(default={}, description="A model by role: supervisor, worker or reviewer.")

    workers: int | None = Field(default=None, ge=1, le=256, description="Workers that run in parallel.")
    batch_size: int | None = Field(default=None, ge=1, description="Shapes that a worker gets in one round.")
    offline: bool = Field(default=False, description="Do not fetch imports.")
    store: StoreChoice = Field(default=None, description="Commit the data to this store. True is the operator's.")


class JobReference(TypedDict):
    """Enough to rebuild the layout in any process."""

    inputs: str  # a key of the artifact store
    reasoner: Reasoner
    options: dict[str, Any]
    rules: list[dict[str, str]]
    plan: dict[str, Any] | None
    plan_locale: str | None
    recipe: NotRequired[str]  # the resolved recipe, as a key of the artifact store
    given: NotRequired[str]  # the data to start from, as a key of the artifact store
    query_data: NotRequired[str]  # in bulk, the data that answers the queries, likewise
    absent: NotRequired[str]  # the triples that the queries' data must go without, likewise
    empty_classes: NotRequired[dict[str, list[str]]]  # those that can have no instance, with the axioms that show it


class RunConfig(TypedDict):
    """What the user asked of the models."""

    run: str  # tells this run's unfinished bulk files from another's
    prompt: str
    documents: dict[str, str]  # name, and key in the artifact store
    budget: dict[str, Any]
    models: dict[str, str]  # by role
    human: bool


class BulkRequest(TypedDict):
    """How much data to make chunk by chunk, and of what."""

    triples: int | None  # None: the counts are exact
    shard: int
    shards: int
    format: Format
    richness: Richness
    counts: dict[str, int]  # by class, where there is no recipe
    pools: dict[str, dict[str, list[str]]]  # a model's texts, by class and property


class QueryRequest(TypedDict):
    """The queries that the data is to answer."""

    key: str  # of the artifact that holds their names, texts and questions
    answers: bool  # whether the results are returned
    findings: dict[str, dict[str, Any]]  # by name, why no data was made for a query
    notes: list[str]
    triples: int  # how many were made for them


class ConsistencyRecord(TypedDict):
    """What the reasoner found in the reviewed data. Each list of texts is the axioms of one justification."""

    conflicts: list[list[str]]  # those that could not be repaired
    unchecked: list[str]  # why the check was not complete
    repairs: list[list[str]]
    removed: dict[str, list[str]]  # by the class that lost its last instance


class AskedChange(TypedDict):
    """What a person asked to have changed, with what there was then, so that the next question can say what did."""

    wishes: str
    plan: NotRequired[dict[str, Any]]  # as the person was shown it,
    edited: NotRequired[dict[str, Any]]  # and as they left it
    data: NotRequired[str]  # N-Triples, as a key of the artifact store


class Patch(TypedDict):
    unit: str
    nodes: dict[str, str]  # N-Triples for each node that it describes anew
    report: str  # for the supervisor's digest


class Assignment(TypedDict):
    """What one worker gets."""

    job: JobReference
    tasks: list[dict[str, Any]]
    draft: dict[str, str]  # empty unless the worker needs it
    step: str
    commission: RunConfig
    instructions: str
    revision: dict[str, Any]
    memory: dict[str, str]
    budget: dict[str, Any]  # its share, reserved before the fan-out


def patched(draft: dict[str, str], patches: Sequence[dict[str, str] | None]) -> dict[str, str]:
    """None starts a new draft, as when a thread is used for a second run."""
    draft = dict(draft)
    for patch in patches:
        draft = {} if patch is None else draft | patch
    return draft


class GenerateState(GenerateOutput):
    job: JobReference  # what the layout is rebuilt from
    bulk: BulkRequest | None  # None if the data is solved in one piece
    store: NotRequired[StoreReference | None]  # where the accepted data is committed
    saves_recipe: NotRequired[bool]
    query_request: NotRequired[QueryRequest | None]
    files: list[str]  # the local files that were read, imports included
    draft: Annotated[dict[str, str], DeltaChannel(patched)]  # N-Triples by node; empty for a withdrawn one
    layout: NotRequired[str]  # a digest of the layout that the draft follows
    patches: Annotated[list[Patch], collected]  # from the workers of this round
    scope: int  # how many units may be handed out
    pending: int  # how many units have no nodes yet
    reopened: list[str]  # the units that this round repairs
    batches: list[list[str]]  # the units of each worker in this round
    instructions: list[str]  # for each batch
    digest: list[str]  # what each worker of the last round did
    attempts: dict[str, int]  # how often each unit has been worked on
    violations: list[dict[str, Any]]  # of the latest validation, warnings included
    withdrawn: dict[str, str]  # for each unit that lost nodes, what was wrong with them
    history: list[Round]  # what the stall rules read
    edits: list[bool]  # whether each try at finalising held
    reviews: list[dict[str, Any]]  # the decision, reason and author of each
    consistency: NotRequired[ConsistencyRecord | None]  # None until the first review
    revision: dict[str, Any]  # the reason and the nodes of a revision that is under way
    reason: str  # for the status

    commission: RunConfig  # the prompt, models and budget
    ledger: Annotated[list[LedgerEntry], collected]  # what each use of a model cost and gave
    plan_problems: list[str]  # the parts of the plan that were left out
    edit_problems: str  # why the supervisor's last edits were taken back
    verdict: str  # a person's, on the plan
    wishes: str  # what that person wants changed
    asked_change: NotRequired[AskedChange | None]
    plan_edits: NotRequired[list[list[str]] | None]  # the keys of the plan's statements that a person wrote or removed
