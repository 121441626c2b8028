"""From ``provider:name``, or a LangChain object, to a backend. A provider's library is imported when it is used."""

from typing import TYPE_CHECKING

from ...core.errors import InputError
from ...state.settings import Settings
from .backend import Backend

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

PROVIDERS = ("ollama", "openai")


def backend_for(model: "str | BaseChatModel", settings: Settings) -> Backend:
    if not isinstance(model, str):
        return _wrapped(model)
    provider, _, name = model.partition(":")
    if provider not in PROVIDERS or not name.strip():
        raise InputError(
            f'"{model}" is not a model. Write provider:name, such as ollama:qwen3:8b or openai:gpt-5-mini. '
            f"The providers are {', '.join(PROVIDERS)}."
        )
    if provider == "ollama":
        from . import ollama_chat

        return ollama_chat.connect(name)
    from . import openai_chat

    return openai_chat.connect(name)


def _wrapped(model: "BaseChatModel") -> Backend:
    from langchain_core.language_models import BaseChatModel

    from .chat import Chat

    if not isinstance(model, BaseChatModel):
        raise InputError(f"a model is provider:name or a LangChain chat model, not a {type(model).__name__}.")
    ancestry = {kind.__name__ for kind in type(model).__mro__}
    if "ChatOllama" in ancestry:
        from .ollama_chat import Ollama

        return Ollama(model)  # pyright: ignore[reportArgumentType]
    if "BaseChatOpenAI" in ancestry:
        from .openai_chat import OpenAI

        return OpenAI(model)  # pyright: ignore[reportArgumentType]
    return Chat(model)
