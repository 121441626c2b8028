"""Spells an axiom for a justification. Its class expressions are spelt by ``manchester``."""

from ...rdf.graph import Graph
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, local_name, text, words
from ...rdf.vocabulary import OWL, RDF
from ...text.english import counted
from ..manchester import spell, spell_body
from .axioms import Axiom, Expression
from .expressions import DEFINING
from .unnamed_values import ValueDemand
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
        source, _, target = map(str, axiom.parts)
        role = name(graph.value(s, OWL.assertionProperty) or "")
        return f"not ({prefixes.shorten(source)} {role} {prefixes.shorten(target)})"
    if axiom.kind == "rule":
        return rule_in_words(graph, s, prefixes)
    if p == RDF.type and (heads := [*graph.objects(s, OWL.members), *graph.objects(s, OWL.distinctMembers)]):
        return f"{words(o)}: {listed(heads, ', ')}"
    if p == RDF.type:
        return f"{prefixes.shorten(s)} a {prefixes.shorten(o)}"
    if p in DEFINING:
        return f"{name(s)} equivalentClass {spell_body(graph, s, prefixes)}"
    return f"{name(s)} {local_name(p)} {listed([o], _LISTS[p]) if p in _LISTS else name(o)}"


def rule_in_words(graph: Graph, rule: Term, prefixes: Prefixes) -> str:
    lists = (graph.items(graph.value(rule, part) or RDF.nil) for part in (SWRL.body, SWRL.head))
    body, head = (" ^ ".join(_atom(atom, graph, prefixes) for atom in atoms) for atoms in lists)
    return f"rule {body or 'true'} -> {head or 'false'}"


def demand_in_words(demand: ValueDemand, prefixes: Prefixes) -> str:
    """The question whether some data values exist."""

    def spelt(data_range: Expression) -> str:
        facets = ", ".join(f"{local_name(facet)} {text(limit)}" for facet, limit in data_range[2])
        return prefixes.shorten(data_range[1]) + (f"[{facets}]" if facets else "")

    ranges = [*map(spelt, demand.inside), *(f"not {spelt(each)}" for each in demand.outside)]
    ranges += (f"not {prefixes.shorten(value)}" for value in demand.excluded[:_MOST_MEMBERS])
    return f"whether {' and '.join(ranges)} has {counted(demand.amount, 'value')}"


def _atom(node: Term, graph: Graph, prefixes: Prefixes) -> str:
    predicates = (SWRL.classPredicate, SWRL.propertyPredicate, SWRL.dataRange)
    named = [spell(graph, term, prefixes, 1) for p in predicates for term in graph.objects(node, p)]
    named += map(local_name, graph.objects(node, SWRL.builtin))
    named.append("sameAs" if (node, RDF.type, SWRL.SameIndividualAtom) in graph else "differentFrom")
    arguments = [term for p in (SWRL.argument1, SWRL.argument2) for term in graph.objects(node, p)]
    arguments += [term for head in graph.objects(node, SWRL.arguments) for term in graph.items(head)]
    spelt = (f"?{local_name(a)}" if (a, RDF.type, SWRL.Variable) in graph else prefixes.shorten(a) for a in arguments)
    return f"{named[0]}({', '.join(spelt)})"
