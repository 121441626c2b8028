"""Make calls that cost money so that the checkpointer keeps each result, and a step that runs again repeats none.

The calls run as a subgraph. LangGraph's `@task` would share a thread pool with the step that waits for it, and
parallel workers can fill that pool.
"""

import operator
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar

from langgraph.graph import START, StateGraph
from langgraph.runtime import RunControl, Runtime
from langgraph.types import Send
from typing_extensions import TypedDict

from ..adapters.storage.artifacts import digest
from ..state.events import forwarding

T = TypeVar("T")


class _Calls(TypedDict):
    keys: list[str]
    results: Annotated[dict[str, Any], operator.or_]


def once(request: str, call: Callable[[], T]) -> T:
    """What `call` gives, or gave before the step was interrupted. `request` tells this call from any other."""
    return once_each({request: call})[0]


def once_each(calls: Mapping[str, Callable[[], T]]) -> list[T]:
    """As `once`, for calls that are made at the same time. Each result is kept as it arrives."""
    keyed = {digest(request): call for request, call in calls.items()}
    results: dict[str, T] = {}
    # Checkpoints are found by the order of a step's calls, so those of other requests are passed over.
    while not results.keys() >= keyed.keys():
        with forwarding():
            config: Any = {"max_concurrency": len(keyed) + 1}
            # With a control of its own, a request to stop waits for the calls that are under way.
            results = _graph().invoke({"keys": [*keyed]}, config, context=keyed, control=RunControl())["results"]
    return [results[key] for key in keyed]


def _call(state: Any, runtime: Runtime[Any]) -> dict[str, Any]:
    call = runtime.context.get(state["key"])
    return {"results": {state["key"]: call()} if call else {}}


@cache
def _graph() -> Any:
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(_Calls)
    graph.add_node("call", _call)
    graph.add_conditional_edges(START, lambda state: [Send("call", {"key": key}) for key in state["keys"]], ["call"])
    return graph.compile(name="calls")
