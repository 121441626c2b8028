"""The steps and routers of each graph."""
