"""The operator's settings for the query cache. docs/cache.md describes each."""

from . import Section


class CacheSettings(Section):
    pass
