"""Literal and address values for the solver: any that conform, and ones that read like data."""

from .addresses import addresses
from .fitting import admits
from .node_values import Author
from .value_spec import Bound, Subject, Want
from .witnesses import witnesses

__all__ = ["Author", "Bound", "Subject", "Want", "addresses", "admits", "witnesses"]
