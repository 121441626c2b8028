"""Subclass, subproperty, membership and disjointness statements that one version has and the other does not imply.

Such a statement is no constraint, but it changes which nodes many constraints apply to, and which meet them.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from ...ontology.class_hierarchy import EVERYTHING
from ...rdf.paths import Step
from ...rdf.terms import Term, is_iri
from ...rdf.traversal import grouped
from ...rdf.vocabulary import RDF, is_built_in
from .versions import SchemaVersion


class HierarchyLink(NamedTuple):
    kind: Literal["subclass", "instance"]
    lowers: list[Term]
    upper: Term
    gained: list[Term]  # the classes that the lower term is in only because of it


class PropertyLink(NamedTuple):
    lower: Step
    upper: Step


def class_links(version: SchemaVersion, other: SchemaVersion) -> Iterator[HierarchyLink]:
    for cls, parents in sorted(version.taxonomy.parents.items()):
        known = other.taxonomy.ancestors(cls)
        for parent in parents:
            if parent not in known and parent not in EVERYTHING:
                gained = [above for above in version.taxonomy.ancestors(parent) if above not in known]
                yield HierarchyLink("subclass", [cls], parent, gained)


def memberships(version: SchemaVersion, other: SchemaVersion) -> Iterator[HierarchyLink]:
    """One for each class, and for whether the other version has heard of the individuals."""

    def classes(individual: Term) -> set[Term]:
        stated = other.schema.graph.objects(individual, RDF.type)
        return {above for cls in stated for above in other.taxonomy.ancestors(cls)}

    typed = sorted(pair for pair in version.schema.graph.pairs(RDF.type) if all(map(is_iri, pair)))
    lost = ((cls, one) for one, cls in typed if not is_built_in(cls) and cls not in classes(one))
    for (cls, _), individuals in grouped(((cls, other.mentions(one)), one) for cls, one in lost).items():
        known = classes(individuals[0])
        gained = [above for above in version.taxonomy.ancestors(cls) if above not in known]
        yield HierarchyLink("instance", individuals, cls, gained)


def property_links(version: SchemaVersion, other: SchemaVersion) -> Iterator[PropertyLink]:
    """Those of subproperties, equivalent and inverse properties, and symmetry. None follows from the others."""
    roles, theirs = version.schema.contract.roles, other.schema.contract.roles
    properties = sorted({term for triple in version.schema.graph for term in triple[::2] if is_iri(term)})
    for lower in map(Step, properties):
        known = {*theirs.implied(lower)}
        for upper in roles.implied(lower):
            if upper not in known and not upper.told:
                # What comes with a link between other properties is reported there.
                if not any(upper in roles.implied(one) for one in known - {lower} if lower not in roles.implied(one)):
                    yield PropertyLink(lower, upper)
                known.update(roles.implied(upper))


def disjoint_pairs(version: SchemaVersion, other: SchemaVersion) -> Iterator[tuple[str, list[tuple[Term, Term]]]]:
    """Each axiom with the pairs of classes that it keeps apart, and that the other version knows and does not."""
    groups = grouped((cls, group) for group in other.schema.contract.disjoint for cls in group.classes)
    above = other.taxonomy.ancestors

    def are_disjoint(one: Term, second: Term) -> bool:
        rivals = (rival for cls in above(one) for g in groups.get(cls, ()) for rival in g.classes if rival != cls)
        return any(rival in above(second) for rival in rivals)

    for group in version.schema.contract.disjoint:
        known = filter(other.mentions, group.classes)
        if pairs := [pair for pair in combinations(known, 2) if not are_disjoint(*pair)]:
            yield group.origin, pairs
