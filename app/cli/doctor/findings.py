"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    check: str
    # A warning leaves runs working. A failure stops them, or makes them do without what was configured.
    status: Literal["ok", "warning", "failed"]
    detail: str
    advice: str = ""  # what to change, unless `detail` says it
