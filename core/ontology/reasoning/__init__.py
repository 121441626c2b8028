"""OWL 2 consistency: axioms read from triples, and the checks and explanations around a description logic reasoner."""
