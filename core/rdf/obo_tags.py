"""The OWL and oboInOwl terms that OBO tags stand for (OBO Flat File Format 1.4, section 5)."""

from .vocabulary import OWL, RDF, RDFS, XSD, Namespace

OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

# Prefixes that an identifier may use without an idspace clause.
PREDECLARED = {"owl": str(OWL), "rdf": str(RDF), "rdfs": str(RDFS), "xsd": str(XSD)}
PREFIXES = PREDECLARED | {"dc": "http://purl.org/dc/elements/1.1/", "obo": str(OBO), "oboInOwl": str(OBO_IN_OWL)}

# The tags of formats 1.0 and 1.2 that have another name in 1.4.
RENAMED = {
    "xref_analog": "xref",
    "xref_unk": "xref",
    "xref_unknown": "xref",
    "use_term": "consider",
    "version": "data-version",
    "typeref": "import",
}

# Any other tag that says nothing logical is a property of its own name in oboInOwl.
ANNOTATIONS = {
    "alt_id": OBO_IN_OWL.hasAlternativeId,
    "comment": RDFS.comment,
    "def": OBO.IAO_0000115,
    "expand_assertion_to": OBO.IAO_0000425,
    "expand_expression_to": OBO.IAO_0000424,
    "format-version": OBO_IN_OWL.hasOBOFormatVersion,
    "is_anti_symmetric": OBO.IAO_0000427,
    "is_obsolete": OWL.deprecated,
    "name": RDFS.label,
    "namespace": OBO_IN_OWL.hasOBONamespace,
    "remark": RDFS.comment,
    "replaced_by": OBO.IAO_0100001,
    "subset": OBO_IN_OWL.inSubset,
    "xref": OBO_IN_OWL.hasDbXref,
}
SYNONYMS = {scope.upper(): OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Exact", "Broad", "Narrow", "Related")}
QUOTED = ("def", "expand_assertion_to", "expand_expression_to")
NAMING_A_TERM = ("consider", "replaced_by", "subset")

CHARACTERISTICS = {
    "is_asymmetric": OWL.AsymmetricProperty,
    "is_functional": OWL.FunctionalProperty,
    "is_inverse_functional": OWL.InverseFunctionalProperty,
    "is_reflexive": OWL.ReflexiveProperty,
    "is_symmetric": OWL.SymmetricProperty,
    "is_transitive": OWL.TransitiveProperty,
}

# For a tag whose value is one identifier: the predicate, and what kind of thing the identifier names.
LINKS = {
    ("Term", "is_a"): (RDFS.subClassOf, OWL.Class),
    ("Term", "equivalent_to"): (OWL.equivalentClass, OWL.Class),
    ("Term", "disjoint_from"): (OWL.disjointWith, OWL.Class),
    ("Typedef", "is_a"): (RDFS.subPropertyOf, OWL.ObjectProperty),
    ("Typedef", "equivalent_to"): (OWL.equivalentProperty, OWL.ObjectProperty),
    ("Typedef", "disjoint_from"): (OWL.propertyDisjointWith, OWL.ObjectProperty),
    ("Typedef", "inverse_of"): (OWL.inverseOf, OWL.ObjectProperty),
    ("Typedef", "domain"): (RDFS.domain, OWL.Class),
    ("Typedef", "range"): (RDFS.range, OWL.Class),
    ("Instance", "instance_of"): (RDF.type, OWL.Class),
}
KINDS = {"Term": OWL.Class, "Typedef": OWL.ObjectProperty, "Instance": OWL.NamedIndividual}

CARDINALITIES = {
    "cardinality": OWL.qualifiedCardinality,
    "minCardinality": OWL.minQualifiedCardinality,
    "maxCardinality": OWL.maxQualifiedCardinality,
}

LABELS = {
    OBO.IAO_0000115: "definition",
    OBO.IAO_0100001: "term replaced by",
    OBO_IN_OWL.consider: "consider",
    OBO_IN_OWL.created_by: "created by",
    OBO_IN_OWL.creation_date: "creation date",
    OBO_IN_OWL.hasAlternativeId: "has_alternative_id",
    OBO_IN_OWL.hasDbXref: "database_cross_reference",
    OBO_IN_OWL.hasOBOFormatVersion: "has_obo_format_version",
    OBO_IN_OWL.hasOBONamespace: "has_obo_namespace",
    OBO_IN_OWL.hasSynonymType: "has_synonym_type",
    OBO_IN_OWL.id: "id",
    OBO_IN_OWL.inSubset: "in_subset",
    OBO_IN_OWL.shorthand: "shorthand",
} | {synonym: f"has_{scope.lower()}_synonym" for scope, synonym in SYNONYMS.items()}
