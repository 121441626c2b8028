"""Answers read from the closure, with no model."""

from .answer import Ambiguous, Answer
from .answerer import Answerer

__all__ = ["Ambiguous", "Answer", "Answerer"]
