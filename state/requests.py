"""What the inputs of all graphs have in common."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from ..core.errors import InputError


class InlineFile(TypedDict):
    name: str
    content: str


# Forms are built from the JSON schema, so it shows only what JSON can hold. Python may also pass the objects.
File = str | SkipJsonSchema[Path] | InlineFile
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
            super().__init__(**given)
        except ValidationError as error:
            raise input_error(error) from error


def input_error(error: ValidationError) -> InputError:
    """Describe the first field that pydantic refused."""
    problem = error.errors()[0]
    if problem["type"] == "missing":
        return InputError(f"the input needs {problem['loc'][0]}.")
    return InputError(f"{problem['loc'][0]} cannot be {problem['input']!r:.60}: {problem['msg']}.")
