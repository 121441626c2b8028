"""The pairs of classes that the input gives for a property: by restrictions, domains and ranges, or examples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Literal, NamedTuple

from ...ontology.class_hierarchy import EVERYTHING
from ...rdf.graph import Graph
from ...rdf.literals import is_datatype
from ...rdf.paths import Repeat, Step, single_steps
from ...rdf.terms import Term, is_iri, is_literal
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL, RDF, is_built_in
from ...shapes.model import Property, Shape, conjuncts
from .range_heuristics import RangeHeuristics
from .word_associations import Associations

Source = Literal[
    "requirement",
    "restriction",
    "restriction of the target",
    "example",
    "domain and range",
    "superproperty",
    "words",  # of the property's name or definition
    "guess",  # too little for an optional link, and better than nothing for one that has to be made
]
_OWN: Source = "domain and range"
_MOST_NESTING = 3
_MOST_PAIRS = 400  # of one property's domains and ranges


class DeclaredLink(NamedTuple):
    owner: Term
    target: Term  # a class, or one of the input's individuals
    source: Source
    origin: str = ""  # the axiom or shape


class DeclaredLinks:
    def __init__(self, heuristics: RangeHeuristics, associations: Associations) -> None:
        self.heuristics, self.associations = heuristics, associations
        self.contract, self.hints, self.taxonomy = heuristics.contract, heuristics.hints, heuristics.taxonomy
        self.properties = self.hints.properties
        # For each step: the class that has it, a class or individual that it leads to if one is given, and the source.
        self._restricted: dict[Step, list[tuple[Term, Term | None, Source, str]]] = defaultdict(list)
        for cls, shapes in self.contract.by_class.items():
            for prop in _properties(shapes):
                self._read_restriction(cls, prop)
        self._shown: dict[Step, dict[tuple[Term, Term], None]] = defaultdict(dict)
        self.attributes: dict[Term, dict[Step, None]] = defaultdict(dict)  # that examples of each class have
        self._read_examples(self.hints.graph)
        self._read_examples(self.hints.examples)
        self.by_owner = cache(self._by_owner)
        self.domains = cache(self._domains)
        self.restricted_to = cache(self._restricted_to)
        self.same_steps = cache(self._same_steps)
        self.narrowed = cache(self._narrowed)

    def _read_restriction(self, cls: Term, prop: Property) -> None:
        if prop.most == 0:
            return
        allowed = _classes(prop.each) if prop.each else []
        found = [(target, bool(prop.floor)) for target in allowed or [None]]
        counted = [(target, q.least > 0) for q in prop.qualified if q.most != 0 for target in _classes(q.shape)]
        counted += [(value, True) for value in prop.has_values if is_iri(value)]
        for step in single_steps(prop.path.path if isinstance(prop.path, Repeat) else prop.path):
            for target, required in (*counted, *(found if allowed or not counted else ())):
                source = "requirement" if required else "restriction"
                self._restricted[step._replace(told=False)].append((cls, target, source, prop.origin))

    def _read_examples(self, data: Graph) -> None:
        known, hints = self.associations.classes, self.hints

        # What the input says of itself and of its authors is no example of how to use it.
        headers = list(data.subjects(RDF.type, OWL.Ontology))
        metadata = {*headers, *(o for header in headers for _, _, o in data.triples(header))}

        def types(node: Term) -> list[Term]:
            stated = {*data.objects(node, RDF.type), *hints.graph.objects(node, RDF.type)}
            return [] if node in known or node in metadata else self.taxonomy.narrowest(sorted(stated & known.keys()))

        chosen: dict[Term, dict[tuple[Term, Term], None]] = defaultdict(dict)
        for predicate in sorted(p for p in data.all_predicates() if not is_built_in(p)):
            if not hints.ontology.use_of(predicate):
                described = {s for s, o in data.pairs(predicate) if is_literal(o)}
                for cls in sorted({cls for s in described for cls in types(s)}):
                    self.attributes[cls][Step(predicate)] = None
            for s, o in sorted(pair for pair in data.pairs(predicate) if not is_literal(pair[1])):
                self._shown[Step(predicate)] |= dict.fromkeys(product(types(s), types(o)))
                if o not in known and hints.is_individual(o):
                    chosen[predicate] |= dict.fromkeys((cls, o) for cls in types(s) if self.taxonomy.parents.get(cls))
        # Which individual an example leads to matters only where that can be seen to vary with the class.
        for predicate, pairs in chosen.items():
            if len({cls for cls, _ in pairs}) > 2:
                self._shown[Step(predicate)] |= pairs

    def steps_between(self, cls: Term, target: Term) -> Sequence[Step]:
        """The steps that a restriction, or a domain and range, gives for exactly this pair."""
        return self._between.get((cls, target), ())

    @cached_property
    def _between(self) -> dict[tuple[Term, Term | None], list[Step]]:
        ontology = self.hints.ontology
        found = [((cls, target), step) for step, uses in self._restricted.items() for cls, target, *_ in uses]
        for predicate in sorted(ontology.properties):
            domains, ranges = (ontology.union_members(said(predicate)) for said in (ontology.domains, ontology.ranges))
            found += ((pair, Step(predicate)) for pair in product(domains, ranges))
        return grouped(found)

    def _same_steps(self, step: Step) -> list[Step]:
        """The step, with its equivalents and the reverse of its inverses."""
        implied = self.properties.implied
        return [other for other in implied(step) if not other.told and step in implied(other)]

    def _stated_domains(self, steps: Iterable[Step]) -> list[Term]:
        ontology, found = self.hints.ontology, []
        for step in steps:
            found += ontology.union_members((ontology.ranges if step.inverse else ontology.domains)(step.predicate))
            if not self.contract.from_owl:
                found += [cls for shape in self.contract.by_step.get(step, ()) for cls in _classes(shape)]
                props = _properties(self.contract.by_step.get(step.reversed(), ()))
                found += [cls for p in props if p.path == step.reversed() and p.each for cls in _classes(p.each)]
        named = {cls for cls in found if is_iri(cls) and not is_datatype(cls)}
        return sorted(named - EVERYTHING - self.hints.datatypes.keys())

    def _domains(self, step: Step) -> tuple[list[Term], Source]:
        """The classes that the subjects of a step are said to be in, and what says so."""
        same = self.same_steps(step)
        if found := self._stated_domains(same):
            return found, "domain and range"
        for wider in self.properties.implied(step):
            if not wider.told and (found := self._stated_domains([wider])):
                return found, "superproperty"
        return [], "words"

    def _ends(self, step: Step) -> tuple[list[Term], list[Term], Source]:
        """The domains and the ranges. One that is missing is read from the name, or else from the definition."""
        (domains, first), (ranges, second) = self.domains(step), self.domains(step.reversed())
        source = "words" if "words" in (first, second) else "superproperty" if first == second != _OWN else _OWN
        forward = next((same for same in self.same_steps(step) if not same.inverse), None)
        if source != "words":
            return domains, ranges, source
        if step.inverse and (forward is None or forward.predicate < step.predicate):
            ranges, domains, source = self._ends(step.reversed())
            return domains, ranges, source
        forward = forward or step
        predicate = forward.predicate
        named = self.associations.classes_spoken_of(predicate)
        users = domains or [cls for cls, *_ in self._restricted.get(forward, ())]
        ranges = ranges or self.heuristics.named_in(predicate)
        others = [cls for cls in named if not self._is_related(cls, (*ranges, *users[:_MOST_PAIRS]))]
        if not users and others:
            # Of several classes in a definition, there is no telling which is the subject.
            is_clear = len(others) == 1 and self.associations.is_introduced(others[0], predicate)
            return others[:1], ranges or others[1:2], "words" if is_clear else "guess"
        # A name that is a noun says itself what the property leads to, whatever else its definition speaks of.
        is_clear = ranges or (first != "superproperty" and self.associations.is_verb(predicate))
        return domains, ranges or others[:2], "words" if is_clear else "guess"

    def _is_related(self, cls: Term, others: Iterable[Term]) -> bool:
        above = self.taxonomy.ancestors
        return any(other in above(cls) or cls in above(other) for other in others)

    def _by_owner(self, step: Step) -> Mapping[Term, Sequence[DeclaredLink]]:
        return grouped((link.owner, link) for link in dict.fromkeys(self._links(step)))

    def _restricted_to(self, step: Step) -> dict[Term | None, list[Term]]:
        """For each target of a step, the classes whose restrictions name it."""
        return grouped(
            (target, cls) for same in self.same_steps(step) for cls, target, *_ in self._restricted.get(same, ())
        )

    def _links(self, step: Step) -> Iterator[DeclaredLink]:
        domains, ranges, source = self._ends(step)
        for same in self.same_steps(step):
            for owner, target, kind, origin in self._restricted.get(same, ()):
                usual = () if target or source == "guess" or self._has_target(same, owner) else ranges
                yield from (DeclaredLink(owner, end, kind, origin) for end in ([target] if target else usual))
            for target, owner, _, origin in self._restricted.get(same.reversed(), ()):
                if owner in self.associations.classes:
                    yield DeclaredLink(owner, target, "restriction of the target", origin)
            yield from (DeclaredLink(owner, target, "example") for owner, target in self._shown.get(same, ()))
            for target, owner in self._shown.get(same.reversed(), ()):
                if owner in self.associations.classes:
                    yield DeclaredLink(owner, target, "example")
        if source == "superproperty" and self._has_declared_sibling(step):
            source = "guess"  # it is meant for something narrower, and the input does not say what
        ranges = [
            cls for cls in ranges if not step.inverse and cls in self.heuristics.named_in(step.predicate)
        ] or ranges
        for owner in domains[: _MOST_PAIRS // max(len(ranges), 1) + 1]:
            # Of several domains and several ranges, those with like names belong together.
            alike = [cls for cls in ranges if len(domains) > 1 and self._extends_name(cls, owner)]
            yield from (DeclaredLink(owner, target, source) for target in alike or ranges)

    def _has_declared_sibling(self, step: Step) -> bool:
        """Whether another subproperty of a step's superproperty has a domain of its own."""
        same, implying = self.same_steps(step), self.properties.implying
        wider = next(held for held in self.properties.implied(step) if held not in same and not held.told)
        siblings = (other for other in implying(wider) if other not in same and other not in self.same_steps(wider))
        return any(self._stated_domains([other]) for other in siblings)

    def _has_target(self, step: Step, owner: Term) -> bool:
        """Whether a restriction that a class has or inherits says what the step leads to."""
        above = self.taxonomy.ancestors(owner)
        return any(target and cls in above for cls, target, *_ in self._restricted[step][:_MOST_PAIRS])

    def _extends_name(self, cls: Term, other: Term) -> bool:
        return self.hints.name(cls).lower().startswith(f"{self.hints.name(other).lower()} ")

    def _narrowed(self, step: Step) -> set[Term]:
        """The classes that have a subclass of which the input says in particular that it has this step."""
        owners = [owner for owner, links in self.by_owner(step).items() if any(k.source != "example" for k in links)]
        if not step.inverse:
            ranges = self.domains(step.reversed())[0]
            named = self.associations.classes_spoken_of(step.predicate)
            owners += [cls for cls in named if not self._is_related(cls, ranges)]
        above = self.taxonomy.ancestors
        return {kind for owner in owners for kind in above(owner) if owner not in above(kind)}


def _properties(shapes: Iterable[Shape]) -> Iterator[Property]:
    """The constraints that some shapes put on a node's own properties, in any of their alternatives."""
    parts = conjuncts(shapes)
    options = conjuncts(option for part in parts for group in part.any_of for option in group)
    return (prop for part in (*parts, *options) for prop in part.properties)


def _classes(shape: Shape, nesting: int = _MOST_NESTING) -> list[Term]:
    """The classes that a shape names for a value, or else those of its alternatives."""
    parts = conjuncts([shape])
    found = [cls for part in parts for cls in part.classes] or [c for part in parts for c in part.usual_classes[:1]]
    options = (option for part in parts for group in part.any_of for option in group if nesting)
    return found or [cls for option in options for cls in _classes(option, nesting - 1)]
