"""The semantic graph."""
