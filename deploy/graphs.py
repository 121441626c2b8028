"""Aegra loads graphs from a file's path, where relative imports do not work."""

from owlsmith.app.cluster.graphs import offered

generate, integrate, ask = map(offered, ("generate", "integrate", "ask"))
