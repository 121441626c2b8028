"""Plain Python with no LangChain: RDF, OWL, SHACL and the solver."""
