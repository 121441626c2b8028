"""What a file says in words about a term: its names, definitions and cross-references."""

import re
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_blank, is_iri, is_literal, language, local_name, split_words, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SCHEMA_ORG, SKOS, Namespace

Role = Literal["label", "exact synonym", "other synonym", "local name"]
_Use = Literal["label", "exact synonym", "other synonym", "definition", "xref"]

OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
_SKOS_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_STATUS = Namespace("http://www.w3.org/2003/06/sw-vocab-status/ns#").term_status
_SUPERSEDED = tuple(schema.supersededBy for schema in SCHEMA_ORG)

# Annotation properties are known by their local name or label, without case and punctuation, as
# each community has minted its own. The codes are those of IAO and the NCI Thesaurus.
_SPELLINGS: dict[_Use, str] = {
    "label": "label preflabel preferredlabel preferredname preferredterm name title p108",
    "exact synonym": "altlabel alternativelabel alternativeterm alternativename alternatename synonym synonyms "
    "hassynonym exactsynonym hasexactsynonym fullsyn editorpreferredterm editorpreferredlabel iao0000111 "
    "iao0000118 p90",
    "other synonym": "hiddenlabel relatedsynonym hasrelatedsynonym broadsynonym hasbroadsynonym narrowsynonym "
    "hasnarrowsynonym abbreviation acronym symbol",
    "definition": "definition hasdefinition def comment description scopenote elucidation iao0000115 iao0000600 p97",
    "xref": "hasdbxref dbxref xref exactmatch closematch sameas equivalentclass equivalentproperty hasalternativeid",
}
_USES: dict[str, _Use] = {spelling: use for use, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ROLES: tuple[Role, ...] = ("label", "exact synonym", "other synonym", "local name")
_LABELS = (SKOS.prefLabel, RDFS.label)
_ENGLISH_FIRST = {"en": 0, "": 1}
_CODE = re.compile(r"\d{3}|^[A-Za-z]{0,2}[\W_]?\d+$|(?:\d+[A-Za-z]+){3}")


class Name(NamedTuple):
    text: str
    # The primary subtag ("en" for en-GB), or None where the file gives none.
    language: str | None = None
    role: Role = "label"


class Annotations:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._uses: dict[Term, _Use] = {p: use for p in graph.all_predicates() if (use := self._use(p))}

    def of(self, term: Term) -> tuple[tuple[Name, ...], tuple[str, ...], tuple[str, ...]]:
        """Names (the best first), definitions (English first) and cross-references."""
        names, definitions, xrefs = [], [], set()
        for predicate, values in self._graph.about(term).items():
            if (use := self._uses.get(predicate)) is None:
                continue
            if use == "xref":
                xrefs.update(reference for value in values for reference in self._references(predicate, value))
                continue
            for value in values:
                for literal in (value,) if is_literal(value) else self._wording(value):
                    tag = (language(literal) or "").partition("-")[0] if literal[-1] != '"' else ""
                    if not (wording := " ".join(text(literal).split())):
                        continue
                    if use == "definition":
                        definitions.append((_ENGLISH_FIRST.get(tag, 2), predicate == RDFS.comment, wording))
                    else:
                        rank = _ROLES.index(use), _ENGLISH_FIRST.get(tag, 2), predicate not in _LABELS
                        names.append((rank, wording, tag, use))
        ranked = {Name(wording, tag or None, role): None for _, wording, tag, role in sorted(names)}
        local = unquote(local_name(term))
        if local and not (ranked and _CODE.search(local)):
            ranked[Name(local, None, "local name")] = None
        return tuple(ranked), tuple({entry[-1]: None for entry in sorted(definitions)}), tuple(sorted(xrefs))

    def names_of(self, terms: Collection[Term]) -> tuple[str, ...]:
        return tuple(sorted({display_label(term, self.of(term)[0]) for term in terms if is_iri(term)})) if terms else ()

    def _references(self, predicate: Term, value: Term) -> list[str]:
        wording = self._wording(value) if predicate in OBO_IN_OWL else []
        return [text(found) for found in wording or [value] if not is_blank(found)]

    def _wording(self, node: Term) -> list[Term]:
        """Older OBO exports and SKOS-XL keep the text on a node of its own."""
        about = self._graph.about(node)
        return [
            value
            for p in (RDFS.label, _SKOS_XL.literalForm, RDF.value)
            for value in about.get(p, ())
            if is_literal(value)
        ]

    def _use(self, predicate: Term) -> _Use | None:
        labels = map(text, self._graph.objects(predicate, RDFS.label))
        broader = map(local_name, self._graph.objects(predicate, RDFS.subPropertyOf))
        spellings = (re.sub(r"[\W_]", "", name).lower() for name in (local_name(predicate), *labels, *broader))
        return next((_USES[spelling] for spelling in spellings if spelling in _USES), None)


def display_label(term: Term, names: Iterable[Name]) -> str:
    for name in names:
        if name.role == "local name":
            return split_words(name.text) or name.text
        return name.text if " " in name.text else name.text.replace("_", " ")
    return text(term)


def is_deprecated(graph: Graph, term: Term) -> bool:
    about = graph.about(term)
    return (
        any(text(flag).lower() in ("true", "1") for flag in about.get(OWL.deprecated, ()))
        or OBO_IN_OWL.ObsoleteClass in about.get(RDFS.subClassOf, ())
        or any(cls in (OWL.DeprecatedClass, OWL.DeprecatedProperty) for cls in about.get(RDF.type, ()))
        or not about.keys().isdisjoint(_SUPERSEDED)
        or (_STATUS in about and any(text(status).lower() in ("deprecated", "archaic") for status in about[_STATUS]))
    )
