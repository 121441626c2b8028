"""Test whether a node of the working graph meets a shape, without changing anything."""

from collections.abc import Callable, Collection, Mapping
from itertools import islice

from ...rdf.literals import compare, language_matches, owl_value, value_of, well_formed
from ...rdf.paths import TYPE, Repeat, Step, follow
from ...rdf.patterns import trial_match
from ...rdf.terms import Term, datatype, is_blank, is_iri, is_literal, language, text
from ...shapes.from_owl.spellings import in_datatype
from ...shapes.model import BLANK, IRI, LITERAL, Key, Property, Shape, conjuncts
from ..inheritance import with_ancestors
from .working_graph import WorkingGraph

Values = Callable[[Term, Step], Collection[Term]]
# Stands for "any predicate" where reads are recorded.
ANY_STEP = Step("*")
# Each definition would otherwise watch every whole above a part. What lies further is left to the reasoner.
_MOST_FOLLOWED = 6


def kind_of(term: Term) -> str:
    return IRI if is_iri(term) else BLANK if is_blank(term) else LITERAL


def term_fits(term: Term, shape: Shape) -> bool:
    """The constraints that look at nothing but the term itself."""
    if kind_of(term) not in shape.kinds or not (_is_listed(term, shape) and _has_datatype(term, shape)):
        return False
    if shape.lows or shape.highs:
        ordered = [(low.value, term, not low.inclusive) for low in shape.lows]
        ordered += [(term, high.value, not high.inclusive) for high in shape.highs]
        if not all(precedes(*pair) for pair in ordered):
            return False
    if shape.min_length or shape.max_length is not None or shape.patterns:
        spelling = text(term)
        if is_blank(term) or len(spelling) < shape.min_length:
            return False
        if shape.max_length is not None and len(spelling) > shape.max_length:
            return False
        if any(trial_match(spelling, *pattern) is None for pattern in shape.patterns):
            return False
    if shape.languages is None:
        return True
    return (tag := language(term)) is not None and any(language_matches(tag, wanted) for wanted in shape.languages)


def _is_listed(term: Term, shape: Shape) -> bool:
    if shape.among is None or term in shape.among:
        return True
    return shape.by_value and is_literal(term) and owl_value(term) in map(owl_value, shape.among)


def _has_datatype(term: Term, shape: Shape) -> bool:
    if shape.datatypes is None:
        return True
    if shape.by_value:
        return in_datatype(term, shape.datatypes) is not None
    return is_literal(term) and datatype(term) in shape.datatypes and well_formed(term)


def precedes(a: Term, b: Term, strict: bool) -> bool:
    order = compare(a, b) if is_literal(a) and is_literal(b) else None
    return order is not None and order < (0 if strict else 1)


