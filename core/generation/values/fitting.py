"""Whether a term meets the constraints of a spec."""

from ...rdf.literals import compare, language_matches, well_formed
from ...rdf.patterns import trial_match
from ...rdf.terms import Term, datatype, is_iri, is_literal, language, text
from ...rdf.vocabulary import RDFS
from ...shapes.model import Limit
from .value_spec import ValueSpec


def admits(spec: ValueSpec, term: Term) -> bool:
    """Whether the term meets every constraint of the spec."""
    if is_literal(term):
        if spec.kind == "iri" or spec.datatype not in (None, RDFS.Literal, datatype(term)) or not well_formed(term):
            return False
    elif not is_iri(term) or spec.kind == "literal" or spec.datatype:
        return False
    lexical = text(term)
    return (
        len(lexical) >= spec.min_length
        and (spec.max_length is None or len(lexical) <= spec.max_length)
        and (not spec.languages or any(language_matches(language(term), wanted) for wanted in spec.languages))
        and _within(term, spec.low, 1)
        and _within(term, spec.high, -1)
        and matches_patterns(spec, lexical)
    )


def matches_patterns(spec: ValueSpec, lexical: str) -> bool:
    r"""Under XPath's meaning of ``\w`` and ``\s``, and under the one that other validators give them."""
    return all(
        trial_match(lexical, *pattern, perl_escapes=reading) is not None
        for pattern in spec.patterns
        for reading in (False, True)
    )


def _within(term: Term, bound: Limit | None, side: int) -> bool:
    if bound is None:
        return True
    order = compare(term, bound.value)
    return order == side or (order == 0 and bound.inclusive)
