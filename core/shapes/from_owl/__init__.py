"""OWL axioms, read as closed-world shapes."""
