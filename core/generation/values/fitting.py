"""Whether a term meets the constraints of a Want."""

from ...rdf.literals import compare, language_matches, well_formed
from ...rdf.patterns import trial_match
from ...rdf.terms import Term, datatype, is_iri, is_literal, language, text
from ...rdf.vocabulary import RDFS
from .value_spec import Bound, ValueSpec


def admits(want: ValueSpec, term: Term) -> bool:
    """Whether the term meets every constraint of the Want."""
    if is_literal(term):
        if want.kind == "iri" or want.datatype not in (None, RDFS.Literal, datatype(term)) or not well_formed(term):
            return False
    elif not is_iri(term) or want.kind == "literal" or want.datatype:
        return False
    lexical = text(term)
    return (
        len(lexical) >= want.min_length
        and (want.max_length is None or len(lexical) <= want.max_length)
        and (not want.languages or any(language_matches(language(term), wanted) for wanted in want.languages))
        and _within(term, want.low, 1)
        and _within(term, want.high, -1)
        and matches_patterns(want, lexical)
    )


def matches_patterns(want: ValueSpec, lexical: str) -> bool:
    r"""Under XPath's meaning of ``\w`` and ``\s``, and under the one that other validators give them."""
    return all(
        trial_match(lexical, *pattern, perl_escapes=reading) is not None
        for pattern in want.patterns
        for reading in (False, True)
    )


def _within(term: Term, bound: Bound | None, side: int) -> bool:
    if bound is None:
        return True
    order = compare(term, bound.value)
    return order == side or (order == 0 and bound.inclusive)
