"""Reading OBO into RDF, by the mapping to OWL in the OBO Flat File Format 1.4, section 5.

A clause that the mapping has no rule for, or whose value does not fit its rule, becomes an annotation with its text.
"""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import urljoin

from ..errors import InputError
from . import obo_tags as tags
from .document import Dataset
from .obo_graph import Annotation, OboGraph, is_url, oboinowl
from .obo_syntax import Clause, Stanza, Xref, is_quoted, quoted_text, read_stanzas, unquoted, xref
from .obo_tags import OBO, OBO_IN_OWL
from .quads import ABSOLUTE, legal_iri
from .read_owl import read_owl
from .terms import Term, iri, is_iri, literal
from .vocabulary import OWL, RDF, RDFS, XSD

_TRUE = literal("true", XSD.boolean)
_OPERATORS = {"intersection_of": OWL.intersectionOf, "union_of": OWL.unionOf}


def read_obo(text: str, name: str, base: str, scope: str) -> Dataset:
    header, *stanzas = read_stanzas(text, name)
    stanzas = _merged(stanzas, name)
    reader = _Reader(header, stanzas, scope)
    reader.header(header, base)
    for stanza in stanzas:
        reader.stanza(stanza)
    for number, clause in enumerate(c for c in header.clauses if c.tag == "owl-axioms" and c.value):
        try:
            axioms = read_owl(clause.text, "ofn", name, base, f"{scope}x{number}_")
        except InputError as error:
            raise InputError(f"its owl-axioms clause: {error.cause}", name, clause.line) from error
        reader.graph.triples |= {q[:3]: None for q in axioms.quads if is_iri(q[0]) or q[2] != OWL.Ontology}
    prefixes = dict(sorted((tags.PREFIXES | reader.graph.idspaces).items()))
    return Dataset(tuple((*triple, None) for triple in reader.graph.triples), prefixes)


def _merged(stanzas: Sequence[Stanza], name: str) -> list[Stanza]:
    """Stanzas with one identifier describe one thing."""
    merged: dict[tuple[str, str], Stanza] = {}
    for stanza in (stanza for stanza in stanzas if stanza.clauses):
        if len(identifiers := set(stanza.texts("id"))) != 1:
            cause = f"not valid OBO format: a stanza needs one id, and this one has {len(identifiers)}."
            raise InputError(cause, name, stanza.line)
        known = merged.setdefault((stanza.kind, identifiers.pop()), Stanza(stanza.kind, stanza.line))
        known.clauses += (clause._replace(tag=tags.RENAMED.get(clause.tag, clause.tag)) for clause in stanza.clauses)
    return [*merged.values()]


