"""One conversation of an agent: its model, tools and goal. It is the context in which the agent subgraph runs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolCall, ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from ...state.agent import AgentState
from ...state.events import emit, forwarding
from ...tools.context import ToolContext
from ...tools.roles import Role, specs
from ..model_session import ModelSession

REPLY_TOKENS = 3000
MOST_CALLS_A_TURN = 30
OPENING = 2  # the system prompt and the task, which are never compacted

Agent = Runnable[Any, Any]
# Given a tool and its arguments, why the call must not be made, if there is a reason.
Gate = Callable[[BaseTool, dict], str | None]


@dataclass
class Conversation:
    """The checkpoints hold the messages. What the tools have changed is derived from those, by `catch_up`."""

    role: Role
    session: ModelSession
    system: str
    tools: Mapping[str, BaseTool]
    context: ToolContext
    done: Callable[[], bool]
    turns: int  # the most replies
    reminder: str | None = None  # said once, to a model that replies with no tool call
    gate: Gate | None = None
    seen: int = field(default=OPENING, init=False)  # how many of the messages have had their effect

    @cached_property
    def offered(self) -> list[dict]:
        return specs(self.tools, self.role)

    @cached_property
    def reply_tokens(self) -> int:
        return self.session.reply_size(REPLY_TOKENS)

    def spare_room(self, text: str = "") -> int:
        """Count the tokens that the task may take besides `text`, leaving some for the turns that follow."""
        taken = self.session.size([{"role": "system", "content": self.system + text}], tools=self.offered)
        return max(self.session.room(self.reply_tokens) - taken, 0) * 3 // 4

    def run(self, agent: Agent, task: str) -> None:
        """Let the model call tools until `done()` holds, it stops calling them, or its turns are used up."""
        opening = AgentState(
            messages=[SystemMessage(self.system), HumanMessage(task)],
            summary="",
            summarised=OPENING,
            reminded=False,
            ended=False,
            spent=self.session.spent(),
        )
        limits: Any = {"recursion_limit": (self.turns + 1) * (MOST_CALLS_A_TURN + 2), "max_concurrency": 2}
        state: Any = {}
        # Checkpoints are found by the order of a step's calls, so those of a call without tools are passed over.
        while not state.get("messages"):
            with forwarding():
                state = agent.invoke(opening, limits, context=self)
        self.catch_up(state)

    def catch_up(self, state: AgentState) -> None:
        """After a resume, redo the edits and decisions that the messages record. No model or host is called."""
        messages = state["messages"]
        if self.seen < len(messages) or state["ended"]:
            self.session.restore(state["spent"])
        while self.seen < len(messages):
            message = messages[self.seen]
            if isinstance(message, ToolMessage) and not message.artifact:
                tool = self.tools[str(message.name)]
                if (tool.metadata or {}).get("writes") or (tool.metadata or {}).get("records"):
                    with self.context.in_use():
                        tool.invoke(_call_of(message, messages[: self.seen]))
            self.observe(message, messages[: self.seen])

    def observe(self, message: AnyMessage, earlier: Sequence[AnyMessage]) -> None:
        """Send the event for a message that has had its effect."""
        self.seen, role = len(earlier) + 1, self.session.role
        if isinstance(message, AIMessage):
            self.session.report(earlier[-1].text, message.text, calls_in(message), message.response_metadata["usage"])
        elif isinstance(message, ToolMessage):
            about = {"tool": message.name, "args": _call_of(message, earlier)["args"]}
            if not message.artifact:
                emit("tool.called", role, f"Called {message.name}", **about, result=message.text)
                if (self.tools[str(message.name)].metadata or {}).get("remote"):
                    self.context.fetched.append(message)
            elif reason := message.artifact.get("blocked"):
                emit("tool.blocked", role, f"Blocked {message.name}: {reason}", **about, reason=reason)
                self.context.blocked.append(str(message.name))


def calls_in(reply: AIMessage) -> list[dict[str, Any]]:
    """A reply's tool calls, in the gateway's form."""
    return [{"id": call["id"], "name": call["name"], "args": call["args"]} for call in reply.tool_calls]


def _call_of(result: ToolMessage, earlier: Sequence[AnyMessage]) -> ToolCall:
    reply = next(message for message in reversed(earlier) if isinstance(message, AIMessage))
    return next(call for call in reply.tool_calls if call["id"] == result.tool_call_id)
