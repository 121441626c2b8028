"""The fact store: validated, attributed writes, their closure, and proofs."""

from ..rdf.term_syntax import canonical
from .adoption import Adoption
from .facts import By, Committed, Fact, Refused, Source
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
    "Fact",
    "Proof",
    "Refused",
    "Rule",
    "Source",
    "Store",
    "apply_rules",
    "canonical",
    "read_rules",
]
