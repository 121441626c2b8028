"""Answer questions about a graph: by rules with no model, and by retrieving for and verifying a model's answer."""

from .answer import Ambiguous, Answer
from .answerer import Answerer

__all__ = ["Ambiguous", "Answer", "Answerer"]
