"""The schemas of the served graphs, and the checks that a request passes before its run is queued."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ...adapters.http import is_url
from ...core.errors import InputError
from ...state.ask import AskContext, AskInput, AskOutput, checked_question
from ...state.generate import GenerateContext, GenerateInput, GenerateOutput, is_recipe_text
from ...state.integrate import IntegrateContext, IntegrateInput, IntegrateOutput
from ...state.policy import check_choices
from ...state.requests import File, GraphInput, input_error, refuse_unknown_keys
from ...state.settings import Settings
from .job_schemas import (
    CounterexamplesInput,
    DiffInput,
    ExamplesInput,
    JobOutput,
    NoContext,
    RecipeContext,
    RecipeInput,
)

LONGEST_NAME = 255
_INLINE = '{"name": NAME, "content": TEXT}'


class ServedGraph(NamedTuple):
    input: type[GraphInput]
    context: type[BaseModel]
    output: type


SERVED_GRAPHS = {
    "generate": ServedGraph(GenerateInput, GenerateContext, GenerateOutput),
    "integrate": ServedGraph(IntegrateInput, IntegrateContext, IntegrateOutput),
    "ask": ServedGraph(AskInput, AskContext, AskOutput),
}
# What /runs takes: also the jobs that are no graphs.
SERVED = SERVED_GRAPHS | {
    "examples": ServedGraph(ExamplesInput, NoContext, JobOutput),
    "counterexamples": ServedGraph(CounterexamplesInput, NoContext, JobOutput),
    "diff": ServedGraph(DiffInput, NoContext, JobOutput),
    "recipe": ServedGraph(RecipeInput, RecipeContext, JobOutput),
}


class RunRequest(NamedTuple):
    graph: str
    input: dict[str, Any]
    context: dict[str, Any]
    thread_id: str | None = None


def checked(run_request: RunRequest, settings: Settings) -> RunRequest:
    """Validate and normalise a request. The graph checks the same, but only once it has left the queue."""
    schemas = SERVED[run_request.graph]
    if misplaced := run_request.input.keys() & schemas.context.model_fields.keys():
        raise InputError(f"{min(misplaced)} goes beside the input: in config.configurable, or for /runs in context.")
    refuse_unknown_keys(schemas.input, run_request.input)
    context = checked_context(run_request.graph, run_request.context, settings)
    for field, file in files_in(schemas, run_request.input):
        _check_file(field, file)
    request = schemas.input(**run_request.input).model_dump(mode="json", exclude_unset=True)
    if run_request.graph == "ask":
        checked_question(request["question"])
    return run_request._replace(input=request, context=context)


def checked_context(graph: str, given: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    refuse_unknown_keys(SERVED[graph].context, given, "context")
    try:
        context = SERVED[graph].context(**given).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise input_error(error) from error
    check_choices(context, settings)
    return context


def files_in(schemas: ServedGraph, request: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    """Each file of a request, with the name of its field."""
    for name, value in request.items():
        annotation = schemas.input.model_fields[name].annotation
        is_recipe_file = name == "recipe" and isinstance(value, str) and not is_recipe_text(value)
        if value is not None and (annotation in (File, File | None, list[File]) or is_recipe_file):
            yield from ((name, file) for file in (value if isinstance(value, list) else [value]))


def _check_file(field: str, file: Any) -> None:
    match file:
        case str() if is_url(file):
            pass
        case str() if "\n" not in file:
            raise InputError(f"local files may not be read here. Send the file as {_INLINE}.", field)
        case {"name": str(name), "content": str()}:
            if len(name) > LONGEST_NAME:
                raise InputError(f"a file's name may have at most {LONGEST_NAME} characters.", name[:80])
        case _:
            raise InputError(f"a file is {_INLINE}, or a URL.", field)
