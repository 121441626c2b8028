"""Values that meet a Want."""

import random
from collections.abc import Iterator

from ...rdf.terms import Term, iri, literal
from ...rdf.vocabulary import RDF
from .admission import admits
from .wants import Want


def witnesses(want: Want, rng: random.Random) -> Iterator[Term]:
    tag = want.languages[0] if want.languages else "en" if want.datatype == RDF.langString else None
    for n in rng.sample(range(1, 29), 28):
        day = f"2024-03-{n:02}"
        forms = (f"value {n}", str(n), str(-n), day, f"{day}T10:00:00Z", f"P{n}D", "true", "false")
        terms = (*(literal(form, want.datatype, tag) for form in forms), iri(f"https://example.org/{n}"))
        yield from [term for term in terms if admits(want, term)][:1]
