"""What each graph takes, and what can be refused before a run starts."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ...adapters.http import is_url
from ...core.errors import InputError
from ...state.ask import AskContext, AskInput, AskOutput
from ...state.generate import GenerateContext, GenerateInput, GenerateOutput
from ...state.integrate import IntegrateContext, IntegrateInput, IntegrateOutput
from ...state.policy import check_choices
from ...state.requests import File, GraphInput, input_error
from ...state.settings import Settings

LONGEST_NAME = 255
_INLINE = '{"name": NAME, "content": TEXT}'


class ServedGraph(NamedTuple):
    input: type[GraphInput]
    context: type[BaseModel]
    output: type


JOBS = {
    "generate": ServedGraph(GenerateInput, GenerateContext, GenerateOutput),
    "integrate": ServedGraph(IntegrateInput, IntegrateContext, IntegrateOutput),
    "ask": ServedGraph(AskInput, AskContext, AskOutput),
}


class RunRequest(NamedTuple):
    graph: str
    input: dict[str, Any]
    context: dict[str, Any]
    thread_id: str | None = None


def checked(order: RunRequest, settings: Settings) -> RunRequest:
    """The order as the graph will read it. The graph keeps these rules too, but only once its turn has come."""
    job = JOBS[order.graph]
    if misplaced := order.input.keys() & job.context.model_fields.keys():
        raise InputError(f"{min(misplaced)} goes beside the input: in config.configurable, or for /runs in context.")
    _only(job.input.model_fields, order.input, "input")
    context = checked_context(order.graph, order.context, settings)
    for field, file in _files(job, order.input):
        _check_file(field, file)
    request = job.input(**order.input).model_dump(mode="json", exclude_unset=True)
    return order._replace(input=request, context=context)


def checked_context(graph: str, given: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    _only(JOBS[graph].context.model_fields, given, "context")
    try:
        context = JOBS[graph].context(**given).model_dump(exclude_unset=True)
    except ValidationError as error:
        raise input_error(error) from error
    check_choices(context, settings)
    return context


def _only(known: Iterable[str], given: Mapping[str, Any], what: str) -> None:
    if unknown := given.keys() - set(known):
        raise InputError(f"the {what} has no field {min(unknown)[:60]!r}. There are: {', '.join(known)}.")


def _files(job: ServedGraph, request: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for name, value in request.items():
        if value is not None and job.input.model_fields[name].annotation in (File, File | None, list[File]):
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