class _Reader:
    def __init__(self, header: Stanza, stanzas: Sequence[Stanza], scope: str) -> None:
        self.graph = graph = OboGraph(header, stanzas, scope)
        self._namespaces = header.texts("default-namespace")[:1]
        self._class_level: set[Term] = set()
        for stanza in (stanza for stanza in stanzas if stanza.kind == "Typedef"):
            prop, kind = graph.term(stanza.texts("id")[0]), OWL.ObjectProperty
            if "true" in stanza.texts("is_metadata_tag"):
                kind = OWL.AnnotationProperty
            elif any(graph.term(name) in XSD for name in stanza.texts("range")):
                kind = OWL.DatatypeProperty
            graph.declare(prop, kind)
            if "true" in stanza.texts("is_class_level"):
                self._class_level.add(prop)

    def header(self, header: Stanza, base: str) -> None:
        graph, name = self.graph, self.graph.ontology
        if name:
            ontology = graph.declare(iri(legal_iri(name if is_url(name) else f"{OBO}{name}.owl")), OWL.Ontology)
        else:
            ontology = graph.node(OWL.Ontology)
        for clause in header.clauses:
            tag, words = tags.RENAMED.get(clause.tag, clause.tag), [*map(unquoted, clause.words)]
            if tag == "import" and words:
                graph.add((ontology, OWL.imports, _imported(clause.text, base)), self._qualifiers(clause.qualifiers))
            elif tag == "data-version" and words and name and not is_url(name):
                version = clause.text if is_url(clause.text) else f"{OBO}{name}/{clause.text}/{name}.owl"
                graph.add((ontology, OWL.versionIRI, iri(legal_iri(version))), self._qualifiers(clause.qualifiers))
            elif tag in ("subsetdef", "synonymtypedef") and len(words) > 1 and is_quoted(clause.words[1]):
                self._header_definition(clause, words)
            elif tag not in ("ontology", "owl-axioms"):
                self._annotation(ontology, clause)

    def _header_definition(self, clause: Clause, words: list[str]) -> None:
        graph, is_subset = self.graph, clause.tag == "subsetdef"
        prop = graph.declare(graph.term(words[0]), OWL.AnnotationProperty)
        parent = OBO_IN_OWL.SubsetProperty if is_subset else OBO_IN_OWL.SynonymTypeProperty
        graph.declare(parent, OWL.AnnotationProperty)
        graph.add((prop, RDFS.subPropertyOf, parent), self._qualifiers(clause.qualifiers))
        graph.annotate(prop, RDFS.comment if is_subset else RDFS.label, literal(words[1]))
        for scope in words[2:]:
            graph.annotate(prop, OBO_IN_OWL.hasScope, tags.SYNONYMS.get(scope) or literal(scope))

    def stanza(self, stanza: Stanza) -> None:
        graph, identifier = self.graph, stanza.texts("id")[0]
        subject = graph.term(identifier)
        if stanza.kind in tags.KINDS:
            graph.declare(subject, tags.KINDS[stanza.kind])
        else:
            graph.annotate(subject, OBO_IN_OWL.stanza, literal(stanza.kind))
        if stanza.kind == "Typedef" and identifier in graph.shorthands:
            graph.annotate(subject, OBO_IN_OWL.shorthand, literal(identifier))
        for namespace in () if stanza.texts("namespace") else self._namespaces:
            graph.annotate(subject, OBO_IN_OWL.hasOBONamespace, literal(namespace))
        operands: dict[str, list[Clause]] = {}
        for clause in stanza.clauses:
            if stanza.kind == "Term" and clause.tag in _OPERATORS and clause.value:
                operands.setdefault(clause.tag, []).append(clause)
            elif not self._axiom(stanza.kind, subject, clause):
                self._annotation(subject, clause)
            if clause.tag == "alt_id" and clause.value and stanza.kind in tags.KINDS:
                self._alternative(graph.term(clause.text), subject, tags.KINDS[stanza.kind])
        for tag, clauses in operands.items():
            members = [self._expression(clause) for clause in {c[:3]: c for c in clauses}.values()]
            annotations = [annotation for clause in clauses for annotation in self._remarks(clause)]
            graph.add((subject, OWL.equivalentClass, graph.combined(_OPERATORS[tag], members)), annotations)

    def _alternative(self, merged: Term, subject: Term, kind: Term) -> None:
        """An alternative identifier is that of a term which was merged into this one."""
        if merged != subject:
            self.graph.declare(merged, self.graph.kind(subject) or kind)
            for prop, value in (
                (OWL.deprecated, _TRUE),
                (OBO.IAO_0100001, subject),
                (OBO.IAO_0000231, OBO.IAO_0000227),
            ):
                self.graph.annotate(merged, prop, value)

    def _axiom(self, kind: str, subject: Term, clause: Clause) -> bool:
        """Add what a clause says in logic, and tell whether that is all that it says."""
        graph, tag = self.graph, clause.tag
        if tag in tags.CHARACTERISTICS and kind == "Typedef" and clause.value == "true":
            graph.add((subject, RDF.type, tags.CHARACTERISTICS[tag]), self._qualifiers(clause.qualifiers))
            return True
        if (kind, tag) in tags.LINKS and (words := clause.words):
            predicate, named = tags.LINKS[kind, tag]
            if named == OWL.ObjectProperty:
                named = graph.kind(subject) or named
            value = graph.declare(graph.term(unquoted(words[0])), named)
            graph.add((self._in_context(subject, clause), predicate, value), self._remarks(clause))
            return len(words) == 1
        if tag == "relationship" and len(words := clause.words) > 1:
            prop, value = (graph.term(unquoted(word)) for word in words[:2])
            if kind == "Instance" and graph.kind(prop) != OWL.AnnotationProperty:
                graph.declare(prop, OWL.ObjectProperty)
                graph.add((subject, prop, graph.declare(value, OWL.NamedIndividual)), self._remarks(clause))
            elif kind == "Term" and graph.kind(prop) != OWL.AnnotationProperty:
                axiom = (self._in_context(subject, clause), RDFS.subClassOf, self._expression(clause))
                graph.add(axiom, self._remarks(clause))
            elif graph.kind(prop) == OWL.AnnotationProperty:
                graph.annotate(subject, prop, value, self._qualifiers(clause.qualifiers))
            else:
                return False
            return len(words) == 2
        if kind == "Typedef" and tag in ("transitive_over", "holds_over_chain", "equivalent_to_chain"):
            links = [graph.declare(graph.term(unquoted(word)), OWL.ObjectProperty) for word in clause.words]
            chain = [subject, *links] if tag == "transitive_over" else links
            if len(chain) > 1:
                graph.add((subject, OWL.propertyChainAxiom, graph.rdf_list(chain)), self._remarks(clause))
            # OWL cannot say that the property implies the chain.
            return len(chain) > 1 and tag != "equivalent_to_chain"
        return False

    def _expression(self, clause: Clause) -> Term:
        """A class, or a relation and a class with the qualifiers of section 5.3."""
        graph, given = self.graph, dict(clause.qualifiers)
        terms = [graph.term(unquoted(word)) for word in clause.words[:2]]
        filler = graph.declare(terms[-1], OWL.Class)
        if len(terms) == 1:
            return filler
        prop = graph.declare(terms[0], OWL.ObjectProperty)

        def restriction(*pairs: tuple[Term, Term]) -> Term:
            return graph.node(OWL.Restriction, (OWL.onProperty, prop), *pairs)

        parts = [
            restriction((predicate, literal(given[key], XSD.nonNegativeInteger)), (OWL.onClass, filler))
            for key, predicate in tags.CARDINALITIES.items()
            if _is_count(given.get(key, ""))
        ]
        if given.get("all_only") == "true":
            parts.append(restriction((OWL.allValuesFrom, filler)))
        if not parts and prop in self._class_level:
            parts.append(restriction((OWL.hasValue, filler)))
        elif not parts or given.get("all_some") == "true":
            parts.append(restriction((OWL.someValuesFrom, filler)))
        return graph.combined(OWL.intersectionOf, parts)

    def _in_context(self, subject: Term, clause: Clause) -> Term:
        """The subject, or those of its instances that the qualifiers of a general class inclusion pick out."""
        given = dict(clause.qualifiers)
        if "gci_relation" not in given or "gci_filler" not in given:
            return subject
        graph = self.graph
        prop = graph.declare(graph.term(given["gci_relation"]), OWL.ObjectProperty)
        filler = graph.declare(graph.term(given["gci_filler"]), OWL.Class)
        context = graph.node(OWL.Restriction, (OWL.onProperty, prop), (OWL.someValuesFrom, filler))
        return graph.combined(OWL.intersectionOf, [subject, context])

    def _annotation(self, subject: Term, clause: Clause) -> None:
        graph, tag, xrefs = self.graph, clause.tag, []
        prop, value = tags.ANNOTATIONS.get(tag) or oboinowl(tag), literal(clause.text)
        annotations = self._qualifiers(clause.qualifiers)
        if tag in tags.QUOTED or re.fullmatch(r"(?:(?:exact|broad|narrow|related)_)?synonym", tag):
            text, words, xrefs = quoted_text(clause.value)
            value = literal(text)
            if tag not in tags.QUOTED:
                scope = words.pop(0) if words and words[0].upper() in tags.SYNONYMS else tag.partition("_")[0]
                prop = tags.SYNONYMS.get(scope.upper(), OBO_IN_OWL.hasRelatedSynonym)
                annotations += ((OBO_IN_OWL.hasSynonymType, graph.term(word)) for word in words)
            elif words:
                annotations.append((RDFS.comment, literal(" ".join(words))))
            annotations += ((OBO_IN_OWL.hasDbXref, literal(xref.id)) for xref in xrefs)
        elif tag == "xref":
            found = xref(clause.value)
            value, annotations = literal(found.id), annotations + self._about(found)
        elif tag == "property_value" and len(words := clause.words) > 1:
            prop, value = graph.term(unquoted(words[0])), self._value(words[1:])
        elif tag in tags.NAMING_A_TERM and len(clause.words) == 1:
            value = graph.term(clause.text)
        elif clause.value in ("true", "false") and (tag.startswith("is_") or tag == "builtin"):
            value = literal(clause.value, XSD.boolean)
        axiom = graph.annotate(subject, prop, value, annotations)
        for found in xrefs:
            if axiom and (about := self._about(found)):
                graph.add((axiom, OBO_IN_OWL.hasDbXref, literal(found.id)), about, OWL.Annotation)

    def _value(self, words: list[str]) -> Term:
        if len(words) > 1 and ":" in words[-1] and not is_quoted(words[-1]):
            return literal(" ".join(map(unquoted, words[:-1])), self.graph.term(unquoted(words[-1])))
        if len(words) > 1 or is_quoted(words[0]):
            return literal(" ".join(map(unquoted, words)))
        return self.graph.term(unquoted(words[0]))

    def _about(self, found: Xref) -> list[Annotation]:
        described = [] if found.description is None else [(RDFS.label, literal(found.description))]
        return described + self._qualifiers(found.qualifiers)

    def _remarks(self, clause: Clause) -> list[Annotation]:
        """The qualifiers of a logical clause, but for those that have become part of its axiom."""
        given = dict(clause.qualifiers)
        used = {"gci_relation", "gci_filler"} if {"gci_relation", "gci_filler"} <= given.keys() else set()
        used |= {key for key in tags.CARDINALITIES if _is_count(given.get(key, "")) and len(clause.words) > 1}
        return self._qualifiers(pair for pair in clause.qualifiers if pair[0] not in used)

    def _qualifiers(self, pairs: Iterable[tuple[str, str]]) -> list[Annotation]:
        return [
            (self.graph.term(key) if ":" in key else tags.ANNOTATIONS.get(key) or oboinowl(key), literal(value))
            for key, value in pairs
        ]


def _is_count(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _imported(written: str, base: str) -> Term:
    """An import names an address, a file beside this one, or an ontology of the OBO Foundry."""
    reference = legal_iri(written)
    if ABSOLUTE.match(reference):
        return iri(reference)
    if "." in reference:
        return iri(urljoin(base, re.sub(r"[\[\]]", lambda bracket: f"%{ord(bracket[0]):X}", reference)))
    return OBO[f"{reference}.owl"]
