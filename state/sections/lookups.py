"""The operator's settings for outside lookups. docs/lookups.md describes each."""

from . import Section


class LookupSettings(Section):
    pass
