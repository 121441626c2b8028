"""Text written for models."""
