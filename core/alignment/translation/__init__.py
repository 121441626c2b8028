"""Rewriting data into another vocabulary by a mapping set."""
