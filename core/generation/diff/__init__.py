"""Compare two versions of an ontology or a profile, with data that shows each change."""
