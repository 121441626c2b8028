"""Prove that what one version accepts meets a constraint of the other. Each rule is sound; none is complete."""

from collections.abc import Hashable, Iterator
from functools import cache

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.graph import Graph
from ...rdf.literals import INTEGER_LIMITS
from ...rdf.paths import SELF, TYPE, Alternative, Path, Step, may_stay
from ...rdf.terms import Term, datatype, literal, text
from ...rdf.vocabulary import RDF, SH, XSD
from ...shapes.syntax import add_list
from ..counterexamples.checks import Checker
from ..counterexamples.constraints import OF_A_VALUE, ZERO, Constraint, ConstraintIndex
from ..counterexamples.proofs import Proofs
from ..counterexamples.seed_solver import Target
from .normal_form import Given, NodeDemand, NodeDemands, ShapesNormalForm, ShapeUse, alternatives
from .signatures import Signatures, allowed, siblings

NEED_VALUES = (SH.minCount, SH.qualifiedMinCount, SH.hasValue)
_HOLD_WHEN_ABSENT = (SH.maxCount, SH.qualifiedMaxCount, SH.uniqueLang, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
_SIMPLE = {*OF_A_VALUE, *NEED_VALUES, *_HOLD_WHEN_ABSENT}
_IS_A_SUBJECT: Given = (SELF, SH.nodeKind, SH.BlankNodeOrIRI)
_ONE = literal("1", XSD.integer)
_DEPTH = 12


class Implications:
    """The data conforms to `accepting`. The taxonomy is that of `asking`, whose constraints are to be proven."""

    def __init__(self, accepting: ShapesNormalForm, asking: ShapesNormalForm, taxonomy: Taxonomy) -> None:
        self._accepting, self._asking = accepting, asking
        self.signatures = Signatures(accepting, asking)
        # The rules for single constraints read lists and flags from one graph.
        arguments = Graph()
        self._copies = {
            (form, constraint): _copied(constraint, form.index.shapes, arguments)
            for form in (accepting, asking)
            for constraint in form.index.constraints()
            if constraint.parameter in (SH["in"], SH.languageIn, SH.pattern)
        }
        self._proofs = Proofs(Checker(ConstraintIndex(arguments), Graph()), taxonomy)
        self.keys, self._with_classes = cache(self._keys), cache(self._with_shapes_of_classes)
        self._assumed: dict[tuple[NodeDemands, NodeDemands], None] = {}
        self._unproven: set[tuple[NodeDemands, NodeDemands]] = set()
        self._depth = 0

    def at_target(self, target: Target) -> NodeDemands:
        """What is known of any node that one of the asking version's targets selects."""
        form, (kind, term) = self._accepting, target
        uses = form.targeting(self._asking.target_key(target))
        if kind == SH.targetClass:
            uses += [*form.of_class(term), *form.targeting((SH.targetSubjectsOf, RDF.type))]
            return form.demands(uses, ((SELF, SH["class"], term), (TYPE, SH.minCount, _ONE)))
        if kind == SH.targetSubjectsOf:
            return form.demands(uses, (_IS_A_SUBJECT, (Step(term), SH.minCount, _ONE)))
        if kind == SH.targetObjectsOf:
            return self.at_values(form.demands(()), Step(term))
        return form.demands(uses, ((SELF, SH.hasValue, term),) if kind == SH.targetNode else ())

    def at_values(self, known: NodeDemands, path: Path) -> NodeDemands:
        """What is known of each value of a path."""
        known = self._using(known, path)
        uses = [use for other in known.of_values if _is_within(path, other) for use in known.of_values[other]]
        is_inverse = all(isinstance(step, Step) and step.inverse for step in alternatives(path))
        uses += self._targeting(known.form, path, SH.targetObjectsOf, SH.targetSubjectsOf)
        return known.form.demands(uses, (_IS_A_SUBJECT,) if is_inverse else ())

    def has_no_value(self, known: NodeDemands, path: Path) -> bool:
        known = self._using(known, path)
        if any(c.parameter == SH.maxCount and c.value == ZERO for c in _on_wider_paths(known, path)):
            return True
        if not isinstance(path, Step) or path.inverse:
            return False
        return any(path.predicate not in allowed(known.form, c) for c in known.own(SH.closed))

    def states(self, known: NodeDemands, form: ShapesNormalForm, demand: NodeDemand) -> bool:
        """Whether the very same is asked there."""
        return self.signatures.key(form, demand) in self.keys(known)

    def ensures(self, known: NodeDemands, form: ShapesNormalForm, demand: NodeDemand) -> bool:
        if self.states(known, form, demand) or is_vacuous(demand):
            return True
        path, holds_when_absent = demand.path, demand.constraint.parameter in _HOLD_WHEN_ABSENT
        if holds_when_absent and self.has_no_value(known, path):
            return True
        known = self._using(known, path) if holds_when_absent else self._with_classes(known)
        if self.states(known, form, demand) or self._follows(known, form, demand):
            return True
        if self._depth >= _DEPTH:
            return False
        self._depth += 1
        choices = (known.form.members(c) for parameter in (SH["or"], SH.xone) for c in known.own(parameter))
        in_each = any(all(self._in_branch(branch, form, demand) for branch in branches) for branches in choices)
        self._depth -= 1
        return in_each

    def is_violation(self, known: NodeDemands, form: ShapesNormalForm, demand: NodeDemand) -> bool:
        """For a demand that is ensured: whether it still is without the constraints that only warn."""
        known = self._using(known, demand.path)
        if all(other.severity == SH.Violation for other in known.demands):
            return True
        firm = {path: [d for d in found if d.severity == SH.Violation] for path, found in known.by_path.items()}
        return is_vacuous(demand) or self._in_branch(
            NodeDemands(known.form, (), (), firm, known.of_values), form, demand
        )

    def covers(self, known: NodeDemands, wanted: NodeDemands) -> bool:
        """Whether a node that meets the first meets the second. A pair that is met again on the way is taken to."""
        pair = known, wanted
        if self.signatures.are_same(known, wanted) or pair in self._assumed:
            return True
        if pair in self._unproven or self._depth >= _DEPTH:
            return False
        mark = len(self._assumed)
        self._assumed[pair] = None
        self._depth += 1
        holds = all(self.ensures(known, wanted.form, demand) for demand in wanted.demands) and all(
            self.has_no_value(known, path) or self.covers(self.at_values(known, path), wanted.values(path))
            for path in wanted.of_values
        )
        self._depth -= 1
        if not holds:
            self._unproven.add(pair)
            while len(self._assumed) > mark:  # those were proven on the strength of this one
                self._assumed.popitem()
        return holds

    def _cover_together(self, known: list[NodeDemands], wanted: NodeDemands) -> bool:
        """Whether a node that meets all of the first meets the second."""
        if any(self.covers(one, wanted) for one in known):
            return True
        if self._depth >= _DEPTH:
            return False
        self._depth += 1
        holds = all(any(self.ensures(one, wanted.form, demand) for one in known) for demand in wanted.demands) and all(
            any(self.covers(self.at_values(one, path), wanted.values(path)) for one in known)
            for path in wanted.of_values
        )
        self._depth -= 1
        return holds

    def _in_branch(self, branch: NodeDemands, form: ShapesNormalForm, demand: NodeDemand) -> bool:
        if self.states(branch, form, demand) or self._follows(branch, form, demand):
            return True
        return bool(branch.uses) and not branch.own(SH["class"]) and self.ensures(branch, form, demand)

    def _keys(self, node: NodeDemands) -> set[Hashable]:
        return {self.signatures.key(node.form, demand) for demand in node.demands}

    def _follows(self, known: NodeDemands, form: ShapesNormalForm, demand: NodeDemand) -> bool:
        wanted, path, own = demand.constraint, demand.path, known.form
        parameter = wanted.parameter
        if parameter == SH["or"]:
            return any(self.covers(known, member) for member in form.members(wanted))
        if parameter == SH["not"]:
            return any(self.covers(form.members(wanted)[0], own.members(c)[0]) for c in known.own(SH["not"]))
        if parameter == SH.closed:
            return any(allowed(own, c) <= allowed(form, wanted) for c in known.own(SH.closed))
        if parameter == SH.qualifiedMinCount:
            counted = form.members(wanted)[0]
            return not siblings(form, wanted) and any(
                self._cover_together([*own.members(c), self.at_values(known, path)], counted)
                for c in _on_narrower_paths(known, path)
                if c.parameter in (SH.minCount, parameter) and c.number >= wanted.number
            )
        if parameter == SH.qualifiedMaxCount:
            counted = [*form.members(wanted), self.at_values(known, path)]
            return any(
                c.parameter == SH.maxCount
                or (not siblings(own, c) and self._cover_together(counted, own.members(c)[0]))
                for c in _on_wider_paths(known, path)
                if c.parameter in (SH.maxCount, parameter) and c.number <= wanted.number
            )
        if parameter not in _SIMPLE:
            return False
        if path == SELF and (fixed := known.own(SH.hasValue)) and parameter in OF_A_VALUE - {SH["class"]}:
            return self._proofs.admits(self._copies.get((form, wanted), wanted), fixed[0].value)
        others = [*(_on_narrower_paths if parameter in NEED_VALUES else _on_wider_paths)(known, path)]
        if parameter in (SH.maxCount, SH.uniqueLang):
            each = self.at_values(known, path)
            lists = (own.index.shapes.items(c.value) for c in each.own(SH["in"]))
            if parameter == SH.maxCount and any(len(set(members)) <= wanted.number for members in lists):
                return True
            ceilings = (c for c in known.own(SH.qualifiedMaxCount, path) if not siblings(own, c))
            if parameter == SH.maxCount and any(
                c.number <= wanted.number and self.covers(each, own.members(c)[0]) for c in ceilings
            ):
                return True
            others += [c for key in (SH.datatype, SH.nodeKind, SH["class"]) for c in each.own(key)]
        if any(c.value in INTEGER_LIMITS for c in known.own(SH.datatype)):
            others += map(_inclusive, others[:])
        weak = self._copies.get((form, wanted), wanted)
        return any(self._proofs.entails(self._copies.get((own, c), c), weak) for c in others if c.parameter in _SIMPLE)

    def _with_shapes_of_classes(self, known: NodeDemands) -> NodeDemands:
        """An instance also meets the shapes that target its class."""
        form = known.form
        while form is self._accepting:
            more = [use for constraint in known.own(SH["class"]) for use in form.of_class(constraint.value)]
            if known is (known := form.demands((*known.uses, *more), known.given)):
                break
        return known

    def _using(self, known: NodeDemands, path: Path) -> NodeDemands:
        """What is known of the node if it has a value on a path."""
        if more := self._targeting(known.form, path, SH.targetSubjectsOf, SH.targetObjectsOf):
            known = known.form.demands((*known.uses, *more), known.given)
        return self._with_classes(known)

    def _targeting(self, form: ShapesNormalForm, path: Path, forward: Term, inverse: Term) -> list[ShapeUse]:
        """The shapes that target one end of a path, whichever of its alternatives is taken."""
        if form is not self._accepting:
            return []
        first, *others = (
            form.targeting((inverse if step.inverse else forward, step.predicate)) if isinstance(step, Step) else []
            for step in alternatives(path)
        )
        return [use for use in first if all(use in other for other in others)]


def is_vacuous(demand: NodeDemand) -> bool:
    _, parameter, value, _ = demand.constraint
    if parameter == SH.minCount and value == _ONE:
        return may_stay(demand.path)
    return parameter in (SH.minCount, SH.qualifiedMinCount) and value == ZERO


def _is_within(narrow: Path, wide: Path) -> bool:
    return narrow == wide or (isinstance(wide, Alternative) and set(alternatives(narrow)) <= set(wide.parts))


def _on_wider_paths(known: NodeDemands, path: Path) -> Iterator[Constraint]:
    return (d.constraint for other, found in known.by_path.items() if _is_within(path, other) for d in found)


def _on_narrower_paths(known: NodeDemands, path: Path) -> Iterator[Constraint]:
    return (d.constraint for other, found in known.by_path.items() if _is_within(other, path) for d in found)


def _inclusive(bound: Constraint) -> Constraint:
    """For whole numbers, the bound that says the same and includes its own value."""
    if bound.parameter not in (SH.minExclusive, SH.maxExclusive) or datatype(bound.value) != XSD.integer:
        return bound
    parameter, step = (SH.minInclusive, 1) if bound.parameter == SH.minExclusive else (SH.maxInclusive, -1)
    return bound._replace(parameter=parameter, value=literal(str(int(text(bound.value)) + step), XSD.integer))


def _copied(constraint: Constraint, source: Graph, graph: Graph) -> Constraint:
    shape = f"_:copy{len(graph)}"
    value = constraint.value
    if constraint.parameter != SH.pattern:
        value = add_list(graph, shape, source.items(value))
    graph.add(shape, constraint.parameter, value)
    graph.update((shape, SH.flags, flags) for flags in source.objects(constraint.shape, SH.flags))
    return constraint._replace(shape=shape, value=value)
