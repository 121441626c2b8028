"""An axiom in words, close to the Manchester syntax that Protégé shows."""

from typing import Any

from ...rdf.graph import Graph
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, local_name, words
from ...rdf.vocabulary import OWL, RDF
from ..manchester import spell, spell_body
from .axioms import Axiom
from .expressions import DEFINING
from .verdict import SWRL

_LISTS = {OWL.propertyChainAxiom: " o ", OWL.hasKey: ", ", OWL.disjointUnionOf: ", "}
_MOST_MEMBERS = 12


def in_words(axiom: Axiom, graph: Graph, prefixes: Prefixes) -> str:
    s, p, o = axiom.triple

    def name(node: Term) -> str:
        return spell(graph, node, prefixes)

    def listed(heads: list[Term], separator: str) -> str:
        members = [name(member) for head in heads for member in graph.items(head)]
        return separator.join(members if len(members) <= _MOST_MEMBERS else [*members[:_MOST_MEMBERS], "..."])

    if axiom.kind == "link" or p in (OWL.sameAs, OWL.differentFrom):
        return " ".join(map(prefixes.shorten, axiom.triple))
    if axiom.kind == "type":
        return f"{prefixes.shorten(s)} a {name(o)}"
    if axiom.kind == "no link":
        source, role, target = axiom.parts
        return f"not ({prefixes.shorten(source)} {_role(role, prefixes)} {prefixes.shorten(target)})"
    if axiom.kind == "rule":
        body, head = ([graph.value(s, part) or RDF.nil] for part in (SWRL.body, SWRL.head))
        sides = (" ^ ".join(_atom(a, graph, prefixes) for a in graph.items(side[0])) for side in (body, head))
        return "rule " + " -> ".join(side or empty for side, empty in zip(sides, ("true", "false"), strict=True))
    if p == RDF.type and (heads := [*graph.objects(s, OWL.members), *graph.objects(s, OWL.distinctMembers)]):
        return f"{words(o)}: {listed(heads, ', ')}"
    if p == RDF.type:
        return f"{prefixes.shorten(s)} a {prefixes.shorten(o)}"
    if p in DEFINING:
        return f"{name(s)} equivalentClass {spell_body(graph, s, prefixes)}"
    return f"{name(s)} {local_name(p)} {listed([o], _LISTS[p]) if p in _LISTS else name(o)}"


def _role(role: Any, prefixes: Prefixes) -> str:
    return prefixes.shorten(role) if isinstance(role, str) else f"inverse {prefixes.shorten(role[1])}"


def _atom(node: Term, graph: Graph, prefixes: Prefixes) -> str:
    predicates = (SWRL.classPredicate, SWRL.propertyPredicate, SWRL.dataRange)
    named = [spell(graph, term, prefixes, 1) for p in predicates for term in graph.objects(node, p)]
    named += map(local_name, graph.objects(node, SWRL.builtin))
    named.append("sameAs" if (node, RDF.type, SWRL.SameIndividualAtom) in graph else "differentFrom")
    arguments = [term for p in (SWRL.argument1, SWRL.argument2) for term in graph.objects(node, p)]
    arguments += [term for head in graph.objects(node, SWRL.arguments) for term in graph.items(head)]
    spelt = (f"?{local_name(a)}" if (a, RDF.type, SWRL.Variable) in graph else prefixes.shorten(a) for a in arguments)
    return f"{named[0]}({', '.join(spelt)})"
