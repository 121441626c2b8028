"""The types of what the graphs report. The manual page of each graph describes the fields."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..core.alignment.coherence_status import Coherence

Status = Literal["accepted", "rejected", "stalled"]


class RoleUsage(TypedDict):
    models: list[str]
    calls: int
    tokens: int
    input_tokens: int
    output_tokens: int
    seconds: float
    dollars: float | None  # None where a price is unknown
    estimated: bool  # whether some tokens are our count and not the server's


class TotalUsage(RoleUsage):
    roles: dict[str, RoleUsage]


class StoreReport(TypedDict):
    """What a run committed to its store."""

    committed: int  # facts that the store did not have from these sources
    queued: int  # statements that wait in the store's review queue
    sources: list[str]  # the IRIs that the facts are attributed to
    refused: list[str]  # if there are any of these problems, nothing was written
    warnings: list[str]


class Coverage(TypedDict):
    covered: int
    total: int
    missing: list[str]


class Omission(TypedDict):
    """A term that the data does not cover, and why."""

    kind: str
    term: str
    name: str
    reason: str
    axioms: list[str]


class PropertyAdvice(TypedDict):
    term: str
    name: str
    advice: str  # what in the input would help, or ""


class UnusedProperty(PropertyAdvice):
    """A property that was left out by choice."""

    cause: Literal["no_evidence", "no_believable_value", "declined", "not_in_story", "not_needed"]


class SkippedShape(TypedDict):
    shape: str
    reason: str


class UnreadImport(TypedDict):
    iri: str
    imported_by: str
    reason: str


class ConsistencyReport(TypedDict):
    has_ontology: bool
    consistent: bool | None  # None if the check was not complete
    unchecked: list[str]
    conflicts: list[list[str]]
    repairs: int
    repaired: list[list[str]]
    chunks: NotRequired[int]


class ShapeFinding(TypedDict):
    severity: str
    shape: str
    problem: str
    message: str
    count: int
    nodes: list[str]
    values: list[str | None]


class ValueShares(TypedDict):
    total: int
    by_model: int
    model_share: float


class GivenCounts(TypedDict):
    kept: int
    added: int


class ReviewRecord(TypedDict):
    decision: str
    reason: str
    by: str


class ChunkCounts(TypedDict):
    written: int
    total: int


class QueryOutcome(TypedDict):
    name: str
    answered: bool
    rows: int | None  # None for ASK, and for a query that was not run
    truncated: bool  # it has more rows than that
    reason: str  # why it has no answer
    axioms: list[str]
    undeclared: list[str]  # the classes and properties that it uses, and the input lacks
    question: str  # if it was asked in plain words,
    query: str  # and the SPARQL that a model wrote for that


class QueriesReport(TypedDict):
    answered: int
    total: int
    run_on: str  # the part of the data that they were run on. Empty if that is all of it
    results: list[QueryOutcome]


class GenerateReport(TypedDict):
    status: Status
    reason: str
    contract: str
    triples: int
    nodes: int
    classes: Coverage
    properties: Coverage
    left_out: list[Omission]
    skipped_shapes: list[SkippedShape]
    ignored_axioms: list[str]
    missing_imports: list[UnreadImport]
    unchecked: list[str]
    consistency: ConsistencyReport
    notes: list[str]
    models: dict[str, str]
    tokens: int
    usage: TotalUsage
    options: dict[str, Any]  # the input's fields, by name
    queries: NotRequired[QueriesReport]
    unused_properties: list[UnusedProperty]
    placeholders: list[PropertyAdvice]  # required properties with no believable value
    underspecified: dict[str, list[str]]

    # Not in a bulk run.
    components: NotRequired[int]
    largest_component: NotRequired[int]
    violations: NotRequired[int]
    findings: NotRequired[list[ShapeFinding]]
    tiers: NotRequired[dict[str, str | None]]
    values: NotRequired[ValueShares]
    plan: NotRequired[dict[str, Any] | None]
    plan_left_out: NotRequired[list[str]]
    given: NotRequired[GivenCounts]  # triples, with from_data
    rounds: NotRequired[int]
    finalised: NotRequired[bool | None]
    reviews: NotRequired[list[ReviewRecord]]
    store: NotRequired[StoreReport]

    # Only in a bulk run.
    instances: NotRequired[dict[str, int]]
    warnings: NotRequired[dict[str, int]]
    restrained: NotRequired[dict[str, str]]
    checked_within_chunks: NotRequired[list[str]]
    checked_as_whole: NotRequired[list[str]]
    chunks: NotRequired[ChunkCounts]
    fingerprint: NotRequired[str]
    pools: NotRequired[dict[str, dict[str, int]]]


class MappingRow(TypedDict):
    """A match, an edge or a placement, in the columns of the review table."""

    subject_id: str
    subject_label: str
    relation: str
    object_id: str
    object_label: str
    now: str
    confidence: float
    tier: str
    evidence: list[str]
    reason: str
    decision: str
    comment: str


class RulingRow(MappingRow):
    task: str


class KnockOnRow(RulingRow):
    """A row that nobody decided, and that a decision on another has changed."""

    before: str  # as the column `now` said it, or for a placement the parent's label
    after: str
    why: str


class SideSummary(TypedDict):
    name: str
    terms: dict[str, int]  # by kind


class MatchConflict(TypedDict):
    kind: str
    match: list[str]
    relation: str
    against: list[list[str]]
    explanation: str
    removed: bool
    tie: bool
    axioms: list[str]


class ReferenceScore(TypedDict):
    precision: float
    recall: float
    f1: float
    reference: int
    other_relations: NotRequired[dict[str, int]]  # how many of them were `found`, and are in the `reference`


class IntegrateReport(TypedDict):
    format: int
    status: Status
    policy: str
    source: SideSummary
    target: SideSummary
    matches: int
    edges: int
    placements: int
    likely_placements: int
    unplaced: int
    review: int
    tiers: dict[str, dict[str, int]]
    relations: dict[str, int]  # how many matches have each
    probable: int  # matches that are no axiom in the merge until a person accepts them
    conflicts: list[MatchConflict]
    knock_on: list[KnockOnRow]
    coherence: Coherence
    checks: dict[str, Any]
    models: dict[str, dict[str, Any]]
    local_trust: float | Literal["NEVER"]
    rounds: int
    budget: dict[str, float | None]
    tokens: int
    usage: TotalUsage
    log: list[str]
    notes: list[str]
    individuals: NotRequired[dict[str, int]]  # with instances: source, target, matches, same_as and review
    score: NotRequired[ReferenceScore]  # with a reference
    store: NotRequired[StoreReport]
