"""The operator's settings for retrieval. docs/retrieval.md describes each."""

from pydantic import Field

from ...core.answers.retrieval.hits import Mode
from . import Section


class RetrievalSettings(Section):
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    mode: Mode = "fused"
    index: str = "chroma"
    refine: bool = False
    max_embedded_terms: int = Field(default=50_000, ge=0)
    max_embedded_individuals: int = Field(default=5_000, ge=0)
