"""The operator's settings for the query cache."""

from pathlib import Path

from pydantic import Field

from . import Section


class CacheSettings(Section):
    enabled: bool = Field(default=True, description="Whether answers are kept and replayed.")
    folder: Path | None = Field(default=None, description="By default, `answers` in `home`.")
    eviction: str = Field(
        default="lfu",
        description="`lfu` drops the least seen, `lru` the longest unused, and `2q` first those seen once.",
    )
    hot_entries: int = Field(default=512, ge=0, description="Answers in the hot tier.")
    short_term_entries: int = Field(default=512, ge=0, description="Answers in the short-term tier.")
    long_term_entries: int = Field(default=1024, ge=0, description="Answers in the long-term tier.")
    graphs: int = Field(
        default=16, ge=1, description="Combinations of graph, model and prompt, each with those limits."
    )
