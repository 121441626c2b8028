"""The steps and routers of the integrate graph."""
