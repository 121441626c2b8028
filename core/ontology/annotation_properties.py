"""Which properties give names, definitions, examples and cross-references, and which mark a term as retired.

Each community has minted its own, so most are known by their local name, without case and punctuation. The codes are
those of IAO and the NCI Thesaurus.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from ..rdf.terms import Term, local_name, text
from ..rdf.vocabulary import DCT, OWL, RDF, RDFS, SCHEMA_ORG, SKOS, Namespace

Use = Literal["label", "exact synonym", "related synonym", "other synonym", "definition", "example", "xref"]
NAMING: tuple[Use, ...] = ("label", "exact synonym", "related synonym", "other synonym")

OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
SKOS_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_TERM_STATUS = Namespace("http://www.w3.org/2003/06/sw-vocab-status/ns#").term_status

# Each property that can mark a term as retired, with a test of its value.
RETIRING: dict[Term, Callable[[Term], bool]] = {
    OWL.deprecated: lambda flag: text(flag).lower() in ("true", "1"),
    RDF.type: lambda kind: kind in (OWL.DeprecatedClass, OWL.DeprecatedProperty),
    RDFS.subClassOf: lambda parent: parent == OBO_IN_OWL.ObsoleteClass,
    RDFS.subPropertyOf: lambda parent: parent == OBO_IN_OWL.ObsoleteProperty,
    _TERM_STATUS: lambda status: text(status).lower() in ("deprecated", "archaic"),
    **{schema.supersededBy: bool for schema in SCHEMA_ORG},
}

# For a query to an outside endpoint, which needs whole IRIs. In order of preference.
COMMON_NAMES = (
    *(SKOS.prefLabel, RDFS.label, *(schema.name for schema in SCHEMA_ORG), "<http://xmlns.com/foaf/0.1/name>"),
    *(SKOS.altLabel, OBO_IN_OWL.hasExactSynonym),
)
COMMON_DEFINITIONS = (
    *(SKOS.definition, OBO.IAO_0000115, RDFS.comment, DCT.description),
    *(schema.description for schema in SCHEMA_ORG),
)

# Within a use, the earlier spelling is preferred.
_SPELLINGS: dict[Use, str] = {
    "label": "preflabel label preferredlabel preferredname preferredterm p108 title name",
    "exact synonym": "altlabel alternativelabel alternativeterm alternativename alternatename synonym synonyms "
    "hassynonym exactsynonym hasexactsynonym fullsyn editorpreferredterm editorpreferredlabel iao0000111 "
    "iao0000118 p90",
    "related synonym": "hiddenlabel relatedsynonym hasrelatedsynonym",
    "other synonym": "broadsynonym hasbroadsynonym narrowsynonym hasnarrowsynonym abbreviation acronym symbol",
    "definition": "definition iao0000115 hasdefinition def p97 elucidation iao0000600 comment description scopenote",
    "example": "example iao0000112 exampleofusage",
    "xref": "hasdbxref dbxref xref exactmatch closematch sameas equivalentclass equivalentproperty hasalternativeid",
}
_USES: dict[str, tuple[Use, int]] = {
    spelling: (use, rank) for use, spellings in _SPELLINGS.items() for rank, spelling in enumerate(spellings.split())
}
_DUBLIN_CORE = "<http://purl.org/dc/"


def use_by_spelling(name: str) -> tuple[Use, int] | None:
    """What a property of this name gives, and its rank among those that give the same."""
    return _USES.get(re.sub(r"[\W_]", "", name).lower())


@lru_cache(maxsize=1 << 14)
def standard_use(predicate: Term) -> tuple[Use, int] | None:
    """The same, by the property's IRI alone. Outside Dublin Core a title is as likely "Dr" as a name."""
    name = local_name(predicate)
    return None if name == "title" and not predicate.startswith(_DUBLIN_CORE) else use_by_spelling(name)


def is_naming(predicate: Term) -> bool:
    """Whether a property gives a label or a synonym that can stand for it."""
    return (found := standard_use(predicate)) is not None and found[0] in NAMING[:3]


def is_defining(predicate: Term) -> bool:
    return (found := standard_use(predicate)) is not None and found[0] == "definition"
