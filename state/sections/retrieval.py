"""The operator's settings for retrieval."""

from typing import Literal

from pydantic import Field

from . import Section

Mode = Literal["lexical", "text", "graph", "fused"]


class RetrievalSettings(Section):
    embedder: str = Field(
        default="Xenova/all-MiniLM-L6-v2", description="A Hugging Face model, a folder, a served model or `none`."
    )
    mode: Mode = Field(
        default="fused", description="`lexical` (spelling), `text` or `graph` (one kind of vector), or `fused` (all)."
    )
    index: str = Field(default="chroma", description="`chroma`, `exact` or a registered vector index.")
    refine: bool = Field(default=False, description="Give one hit for terms that are the same concept.")
    max_embedded_terms: int = Field(default=50_000, ge=0, description="Further terms are found by spelling only.")
    max_embedded_individuals: int = Field(default=5_000, ge=0, description="The same for individuals.")
