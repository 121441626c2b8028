"""What an agent has besides the draft: texts to read, notes to keep, and the decisions it hands in."""

from dataclasses import dataclass, field
from typing import Any

from ...rdf.terms import Term
from ..default_roles import Feedback


@dataclass
class AgentContext:
    contexts: dict[str, str] = field(default_factory=dict)
    memory: dict[str, str] = field(default_factory=dict)
    remembered: dict[str, str] = field(default_factory=dict)  # what this conversation added to the memory
    status: dict[str, Any] = field(default_factory=dict)  # how many shapes are completed and remain

    # The supervisor's: the shapes that wait, by name, and who got which with what instructions.
    waiting: dict[str, Term] = field(default_factory=dict)
    workers: int = 1
    delegated: dict[int, tuple[list[Term], str]] = field(default_factory=dict)
    # A worker's account of its work, which nothing relies on.
    progress: str | None = None
    # The reviewer's.
    last_review: bool = False
    feedback: Feedback | None = None
