"""The agent subgraph: a model that calls tools. Every role of every job that has tools runs this one graph."""

from collections.abc import Callable
from typing import Any

from langgraph.graph import END, START, StateGraph

from ..nodes.agent.conversation import Agent
from ..nodes.agent.model_turns import call_model, compact
from ..nodes.agent.routers import next_step
from ..nodes.agent.tool_calls import call_tools
from ..state.agent import AgentState


def build_agent() -> Agent:
    """Compile the subgraph. Its context is a `Conversation`, and it uses the checkpointer of the graph that runs it."""
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(AgentState)
    graph.add_node("model", call_model)
    graph.add_node("tools", call_tools)
    graph.add_node("compact", compact)

    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", next_step, ["tools", "model", "compact", END])
    graph.add_conditional_edges("tools", next_step, ["tools", "model", "compact", END])
    graph.add_edge("compact", "model")
    return graph.compile(name="agent")


agent = build_agent()


def with_agent(step: Callable[..., dict[str, Any]], resources: Any) -> Callable[..., dict[str, Any]]:
    """A node whose step may run the agent. LangGraph finds the subgraph in this function, and so can draw it."""

    def node(state: Any) -> dict[str, Any]:
        return step(resources, state, agent)

    return node
