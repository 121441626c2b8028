"""Reading and evaluating SPARQL: our own parser for queries on a store, and rdflib's algebra for shapes and rules."""
