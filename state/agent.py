"""What the agent subgraph keeps in checkpoints."""

from typing import Annotated, Any

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict


class AgentState(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]  # all of them, also those that the summary stands for
    summary: str  # what the model is shown in place of its earlier turns
    summarised: int  # the index of the first message that the summary does not cover
    reminded: bool  # whether the model has been told to use a tool
    ended: bool  # whether the model has stopped, or cannot be asked again
    spent: dict[str, Any]  # the usage, answers, timeouts and notes of the step's ledger entry
