"""One file of a suite."""

from dataclasses import dataclass

from .checks import Data
from .naming import Entry

FORMAT = 1
VALID = "valid.ttl"


@dataclass(frozen=True)
class Case:
    entry: Entry  # its part of the manifest
    turtle: str
    triples: Data
