"""Read the SPARQL expressions of `when` and `expression`."""

import re
from collections.abc import Collection

from ...errors import InputError
from ...rdf.patterns import PatternError, compile_pattern
from ...rdf.terms import Term, local_name
from ...sparql.expression_parser import ExpressionReader
from ...sparql.functions import is_cast
from ...sparql.scanner import tokenise, unquoted
from .document import Written, suggestion
from .model import RecipeExpression
from .names import RecipeNames, written_iri

MOST_LENGTH = 2_000
MOST_BRACKETS = 20
_REFUSED = {
    **dict.fromkeys(("RAND", "NOW", "UUID", "STRUUID", "BNODE"), "would give other data in each run"),
    **dict.fromkeys(("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT", "EXISTS"), "reads other nodes"),
}


class _OneExpression(ExpressionReader):
    def group(self) -> str:
        raise self.tokens.error("an expression has no graph pattern.")


def variable_name(predicate: Term) -> str:
    """The local name, with an underscore for what a variable cannot hold."""
    return re.sub(r"\W", "_", local_name(predicate))


def read_expression(written: Written, names: RecipeNames, own: Collection[Term]) -> RecipeExpression:
    """`own` are the properties that the node can have, which are what its variables may name."""
    text = written.text("a SPARQL expression, in quotes").strip()
    try:
        variables = _variables(text, names)
    except InputError as error:
        raise written.error(f"the expression cannot be used: {error.cause}") from error
    known: dict[str, list[Term]] = {}
    for predicate in dict.fromkeys(own):
        known.setdefault(variable_name(predicate), []).append(predicate)
    for name in variables:
        if name not in known:
            hint = suggestion(name, {other.casefold(): f"?{other}" for other in known})
            raise written.error(f"?{name} is no property of this class.{hint or ' List it under properties.'}")
        if len(known[name]) > 1:
            raise written.error(f"?{name} could be {' or '.join(map(names.prefixes.shorten, known[name]))}.")
    return RecipeExpression(text=text, variables={name: known[name][0] for name in variables})


def _variables(text: str, names: RecipeNames) -> list[str]:
    if len(text) > MOST_LENGTH:
        raise InputError(f"it is longer than the limit of {MOST_LENGTH:,} characters.")
    tokens = list(tokenise(text))
    calls: list[list] = []  # for each open bracket, the function and how many arguments came before
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.kind == "word" and token.key in _REFUSED:
            raise InputError(f"{token.key} {_REFUSED[token.key]}.")
        if token.text == "(":
            called = before and before.kind in ("iri", "name") and written_iri(before.text, names.prefixes)
            if before and called and not is_cast(called):
                raise InputError(f"{before.text} is not one of SPARQL's functions.")
            calls.append([before and before.key, 0])
            if len(calls) > MOST_BRACKETS:
                raise InputError(f"its brackets are nested deeper than the limit of {MOST_BRACKETS}.")
        elif calls and token.text == ")":
            calls.pop()
        elif calls and token.text == ",":
            calls[-1][1] += 1
        elif calls and token.kind == "string" and calls[-1] in (["REGEX", 1], ["REPLACE", 1]):
            try:
                compile_pattern(unquoted(token.text))
            except PatternError as error:
                raise InputError(f"{token.text} is not a regular expression ({error}).") from error
    reader = _OneExpression(text, names.prefixes.namespaces, local=True)
    reader.expression()
    if reader.tokens.next.kind != "end":
        raise reader.tokens.expected("an operator or the end")
    return list(reader.variables)
