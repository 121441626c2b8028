"""Literal and IRI values that fit their constraints and read like data."""
