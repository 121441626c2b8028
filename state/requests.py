"""What the inputs of all graphs have in common."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, StrictBool, ValidationError, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from ..core.errors import InputError
from ..core.graph.rdflib_input import as_inline_file, is_rdflib_graph
from ..core.store import Store
from ..core.text.fuzzy import closest

Context = TypeVar("Context", bound=BaseModel)


class InlineFile(TypedDict):
    name: str
    content: str


def _store_choice(given: object) -> object:
    if not isinstance(given, bool | str | Path | None):
        raise ValueError("give the path of a store's file, or true for the operator's")
    return given


# Forms are built from the JSON schema, so it shows only what JSON can hold. Python may also pass the objects.
if TYPE_CHECKING:
    import rdflib

    File = str | Path | InlineFile | rdflib.Graph
else:
    File = str | SkipJsonSchema[Path] | InlineFile  # an rdflib graph has become an InlineFile by then
StoreChoice = Annotated[StrictBool | str | SkipJsonSchema[Path] | None, BeforeValidator(_store_choice)]
StoreReference = str | Literal[True]  # an absolute path, or True for the operator's store
ModelChoice = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "null"}]})]
EmbedderChoice = Annotated[Any, WithJsonSchema({"anyOf": [{"type": "boolean"}, {"type": "string"}, {"type": "null"}]})]


class GraphInput(BaseModel):
    max_calls: NonNegativeInt | None = Field(default=None, description="The most model calls to make.")
    max_tokens: NonNegativeInt | None = Field(default=None, description="The most tokens to spend.")
    max_dollars: float | None = Field(
        default=None, ge=0, allow_inf_nan=False, description="The most to spend, at list prices."
    )

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**with_inline_graphs(given))
        except ValidationError as error:
            raise input_error(error) from error


def with_inline_graphs(request: Any) -> Any:
    """A graph's input with each rdflib graph as an inline file, which a checkpoint can hold. All else is left."""

    def inlined(value: Any) -> Any:
        return as_inline_file(value) if is_rdflib_graph(value) else value

    def field(value: Any) -> Any:
        return [*map(inlined, value)] if isinstance(value, list | tuple) else inlined(value)

    return {key: field(value) for key, value in request.items()} if isinstance(request, Mapping) else request


def refuse_unknown_keys(
    schema: type[BaseModel], keys: Iterable[str], what: str = "input", context: type[BaseModel] | None = None
) -> None:
    """Raise InputError for a key that is no field. LangGraph would drop it without a word."""
    for key in keys:
        if key not in schema.model_fields:
            if context and key in context.model_fields:
                raise InputError(f"{key} goes in the context, beside the input: context={{{key!r}: ...}}.")
            meant = closest(str(key)[:60].lower(), schema.model_fields)
            hint, known = f" Did you mean {meant[0]!r}?" if meant else "", ", ".join(schema.model_fields)
            raise InputError(f"the {what} has no field {str(key)[:60]!r}.{hint} There are: {known}.")


def own_context(schema: type[Context], given: object) -> Context:
    """The context of a run. A subgraph is handed its parent's, of any type, and takes the fields that both have."""
    if isinstance(given, schema):
        return given
    found = {
        name: given.get(name) if isinstance(given, Mapping) else getattr(given, name, None)
        for name in schema.model_fields
    }
    is_a_parents = not isinstance(given, Mapping) or given.keys() - schema.model_fields.keys()
    if is_a_parents and not isinstance(found.get("store"), bool | str | Path | Store):
        found["store"] = None  # many apps have a store of another kind, such as a vector store
    try:
        return schema(**{name: value for name, value in found.items() if value is not None})
    except ValidationError as error:
        raise input_error(error) from error


def input_error(error: ValidationError) -> InputError:
    """Describe the first field that pydantic refused."""
    problem = error.errors()[0]
    if problem["type"] == "missing":
        return InputError(f"the input needs {problem['loc'][0]}.")
    return InputError(
        f"{problem['loc'][0]} cannot be {problem['input']!r:.60}: {problem['msg'].removeprefix('Value error, ')}."
    )
