"""Millions of triples: moulds cast from solved scenarios, filled and validated a chunk at a time."""
