"""SHACL: the shape model, reading, writing and validation."""
