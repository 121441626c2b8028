"""What the steps of any graph share within a process: settings, gateways, and what is derived from stored inputs."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from langgraph.runtime import get_runtime
from pydantic import BaseModel

from ..adapters.models import Gateway
from ..core.budget import Budget
from ..state.policy import check_choices
from ..state.requests import GraphInput, own_context
from ..state.settings import Settings, load_settings

T = TypeVar("T")
Context = TypeVar("Context", bound=BaseModel)


@dataclass
class _Slot(Generic[T]):
    lock: threading.Lock = field(default_factory=threading.Lock)
    value: list[T] = field(default_factory=list)


class Recent(Generic[T]):
    """A thread-safe LRU cache. Each value is made once however many threads want it, and holds up no other."""

    def __init__(self, most: int = 8) -> None:
        self._most, self._lock = most, threading.Lock()
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            if len(self._slots) > self._most:
                self._slots.popitem(last=False)
        with slot.lock:
            if not slot.value:
                slot.value.append(make())
            return slot.value[0]


class GraphResources(Generic[Context]):
    def __init__(self, settings: Settings | None, context: type[Context]) -> None:
        """With no settings, each run reads the environment and owlsmith.toml."""
        self._settings, self._context = settings, context
        self._gateways: Recent[Gateway] = Recent()

    @property
    def context(self) -> Context:
        """The current run's choices. No step sees one that the operator does not allow."""
        return self._allowed(self._operator_settings())

    @property
    def settings(self) -> Settings:
        """The operator's settings, with the current run's context on top."""
        settings = self._operator_settings()
        chosen = self._allowed(settings).model_dump(include={"workers", "batch_size", "offline"})
        return settings.model_copy(update={name: value for name, value in chosen.items() if value})

    @property
    def cap(self) -> Budget:
        """The most that the operator lets one run spend."""
        settings = self._operator_settings()
        return Budget(settings.max_calls, settings.max_tokens, settings.max_dollars)

    def budget(self, request: GraphInput) -> Budget:
        return Budget(request.max_calls, request.max_tokens, request.max_dollars).within(self.cap)

    def gateway_for(self, models: Mapping[str, Any]) -> Gateway:
        """Get the gateway for these models. Runs with the same models share it, and so its cap on concurrent calls."""
        settings, models = self._operator_settings(), {role: model for role, model in models.items() if model}
        names = tuple((role, model if isinstance(model, str) else id(model)) for role, model in models.items())
        return self._gateways.get((repr(settings), names), lambda: Gateway(settings, models))

    def _allowed(self, settings: Settings) -> Context:
        context = own_context(self._context, get_runtime().context)
        check_choices(dict(context), settings)
        return context

    def _operator_settings(self) -> Settings:
        return self._settings or load_settings()
