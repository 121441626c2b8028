"""Steps and routers of the generate graph."""
