"""One version of an ontology or a profile, read either as shapes or as axioms."""

from dataclasses import replace
from functools import cached_property

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import is_built_in
from ...shapes.from_owl.shacl_writer import to_shacl
from ...shapes.schema import Schema
from ...shapes.wellformed import usable
from ..counterexamples.constraints import ConstraintIndex
from ..counterexamples.prepared import PreparedSchema
from .normal_form import ShapesNormalForm


class SchemaVersion(PreparedSchema):
    def __init__(self, schema: Schema, seed: int, prefixes: Prefixes) -> None:
        super().__init__(schema, seed, prefixes)
        self.form = ShapesNormalForm(self.index, Taxonomy.asserted(self.background))
        self.is_derived = not schema.published
        self.taxonomy = schema.contract.taxonomy if self.is_derived else self.form.taxonomy

    def mentions(self, term: Term) -> bool:
        return is_built_in(term) or term in self._terms

    @cached_property
    def _terms(self) -> set[Term]:
        return {term for triple in self.schema.graph for term in triple if is_iri(term)}

    def under_hierarchy_of(self, other: "SchemaVersion") -> ShapesNormalForm:
        """This ontology's shapes with the other's subclasses, subproperties and individuals spelled out in them.

        They differ from the other's own shapes only where another kind of axiom does.
        """
        theirs = other.schema.contract
        contract = replace(self.schema.contract, taxonomy=theirs.taxonomy, roles=theirs.roles)
        shapes, _ = usable(to_shacl(contract, other.schema.graph, self.prefixes), self.prefixes)
        return ShapesNormalForm(ConstraintIndex(shapes), Taxonomy())
