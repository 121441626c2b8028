"""The structure of some data as a recipe sees it: groups of nodes with the same types, and the values of each group."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.graph import Graph
from ...rdf.terms import Term, is_iri, local_name
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, RDFS, is_built_in
from .constraints import Types
from .model import CountRange, GroupKey

_EXACT_COUNTS = 10
_BAND = 1.3  # how much wider each band of counts is than the one before


@dataclass
class ObservedGroup:
    types: Types
    nodes: list[Term]
    values: dict[Term, dict[Term, list[Term]]] = field(default_factory=dict)  # by property, for the nodes that have it


def observe(data: Graph, nodes: Iterable[Term], taxonomy: Taxonomy) -> dict[GroupKey, ObservedGroup]:
    """Group these nodes, the largest group first. Those with no type are grouped by the property that leads to them."""
    nodes = sorted(nodes)
    untyped = {node for node in nodes if not any(map(is_iri, data.objects(node, RDF.type)))}
    leading = {o: p for p, o in sorted(((p, o) for _, p, o in data if o in untyped), reverse=True)}

    def kind(node: Term) -> tuple[Types, str]:
        if node in untyped:
            return (RDFS.Resource,), f"{local_name(leading[node])} value" if node in leading else "untyped"
        types = filter(is_iri, data.objects(node, RDF.type))
        return tuple(sorted(types, key=lambda cls: (is_built_in(cls), -len(taxonomy.ancestors(cls)), cls))), ""

    kinds = grouped((kind(node), node) for node in nodes)
    groups: dict[GroupKey, ObservedGroup] = {}
    for (types, name), members in sorted(kinds.items(), key=lambda entry: (-len(entry[1]), entry[0])):
        cls = next(iter(types))
        is_taken = cls in groups or (len(types) > 1 and (types[:1], "") in kinds)
        key = name or (" and ".join(map(local_name, types[:3])) if is_taken else cls)
        group = groups[unused(key, groups)] = ObservedGroup(types, members)
        for node in members:
            for predicate, values in data.about(node).items():
                if predicate != RDF.type:
                    group.values.setdefault(predicate, {})[node] = sorted(values)
        group.values = dict(sorted(group.values.items()))
    return groups


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is taken."""
    numbered = (f"{name} {number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(other for other in numbered if other not in taken)


def group_keys(groups: Mapping[GroupKey, ObservedGroup]) -> dict[Term, GroupKey]:
    return {node: key for key, group in groups.items() for node in group.nodes}


def fan_out(sizes: Iterable[int]) -> tuple[CountRange, ...]:
    """How many values the nodes have: each number with its weight, or narrow bands if there are many.

    >>> [tuple(band) for band in fan_out([1, 1, 3])]
    [(1, 1, 2), (3, 3, 1)]
    """
    counted = sorted(Counter(sizes).items())
    if len(counted) <= _EXACT_COUNTS:
        return tuple(CountRange(size, size, weight) for size, weight in counted)
    bands = grouped((int(math.log(size, _BAND)), (size, weight)) for size, weight in counted).values()
    return tuple(CountRange(band[0][0], band[-1][0], sum(weight for _, weight in band)) for band in bands)


def share(part: int, whole: int) -> float | None:
    """As `presence`: None for all."""
    return None if part >= whole else float(f"{part / whole:.3g}")
