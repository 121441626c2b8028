"""The solver that builds data from shapes."""
