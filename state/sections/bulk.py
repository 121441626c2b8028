"""The operator's settings for bulk generation. docs/bulk.md describes each."""

from pydantic import Field

from . import Section

MOST_TRIPLES = 1_000_000_000


class BulkSettings(Section):
    max_triples: int = Field(default=MOST_TRIPLES, ge=0, le=MOST_TRIPLES)
    processes: int | None = Field(default=None, ge=1)
