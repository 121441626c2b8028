"""The operator's settings for retrieval. docs/retrieval.md describes each."""

from typing import Literal

from pydantic import Field

from . import Section

Mode = Literal["lexical", "text", "graph", "fused"]


class RetrievalSettings(Section):
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    mode: Mode = "fused"
    index: str = "chroma"
    refine: bool = False
    max_embedded_terms: int = Field(default=50_000, ge=0)
    max_embedded_individuals: int = Field(default=5_000, ge=0)
