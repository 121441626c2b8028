"""Spells each value one way, for shapes that are derived from an ontology: OWL compares values, and SHACL terms."""

from collections.abc import Hashable
from itertools import chain
from operator import itemgetter

from ..rdf.graph import Graph
from ..rdf.literals import owl_value
from ..rdf.terms import Term, is_literal
from ..rdf.triple_table import TripleTable
from ..rdf.vocabulary import OWL, RDF


def with_one_spelling(data: TripleTable, ontology: Graph) -> TripleTable:
    """The data with each value spelt as the ontology spells it, or else as the data first does."""
    constants = (constant for link in (OWL.hasValue, RDF.first) for _, constant in ontology.pairs(link))
    spellings: dict[Hashable, Term] = {}
    respelt = {
        term: spelling
        for term in filter(is_literal, dict.fromkeys(chain(constants, map(itemgetter(2), data.rows))))
        if (spelling := spellings.setdefault(owl_value(term), term)) != term
    }
    if not respelt:
        return data
    return TripleTable([(*row[:2], respelt[row[2]]) if row[2] in respelt else row for row in data.rows])
