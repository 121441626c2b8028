"""The model gateway."""

from .errors import ModelError, ModelTimeout, ModelUnavailable, PromptTooLong
from .gateway import Gateway
from .replies import Reply, ToolCall

__all__ = ["Gateway", "ModelError", "ModelTimeout", "ModelUnavailable", "PromptTooLong", "Reply", "ToolCall"]
