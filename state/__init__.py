"""Schemas, reducers, settings and the checkpointer."""
