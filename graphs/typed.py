"""The compiled graphs as a type checker sees them: they take dictionaries, and `invoke` returns the typed output.

LangGraph's own annotations would refuse a dictionary as the input or the context, and give the output no type.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, overload

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

if TYPE_CHECKING:
    from langgraph.types import Command, GraphOutput, Interrupt, StreamMode

    from ..state.ask import AskContext, AskInput, AskOutput
    from ..state.generate import GenerateContext, GenerateInput, GenerateOutput
    from ..state.integrate import IntegrateContext, IntegrateInput, IntegrateOutput

    Input = TypeVar("Input")
    Context = TypeVar("Context")
    Output = TypeVar("Output")
    Config = RunnableConfig | Mapping[str, Any] | None

    class TypedGraph(CompiledStateGraph[Any, Any, Any, Any], Generic[Input, Context, Output]):
        @overload
        def invoke(
            self,
            input: Mapping[str, Any] | Input | Command[Any] | None,
            config: Config = None,
            *,
            context: Mapping[str, Any] | Context | None = None,
            stream_mode: Literal["values"] = "values",
            output_keys: None = None,
            version: Literal["v1"] = "v1",
            **options: Any,
        ) -> Output: ...
        @overload
        def invoke(
            self,
            input: Any,
            config: Config = None,
            *,
            stream_mode: Literal["values"] = "values",
            version: Literal["v2"],
            **options: Any,
        ) -> GraphOutput[Output]: ...
        @overload
        def invoke(self, input: Any, config: Config = None, *, stream_mode: StreamMode, **options: Any) -> Any: ...
        @overload
        def invoke(self, input: Any, config: Config = None, *, output_keys: Sequence[str], **options: Any) -> Any: ...
        def invoke(self, *given: Any, **options: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

        @overload
        async def ainvoke(
            self,
            input: Mapping[str, Any] | Input | Command[Any] | None,
            config: Config = None,
            *,
            context: Mapping[str, Any] | Context | None = None,
            stream_mode: Literal["values"] = "values",
            output_keys: None = None,
            version: Literal["v1"] = "v1",
            **options: Any,
        ) -> Output: ...
        @overload
        async def ainvoke(
            self,
            input: Any,
            config: Config = None,
            *,
            stream_mode: Literal["values"] = "values",
            version: Literal["v2"],
            **options: Any,
        ) -> GraphOutput[Output]: ...
        @overload
        async def ainvoke(self, input: Any, config: Config = None, *, stream_mode: StreamMode, **rest: Any) -> Any: ...
        @overload
        async def ainvoke(
            self, input: Any, config: Config = None, *, output_keys: Sequence[str], **rest: Any
        ) -> Any: ...
        async def ainvoke(self, *given: Any, **options: Any) -> Any: ...  # pyright: ignore[reportIncompatibleMethodOverride]

    # LangGraph adds `__interrupt__` to the output of a run that waits for a person, and only then.
    class GenerateReturn(GenerateOutput):
        __interrupt__: list[Interrupt]

    class IntegrateReturn(IntegrateOutput):
        __interrupt__: list[Interrupt]

    class AskReturn(AskOutput):
        __interrupt__: list[Interrupt]

    GenerateGraph = TypedGraph[GenerateInput, GenerateContext, GenerateReturn]
    IntegrateGraph = TypedGraph[IntegrateInput, IntegrateContext, IntegrateReturn]
    AskGraph = TypedGraph[AskInput, AskContext, AskReturn]
else:
    GenerateGraph = IntegrateGraph = AskGraph = CompiledStateGraph
