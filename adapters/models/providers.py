"""From ``provider:name``, or a LangChain object, to a backend. A provider's library is imported when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING

from ...core.errors import InputError
from ...state.settings import Settings
from ..http import without_credentials
from .backend import Backend
from .claude_code import ClaudeCode
from .copilot_sdk import Copilot

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

PROVIDERS = ("ollama", "openai", "anthropic", "copilot", "claude-code")


def split_name(model: str) -> tuple[str, str]:
    """The provider and the name. Unlike a backend, this imports no client."""
    provider, _, name = model.partition(":")
    if provider not in PROVIDERS or not name.strip():
        raise InputError(
            f'"{without_credentials(model)}" is not a model. '
            "Write provider:name, such as ollama:qwen3:8b or openai:gpt-6-luna. "
            f"The providers are {', '.join(PROVIDERS)}."
        )
    return provider, name.strip()


def backend_for(model: "str | BaseChatModel", settings: Settings) -> Backend:
    backend = _named(model, settings) if isinstance(model, str) else _wrapped(model)
    effort = settings.reasoning_effort
    backend.effort = effort.get(backend.name, backend.effort) if isinstance(effort, dict) else effort
    return backend


def _named(model: str, settings: Settings) -> Backend:
    provider, name = split_name(model)
    try:
        return _connected(provider, name, settings)
    except ModuleNotFoundError as error:
        if error.name not in ("anthropic", "langchain_anthropic", "copilot"):
            raise
        raise InputError(f"the model {model} needs an extra: pip install 'owlsmith[{provider}]'.") from error
    except InputError:
        raise
    except Exception as error:  # each client has its own for a bad address, and may quote a password in it
        cause = f"the model {model} cannot be set up ({type(error).__name__}). Check its address in the environment."
        raise InputError(cause) from None


def _connected(provider: str, name: str, settings: Settings) -> Backend:
    if provider == "claude-code":
        return ClaudeCode(name, settings.claude_program)
    if provider == "copilot":
        return Copilot(name)
    return import_module(f".{provider}_chat", __package__).connect(name)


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
