"""The operator's settings for retrieval. docs/retrieval.md describes each."""

from . import Section


class RetrievalSettings(Section):
    pass
