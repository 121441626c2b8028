"""The one read-only model of an ontology, on which generate, integrate and ask all build."""

from .annotations import Annotation
from .model import Ontology

__all__ = ["Annotation", "Ontology"]
