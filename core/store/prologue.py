"""Old names, until their last importers have moved."""

from ..rdf.prefixes import check_prefixes
from ..sparql.query_text import prefix_lines as declarations
from ..sparql.query_text import used_prefixes as used_in

__all__ = ["check_prefixes", "declarations", "used_in"]
