"""The solver, which decides which nodes exist, how they are linked and which properties they have."""
