"""The labels to write as comments beside IRIs that do not say what they stand for."""

import re

from ..ontology import Ontology
from ..rdf.terms import Term, local_name
from ..text.tokens import compact, tokenise

_CODE_LIKE = re.compile(r"\d|^.{0,3}$")


def opaque_label(ontology: Ontology, language: str, term: Term) -> str:
    """The label of a term whose local name is a code, as those of OBO and Wikidata are, and "" for any other."""
    name = local_name(term)
    if not _CODE_LIKE.search(name):
        return ""
    label = ontology.label(term, language)
    labels = [one.text for one in ontology.annotations(term, ("label",))]
    spelt_out = any(all(word in compact(name) for word in tokenise(one)) for one in labels)
    return "" if spelt_out else label
