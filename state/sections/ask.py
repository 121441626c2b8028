"""The operator's settings for the ask graph."""

from pydantic import Field

from . import Section


class AskSettings(Section):
    max_turns: int = Field(default=10, ge=1, description="Replies of the model in one sample.")
    evidence_tokens: int = Field(default=4000, ge=0, description="The most retrieved evidence in the prompt.")
    max_rows: int = Field(default=1000, ge=1, description="Rows of the query that is the answer.")
    query_timeout: float = Field(default=20, gt=0, le=86_400, description="Seconds for one query.")
    narrowing_questions: int = Field(default=4, ge=0, description="Yes/no questions about one ambiguous name.")
