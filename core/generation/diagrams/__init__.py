"""Draw a small RDF graph as SVG or Mermaid, with no program beside Python."""
