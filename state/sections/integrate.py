"""The operator's settings for the integrate graph. docs/routing.md describes each."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from . import Section

Share = Annotated[float, Field(ge=0, le=1)]


class IntegrateSettings(Section):
    accept: float = Field(default=0.95, ge=0.5, le=1)
    reject: float = Field(default=0.05, ge=0, le=0.5)
    local_trust: Share = 0.8
    audit: Share = 0.1
    round_size: int = Field(default=160, ge=1)
    local_batch: int = Field(default=8, ge=1, le=100)
    api_batch: int = Field(default=20, ge=1, le=100)

    call_cap: NonNegativeInt = 10
    cache: bool = True
    lookups: NonNegativeInt = 200
    investigations: NonNegativeInt = 5
    multilingual_embedder: str = Field(
        default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="Compares names that share no language. The default is one download of 480 MB. Or `none`.",
    )
