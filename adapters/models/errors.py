"""Why a model gave no reply."""

from ...core.budget import Usage
from ...core.errors import InputError


class ModelError(Exception):
    """``usage`` is what the attempt cost, if anything."""

    usage: Usage | None = None


class PromptTooLong(ModelError):
    """The prompt and the reply would not fit the model's context."""


class ModelTimeout(ModelError):
    """The model's time, or the caller's, ran out."""


class ModelUnavailable(ModelError, InputError):
    """The model cannot be reached, or will not serve us."""
