"""Read an ontology into the entities that are matched, with their names, parents, domains and ranges."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ..errors import InputError
from ..ontology import Ontology
from ..ontology.annotation_properties import OBO_IN_OWL
from ..ontology.annotations import Annotation
from ..ontology.declarations import Kind, is_own_term, term_kinds
from ..ontology.model import UNIONS, UPWARD
from ..rdf.document import Loaded
from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, is_blank, is_iri, local_name
from ..rdf.traversal import grouped, reachable
from ..rdf.vocabulary import OWL, RDF, RDFS, SKOS
from ..text.tokens import split_identifier

Pair = tuple[Term, Term]  # a term of the source, and one of the target
Role = Literal["label", "exact synonym", "other synonym", "broad synonym", "narrow synonym", "local name"]

_NOT_ENTITIES = (OWL.AnnotationProperty, RDFS.Datatype, SKOS.ConceptScheme)
_NOT_MATCHED = tuple(f"<{namespace}" for namespace in (SKOS, OBO_IN_OWL))
_PART_OF = re.compile(r"^bfo 0000050$|^(?!has |not )(?:\w+ )*(?<!not )part ?of$|^ispartof$")
_ROLES: dict[str, Role] = {"label": "label", "exact synonym": "exact synonym"}
_CODE = re.compile(r"\d{3}|^[A-Za-z]{0,2}[\W_]?\d+$|(?:\d+[A-Za-z]+){3}")


class Name(NamedTuple):
    text: str
    # The primary subtag ("en" for en-GB), or None where the file gives none.
    language: str | None = None
    role: Role = "label"


@dataclass(frozen=True, slots=True)
class Entity:
    """Something that can be matched. ``parents`` and ``wholes`` name entities of the same ontology."""

    iri: Term
    kind: Kind
    label: str
    names: tuple[Name, ...] = ()
    definitions: tuple[str, ...] = ()
    # Identifiers and addresses, as plain text.
    xrefs: tuple[str, ...] = ()
    parents: tuple[Term, ...] = ()
    wholes: tuple[Term, ...] = ()
    domains: tuple[Term, ...] = ()
    # Classes or datatypes.
    ranges: tuple[Term, ...] = ()
    # The names of a class's individuals.
    instances: tuple[str, ...] = ()
    # A term of another vocabulary, which the file mentions but does not describe.
    borrowed: bool = False
    # The language of the first definition, or None where the file gives none.
    defined_in: str | None = None
    # Whether its domains and ranges are only examples of use, as those of schema.org are.
    open_ended: bool = False


@dataclass(frozen=True, eq=False)
class EntitySet:
    """Look-ups are cached, so change an ontology with ``dataclasses.replace`` and never in place."""

    name: str
    entities: dict[Term, Entity]
    part_of: Term | None = None
    # The members of each group are pairwise disjoint.
    disjoint: tuple[tuple[Term, ...], ...] = ()
    # The (narrower, broader) links that no entity's parents give: equivalences, unions, imported classes.
    links: tuple[tuple[Term, Term], ...] = ()
    # For terms that are not entities, such as imported classes.
    labels: dict[Term, str] = field(default_factory=dict)
    # Only where individuals are matched too, which is a step of its own.
    individuals: dict[Term, Entity] = field(default_factory=dict)

    @cached_property
    def with_individuals(self) -> Mapping[Term, Entity]:
        return self.individuals | self.entities if self.individuals else self.entities

    def label(self, iri: Term) -> str:
        entity = self.with_individuals.get(iri)
        return entity.label if entity else self.labels.get(iri) or local_name(iri)

    def parents(self, iri: Term) -> tuple[Term, ...]:
        entity = self.entities.get(iri)
        return entity.parents if entity else ()

    def children(self, iri: Term) -> Sequence[Term]:
        return self._children.get(iri, ())

    def ancestors(self, iri: Term) -> frozenset[Term]:
        """Everything above an entity, without itself, even on a cycle."""
        return frozenset(reachable([iri], self.parents)[1:])

    def equivalents(self, iri: Term) -> Sequence[Term]:
        """The terms that the ontology states to be equivalent to one, directly or through each other."""
        return reachable([iri], self._equivalents.__getitem__)[1:] if iri in self._equivalents else ()

    @cached_property
    def _equivalents(self) -> dict[Term, list[Term]]:
        links = set(self.links)
        return grouped((one, other) for one, other in self.links if (other, one) in links)

    @cached_property
    def subsumptions(self) -> list[tuple[Term, Term]]:
        """Every (narrower, broader) link."""
        return [*((iri, parent) for iri, entity in self.entities.items() for parent in entity.parents), *self.links]

    @cached_property
    def _children(self) -> dict[Term, list[Term]]:
        return grouped((parent, iri) for iri, entity in self.entities.items() for parent in entity.parents)


def label_in_either(source: EntitySet, target: EntitySet, term: Term) -> str:
    """The label that the source gives a term, or else the target."""
    return (source if term in source.entities or term in source.labels else target).label(term)


def read_ontology(loaded: Loaded) -> EntitySet:
    """The roots' own entities, or those of the imports if the roots have none.

    Raises InputError if there is nothing to match.
    """
    name = ", ".join(root.name for root in loaded.roots)
    graph = loaded.roots[0].graph if len(loaded.documents) == 1 else loaded.merged()
    model = Ontology(graph)
    kinds = _kinds(model)
    aliases = _aliases(graph)
    current = [term for term in kinds if not model.is_retired(term)]
    matchable = set([term for term in current if term not in aliases and _is_own(term, loaded)] or current)
    if not matchable:
        missing = "".join(f" The import {lost.iri} could not be read: {lost.reason}" for lost in loaded.missing)
        raise InputError(
            "there is nothing to match: it has no classes, properties or SKOS concepts that are not deprecated. "
            f"Give an ontology or a thesaurus, not shapes alone. For instance data, add --instances.{missing}",
            name,
        )

    part_properties = [p for p in _restricted_properties(graph) if _means_part_of(p, model)]
    told = {term: model.broader(term) for term in kinds}
    above = {term: [node for node in nodes if node in kinds] for term, nodes in told.items()}

    def nearest(terms: list[Term], of: Term) -> tuple[Term, ...]:
        if not matchable.issuperset(terms):
            terms = reachable(terms, lambda term: () if term in matchable else above.get(term, ()))
        return tuple({term: None for term in terms if term in matchable and term != of})

    entities, borrowed = {}, _borrowed(graph, matchable)
    for term in sorted(matchable):
        kind = kinds[term]
        wholes = [w for node in told[term] for w in _wholes(model, node, part_properties)]
        wholes += [w for p in part_properties for w in graph.objects(term, p)]
        is_property, definitions = kind.endswith("property"), model.annotations(term, ("definition",))
        entities[term] = Entity(
            term,
            kind,
            _label(model, term),
            _names(model, term),
            tuple(dict.fromkeys(definition.text for definition in definitions)),
            tuple(model.cross_references(term)),
            nearest(above[term], term),
            tuple(whole for whole in dict.fromkeys(wholes) if whole in matchable and whole != term),
            _named(model, model.domains(term)) if is_property else (),
            _named(model, model.ranges(term)) if is_property else (),
            tuple(sorted({_label(model, member) for member in graph.subjects(RDF.type, term) if is_iri(member)})),
            term in borrowed,
            definitions[0].language or None if definitions else None,
            is_property and graph.about(term).keys().isdisjoint((RDFS.domain, RDFS.range)),
        )

    links = [(a, b) for a, parents in above.items() for b in parents if a not in matchable or b not in matchable]
    links += [(a, b) for a, b in _implied_links(graph) if a in kinds and b in kinds and a != b]
    labels = {term: _label(model, term) for term in kinds if term not in matchable}
    part_of = part_properties[0] if part_properties else None
    return EntitySet(name, entities, part_of, tuple(_disjoint(model, told)), tuple(dict.fromkeys(links)), labels)


def _names(model: Ontology, term: Term) -> tuple[Name, ...]:
    """The best first. The local name counts unless it is a code and the term has others."""
    names = [Name(one.text, one.language or None, _role(one)) for one in model.names(term)]
    if (local := unquote(local_name(term))) and not (names and _CODE.search(local)):
        names.append(Name(local, None, "local name"))
    return tuple(dict.fromkeys(names))


def _role(name: Annotation) -> Role:
    if name.use in _ROLES:
        return _ROLES[name.use]
    scope = local_name(name.fact[1]).lower()
    return "broad synonym" if "broad" in scope else "narrow synonym" if "narrow" in scope else "other synonym"


def _label(model: Ontology, term: Term) -> str:
    name = model.display_name(term)
    return name if " " in name else name.replace("_", " ")


def _kinds(model: Ontology) -> dict[Term, Kind]:
    graph = model.graph
    kinds = term_kinds(graph)
    others = {term for cls in _NOT_ENTITIES for term in graph.subjects(RDF.type, cls)}
    kinds |= dict(_undeclared(model, kinds))
    return {t: kind for t, kind in kinds.items() if t not in others and not t.startswith(_NOT_MATCHED)}


def _undeclared(model: Ontology, declared: Collection[Term]) -> Iterator[tuple[Term, Kind]]:
    """Terms that the file defines and gives no type, as profiles do with those that they reuse. Case tells the kind."""
    graph = model.graph
    defining = sorted(p for p in graph.all_predicates() if model.use_of(p) == "definition") if declared else ()
    for term in {term: None for p in defining for term, _ in graph.pairs(p) if term not in declared}:
        is_other = RDF.type in graph.about(term) or term in model.text_nodes or graph.subjects(RDFS.isDefinedBy, term)
        if is_own_term(term) and not is_other and (name := local_name(term)).isalpha():
            yield term, "property" if name[0].islower() else "class"


def _aliases(graph: Graph) -> set[Term]:
    """Terms of other vocabularies that the file only names as equivalents. They are cross-references."""
    return {
        other
        for predicate in (OWL.equivalentClass, OWL.equivalentProperty)
        for term, other in graph.pairs(predicate)
        if is_iri(term) and is_iri(other) and set(graph.about(other)) <= {RDF.type}
        if _namespace(term) != _namespace(other)
    }


def _borrowed(graph: Graph, terms: set[Term]) -> set[Term]:
    bare = {term for term in terms if graph.about(term).keys() <= {RDF.type}}
    described = {*map(_namespace, terms - bare)} if bare else ()
    return {term for term in bare if _namespace(term) not in described} if described else set()


def _namespace(term: Term) -> str:
    return term.removesuffix(f"{local_name(term)}>")


def _is_own(term: Term, loaded: Loaded) -> bool:
    """A bare declaration of an imported term, which editors write for each one used, does not make it one's own."""
    if not loaded.imports:
        return True
    graphs = [root.graph for root in loaded.roots]
    if any(document.graph.about(term) for document in loaded.imports):
        return any(p != RDF.type for graph in graphs for p in graph.about(term))
    return any(graph.about(term) or graph.subjects(p, term) for graph in graphs for p in (*UPWARD, SKOS.narrower))


