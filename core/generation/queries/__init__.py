"""Data that answers the SPARQL queries given with `--queries`."""
