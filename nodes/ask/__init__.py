"""The steps and routers of the ask graph."""
