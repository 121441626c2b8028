"""The operator's settings for the integrate graph. docs/routing.md describes each."""

from . import Section


class IntegrateSettings(Section):
    pass
