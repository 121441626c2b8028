"""The compiled graphs, and the functions that build them with other settings or a checkpointer."""

from .generation import build_generate

generate = build_generate()

__all__ = ["build_generate", "generate"]
