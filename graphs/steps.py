"""Changes to LangGraph's defaults: no step limit from a calling chain, no unknown keys, input that lasts one step."""

from collections.abc import Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, ensure_config
from langchain_core.runnables.graph import Graph
from langgraph.channels import EphemeralValue
from langgraph.graph.state import CompiledStateGraph, StateGraph
from langgraph.types import Checkpointer

from ..core.text.fuzzy import closest
from ..nodes.agent.tool_calls import call_tools, tool_node
from ..state.requests import refuse_unknown_keys, with_inline_graphs

MOST_STEPS = 10_000


class CompiledJob(CompiledStateGraph):
    """A compiled graph that refuses unknown keys, and ignores the limit of 25 steps that a LangChain chain hands on.

    Our graphs end by their own rules, so that default is lifted. Any other limit holds.
    """

    def _lifted(self, config: RunnableConfig | None) -> RunnableConfig | None:
        if ensure_config(config).get("recursion_limit") != DEFAULT_RECURSION_LIMIT:
            return config
        return {**(config or {}), "recursion_limit": (self.config or {}).get("recursion_limit", MOST_STEPS)}

    def _check(self, input: Any, config: RunnableConfig | None, context: Any) -> None:
        # A parent graph passes its whole state to a node, with a config that has the node's namespace.
        is_node = bool((config or {}).get("configurable", {}).get("checkpoint_ns"))
        builder: Any = self.builder
        if isinstance(context, Mapping) and not is_node:
            # A server adds keys of its own to the context, so only one that looks like a typo is refused.
            typos = [key for key in context if closest(str(key).lower(), builder.context_schema.model_fields, 0.8)]
            refuse_unknown_keys(builder.context_schema, typos, "context")
        if isinstance(input, Mapping) and not is_node:
            refuse_unknown_keys(builder.input_schema, input, context=builder.context_schema)

    def get_graph(self, config: RunnableConfig | None = None, *, xray: int | bool = False) -> Graph:
        """The drawing, with the ToolNode itself in place of the step that calls it."""
        drawn = super().get_graph(config, xray=xray)
        tools = [node for node in drawn.nodes.values() if getattr(node.data, "func", None) is call_tools]
        drawn.nodes |= {node.id: node._replace(data=tool_node()) for node in tools}
        return drawn

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        self._check(input, config, options.get("context"))
        return super().stream(with_inline_graphs(input), self._lifted(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        self._check(input, config, options.get("context"))
        return super().astream(with_inline_graphs(input), self._lifted(config), **options)


def compile_job(graph: StateGraph[Any, Any, Any, Any], checkpointer: Checkpointer, name: str) -> Any:
    compiled = graph.compile(checkpointer, name=name)
    compiled.__class__ = CompiledJob  # `compile` takes no class to instantiate, and this one adds no state
    return compiled


def forget_input(graph: StateGraph[Any, Any, Any, Any]) -> None:
    """Keep input for the first step alone, or a later run on the thread would inherit what it leaves out."""
    for name in graph.input_schema.model_fields:
        graph.channels[name] = EphemeralValue(graph.channels[name].ValueType)
