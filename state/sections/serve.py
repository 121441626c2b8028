"""The operator's settings for `owlsmith serve`."""

from pathlib import Path

from pydantic import ByteSize, Field

from . import Section
from .lookups import Names


class ServeSettings(Section):
    token_file: Path | None = Field(default=None, description="A file that holds the token.")
    store: Path | None = Field(default=None, description="The store that runs and the dashboard may use.")
    hosts: Names = Field(default=(), description="Further names that the server answers to.")
    max_body_size: ByteSize = Field(default=ByteSize(64_000_000), gt=0, description="The largest request.")
    max_batch: int = Field(default=32, ge=1, description="Inputs in one batch.")
    max_running: int = Field(default=4, ge=1, le=256, description="Runs at once, each in a process.")
    max_queued: int = Field(default=100, ge=0, description="Runs that may wait for a process.")
    run_timeout: float = Field(
        default=3600, gt=0, le=14 * 86_400, description="Seconds that a run may work, not counting waits."
    )
