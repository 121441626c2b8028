"""Change the values that no recipe steers, so that they agree with those that it does."""

from ...rdf.literals import parse
from ...rdf.terms import Term, datatype, literal, text
from ...rdf.vocabulary import XSD
from ..recipes import drawing
from ..recipes.model import After, PropertyRecipe
from ..values import ValueSpec
from ..values.phrases import slug
from .unique_values import split

_LESS = (literal("-10", XSD.integer), literal("-1", XSD.integer))
_EARLIER = (literal("-P30D", XSD.duration), literal("-P1D", XSD.duration))


def beside(value: Term, other: Term, is_greater: bool, spec: ValueSpec | None, draw: int) -> Term | None:
    """A value of the same datatype that lies a little above or below another."""
    point = parse(other)
    gaps = None if is_greater else _LESS if point and point.space == "number" else _EARLIER
    return drawing.after(PropertyRecipe(source=After(property="", by=gaps), datatype=datatype(value)), spec)(
        other, draw
    )


def renamed(value: Term, old: Term, new: Term) -> Term:
    """With the new text wherever it had the old one. An address has the first and the last word of a name."""
    opening, lexical, closing = split(value)
    before, after = split(old)[1], split(new)[1]
    if " " in lexical or lexical == before:
        swaps = [(before, after)] if lexical == before or len(before) > 3 else []
    else:
        words = [text(term).split() or [""] for term in (old, new)]
        swaps = [(slug(words[0][at]), slug(words[1][at])) for at in (-1, 0) if len(words[0]) > 1]
    for was, now in swaps:
        lexical = lexical.replace(was, now) if was and now and closing[1:2] != "^" else lexical
    return opening + lexical + closing
