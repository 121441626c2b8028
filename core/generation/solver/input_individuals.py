"""The input's own individuals that a shape picks out, as with the concepts of one scheme."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ...rdf.paths import TYPE, Step, follow, reverse, steps_in
from ...rdf.terms import Term, is_iri
from ...rdf.vocabulary import DCT, RDF, SKOS, is_built_in
from ...shapes.contract import Contract
from ...shapes.model import Property, Shape, conjuncts
from ..inheritance import inherited_shapes
from ..vocabulary_hints import VocabularyHints
from .evaluate import Evaluation, term_fits
from .value_options import Need
from .working_graph import WorkingGraph

_MOST_NESTING = 4


class Picked(NamedTuple):
    fitting: Sequence[Term] = ()  # the input says of these all that is asked
    others: Sequence[Term] = ()  # they are in the right list, but the input says too little of them
    closed: bool = False  # whether they are a code list, so that no new node may join them


class Members:
    def __init__(self, contract: Contract, hints: VocabularyHints) -> None:
        self.contract, self.hints, self.graph, self.lists = contract, hints, hints.graph, hints.code_lists
        self._input = Evaluation(WorkingGraph(contract, hints.classes_of), self.values)
        self.picked = cache(self._picked)
        self.of_class = cache(self._of_class)
        self._anchored = cache(self._find_anchored)

    def values(self, node: Term, step: Step) -> Collection[Term]:
        """What the input says that a step leads to."""
        graph, steps = self.graph, self.contract.roles.implying(step)
        return {
            value: None
            for predicate, inverse, _ in steps
            for value in sorted(graph.subjects(predicate, node) if inverse else graph.objects(node, predicate))
        }

    def fits(self, individual: Term, need: Need) -> bool:
        return all(self._input.holds(individual, part) for part in need.parts)

    def _of_class(self, cls: Term, need: Need) -> list[Term]:
        return [individual for individual in self.hints.individuals.get(cls, ()) if self.fits(individual, need)]

    def _picked(self, need: Need) -> Picked:
        lists = [members for cls in need.classes if (members := self._listed_in(cls))]
        in_list = bool(lists) or any(self._names_list(prop) for part in need.parts for prop in part.properties)
        found = _shared([*lists, *(self._anchored(part, _MOST_NESTING) for part in need.parts)]) or ()
        found = [term for term in sorted(found) if is_iri(term) and all(term_fits(term, p) for p in need.parts)]
        fitting = dict.fromkeys(term for term in found if self.fits(term, need))
        by_type = any(prop.path == TYPE for part in need.parts for prop in part.properties)
        codes = len(found) > 1 and not by_type and all(map(self._is_code, found))
        return Picked([*fitting], [term for term in found if term not in fitting], bool(found) and (in_list or codes))

    def _listed_in(self, cls: Term) -> Collection[Term] | None:
        """The members of the code list that every instance of a class has to be in."""
        if not self.lists.all_members:
            return None
        shapes = inherited_shapes(self.contract, cls)
        props = (prop for shape in shapes for prop in shape.properties if self._names_list(prop) and not prop.advisory)
        enumerated = None if self.contract.from_owl else self.lists.enumeration(cls)
        members = _shared([enumerated, *(self._leading_to(prop, 1) for prop in props)]) or ()
        return [member for member in members if cls in self.hints.classes_of(member)] or members

    def _names_list(self, prop: Property) -> bool:
        return bool(prop.floor) and any(self.lists.to_list.get(s.predicate) == s for s in steps_in(prop.path))

    def _is_code(self, term: Term) -> bool:
        """A code has names, notes and its place in a list. Sample data has more."""
        about = self.graph.about(term)
        facts = [p for p in about if not (is_built_in(p) or p in SKOS or p in DCT)]
        return SKOS.Concept in about.get(RDF.type, ()) or len(facts) < 2

    def _find_anchored(self, shape: Shape, nesting: int) -> Collection[Term] | None:
        """The only terms of the input that could meet a shape, if its fixed values narrow them down."""
        if not nesting:
            return None
        found: list[Collection[Term] | None] = []
        for part in conjuncts([shape]):
            found += [part.among, *(self._leading_to(prop, nesting) for prop in part.properties if prop.floor)]
            for group in part.any_of:
                branches = [self._anchored(option, nesting - 1) for option in group]
                if None not in branches:
                    found.append({term for branch in branches for term in branch or ()})
        return _shared(found)

    def _leading_to(self, prop: Property, nesting: int) -> Collection[Term] | None:
        shapes = filter(None, (prop.each, *(qualified.shape for qualified in prop.qualified if qualified.least)))
        ends = [*([value] for value in prop.has_values), *(self._anchored(shape, nesting - 1) for shape in shapes)]
        back = reverse(prop.path)
        return _shared(
            {start for end in group for start in follow(end, back, self._loosely)}
            for group in ends
            if group is not None
        )

    def _loosely(self, node: Term, step: Step) -> Collection[Term]:
        """As `values`, but any predicate of membership stands for the others: a top concept is in its scheme."""
        if self.lists.to_list.get(step.predicate) == step.reversed():
            return self.lists.members(node)
        return self.values(node, step)


def _shared(groups: Iterable[Collection[Term] | None]) -> set[Term] | None:
    """The terms in every group. None stands for any term."""
    known = [set(group) for group in groups if group is not None]
    return set.intersection(*known) if known else None
