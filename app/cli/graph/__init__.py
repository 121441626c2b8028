"""The work of the `owlsmith graph` subcommands. Their options are in commands/graph.py."""
