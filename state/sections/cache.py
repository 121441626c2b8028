"""The operator's settings for the query cache. docs/cache.md describes each."""

from pathlib import Path

from pydantic import Field

from . import Section


class CacheSettings(Section):
    enabled: bool = True
    folder: Path | None = None
    eviction: str = "lfu"
    hot_entries: int = Field(default=512, ge=0)
    short_term_entries: int = Field(default=512, ge=0)
    long_term_entries: int = Field(default=1024, ge=0)
    graphs: int = Field(default=16, ge=1)
