"""Two changes to LangGraph's defaults: no step limit from a calling chain, and input that lasts one step."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import DEFAULT_RECURSION_LIMIT, ensure_config
from langgraph.channels import EphemeralValue
from langgraph.graph.state import CompiledStateGraph, StateGraph

MOST_STEPS = 10_000


class SelfLimiting(CompiledStateGraph):
    """A compiled graph that ignores LangChain's default recursion limit. See `self_limiting`."""

    def _lifted(self, config: RunnableConfig | None) -> RunnableConfig | None:
        if ensure_config(config).get("recursion_limit") != DEFAULT_RECURSION_LIMIT:
            return config
        return {**(config or {}), "recursion_limit": (self.config or {}).get("recursion_limit", MOST_STEPS)}

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().stream(input, self._lifted(config), **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        return super().astream(input, self._lifted(config), **options)


def self_limiting(graph: Any) -> Any:
    """The same compiled graph, usable inside a LangChain chain, which hands a limit of 25 steps to what it calls.

    Our graphs end by their own rules, so that default is lifted. Any other limit holds.
    """
    return SelfLimiting(**{name: value for name, value in vars(graph).items() if name != "__orig_class__"})


def forget_input(graph: StateGraph[Any, Any, Any, Any]) -> None:
    """Keep input for the first step alone, or a later run on the thread would inherit what it leaves out."""
    for name in graph.input_schema.model_fields:
        graph.channels[name] = EphemeralValue(graph.channels[name].ValueType)
