"""The compiled graphs."""
