"""The operator's settings for `owlsmith serve`. docs/serve.md describes each."""

from pathlib import Path

from pydantic import ByteSize, Field

from . import Section
from .lookups import Names


class ServeSettings(Section):
    token_file: Path | None = None
    store: Path | None = None
    hosts: Names = ()
    max_body_size: ByteSize = Field(default=ByteSize(64_000_000), gt=0)
    max_batch: int = Field(default=32, ge=1)
    max_running: int = Field(default=4, ge=1, le=256)
    max_queued: int = Field(default=100, ge=0)
    run_timeout: float = Field(default=3600, gt=0, le=14 * 86_400)
