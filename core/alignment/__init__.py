"""Match two ontologies, remove the matches that conflict, and propose missing edges and parents."""
