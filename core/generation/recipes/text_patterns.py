"""Check the regular expression of a `pattern`, and draw texts from it."""

import random
import re
from re import _parser  # pyright: ignore[reportAttributeAccessIssue]

from ...rdf.patterns import PatternError, to_python, trial_match
from ...rdf.term_syntax import canonical
from ...rdf.terms import iri
from ..values.regexes import sample

MOST_LENGTH = 5_000  # of a pattern, and of the shortest text that it matches
MOST_GROUPS = 6  # inside each other
_TRIALS = 20


def pattern_texts(regex: str) -> list[str]:
    """A few texts that match, always the same."""
    rng = random.Random(0)
    drawn = (sample((regex, ""), rng) for _ in range(_TRIALS))
    return [text for text in drawn if trial_match(text, f"^(?:{regex})$", "") is not None]


def pattern_problem(regex: str, is_iri: bool) -> str | None:
    """Why texts cannot be drawn from it, as words that follow "the pattern"."""
    if len(regex) > MOST_LENGTH:
        return f"is longer than the limit of {MOST_LENGTH:,} characters"
    depth = 0
    for token in re.findall(r"\\.|\[(?:\\.|[^]\\])*\]|[()]", regex):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth > MOST_GROUPS:
            return f"has groups nested deeper than the limit of {MOST_GROUPS}"
    try:
        shortest = _parser.parse(to_python(regex, perl_escapes=True)).getwidth()[0]
        if max([shortest, *map(int, re.findall(r"\{(\d{1,30})[,}]", regex))]) > MOST_LENGTH:
            return f"makes texts longer than the limit of {MOST_LENGTH:,} characters"
        texts = pattern_texts(regex)
    except (PatternError, re.error, OverflowError) as error:
        return f"is not a regular expression ({error})"
    if len(texts) < _TRIALS // 2:
        return "is one that texts cannot be drawn from. Write it without lookarounds"
    if is_iri and (wrong := next((text for text in texts if not canonical(iri(text))), None)) is not None:
        return f"must give IRIs, and gives {wrong[:60]!r}"
    return None
