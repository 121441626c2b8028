"""All reading of SPARQL: our own scanner and parser for query text, and rdflib's algebra for shapes and rules."""
