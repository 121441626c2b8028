"""The operator's settings for routing, the tool gate and traces. docs/runtime.md describes each."""

from . import Section


class RuntimeSettings(Section):
    pass
