"""The tool that takes the investigator's verdict on some matches."""

from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from .context import current
from .replies import as_tool

if TYPE_CHECKING:
    from ..core.alignment.investigation import Investigation


class PairVerdict(BaseModel):
    pair: Annotated[int, Field(description="The pair's number.")]
    same: Annotated[bool, Field(description="Whether both terms name the same thing.")]
    confidence: Annotated[float, Field(ge=0, le=1, description="The chance that you are right.")]
    reason: Annotated[str, Field(description="What you found, in one sentence for the curator.")]


def match_verdict(verdicts: list[PairVerdict]) -> str:
    """Give your verdict on each of the pairs, which ends the investigation."""
    investigation: Investigation = current().task
    investigation.conclude([(one.pair, one.same, one.confidence, one.reason) for one in verdicts])
    return "Recorded."


MATCH_VERDICT = as_tool(match_verdict, records=True)
