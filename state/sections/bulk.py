"""The operator's settings for bulk generation."""

from pydantic import Field

from . import Section

MOST_TRIPLES = 1_000_000_000


class BulkSettings(Section):
    max_triples: int = Field(
        default=MOST_TRIPLES,
        ge=0,
        le=MOST_TRIPLES,
        description="Larger runs are refused. When served, the default is 10,000,000.",
    )
    processes: int | None = Field(default=None, ge=1, description="Processes for one run. By default, one a core.")
