"""What goes into the ask graph, what it keeps in checkpoints, and what comes out."""

import unicodedata
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from ..core.errors import InputError
from ..core.store import By
from .events import Event
from .ledger import LedgerEntry, collected
from .reports import TotalUsage
from .requests import File, GraphInput, ModelChoice, StoreChoice, StoreReference

Tier = Literal["graph", "model", "none"]

LONGEST_QUESTION = 2000
MOST_SAMPLES = 20


class AskInput(GraphInput):
    ontologies: list[File] = Field(
        default=[],
        description="RDF files: a path, a URL or {name, content}. With a store, or in a later turn, none is needed.",
    )
    question: str = Field(description="The question, in words.")
    samples: int = Field(default=1, ge=1, le=MOST_SAMPLES, description="Ask the model this often, to see if it agrees.")
    clarify: bool = Field(default=False, description="Stop with yes/no questions when a name is ambiguous.")
    use_cache: bool = Field(default=True, description="With false, no answer is replayed and none is kept.")


def checked_question(question: str) -> str:
    """The question on one line, without what cannot be seen. Raises InputError if nothing or too much is left."""
    if any(unicodedata.category(char) == "Cs" for char in question):
        raise InputError("the question is not UTF-8 text. Set the terminal, or save the file of questions, as UTF-8.")
    visible = "".join(char for char in " ".join(question.split()) if unicodedata.category(char) != "Cc")
    question = unicodedata.normalize("NFC", visible.replace("\ufeff", "").replace("\u200b", "")).strip()
    if not question:
        raise InputError("the question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"the question is longer than {LONGEST_QUESTION:,} characters. Ask one thing at a time.")
    return question


class AnswerValue(TypedDict):
    value: str
    label: str
    term: str  # in N-Triples


class FactSource(TypedDict):
    source: str
    by: By


class AnswerFact(TypedDict):
    text: str
    triple: list[str]
    inferred: bool
    sources: list[FactSource]  # of every step of the proof
    proof: list[str]


class CitedQuery(TypedDict):
    sparql: str
    boolean: bool | None  # the result of an ASK
    truncated: bool
    variables: list[str]
    rows: list[list[str | None]]
    labels: list[list[str]]


class CheckedClaim(TypedDict):
    triple: list[str]
    verdict: str


class NameCandidate(TypedDict):
    iri: str
    label: str
    description: str


class AskResult(TypedDict):
    """An answer, as the cache keeps it. docs/ask.md describes each field."""

    answer: str
    answered: bool
    tier: Tier
    reading: str
    evidence: list[str]
    about: list[str]
    values: list[AnswerValue]
    facts: list[AnswerFact]
    queries: list[CitedQuery]
    claims: list[CheckedClaim]
    outside: list[dict[str, Any]]  # `service`, `id` and the fields that the service gives
    candidates: list[NameCandidate]
    confidence: float | None
    notes: list[str]


class AskOutput(AskResult):
    cache: str | None
    error: str | None  # why the model could not be reached
    usage: TotalUsage


class AskContext(BaseModel):
    """Choices for one run. None of them widens what the operator's settings allow."""

    model: ModelChoice = Field(default=None, description="provider:name, such as ollama:qwen3:8b, or a chat model.")
    embeddings: SkipJsonSchema[Any] = Field(default=None, description="A LangChain embedder to use instead.")
    offline: bool = Field(default=False, description="Fetch no imports and no embedder, and use no lookups.")
    store: StoreChoice = Field(default=None, description="Also read this store. True is the operator's.")


class GraphReference(TypedDict):
    """Enough to open the workspace in any process, and to see that its files have changed."""

    content: str  # a key of the artifact store
    sources: str  # the key of the list of files that was given
    stamps: dict[str, str]  # the hash of each local file that was read, imports included
    notes: list[str]
    store: NotRequired[StoreReference]  # the context's, which `content` then includes
    files: NotRequired[str]  # with a store, the key of the content without it


class Turn(TypedDict):
    """One question. Each turn has a new one, so nothing of the last is left in it."""

    number: int
    question: str
    samples: int
    clarify: bool
    use_cache: bool
    budget: dict[str, Any]
    model: str | None
    follow_up: bool


class Ambiguity(TypedDict):
    """A name that fits several things."""

    mention: str
    candidates: list[str]
    asked: int
    split: dict[str, Any] | None  # the question that waits for an answer


class Attempt(TypedDict):
    """What came of one sample."""

    outcome: Literal["answer", "unknown", "refused", "stopped"]
    substance: str  # the same for answers that agree
    result: AskResult | None
    reason: str  # why it was refused


class AskOpening(AskInput):
    """The input, and what a thread has from its earlier turns."""

    conversation: str = ""
    graph: GraphReference | None = None
    turn: Turn | None = None
    memory: list[dict[str, Any]] = Field(default=[])


def _this_turn(events: list[Event], more: list[Event]) -> list[Event]:
    begins = any(event["kind"] == "question.asked" and event["data"]["by"] == "user" for event in more)
    return more if begins else events + more


class AskState(AskOutput):
    # These last as long as the thread.
    conversation: str  # the id under which traces are saved
    graph: GraphReference
    memory: list[dict[str, Any]]  # one episode for each of the last turns

    turn: Turn
    doubt: Ambiguity | None  # the name that is being narrowed down
    chosen: dict[str, str]  # the term that each ambiguous name turned out to mean
    retrieval: dict[str, Any] | None  # the question's hits, as JSON
    routed: str | None  # the model that the router chose
    attempts: Annotated[list[Attempt], collected]  # one for each of the model's samples
    result: AskResult | None  # the best answer so far
    reusable: bool  # whether the result would be the same for this question asked alone
    events: Annotated[list[Event], _this_turn]  # this turn's, for the memory trace
    ledger: Annotated[list[LedgerEntry], collected]  # this turn's model calls
