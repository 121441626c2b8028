"""What the gateway needs of a provider."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Json = dict[str, Any]
ReplyFormat = Literal["schema", "json", "text"]

ASSUMED_CONTEXT = 32_768
_ABOUT_FORMAT = re.compile(r"(?<![a-z])format|schema|json[_ ](?:object|mode)|grammar|structured output")
_ABOUT_TOOLS = re.compile(r"\btool|function[ _]call|for function")
_ABOUT_REASONING = re.compile(r"signature|thinking\W+block|encrypted|reasoning_(?:content|details)|['\"]reasoning['\"]")
_KEY_VARIABLES = (
    *("OPENAI_API_KEY", "OLLAMA_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    *("CLAUDE_CODE_OAUTH_TOKEN", "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"),
)


@dataclass(frozen=True)
class Abilities:
    """What a model is taken to support, until its server refuses some of it."""

    context: int = ASSUMED_CONTEXT
    context_source: Literal["setting", "server", "listed", "assumed"] = "assumed"
    tools: bool = False
    reply_format: ReplyFormat = "text"
    # Ollama and other local servers hold a reply to a schema without showing that schema to the model.
    sees_schema: bool = False
    reasons: bool = False
    longest_reply: int | None = None
    refused_parameters: frozenset[str] = frozenset()

    @classmethod
    def with_context(cls, setting: int | None, listed: int | None, **others: Any) -> "Abilities":
        """With the context size that the operator set, or else the listed one, or else the assumed one."""
        source = "setting" if setting else "listed" if listed else "assumed"
        return cls(setting or listed or ASSUMED_CONTEXT, source, **others)

    def refusing(self, parameter: str) -> "Abilities":
        return replace(self, refused_parameters=self.refused_parameters | {parameter})


@dataclass(frozen=True)
class ProviderRequest:
    """A prompt in the form that the abilities allow."""

    messages: list[Json]
    schema: Json | None  # only if the server is to enforce it
    json_mode: bool
    tools: list[Json]
    max_tokens: int
    abilities: Abilities


@dataclass(frozen=True)
class ProviderReply:
    """A reply as the provider gave it."""

    text: str = ""
    tool_calls: list[Json] = field(default_factory=list)  # args is a string where it did not parse
    ending: Literal["complete", "truncated", "refused"] = "complete"
    input_tokens: int = 0  # with the cached ones; 0 if not reported
    output_tokens: int = 0
    cached_tokens: int = 0
    dollars: float | None = None
    prompt_cut: bool = False
    reasoned: bool = False  # whether some of the output tokens went into reasoning
    reasoning: Json | None = None  # what the provider wants back with this turn


def environment_keys() -> set[str]:
    return {key for variable in _KEY_VARIABLES if (key := os.environ.get(variable, "").strip())}


class Rejected(Exception):
    """A failure that a provider reports in some other way than over HTTP."""

    def __init__(self, cause: str, status_code: int | None = None) -> None:
        super().__init__(cause)
        self.status_code = status_code


class Backend(ABC):
    """One model. Its methods may raise whatever the provider's library does."""

    address: str | None = None  # without credentials
    effort: str = "low"  # of reasoning, where the model has levels
    retired = False  # whether its provider has announced its end
    # The way out when the model cannot be reached, refuses our key, or is unknown to its server.
    if_unreachable = "Check that it is running, or choose another model."
    if_unauthorised = "Check the key."
    if_unknown = "Check the model's name."

    def __init__(self, provider: str, model: str) -> None:
        self.provider, self.model, self.name = provider, model, f"{provider}:{model}"
        self.listed_as = model  # its name in the price list
        self.secrets: set[str] = environment_keys()

    @abstractmethod
    def abilities(self, context: int | None, seconds: float) -> Abilities:
        """``context`` is the window that the operator has set."""

    @abstractmethod
    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply: ...

    def lowered(self, request: ProviderRequest, complaint: str, status: int) -> Abilities | None:
        """The abilities without the one that the server complains about, if it names one that the request used."""
        abilities = request.abilities
        if _ABOUT_REASONING.search(complaint) and any(message.get("reasoning") for message in request.messages):
            return abilities.refusing("reasoning state")
        if (request.schema or request.json_mode) and _ABOUT_FORMAT.search(complaint):
            return replace(abilities, reply_format="json" if request.schema else "text")
        if request.tools and _ABOUT_TOOLS.search(complaint):
            return replace(abilities, tools=False)
        return None
