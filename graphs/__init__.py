"""The compiled graphs, and the functions that build them with other settings or a checkpointer.

Each is imported when it is first named, so that no job waits for another's code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .asking import ask, build_ask
    from .generation import build_generate, generate
    from .integration import build_integrate, integrate

_MODULES = {"generate": "generation", "integrate": "integration", "ask": "asking"}

__all__ = ["ask", "build_ask", "build_generate", "build_integrate", "generate", "integrate"]


def __getattr__(name: str) -> Any:
    job = name.removeprefix("build_")
    if job not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[job]}", __name__), name)
