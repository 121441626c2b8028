"""RDF terms, graphs, reading and writing."""
