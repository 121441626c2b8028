"""Literal and address values for the solver: any that conform, and ones that read like data."""

from .addresses import address_for, addresses, codes_clash, contradicts
from .fitting import admits
from .meanings import Meanings
from .node_values import NodeValueWriter
from .value_spec import Subject, ValueSpec
from .witnesses import witnesses

__all__ = [
    "Meanings",
    "NodeValueWriter",
    "Subject",
    "ValueSpec",
    "address_for",
    "addresses",
    "admits",
    "codes_clash",
    "contradicts",
    "witnesses",
]
