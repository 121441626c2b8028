"""Matching, repairing and completing two ontologies."""
