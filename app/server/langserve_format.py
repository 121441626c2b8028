"""The bodies that LangServe's clients send and expect."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, SkipValidation, TypeAdapter, ValidationError, create_model

from ...core.errors import InputError
from .run_requests import SERVED_GRAPHS, RunRequest
from .run_routes import ThreadId

_THREAD: TypeAdapter[str | None] = TypeAdapter(ThreadId | None)


class Resume(BaseModel):
    resume: Any = Field(description="The answer to the question that the thread waits on.")


class Waiting(BaseModel):
    status: Literal["waiting"]
    thread_id: str
    questions: list[dict[str, Any]] = Field(alias="__interrupt__", description="Each has an id and a value.")


class Formats(NamedTuple):
    config: type[BaseModel]
    call: type[BaseModel]
    calls: type[BaseModel]
    invoked: type[BaseModel]
    batched: type[BaseModel]


def formats(graph: str) -> Formats:
    """Make a graph's body models, for the OpenAPI schema. `run_request_of` checks what is inside a call."""
    schemas, name = SERVED_GRAPHS[graph], graph.capitalize()
    model: Any = create_model  # a type checker cannot follow types that are made at run time
    chosen = model(f"{name}Configurable", __base__=schemas.context, thread_id=(ThreadId | None, None))
    config = model(f"{name}Config", configurable=(chosen, Field(default_factory=dict)))
    given, output = SkipValidation[schemas.input | Resume], schemas.output | Waiting
    kwargs = dict[str, Any] | None, Field(default=None, description="Must be empty.")
    one, several = SkipValidation[config | None], SkipValidation[config | list[config] | None]
    return Formats(
        config,
        model(f"{name}Call", input=given, config=(one, None), kwargs=kwargs),
        model(f"{name}Calls", inputs=list[given], config=(several, None), kwargs=kwargs),
        model(f"{name}Result", output=output, metadata=dict[str, str]),
        model(f"{name}Results", output=list[output], metadata=dict[str, list[str]]),
    )


def run_request_of(graph: str, input: Any, config: Any, kwargs: Any) -> RunRequest:
    """Read a LangServe call. Of the config, only the thread and the graph's context get through."""
    if kwargs:
        raise InputError("kwargs must be empty.")
    configurable = _object(
        _object({} if config is None else config, "config").get("configurable") or {}, "config.configurable"
    )
    # A RemoteRunnable that is a node of another graph sends that graph's own keys along.
    context = {key: value for key, value in configurable.items() if not key.startswith(("__", "checkpoint_"))}
    try:
        thread = _THREAD.validate_python(context.pop("thread_id", None))
    except ValidationError as error:
        raise InputError("a thread_id is a text of 1 to 200 characters.") from error
    run_request = RunRequest(graph, _object(input, "input"), context, thread)
    # This is also how a Command of LangGraph arrives, with its other fields empty.
    if is_resume(run_request) and any(value for key, value in input.items() if key != "resume"):
        raise InputError("an input that resumes a run may hold nothing else.")
    return run_request


def is_resume(run_request: RunRequest) -> bool:
    return "resume" in run_request.input


def _object(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"the {what} must be a JSON object.")
    return value
