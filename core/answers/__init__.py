"""Answers read from the closure, with no model."""
