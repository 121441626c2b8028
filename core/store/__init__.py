"""The fact store: validated, attributed writes, their closure, and proofs."""

from ..rdf.term_syntax import canonical
from .adoption import Adoption
from .change import Correction
from .corrections import Corrected
from .facts import By, Committed, Fact, Refused, Source
from .history import HistoryEntry
from .proofs import Claim, Proof
from .rule_engine import apply_rules
from .rules import Rule, read_rules
from .store import Changes, Store

__all__ = [
    "Adoption",
    "By",
    "Changes",
    "Claim",
    "Committed",
    "Corrected",
    "Correction",
    "Fact",
    "HistoryEntry",
    "Proof",
    "Refused",
    "Rule",
    "Source",
    "Store",
    "apply_rules",
    "canonical",
    "read_rules",
]
