"""The operator's choices: arguments, then OWLSMITH_* variables, then owlsmith.toml in the working directory."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import ByteSize, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from ..core.errors import InputError
from ..core.rdf.content import MAX_SIZE
from ..core.text.decoding import decoded
from .sections import Section
from .sections.agents import ToolSettings, WorkerSettings
from .sections.ask import AskSettings
from .sections.bulk import BulkSettings
from .sections.cache import CacheSettings
from .sections.integrate import IntegrateSettings
from .sections.lookups import LookupSettings, Names
from .sections.retrieval import RetrievalSettings
from .sections.runtime import RuntimeSettings
from .sections.serve import ServeSettings

SETTINGS_FILE = "owlsmith.toml"
REASONING_TOKENS = 4096
# The levels that every provider has.
Effort = Literal["low", "medium", "high"]


class Settings(BaseSettings):
    """The operator's settings.

    A field that is not given comes from the environment, then from owlsmith.toml. A bad value raises pydantic's
    ValidationError, which `load_settings` turns into an InputError that names where the value came from.
    """

    model_config = SettingsConfigDict(
        env_prefix="OWLSMITH_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
    )

    home: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("owlsmith", appauthor=False),
        description="Where runs and caches live. By default, the platform's user data folder.",
    )
    artifacts: Path | None = Field(
        default=None, description="Where copies of inputs and bulk data are kept. By default, `artifacts` in `home`."
    )
    workers: int = Field(
        default=4,
        ge=1,
        description="Workers that generate at once, and calls that integrate has open at its API model.",
    )
    batch_size: int | None = Field(
        default=None, ge=1, description="Shapes in one worker's batch. By default, chosen for the run."
    )

    offline: bool = Field(
        default=False, description="Fetch nothing. Local files, folder mirrors and cached imports still work."
    )
    mirrors: dict[str, str] = Field(default_factory=dict, description="IRI prefix to URL or folder.")
    local_root: Path | None = Field(
        default=None, description="The folder that `https://local.example/` stands for in relative IRIs."
    )
    import_cache_days: float = Field(default=7, ge=0, description="How long a downloaded import is used.")
    max_file_size: ByteSize = Field(
        default=ByteSize(MAX_SIZE), gt=0, description="The largest input or download, also after unpacking."
    )

    shapes_timeout: float = Field(
        default=10, gt=0, le=86_400, description="Seconds for one query of a shape, on small data."
    )
    reasoner_timeout: float = Field(
        default=20, gt=0, le=86_400, description="Seconds for one question to the OWL reasoner."
    )

    allowed_hosts: Names = Field(
        default=("*",), description="Hosts that may be contacted, redirects included. `*` is a wildcard."
    )
    allow_private_addresses: bool = Field(
        default=True, description="Whether loopback and private networks may be contacted."
    )
    allow_local_files: bool = Field(default=True, description="Whether an input may be a path.")
    file_root: Path | None = Field(default=None, description="The folder outside which no file is read.")
    allowed_models: Annotated[Names | None, NoDecode] = Field(
        default=None,
        description="Models and embedders that a run may choose, such as `ollama:*`. By default any, but when "
        "served only those of other settings. `*` also allows `claude-code` and `copilot`, which run "
        "programs.",
    )
    max_calls: int | None = Field(default=None, ge=0, description="The most model calls of any run.")
    max_tokens: int | None = Field(default=None, ge=0, description="The most tokens of any run.")
    max_dollars: float | None = Field(default=None, ge=0, description="The most dollars of any run.")

    http_timeout: float = Field(default=10, gt=0, le=86_400, description="Seconds of silence before a request fails.")
    http_deadline: float = Field(
        default=60, gt=0, le=86_400, description="Seconds for a request with its redirects and retries."
    )
    http_retries: int = Field(
        default=2, ge=0, description="Further tries after 429, a server error or a dropped connection."
    )
    contact: str | None = Field(default=None, description="Your email address or URL, sent in the User-Agent.")

    model: str | None = Field(default=None, description="The model for every role, as `provider:name`.")
    models: dict[str, str] = Field(default_factory=dict, description="Role to model, for roles that differ.")
    model_timeout: float = Field(default=300, gt=0, le=86_400, description="Seconds for one request to a model.")
    model_retries: int = Field(
        default=3, ge=0, description="Further tries after 408, 429, 5xx or a dropped connection."
    )
    model_concurrency: int = Field(default=8, ge=1, description="Requests to models at once, in one process.")
    native_tools: bool = Field(default=True, description="With false, tools are offered through structured replies.")
    context_tokens: PositiveInt | dict[str, PositiveInt] | None = Field(
        default=None, description="The context size: one number, or a table by model."
    )
    reasoning_tokens: NonNegativeInt | dict[str, NonNegativeInt] = Field(
        default=REASONING_TOKENS,
        description="Added to the reply limit of a model that reasons: one number, or a table by model.",
    )
    reasoning_effort: Effort | dict[str, Effort] = Field(
        default="low", description="`low`, `medium` or `high`: one level, or a table by model."
    )
    prices: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = Field(
        default_factory=dict, description="Model to `[input, output]`, in dollars per million tokens."
    )
    claude_program: str = Field(default="claude", description="The program behind `claude-code` models.")

    worker: WorkerSettings = WorkerSettings()
    tools: ToolSettings = ToolSettings()
    integrate: IntegrateSettings = IntegrateSettings()
    ask: AskSettings = AskSettings()
    retrieval: RetrievalSettings = RetrievalSettings()
    bulk: BulkSettings = BulkSettings()
    cache: CacheSettings = CacheSettings()
    runtime: RuntimeSettings = RuntimeSettings()
    lookups: LookupSettings = LookupSettings()
    serve: ServeSettings = ServeSettings()

    @field_validator("home", "artifacts", "local_root", "file_root")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser().absolute()

    @field_validator("allowed_hosts")
    @classmethod
    def _bare_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if any("/" in host or host.count(":") == 1 for host in hosts):
            raise ValueError("give host names such as www.w3.org or *.example.org, with no scheme, port or path")
        return tuple(host.lower() for host in hosts)

    @field_validator("contact")
    @classmethod
    def _fits_a_header(cls, contact: str | None) -> str | None:
        contact = (contact or "").strip()
        if contact and not (re.fullmatch(r"[ -'*-\[\]-~]+", contact) and re.search(r"\S@\S|https?://\S", contact)):
            raise ValueError("give an email address or a URL, in ASCII and without parentheses")
        return contact or None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _from_file())


def load_settings(**overrides: Any) -> Settings:
    """Read the settings from OWLSMITH_* variables and from owlsmith.toml in the working directory.

    Args:
        **overrides: Fields of `Settings`, which win over both. One that is None is ignored.

    Returns:
        The settings, which are frozen.

    Raises:
        InputError: A setting is unknown or has a bad value, or owlsmith.toml cannot be read.
    """
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except SettingsError as error:
        raise InputError(f"bad setting in the environment: {error}. It must be JSON.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        field = Settings.model_fields.get(str(problem["loc"][0]))
        name = ".".join(map(str, problem["loc"][: 3 if field and isinstance(field.default, Section) else 1]))
        if problem["type"] == "extra_forbidden":
            source = None if name in overrides else SETTINGS_FILE
            raise InputError(
                f"there is no setting {name}. There are: {', '.join(Settings.model_fields)}.", source
            ) from error
        where = (
            ""
            if overrides.get(name) is not None
            else f" (from OWLSMITH_{name.upper().replace('.', '__')} or {SETTINGS_FILE})"
        )
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"the setting {name}{where} cannot be {problem['input']!r}: {reason}.") from error


def _from_file() -> dict[str, Any]:
    try:
        return tomllib.loads(decoded(Path(SETTINGS_FILE).read_bytes(), SETTINGS_FILE))
    except FileNotFoundError:
        return {}
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"cannot be read: {error}.", SETTINGS_FILE) from error
