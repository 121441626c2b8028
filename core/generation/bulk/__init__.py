"""Bulk data: templates compiled from solved scenarios, then copied and validated a chunk at a time."""