def _restricted_properties(graph: Graph) -> list[Term]:
    """The properties that could say what a class or concept is part of, the most used first."""
    uses = Counter(p for _, p in graph.pairs(OWL.onProperty))
    known = {*uses, *graph.subjects(RDF.type, OWL.ObjectProperty), *graph.all_predicates()}
    return sorted(filter(is_iri, known), key=lambda p: (-uses[p], p))


def _means_part_of(term: Term, model: Ontology) -> bool:
    spellings = [local_name(term), *(name.text for name in model.annotations(term, ["label"]))]
    return any(_PART_OF.search(split_identifier(spelling).lower()) for spelling in spellings)


def _wholes(model: Ontology, node: Term, part_properties: Sequence[Term]) -> list[Term]:
    found = model.restrictions_at(node) if is_blank(node) else ()
    return [has.filler for has in found if has.kind == "some" and has.step in map(Step, part_properties)]


def _named(model: Ontology, ends: list[Term]) -> tuple[Term, ...]:
    return tuple(node for node in model.union_members(ends) if is_iri(node) and node != OWL.Thing)


def _implied_links(graph: Graph) -> Iterator[tuple[Term, Term]]:
    for predicate in (OWL.equivalentClass, OWL.equivalentProperty):
        for a, b in graph.pairs(predicate):
            yield from ((a, b), (b, a))
    for operator in UNIONS:
        for union, head in graph.pairs(operator):
            same = (union, *graph.subjects(OWL.equivalentClass, union), *graph.objects(union, OWL.equivalentClass))
            broader = (*same, *(graph.objects(union, RDFS.subClassOf) if is_blank(union) else ()))
            yield from ((member, whole) for member in graph.items(head) for whole in broader)


def _disjoint(model: Ontology, told: dict[Term, list[Term]]) -> Iterator[tuple[Term, ...]]:
    stated = [group.members for group in (*model.disjoint_classes, *model.complements, *model.disjoint_properties)]
    negated = dict(model.graph.pairs(OWL.complementOf))
    stated += [[term, negated[node]] for term, nodes in told.items() for node in nodes if node in negated]
    groups: list[Sequence[Term]] = []
    for members in stated:
        # What is disjoint with a union is disjoint with each of its members.
        groups += product(*(model.union_members([one]) for one in members)) if len(members) == 2 else [members]
    named = (tuple(sorted({term for term in group if term in told})) for group in groups)
    return iter(dict.fromkeys(group for group in named if len(group) > 1))
