"""Read a run's queries, and add the data that answers them to what the run starts from."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from ...adapters.loader import Source
from ...adapters.loading.query_files import load_queries
from ...adapters.storage.artifacts import Artifacts
from ...core.errors import InputError
from ...core.generation.job import Job
from ...core.generation.queries.bulk_part import own_namespace
from ...core.generation.queries.dataset import QueryData, known_terms, query_data
from ...core.generation.queries.findings import QueryFinding, undeclared, undeclared_finding, vocabulary_of
from ...core.generation.queries.query_files import NamedQuery
from ...core.generation.queries.recipe_values import RecipeValues
from ...core.rdf.document import Document
from ...core.rdf.prefixes import Prefixes
from ...state.events import announce
from ...state.generate import GenerateInput, GenerateState, JobReference, QueryRequest
from ...state.settings import Settings
from .bulk_generator import job_of
from .consistency import check
from .given_data import stored
from .query_bulk import stored_for_bulk
from .question_author import QuestionAuthor
from .resources import GenerateResources, options_of

_FORMAT = 1


def requested_queries(
    state: GenerateInput, prefixes: Prefixes, has_model: bool, settings: Settings
) -> tuple[QueryRequest | None, list[str]]:
    """The request, and the local files that were read for it."""
    if not state.queries:
        if state.save_answers:
            raise InputError("--answers needs queries to answer. Give them with --queries.")
        return None, []
    if state.save_answers and state.shard not in (None, "1/1"):
        raise InputError("--answers does not go with --shard, since a shard has only a part of the data.")
    loaded = load_queries(cast(list[Source], state.queries), prefixes.namespaces, settings)
    if state.shard not in (None, "1/1") and not all(query.text for query in loaded.queries):
        raise InputError("the shards of a run need the same queries. Have a small run turn the questions into queries.")
    if not has_model and (question := next((query for query in loaded.queries if not query.text), None)):
        raise InputError(
            f"{question.question[:60]!r} is not SPARQL, and a question in plain words needs a model. Add one, such as "
            "--model ollama:qwen3:8b or --model openai:gpt-6-luna, or write the question as a query."
        )
    notes = [
        f"{name} holds no SPARQL, and was passed over. Name it itself to use its questions." for name in loaded.skipped
    ]
    request = QueryRequest(
        key=_put(loaded.queries, settings), answers=state.save_answers, findings={}, notes=notes, triples=0
    )
    return request, [str(path) for path in loaded.paths]


def queries_of(request: QueryRequest, settings: Settings) -> list[NamedQuery]:
    return [NamedQuery(*each) for each in json.loads(Artifacts(settings).get(request["key"]))["queries"]]


def _put(queries: Sequence[NamedQuery], settings: Settings) -> str:
    listed = [(query.name, query.text, query.question) for query in queries]
    return Artifacts(settings).put(json.dumps({"format": _FORMAT, "queries": listed}))


def answer_queries(resources: GenerateResources, state: GenerateState) -> dict[str, Any]:
    request, reference, settings = state.get("query_request"), state["job"], resources.settings
    assert request, "the router comes here only with queries"
    job, queries, ledger = resources.job(reference), queries_of(request, settings), []
    findings: dict[str, QueryFinding] = {}
    if questions := [query for query in queries if not query.text]:
        session = resources.session("supervisor", state) or resources.session("worker", state)
        assert session, "questions were refused without a model"
        author = QuestionAuthor(session, job)
        author.write(questions)
        queries = [author.queries.get(query.name, query) for query in queries]
        findings, ledger = author.findings, [session.entry]
    runnable = [query for query in queries if query.text]
    data = _data_for(resources, state, runnable)
    for query in (query for query in runnable if query.name in data.findings):
        findings[query.name] = _of_empty_class(query, reference, job) or data.findings[query.name]
    made = QueryRequest(
        key=_put(queries, settings),
        answers=request["answers"],
        findings={name: finding._asdict() for name, finding in findings.items()},
        notes=[*request["notes"], *_idle_parts([query for query in runnable if query.name not in findings], job)],
        triples=len(data.triples),
    )
    update = {"query_request": made, "ledger": ledger}
    if not len(data.triples):
        return update
    if state["bulk"]:
        return update | {"job": reference | {"query_data": stored_for_bulk(data, settings)}}
    reference = _starting_from(data, job, reference, settings)
    return update | {"job": reference, **resources.first_round(resources.job(reference))}


def _data_for(resources: GenerateResources, state: GenerateState, queries: Sequence[NamedQuery]) -> QueryData:
    reference, bulk, limits = state["job"], state["bulk"], {}
    job, options = job_of(resources, reference, bulk) if bulk else resources.job(reference), options_of(reference)
    if bulk:
        limits = RecipeValues(job, options.locale).limits(is_exact=bulk["triples"] is None)
        # A recipe says itself which optional properties there are.
        richness = options.richness if job.recipe and job.recipe.others else "minimal"
        options = replace(options, base=own_namespace(options.base), richness=richness)
    reason = partial(check, job.schema, job.prefixes, resources.settings.reasoner_timeout)
    return query_data(job, options, queries, reason, partial(announce, "prepare"), limits, is_bulk=bool(bulk))


def _idle_parts(answered: Sequence[NamedQuery], job: Job) -> Iterator[str]:
    """A mistyped term in an optional part or in one branch costs no answer, and would go unnoticed."""
    known = known_terms(job)
    for query in answered:
        if terms := undeclared(vocabulary_of(query.tree), known):
            why = undeclared_finding(terms, known, job.prefixes).reason
            yield f"A part of {query.name} can match nothing: it {why}."


def _of_empty_class(query: NamedQuery, reference: JobReference, job: Job) -> QueryFinding | None:
    """The solver knows a class that the reasoner found empty only as a count of zero."""
    empty = reference.get("empty_classes", {})
    cls = next((term for term in vocabulary_of(query.tree) if term in empty), None)
    return (
        QueryFinding(f"uses {job.prefixes.shorten(cls)}, which can have no instance", (*empty[cls],)) if cls else None
    )


def _starting_from(data: QueryData, job: Job, reference: JobReference, settings: Settings) -> JobReference:
    given = replace(job.given_files, roots=(*job.given_files.roots, Document("the queries' data", data.triples)))
    absent = Artifacts(settings).put(json.dumps(data.absent))
    return cast(JobReference, reference | stored(given, settings) | {"absent": absent})
