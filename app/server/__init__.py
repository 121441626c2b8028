"""The three graphs over HTTP."""
