"""Compiles a rule's FILTER or BIND expression to a function of its bindings."""

from collections.abc import Callable, Mapping
from typing import Any

from rdflib.plugins.sparql.sparql import Prologue

from ..errors import InputError
from ..rdf.patterns import PATTERN_SECONDS
from ..rdf.term_syntax import canonical
from ..rdf.terms import Term
from ..sparql.functions import evaluate, truth
from ..sparql.rdflib_bridge import rdflib_alone, to_node, to_term
from .rule_plans import Bindings


class _Row(dict):
    """As much of rdflib's bindings as its functions look at."""

    prologue: Prologue


def compile_expression(
    expression: Any, inputs: Mapping[Any, str], prologue: Prologue, *, as_filter: bool
) -> Callable[[Bindings], Term | None]:
    """``inputs`` gives our name for each of the expression's variables that is in scope."""

    def compute(known: Bindings) -> Term | None:
        # An expression keeps its bindings while it runs, and the stores of all threads share it.
        with rdflib_alone():
            row = _Row((variable, to_node(known[name])) for variable, name in inputs.items() if name in known)
            row.prologue = prologue
            try:
                if as_filter:
                    return "true" if truth(row, expression) else None
                result = evaluate(row, expression)
            except TimeoutError as error:
                raise InputError(f"a rule's pattern ran for over {PATTERN_SECONDS:g} s on one value.") from error
        return None if result is None else canonical(to_term(result))

    return compute
