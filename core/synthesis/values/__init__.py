"""Literal and address values for the solver: any that conform, and ones that read like data."""

from .addresses import addresses
from .admission import admits
from .author import Author
from .wants import Bound, Subject, Want
from .witness import witnesses

__all__ = ["Author", "Bound", "Subject", "Want", "addresses", "admits", "witnesses"]
