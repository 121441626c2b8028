"""Shows that large data is consistent by a model that is built from it, at a small part of the tableau's cost."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from ...rdf.graph import Graph
from ...rdf.relation import Relation
from ...rdf.terms import Term, Triple
from ...rdf.triple_table import TripleTable
from ...rdf.vocabulary import OWL, RDF, is_built_in
from .interpretation import NoModelError
from .model_builder import BulkAssertions, build_model
from .modules import module
from .reading import ANNOTATIONS, read_axioms
from .verdict import SWRL

_ANY_INDIVIDUAL = (OWL.NamedIndividual, OWL.Thing)
_MOST_NODES, _SMALL_PART = 1000, 0.25


class ModelAttempt(NamedTuple):
    has_model: bool
    # With a model: none, or if an axiom could not be read, a few that get the same verdict as all of the data.
    # Without: those around the nodes at which an axiom failed, if they are a small part of the data.
    triples: Sequence[Triple] = ()


def attempt_model(ontology: Iterable[Triple], data: TripleTable, seconds: float) -> ModelAttempt:
    """Try to build a model of an ontology and its data, and say what the tableau has still to look at."""
    deadline = time.monotonic() + seconds

    def tick() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    graph = Graph(ontology)
    single, types, links = _divided(graph, data)
    # Triples of one kind are all read the same way, so one stands for the rest.
    kinds = {(nodes[0], RDF.type, cls): nodes for cls, nodes in types.items()}
    columns = {(column.starts[0], p, column.ends[0]): column for p, column in links}
    sample = [*single, *kinds, *columns]
    graph.update(sample)
    axioms = module(read_axioms(graph))
    members = [(a.parts[1], set(kinds[a.triple])) for a in axioms if a.kind == "type" and a.triple in kinds]
    linked = defaultdict(list)
    for axiom in axioms:
        if axiom.kind == "link" and axiom.triple in columns:
            linked[axiom.triple[1]].append(columns[axiom.triple])
    facts = BulkAssertions(members, {prop: Relation.union(parts) for prop, parts in linked.items()})
    try:
        build_model([a for a in axioms if a.kind != "link" or a.triple not in columns], facts, tick)
    except NoModelError as error:
        return ModelAttempt(False, _around(set(sorted(error.nodes)[:_MOST_NODES]), data, set(sample)))
    except TimeoutError:  # also that of a pattern, which the tableau reports
        return ModelAttempt(False)
    return ModelAttempt(True, sample if any(axiom.kind == "unread" for axiom in axioms) else ())


def _around(nodes: Set[Term], data: TripleTable, sample: Set[Triple]) -> Sequence[Triple]:
    """The sample, the links to these nodes, and all that is said of them and of their neighbours."""
    if not nodes:
        return ()
    near = {end for s, _, o in data.rows if s in nodes or o in nodes for end in (s, o)}
    found = [triple for triple in data.rows if triple[0] in near or triple in sample]
    return found if len(found) < len(data.rows) * _SMALL_PART else ()


def _is_vocabulary(term: Term) -> bool:
    return is_built_in(term) or term in SWRL


def _divided(
    ontology: Graph, data: TripleTable
) -> tuple[list[Triple], dict[Term, list[Term]], list[tuple[Term, Relation]]]:
    """The triples that have to be read singly; the other members of each class; and the other links.

    A triple is read singly if it uses OWL's vocabulary, or if its subject is declared as a class, a property or the
    like. A property's links to literals are apart from those to individuals.
    """
    typing = data.relation(RDF.type)
    kinds = {cls for cls in typing.values | ontology.relation(RDF.type).values if _is_vocabulary(cls)}
    kinds.difference_update(_ANY_INDIVIDUAL)
    declared = {*typing.having(kinds), *(node for kind in kinds for node in ontology.subjects(RDF.type, kind))}
    # A facet of a datatype is a blank node in a list, and has no declaration.
    declared |= {node for node in data.relation(RDF.first).values if node[0] == "_"}
    single, types, links = [], defaultdict(list), []
    for p in data.all_predicates():
        column = data.relation(p)
        if p in (RDF.type, *ANNOTATIONS) or not _is_vocabulary(p):
            column, apart = _without(column, declared)
        else:
            column, apart = Relation(), column
        single += ((s, p, o) for s, o in apart.pairs())
        if p == RDF.type:
            for node, cls in column.pairs():
                types[cls].append(node)
        elif p not in ANNOTATIONS:
            literals = {value for value in column.values if value[0] == '"'}
            parts = (column,) if len(literals) in (0, len(column.values)) else _without(column.inverse, literals)
            links += ((p, part if part is column else part.inverse) for part in parts if part)
    return single, types, links


def _without(links: Relation, nodes: Set[Term]) -> tuple[Relation, Relation]:
    """The pairs that do not start at one of the nodes, and those that do."""
    if links.nodes.isdisjoint(nodes):
        return links, Relation()
    rest = Relation.of(pair for pair in links.pairs() if pair[0] not in nodes)
    return rest, Relation.of(pair for pair in links.pairs() if pair[0] in nodes)
