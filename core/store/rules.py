"""Versioned CONSTRUCT rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from .reasoner import Reasoner


@dataclass(frozen=True)
class Rule:
    id: str
    version: str
    query: str


def check_rules(new: Sequence[Rule], old: Sequence[Rule] = ()) -> None:
    if new:
        raise InputError("this store applies only the built-in rules.")


def run_rules(reasoner: Reasoner, start: int, rules: Sequence[Rule], fresh: Sequence[Rule] = ()) -> None:
    reasoner.settle()
