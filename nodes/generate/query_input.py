"""Read a run's queries, and add the data that answers them to what the run starts from."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from ...adapters.loader import Source
from ...adapters.loading.query_files import load_queries
from ...adapters.storage.artifacts import Artifacts
from ...core.errors import InputError
from ...core.generation.job import Job
from ...core.generation.queries.dataset import QueryData, query_data
from ...core.generation.queries.findings import QueryFinding
from ...core.generation.queries.instances import with_instances
from ...core.generation.queries.query_files import NamedQuery
from ...core.rdf.document import Document
from ...core.rdf.prefixes import Prefixes
from ...state.events import announce
from ...state.generate import GenerateInput, GenerateState, JobReference, QueryRequest
from ...state.settings import Settings
from .bulk_generator import job_of
from .consistency import check
from .given_data import stored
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
    options = options_of(reference)
    reason = partial(check, job.schema, job.prefixes, settings.reasoner_timeout)
    # In bulk the generator adds what is optional, as the recipe has it.
    options = replace(options, richness="minimal") if state["bulk"] else options
    data = query_data(job, options, [query for query in queries if query.text], reason, partial(announce, "prepare"))
    for name, finding in data.findings.items():
        if empty := [axioms for cls, axioms in reference.get("empty_classes", {}).items() if cls in finding.terms]:
            finding = QueryFinding(f"{finding.reason}, which can have no instance", tuple(empty[0]))
        findings[name] = finding
    recorded = {name: finding._asdict() for name, finding in findings.items()}
    request = request | {"key": _put(queries, settings), "findings": recorded, "triples": len(data.triples)}
    update = {"query_request": request, "ledger": ledger}
    if not len(data.triples):
        return update
    if bulk := state["bulk"]:
        recipe = with_instances(job_of(resources, reference, bulk), data)
        return update | {"job": reference | {"recipe": Artifacts(settings).put(recipe.model_dump_json())}}
    reference = _starting_from(data, job, reference, settings)
    return update | {"job": reference, **resources.first_round(resources.job(reference))}


def _starting_from(data: QueryData, job: Job, reference: JobReference, settings: Settings) -> JobReference:
    given = replace(job.given_files, roots=(*job.given_files.roots, Document("the queries' data", data.triples)))
    absent = Artifacts(settings).put(json.dumps(data.absent))
    return cast(JobReference, reference | stored(given, settings) | {"absent": absent})
