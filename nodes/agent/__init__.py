"""The steps of the agent subgraph, which every tool-using role runs."""
