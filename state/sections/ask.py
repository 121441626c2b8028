"""The operator's settings for the ask graph. docs/ask.md describes each."""

from pydantic import Field

from . import Section


class AskSettings(Section):
    max_turns: int = Field(default=10, ge=1)
    evidence_tokens: int = Field(default=4000, ge=0)
    max_rows: int = Field(default=1000, ge=1)
    query_timeout: float = Field(default=20, gt=0, le=86_400)
    narrowing_questions: int = Field(default=4, ge=0)
