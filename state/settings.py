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
    """The operator's settings. docs/settings.md describes each field.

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

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("owlsmith", appauthor=False))
    artifacts: Path | None = None
    workers: int = Field(default=4, ge=1)
    batch_size: int | None = Field(default=None, ge=1)

    offline: bool = False
    mirrors: dict[str, str] = Field(default_factory=dict)
    local_root: Path | None = None
    import_cache_days: float = Field(default=7, ge=0)
    max_file_size: ByteSize = Field(default=ByteSize(MAX_SIZE), gt=0)

    shapes_timeout: float = Field(default=10, gt=0, le=86_400)
    reasoner_timeout: float = Field(default=20, gt=0, le=86_400)

    allowed_hosts: Names = ("*",)
    allow_private_addresses: bool = True
    allow_local_files: bool = True
    file_root: Path | None = None
    allowed_models: Annotated[Names | None, NoDecode] = None
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    max_dollars: float | None = Field(default=None, ge=0)

    http_timeout: float = Field(default=10, gt=0, le=86_400)
    http_deadline: float = Field(default=60, gt=0, le=86_400)
    http_retries: int = Field(default=2, ge=0)
    contact: str | None = None

    model: str | None = None
    models: dict[str, str] = Field(default_factory=dict)
    model_timeout: float = Field(default=300, gt=0, le=86_400)
    model_retries: int = Field(default=3, ge=0)
    model_concurrency: int = Field(default=8, ge=1)
    native_tools: bool = True
    context_tokens: PositiveInt | dict[str, PositiveInt] | None = None
    reasoning_tokens: NonNegativeInt | dict[str, NonNegativeInt] = REASONING_TOKENS
    reasoning_effort: Effort | dict[str, Effort] = "low"
    prices: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = Field(default_factory=dict)
    claude_program: str = "claude"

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
