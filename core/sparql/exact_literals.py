"""Keeps pyoxigraph from rewriting literals.

Its store turns ``"01"^^xsd:int`` into ``"1"^^xsd:integer``. A literal that it would change is therefore sealed: given
a datatype that means nothing to it. Queries are rewritten to open the seal wherever they need the value.

>>> sealed(['"01"^^<http://www.w3.org/2001/XMLSchema#int>', '"1"^^<http://www.w3.org/2001/XMLSchema#integer>']).values()
dict_values(['"01"^^<urn:owlsmith:sealed:http://www.w3.org/2001/XMLSchema#int>'])
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import pyoxigraph as ox

from ..rdf.literals import INTEGER_LIMITS
from ..rdf.terms import Term, datatype, is_literal
from ..rdf.vocabulary import XSD, Namespace

SEAL = Namespace("urn:owlsmith:sealed:")
# The functions that rewritten queries call and the engine supplies.
OWN = Namespace("urn:owlsmith:function:")
# pyoxigraph's decimals have 18 places, and its integers 64 bits, which a few million of 13 digits can fill.
_LONG = re.compile(r'"\s*[+-]?(?:[0-9]{13}|[0-9]*\.[0-9]{19})')


def is_long_number(term: Term) -> bool:
    """Whether pyoxigraph may be unable to hold a literal's value, or to add it to others."""
    return bool(_LONG.match(term)) and (datatype(term) == XSD.decimal or datatype(term) in INTEGER_LIMITS)


def sealed(terms: Iterable[Term]) -> dict[Term, Term]:
    """Those among the terms that need a seal, each with its sealed form. pyoxigraph itself is asked which do."""
    typed = {term for term in terms if is_literal(term) and term[-1] == ">"}
    tried = [term for term in typed if datatype(term) in XSD]
    trial = ox.Store()
    lines = "".join(f"<a:{number}> <a:p> {term} .\n" for number, term in enumerate(tried))
    trial.extend(ox.parse(lines, ox.RdfFormat.N_TRIPLES, lenient=True))
    kept = {str(quad.object) for quad in trial}
    changed = [term for term in tried if term not in kept] + [term for term in typed if datatype(term) in SEAL]
    return {term: term.removesuffix(datatype(term)) + SEAL[datatype(term)[1:-1]] for term in changed}


@lru_cache(maxsize=1 << 16)
def seal(term: Term) -> Term:
    return sealed([term]).get(term, term)


def unseal(term: Term) -> Term:
    if not is_literal(term) or (kind := datatype(term)) not in SEAL:
        return term
    return term.removesuffix(kind) + kind.replace(str(SEAL), "", 1)
