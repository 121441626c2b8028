"""Prove that a constraint cannot be broken, or not alone. Each rule here is sound; none is complete."""

from functools import cache

from ...ontology.class_hierarchy import Taxonomy
from ...rdf.literals import INTEGER_LIMITS, compare
from ...rdf.paths import SELF, Alternative, Chain, Path, Repeat, Step, may_stay
from ...rdf.terms import Term, literal, local_name
from ...rdf.vocabulary import RDF, SH, XSD
from ...shapes.model import ANY_KIND, BLANK, LITERAL, RESOURCE
from ...shapes.reader import NODE_KINDS
from ...shapes.syntax import TRUE
from .checks import Checker
from .constraints import HIGHS, LOWS, OF_A_VALUE, ZERO, Constraint

_LISTS = (SH["in"], SH.languageIn)
_FLOORS, _CEILINGS = (SH.minCount, SH.minLength), (SH.maxCount, SH.maxLength)
_OF_EACH = {*OF_A_VALUE, SH.maxCount, SH.node, SH["or"], SH["not"]}
_DEPTH = 4


class Proofs:
    def __init__(self, checker: Checker, taxonomy: Taxonomy) -> None:
        self.admits, self._taxonomy = checker.admits, taxonomy
        self._index, self._shapes = checker.index, checker.index.shapes
        self.implies = cache(self._implies)

    def _implies(self, strong: Constraint, weak: Constraint) -> bool:
        """Whether a node that meets the first meets the second, given the input's class tree and individuals."""
        wide, narrow = (_alternatives(self._index.path(c.shape)) for c in (strong, weak))
        # What holds of all the values of a path holds of some of them, unless it is a demand for more.
        carries = weak.parameter in _OF_EACH and strong.parameter in _OF_EACH
        return (narrow <= wide if carries else narrow == wide) and self.entails(strong, weak)

    def entails(self, strong: Constraint, weak: Constraint, depth: int = 0) -> bool:
        """The same, for two constraints that are known to be about the same values."""
        has, wants, shapes = strong.parameter, weak.parameter, self._shapes
        if has == wants and self._is_as_tight(strong, weak):
            return True
        if has == wants and has in (SH.node, SH["or"], SH["not"]) and depth < _DEPTH:
            narrow, wide = map(self._index.members, (weak, strong) if has == SH["not"] else (strong, weak))
            return all(any(self._is_stricter(one, other, depth + 1) for other in wide) for one in narrow)
        if wants in OF_A_VALUE:
            if has == SH["in"]:
                return all(self.admits(weak, member) for member in shapes.items(strong.value))
            if has in (SH.node, SH["and"], SH["or"], SH.xone) and depth < _DEPTH:
                members = self._index.members(strong)
                meets = (self._ensures(member, weak, depth + 1) for member in members)
                return any(meets) if has in (SH.node, SH["and"]) else all(meets)
        if wants == SH.nodeKind:
            return self._kinds(strong) <= NODE_KINDS[weak.value]
        if wants == SH.minCount:
            return weak.number <= (strong.number if has == SH.qualifiedMinCount else has == SH.hasValue)
        if wants == SH.qualifiedMaxCount:
            return has == SH.maxCount and strong.number <= weak.number
        if wants == SH.uniqueLang:
            untagged = (has == SH.datatype and strong.value != RDF.langString) or LITERAL not in self._kinds(strong)
            return untagged or (has == SH.maxCount and strong.number < 2)
        if wants in (*LOWS, *HIGHS):
            return self._bounds(strong, weak)
        pair = (has, wants)
        return (pair == (SH.languageIn, SH.datatype) and weak.value == RDF.langString) or (
            pair == (SH.lessThan, SH.lessThanOrEquals) and strong.value == weak.value
        )

    def _ensures(self, shape: Term, weak: Constraint, depth: int) -> bool:
        """Whether a value that conforms to a shape meets a constraint on single values."""
        path, own = self._index.path(shape), self._index.of(shape)
        if self._index.is_active(shape) and isinstance(path, Step) and not path.inverse:
            is_a_subject = any(c.parameter in (SH.minCount, SH.qualifiedMinCount) and c.number for c in own)
            return is_a_subject and weak.parameter == SH.nodeKind and NODE_KINDS[weak.value] >= RESOURCE
        return any(self.entails(c, weak, depth) for c in self._of_the_node(shape))

    def _is_stricter(self, one: Term, other: Term, depth: int) -> bool:
        """Whether a node that conforms to one shape conforms to the other."""
        index = self._index
        if one == other or depth > _DEPTH or not index.is_active(one):
            return one == other
        parts = [self._shapes.objects(shape, SH.property) for shape in (one, other)]
        return (
            index.path(one) == index.path(other)
            and all(any(self.entails(has, wants, depth) for has in index.of(one)) for wants in index.of(other))
            and all(any(self._is_stricter(has, wants, depth + 1) for has in parts[0]) for wants in parts[1])
        )

    def _is_as_tight(self, strong: Constraint, weak: Constraint) -> bool:
        parameter, shapes = strong.parameter, self._shapes
        if parameter in (*_FLOORS, *_CEILINGS):
            return strong.number >= weak.number if parameter in _FLOORS else strong.number <= weak.number
        if parameter in _LISTS:
            return set(shapes.items(strong.value)) <= set(shapes.items(weak.value))
        if parameter == SH["class"]:
            return weak.value in self._taxonomy.ancestors(strong.value)
        if parameter == SH.closed or strong.component not in SH:
            return False
        companions = (SH.flags, SH.qualifiedValueShape, SH.qualifiedValueShapesDisjoint)
        same = all(shapes.value(strong.shape, key) == shapes.value(weak.shape, key) for key in companions)
        return same and strong.value == weak.value and not shapes.objects(weak.shape, companions[2])

    def _bounds(self, strong: Constraint, weak: Constraint) -> bool:
        side, sign = (LOWS, 1) if weak.parameter in LOWS else (HIGHS, -1)
        limit = INTEGER_LIMITS.get(strong.value, (None, None))[side == HIGHS]
        if strong.parameter == SH.datatype and limit is not None:
            strong = strong._replace(parameter=side[0], value=literal(str(limit), XSD.integer))
        order = compare(strong.value, weak.value) if strong.parameter in side else None
        return order == sign or (order == 0 and (weak.parameter == side[0] or strong.parameter == side[1]))

    def _of_the_node(self, shape: Term) -> list[Constraint]:
        applies = self._index.is_active(shape) and self._index.path(shape) == SELF
        return self._index.of(shape) if applies else []

    def _kinds(self, constraint: Constraint) -> frozenset[str]:
        """The kinds of node that a constraint lets through. An instance also meets the shapes of its class."""
        parameter = constraint.parameter
        if parameter == SH.nodeKind:
            return NODE_KINDS[constraint.value]
        if parameter in (SH.datatype, SH.languageIn, *LOWS, *HIGHS):
            return frozenset({LITERAL})
        if parameter == SH["class"]:
            above = self._taxonomy.ancestors(constraint.value)
            shapes = [shape for cls in above for shape in self._shapes.subjects(SH.targetClass, cls)]
            shapes += [cls for cls in above if (SH.targetClass, cls) in self._index.targets.of(cls)]
            kinds = (c.value for shape in shapes for c in self._of_the_node(shape) if c.parameter == SH.nodeKind)
            return RESOURCE.intersection(*(NODE_KINDS[kind] for kind in kinds))
        return ANY_KIND - {BLANK} if parameter in (SH.pattern, SH.maxLength) else ANY_KIND

    def vacuous(self, constraint: Constraint) -> str | None:
        """Why no node at all can break a constraint, if none can."""
        shape, parameter, value, _ = constraint
        name, members = f"sh:{local_name(parameter)}", self._index.members(constraint)
        if parameter in (SH.minCount, SH.qualifiedMinCount) and value == ZERO:
            return f"{name} 0 always holds"
        if parameter == SH.minCount and constraint.number == 1 and may_stay(self._index.path(shape)):
            return "the path always leads to the focus node itself"
        if parameter == SH.nodeKind and NODE_KINDS[value] >= RESOURCE and _ends_at_a_subject(self._index.path(shape)):
            return "an inverse path never leads to a literal"
        if parameter == SH.sparql and (value, SH.deactivated, TRUE) in self._shapes:
            return "its query is deactivated"
        if parameter == SH.equals and self._shapes.value(shape, SH.path) == value:
            return "it compares a property with itself"
        if parameter in (SH.node, SH["and"]) and all(map(self._is_empty, members)):
            return f"what {name} refers to asks for nothing"
        if parameter == SH["or"] and any(map(self._is_empty, members)):
            return "one of its members asks for nothing"
        return None

    def _is_empty(self, shape: Term, depth: int = 0) -> bool:
        if not self._index.is_active(shape):
            return True
        own = all(c.parameter == SH.minCount and c.value == ZERO for c in self._index.of(shape))
        return (
            own
            and depth < _DEPTH
            and all(self._is_empty(p, depth + 1) for p in self._shapes.objects(shape, SH.property))
        )

    def is_masked(self, shape: Term, above: tuple[Term, ...] = ()) -> bool:
        """Whether every way to a shape passes an sh:or that always holds."""
        if shape in self._index.targets.shapes or len(above) > 2 * _DEPTH:
            return False
        return all(
            parent in above
            or (via and via.parameter == SH["or"] and self.vacuous(via))
            or self.is_masked(parent, (*above, shape))
            for parent, via in self._index.users(shape)
        )

    def follows_from_target(self, constraint: Constraint) -> bool:
        """Whether being targeted is enough to meet it."""
        shape, parameter, value, _ = constraint
        users, targets = self._index.users(shape), self._index.targets.of
        if parameter == SH.minCount and constraint.number == 1:
            own = (SH.targetSubjectsOf, self._shapes.value(shape, SH.path))
            direct = all((user, SH.property, shape) in self._shapes and self._is_outermost(user) for user, _ in users)
            return direct and all(target == own for s in (shape, *dict(users)) for target in targets(s))
        if not self._is_outermost(shape):
            return False

        def meets(kind: Term, target: Term) -> bool:
            if kind == SH.targetNode:
                return parameter in OF_A_VALUE - {SH["class"]} and self.admits(constraint, target)
            if parameter == SH["class"]:
                return kind == SH.targetClass and value == target
            return parameter == SH.nodeKind and kind != SH.targetObjectsOf and NODE_KINDS[value] >= RESOURCE

        return all(meets(*target) for target in targets(shape))

    def _is_outermost(self, shape: Term) -> bool:
        return self._index.path(shape) == SELF and not self._index.users(shape)


def _ends_at_a_subject(path: Path) -> bool:
    match path:
        case Step(_, inverse):
            return inverse
        case Chain(parts):
            return bool(parts) and _ends_at_a_subject(parts[-1])
        case Alternative(parts):
            return all(map(_ends_at_a_subject, parts))
        case Repeat(inner, optional):
            return not optional and _ends_at_a_subject(inner)


def _alternatives(path: Path) -> set[Path]:
    return set(path.parts) if isinstance(path, Alternative) else {path}
