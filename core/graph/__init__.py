"""Questions about a store: SPARQL, look-up, linking and review."""
