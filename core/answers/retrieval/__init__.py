"""Finding the parts of a graph that a question is about."""