class Evaluation:
    """Tests nodes against shapes and caches the verdicts. `values` may record reads, or show the graph with changes."""

    def __init__(self, working: WorkingGraph, values: Values | None = None) -> None:
        self.working, self.values = working, values or working.values
        self._verdicts: dict[tuple[Term, Shape], bool] = {}

    def meets(self, node: Term, shape: Shape) -> bool:
        """As `holds`, but a shape that the node is already bound to counts as met."""
        return shape in self.working.requirements.get(node, ()) or self.holds(node, shape)

    def plainly_meets(self, node: Term, shape: Shape) -> bool:
        """As `meets`, for choosing among nodes. It is False where the shape nests too deep to tell."""
        try:
            return self.meets(node, shape)
        except RecursionError:
            self._verdicts.clear()
            return False

    def holds(self, node: Term, shape: Shape) -> bool:
        if (node, shape) not in self._verdicts:
            self._verdicts[node, shape] = True  # a shape that comes back to itself is assumed to hold
            self._verdicts[node, shape] = (
                self._own_constraints_hold(node, shape)
                and all(self.meets(node, part) for part in shape.all_of)
                and all(any(self.meets(node, option) for option in group) for group in shape.any_of)
                and not any(self.holds(node, part) for part in shape.none_of)
                and all(self.property_holds(node, prop) for prop in shape.properties)
                and all(self.key_holds(node, key) for key in shape.keys)
            )
        return self._verdicts[node, shape]

    def _own_constraints_hold(self, node: Term, shape: Shape) -> bool:
        return (
            term_fits(node, shape)
            and all(self.is_a(node, cls) for cls in shape.classes)
            and all(node in self.values(node, step) for step in shape.loops)
            and (shape.closed is None or self.stays_within(node, shape.closed))
        )

    def is_a(self, node: Term, cls: Term) -> bool:
        self.values(node, TYPE)
        return cls in self.working.classes(node)

    def stays_within(self, node: Term, allowed: frozenset[Term]) -> bool:
        self.values(node, ANY_STEP)
        return allowed.issuperset(self.working.about(node))

    def property_holds(self, node: Term, prop: Property) -> bool:
        values = follow(node, prop.path, self.values)
        return (
            _within(len(values), prop.least, prop.most)
            and all(self.working.includes(values, value) for value in prop.has_values)
            and (prop.each is None or all(self.meets(value, prop.each) for value in values))
            and all(_within(self.count(values, shape), least, most) for shape, least, most in prop.qualified)
            and all(set(values) == set(self.values(node, step)) for step in prop.equals)
            and self.conflict(node, prop, values) is None
        )

    def count(self, values: Collection[Term], shape: Shape) -> int:
        return sum(self.meets(value, shape) for value in values)

    def conflict(self, node: Term, prop: Property, values: Collection[Term]) -> str | None:
        """What is wrong between values, which no further triple can mend."""
        if prop.unique_language:
            tags = [tag for value in values if (tag := language(value))]
            if len(tags) > len(set(tags)):
                return "two values have the same language"
        if any(self.working.includes(values, other) for step in prop.disjoint for other in self.values(node, step)):
            return "it shares a value that it may not share"
        for step, strict in prop.less:
            if not all(precedes(a, b, strict) for b in self.values(node, step) for a in values):
                return "its values cannot be put in the required order"
        return None

    def key_holds(self, node: Term, key: Key) -> bool:
        sharers = [
            {other for value in self.values(node, step) for other in self.values(value, step.reversed())}
            for step in key.steps
        ]
        return not any(other != node and self.is_a(other, key.owner) for other in sorted(set.intersection(*sharers)))

    def proves(self, node: Term, shape: Shape, groups: Mapping[Term, Collection[int]]) -> bool:
        """Whether OWL's open world would agree: what is merely absent proves nothing.

        `groups` gives the disjoint groups that each class is in.
        """
        return (
            self._own_constraints_hold(node, shape)
            and all(self.proves(node, part, groups) for part in shape.all_of)
            and all(any(self.proves(node, option, groups) for option in group) for group in shape.any_of)
            and all(self._excludes(node, part, groups) for part in shape.none_of)
            and all(self._proves_property(node, prop, groups) for prop in shape.properties)
        )

    def _excludes(self, node: Term, shape: Shape, groups: Mapping[Term, Collection[int]]) -> bool:
        if is_literal(node):
            return not self.holds(node, shape)
        self.values(node, TYPE)
        own = self.working.groups.get(node, {})
        above = with_ancestors(self.working.contract.taxonomy, shape.classes)
        return any(own.get(group, sup) != sup for sup in above for group in groups.get(sup, ()))

    def _proves_property(self, node: Term, prop: Property, groups: Mapping[Term, Collection[int]]) -> bool:
        values = self._nearby(node, prop)
        if len({value_of(v) if is_literal(v) else v for v in values}) < prop.least:
            return False
        if not all(self.working.includes(values, value) for value in prop.has_values):
            return False
        if any(sum(self.proves(v, shape, groups) for v in values) < least for shape, least, _ in prop.qualified):
            return False
        if prop.each is None and prop.most is None and all(q.most is None for q in prop.qualified):
            return True
        self.values(node, TYPE)
        bound = self.working.on_step.get(node, {}).get(prop.path, []) if isinstance(prop.path, Step) else []
        if any(other.most is not None and other.most <= len(values) for other in bound):
            return self.property_holds(node, prop)  # no further value can exist
        capped = prop.most is None or any(other.most is not None and other.most <= prop.most for other in bound)
        typed = prop.each is None or any(other.each and self._narrower(other.each, prop.each) for other in bound)
        return capped and typed and all(q.most is None for q in prop.qualified)

    def _nearby(self, node: Term, prop: Property) -> Collection[Term]:
        """The values of a path, or the nearest of a transitive property's. Fewer can only prove less."""
        if not isinstance(prop.path, Repeat):
            return follow(node, prop.path, self.values)
        found: dict[Term, None] = {}
        starts = [node]
        for start in islice(starts, _MOST_FOLLOWED):
            further = [end for end in follow(start, prop.path.path, self.values) if end not in found]
            found |= dict.fromkeys(further)
            starts += further
        return found

    def _narrower(self, narrow: Shape, wide: Shape) -> bool:
        """A structural subsumption test for classes, unions and enumerations."""
        if narrow is wide:
            return True
        if narrow.among is not None:
            return all(self.holds(value, wide) for value in narrow.among)
        if any(all(self._narrower(option, wide) for option in group) for group in narrow.any_of):
            return True
        if wide.among is not None or wide.properties or wide.none_of or wide.datatypes:
            return False
        classes = (cls for part in conjuncts([narrow]) for cls in part.classes)
        above = set(with_ancestors(self.working.contract.taxonomy, classes))
        return (
            above.issuperset(wide.classes)
            and all(self._narrower(narrow, part) for part in wide.all_of)
            and all(any(self._narrower(narrow, option) for option in group) for group in wide.any_of)
        )


def _within(count: int, least: int, most: int | None) -> bool:
    return least <= count and (most is None or count <= most)
