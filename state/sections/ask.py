"""The operator's settings for the ask graph. docs/ask.md describes each."""

from . import Section


class AskSettings(Section):
    pass
