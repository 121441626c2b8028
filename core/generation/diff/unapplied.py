"""The statements that no witness can be built for, because validation does not apply them."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ...ontology import manchester
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank, is_iri, local_name
from ...rdf.vocabulary import OWL, RDF, RDFS, SH
from ...shapes.components import COMPONENTS
from ...shapes.syntax import path_text, shape_name, shapes_in
from ..counterexamples.constraints import reached
from .signatures import Signatures, fingerprint
from .versions import SchemaVersion
from .wording import ChangeWording, code

_SWRL_RULE = "<http://www.w3.org/2003/11/swrl#Imp>"
_RULE_PARTS = ("#body>", "#head>")
_INFERRING = (OWL.propertyChainAxiom, OWL.sameAs, OWL.differentFrom)
_INFERRING_TYPES = (OWL.ReflexiveProperty, OWL.TransitiveProperty, OWL.AllDifferent, OWL.NegativePropertyAssertion)
_INFERRING_TYPES += (_SWRL_RULE,)
# Derived shapes apply these, and published shapes stand in their place.
_DERIVED = (RDFS.domain, RDFS.range, RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf, OWL.hasKey)
_DERIVED += (OWL.disjointWith, OWL.propertyDisjointWith, OWL.disjointUnionOf, OWL.equivalentClass)
_DERIVED_TYPES = (OWL.AllDisjointClasses, OWL.AllDisjointProperties)
_DERIVED_TYPES += tuple(OWL[f"{kind}Property"] for kind in ("Functional", "InverseFunctional", "Symmetric"))
_DERIVED_TYPES += (OWL.AsymmetricProperty, OWL.IrreflexiveProperty)
_SYMMETRIC = (OWL.sameAs, OWL.differentFrom, OWL.equivalentClass, OWL.equivalentProperty, OWL.inverseOf)
_SYMMETRIC += (OWL.disjointWith, OWL.propertyDisjointWith)
_WORDS = (SH.name, SH.description, SH.message, SH.order, SH.group)


class Unapplied(NamedTuple):
    subject: str
    term: Term | None  # the named term that an axiom is about
    predicate: Term | None
    reason: str
    words: str


def unapplied(version: SchemaVersion, signatures: Signatures, with_axioms: bool) -> dict[Hashable, Unapplied]:
    """By a key that is the same for the same statement in another version."""
    found = dict(_axioms(version)) if with_axioms else {}
    return found | dict(_unreadable(version) if version.is_derived else _shapes(version, signatures))


def _axioms(version: SchemaVersion) -> Iterator[tuple[Hashable, Unapplied]]:
    graph, wording = version.schema.graph, ChangeWording(version.prefixes)

    def spelt(node: Term) -> str:
        if members := graph.items(node):
            return f"({' '.join(map(spelt, members))})"
        about = graph.about(node)
        if is_blank(node) and (heads := [*about.get(OWL.members, ()), *about.get(OWL.distinctMembers, ())]):
            return spelt(heads[0])
        return manchester.spell(graph, node, version.prefixes).replace("an incomplete expression", "[...]")

    for s, p, o in _axiom_triples(graph, version.is_derived):
        ends = [fingerprint(graph, s), fingerprint(graph, o, p)]
        if p == RDF.type and o == _SWRL_RULE:
            ends = sorted(fingerprint(graph, part) for _, key, part in graph.triples(s) if key.endswith(_RULE_PARTS))
        s, o = (o, s) if p in _SYMMETRIC and is_blank(s) else (s, o)
        reason = (
            "this decides what a reasoner infers, which is not compared"
            if version.is_derived
            else "the shapes do not use this axiom"
        )
        words = code(f"{'' if is_iri(s) else spelt(s)} {'a' if p == RDF.type else wording.short(p)} {spelt(o)}".strip())
        subject = wording.term(s) if is_iri(s) else "General axioms"
        key = p, *(sorted(ends) if p in _SYMMETRIC else ends)
        yield key, Unapplied(subject, s if is_iri(s) else None, p, reason, words)


def _axiom_triples(graph: Graph, is_derived: bool) -> Iterator[Triple]:
    for predicate in _INFERRING if is_derived else (*_INFERRING, *_DERIVED):
        yield from ((s, predicate, o) for s, o in graph.pairs(predicate) if is_iri(s) or predicate != OWL.inverseOf)
    for kind in _INFERRING_TYPES if is_derived else (*_INFERRING_TYPES, *_DERIVED_TYPES):
        yield from ((s, RDF.type, kind) for s in graph.subjects(RDF.type, kind))
    # A definition also says what is enough to be in its class, which asks nothing of data.
    for s, o in graph.pairs(RDFS.subClassOf):
        if (is_blank(s) and is_iri(o)) or (not is_derived and is_blank(o)):
            yield s, RDFS.subClassOf, o
    if is_derived:
        pairs = graph.pairs(OWL.equivalentClass)
        yield from ((s, OWL.equivalentClass, o) for s, o in pairs if is_blank(s) != is_blank(o))


def _unreadable(version: SchemaVersion) -> Iterator[tuple[Hashable, Unapplied]]:
    for entry in version.schema.contract.ignored:
        axiom, _, why = entry.rpartition(": ")
        if not why.startswith("what follows from that"):  # those are among the axioms above
            key = tuple(sorted(re.findall(r"[^\s(),]+", entry)))
            yield (
                key,
                Unapplied("General axioms", None, None, f"no shape can be derived from it: {code(why)}", code(axiom)),
            )


def _shapes(version: SchemaVersion, signatures: Signatures) -> Iterator[tuple[Hashable, Unapplied]]:
    written, index = version.schema.shapes, version.index
    shapes = index.shapes

    def name(shape: Term) -> str:
        return code(shape_name(written, shape, version.prefixes))

    for part in version.schema.validator.left_out:
        path = shapes.value(part.shape, SH.path)
        lost = [
            (p, fingerprint(written, o, p))
            for _, p, o in written.triples(part.shape)
            if p not in _WORDS and _is_left_out(part.shape, p, shapes, part.reason)
        ]
        key = path and path_text(shapes, path), frozenset(lost)
        yield (
            key,
            Unapplied(name(part.shape), None, None, code(part.reason), "a part that validation leaves out"),
        )
    for shape, rule in shapes.pairs(SH.rule):
        said = [(p, fingerprint(shapes, o, p)) for _, p, o in shapes.triples(rule) if p in SH and p != SH.prefixes]
        key = frozenset(map(version.form.target_key, index.targets.of(shape))), frozenset(said)
        yield key, Unapplied(name(shape), None, SH.rule, "what a rule infers is not compared", "a rule")
    # A class with a constraint has no target unless it is also declared to be a shape.
    declared = set(shapes_in(written))
    for parameter in COMPONENTS:
        for node, value in written.pairs(parameter):
            if is_iri(node) and node not in declared:
                words = code(f"{version.prefixes.shorten(parameter)} {version.prefixes.shorten(value)}")
                words = code(version.prefixes.shorten(parameter)) if is_blank(value) else words
                key = node, parameter, fingerprint(written, value, parameter)
                yield key, Unapplied(name(node), None, parameter, "it is no shape, and no target reaches it", words)
    live = {shape for shape, _ in reached(shapes, index.targets.shapes)}
    for shape in shapes_in(shapes):
        if shape not in live and not index.users(shape) and index.is_active(shape):
            node = version.form.of_shape(shape)
            if node.by_path or node.of_values:
                yield (
                    signatures.group(node),
                    Unapplied(name(shape), None, None, "no target reaches it", "its constraints"),
                )


def _is_left_out(shape: Term, predicate: Term, usable: Graph, reason: str) -> bool:
    """An unknown term stays in the usable graph, and the reason starts with it."""
    is_named = re.split("[:#/]", reason.partition(" ")[0].rstrip(">"))[-1] == local_name(predicate)
    return is_named or (predicate in SH and not usable.objects(shape, predicate))
