"""Find the shapes that can hold in the view of each chunk, and yet fail on the whole data set.

A view has whatever a shape reads forwards from a node, and all the tracked links to it. A shape crosses chunks if it
reads triples from anywhere, or backwards along other links or from a value, and copies write such triples.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from ...rdf.graph import Graph
from ...rdf.path_search import admits, any_but, is_open
from ...rdf.paths import SELF, Alternative, Path, Step, steps_in
from ...rdf.terms import Term, is_blank, is_iri, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, RDFS, SH
from ...shapes.incremental import ShapeDependencies
from ...shapes.syntax import TARGETS, TRIPLE_PARTS
from ...shapes.targets import Targets, sparql_target
from ...sparql.algebra import construction, prepare
from ...sparql.algebra import parts as parts_of
from ...sparql.read_sets import Read, query_reads, reads_along
from .fallback_levels import Part
from .template import BulkTemplate, LinkTemplate, NodeTemplate, Pairing, TargetBranch, ValueSlot
from .unique_values import Numbering

# More values can only help to meet these, and the rest of a property shape constrains nothing.
_MONOTONE = {
    SH[name]
    for name in (
        *("minCount", "hasValue", "qualifiedValueShape", "qualifiedMinCount", "path", "name", "description"),
        *("message", "severity", "order", "group", "defaultValue"),
    )
}
_ON_ALL_VALUES = (SH.maxCount, SH.qualifiedMaxCount, SH.uniqueLang)


@dataclass(frozen=True)
class CrossChunkShapes:
    parts: dict[Term, set[Part]]  # by targeted shape: what chunks write, and it reads across them
    shapes: Graph  # with the targets of these shapes alone
    predicates: frozenset[Term] | None  # all that these shapes read; None for everything
    below: dict[Term, list[Term]]  # for every targeted shape, itself and all that it refers to

    def used_only_by(self, roots: Collection[Term]) -> frozenset[Term]:
        inside = (shape for root in roots for shape in self.below[root])
        return frozenset(inside).difference(*(found for root, found in self.below.items() if root not in roots))


def find_crossing(shapes: Graph, bulk: BulkTemplate, with_queries: bool) -> CrossChunkShapes:
    """Without `with_queries`, SPARQL constraints are passed over: those of derived shapes are keys, checked apart."""
    targets = Targets(shapes)
    reads = _Reads(shapes, targets, with_queries)
    written: dict[Term, list[tuple[int, ValueSlot | LinkTemplate]]] = defaultdict(list)
    for place, template in enumerate(bulk.templates):
        for part in _parts(template) if template.most > 1 else ():
            written[part.predicate].append((place, part))
            if isinstance(part, LinkTemplate) and part.inverse:
                back = replace(part, predicate=part.inverse, branches=(TargetBranch((place,)),), tracked=True)
                written[part.inverse] += [(target, back) for target in part.targets]

    def parts_for(read: Read) -> Iterator[Part]:
        for predicate in written if is_open(read.step) else (read.step.predicate,):
            if admits(read.step, predicate):
                found = written.get(predicate, ())
                yield from ((place, predicate) for place, part in found if _crosses(read, bulk, place, part))

    below = {root: reads.below([root]) for root in targets.shapes}
    parts = {root: {part for read in reads.far(root) for part in parts_for(read)} for root in targets.shapes}
    if any(any(parts_for(read)) for read in reads.of_rules) or reads.infers_across():
        # What a rule infers across chunks can matter to any shape.
        premises = {part for read in reads.rule_premises() for part in parts_for(read)}
        return CrossChunkShapes({root: found | premises for root, found in parts.items()}, shapes, None, below)
    parts = {root: found for root, found in parts.items() if found}
    if SH.rule in shapes.all_predicates():
        return CrossChunkShapes(parts, shapes, None, below)
    aims = {RDF.type, SH.target, *TARGETS}
    others = set(targets.shapes) - parts.keys()
    own = Graph(triple for triple in shapes if not (triple[0] in others and triple[1] in aims)) if parts else Graph()
    steps = [step for root in parts for step in reads.steps(root)]
    predicates = frozenset((RDF.type, RDFS.subClassOf, RDF.first, RDF.rest, *(step.predicate for step in steps)))
    return CrossChunkShapes(parts, own, None if any(map(is_open, steps)) else predicates, below)


def _parts(template: NodeTemplate) -> Iterator[ValueSlot | LinkTemplate]:
    yield from (*template.values, *template.all_links)
    for prop in (prop for prop in template.steered if not prop.link):
        key = prop.key or (Numbering(prop.key_series, "listed", 0) if prop.key_series else None)
        yield ValueSlot(prop.predicate, 1, "", place=0, key=key)


def _crosses(read: Read, bulk: BulkTemplate, place: int, part: ValueSlot | LinkTemplate) -> bool:
    if read.route is None:
        if not read.end or read.step.inverse:
            return True
        if isinstance(part, LinkTemplate):
            return any(bulk.templates[target].solved == read.end for target in part.targets)
        is_kind = part.predicate == RDF.type and read.end in bulk.templates[place].classes
        return is_kind or part.place >= 0 or bool(part.key) or read.end in (part.solved, *part.options)
    if isinstance(part, LinkTemplate):
        return not (part.tracked or part.pairing is Pairing.PARALLEL)
    # No two nodes have the same key, but it may equal a value of another property.
    is_unique = part.key and not part.key.period
    return not is_unique or any(step.predicate != part.predicate for step in list(steps_in(read.route))[-1:])


class _Reads(ShapeDependencies):
    """What each targeted shape reads, through the shapes that it refers to, its targets and its rules."""

    def __init__(self, shapes: Graph, targets: Targets, with_queries: bool) -> None:
        super().__init__(shapes, targets)
        self._with_queries = with_queries
        self._rules = [(shape, rule) for shape, rule in shapes.pairs(SH.rule) if shape in targets.shapes]
        conditions = [shape for key in (SH.condition, SH.filterShape) for _, shape in shapes.pairs(key)]
        self.add_shapes(conditions)
        self._far: dict[Term, list[Read]] = {}
        tested = [read for shape in self.below(conditions) for read in self.reads(shape)]
        self.of_rules = [read for read in (*tested, *self.rule_reads()) if _is_far(read)]

    def far(self, root: Term) -> Iterator[Read]:
        yield from filter(_is_far, self._target_reads(root))
        for shape in self.below([root]):
            if shape not in self._far:
                self._far[shape] = self._far_reads(shape)
            nodes = [node for kind, node in self.targets.of(root) if kind == SH.targetNode and is_iri(node)]
            is_fixed = len(nodes) == len(self.targets.of(root)) and self._always_applies(shape, RDF.type)
            for read in self._far[shape]:
                if is_fixed and read.route is not None and _leads_to_subclasses(read.route, read.step):
                    # Only what points at these very nodes is read, or is an instance of these classes.
                    yield from (Read(None, read.step.reversed(), node) for node in nodes)
                else:
                    yield read

    def rule_premises(self) -> Iterator[Read]:
        """All that the rules' conclusions rest on, their targets included."""
        yield from (read._replace(route=None) for read in self.rule_reads())
        for kind, target in (each for shape, _ in self._rules for each in self.targets.of(shape)):
            if kind == SH.targetClass:
                yield Read(None, Step(RDF.type), target)
            elif kind in (SH.targetSubjectsOf, SH.targetObjectsOf):
                yield Read(None, Step(target))

    def steps(self, root: Term) -> Iterator[Step]:
        yield from (read.step for shape in self.below([root]) for read in self.reads(shape))
        yield from (read.step for read in self._target_reads(root))
        by_use = (SH.targetSubjectsOf, SH.targetObjectsOf)
        yield from (Step(predicate) for kind, predicate in self.targets.of(root) if kind in by_use)

    def infers_across(self) -> bool:
        """Whether rules in two chunks could each say something of one shared node, that a shape or a rule reads."""
        if not self._rules:
            return False
        every = [*self.rule_reads(), *(read for shape in self.paths for read in self.reads(shape))]
        every += [read for root in self.targets.shapes for read in self._target_reads(root)]
        far = [*self.of_rules, *(read for root in self.targets.shapes for read in self.far(root))]
        for shape, rule in self._rules:
            for subject, predicate, _ in self._template(rule):
                is_own = subject in (SH.this, "?this") and self._has_own_focus(shape)
                if not is_own and predicate == RDF.type:
                    return True
                if any(not is_iri(predicate) or admits(read.step, predicate) for read in (far if is_own else every)):
                    return True
        return False

    def _far_reads(self, shape: Term) -> list[Read]:
        along = list(reads_along(SELF, self.paths[shape]))
        reads = list(self.reads(shape))
        return list(
            filter(_is_far, (reads[len(along) :] if self._with_queries else []) + self._unless_safe(shape, along))
        )

    def _unless_safe(self, shape: Term, along: list[Read]) -> list[Read]:
        """Leave out the reads of a path if, whenever the shape holds in each chunk, it holds on their union."""
        keys = {key for key in self.shapes.about(shape) if key in SH}
        if shape in self.negated or any(self.custom_validators(shape)):
            return along
        if keys <= _MONOTONE:
            return []
        each_value = _is_one_step(self.paths[shape]) and keys.isdisjoint(_ON_ALL_VALUES)
        return [read for read in along if not (each_value and self._always_applies(shape, read.step.predicate))]

    def _always_applies(self, shape: Term, predicate: Term, seen: frozenset[Term] = frozenset()) -> bool:
        """Whether a shape is applied to a shared node, if at all, with every chunk that points at it by a predicate."""
        if shape in seen or not (
            self._has_own_focus(shape) or (SH.targetObjectsOf, predicate) in self.targets.of(shape)
        ):
            return False
        return all(
            self.paths[user] == SELF
            and any((user, key, shape) in self.shapes for key in (SH.property, SH.node))
            and self._always_applies(user, predicate, seen | {shape})
            for user in self.users.get(shape, ())
        )

    def _has_own_focus(self, shape: Term) -> bool:
        """Whether a node's own triples decide that a shape targets it."""
        return all(kind not in (SH.targetObjectsOf, SH.target) for kind, _ in self.targets.of(shape))

    def _target_reads(self, root: Term) -> Iterator[Read]:
        for kind, target in self.targets.of(root):
            if kind == SH.target:
                query, _ = sparql_target(self.shapes, target)
                yield from _free_reads(query)

    def rule_reads(self) -> Iterator[Read]:
        shapes = self.shapes
        for _, rule in self._rules:
            for query in shapes.objects(rule, SH.construct):
                yield from _free_reads(text(query))
            # A node expression starts from the focus node or from a constant, which is in view.
            nodes = [node for part in TRIPLE_PARTS for node in shapes.objects(rule, part) if is_blank(node)]
            for node in reachable(nodes, lambda node: (o for _, _, o in shapes.triples(node) if is_blank(o))):
                for _, key, value in shapes.triples(node):
                    if key == SH.inversePath:
                        yield Read(SELF, Step(value, inverse=True) if is_iri(value) else any_but(inverse=True))
                    elif is_iri(value) and (key == SH.path or key == RDF.first or text(key).endswith("Path")):
                        yield Read(SELF, Step(value))

    def _template(self, rule: Term) -> list[tuple[Term, ...]]:
        if query := self.shapes.value(rule, SH.construct):
            return list(construction(text(query))[0])
        return [tuple(self.shapes.value(rule, part) or SH.this for part in TRIPLE_PARTS)]


def _free_reads(query: str) -> list[Read]:
    """The reads of a target's or a rule's query, where a LIMIT makes each answer depend on all the data."""
    reads = query_reads(query, None)
    is_sliced = any(part.name == "Slice" for part in parts_of(prepare(query).algebra))
    return [read._replace(route=None) for read in reads] if is_sliced else reads


def _is_far(read: Read) -> bool:
    return read.route is None or read.step.inverse


def _leads_to_subclasses(route: Path, then: Step) -> bool:
    """Whether a route stays where it starts, or goes down the class tree before a step to the instances."""
    return all(step == Step(RDFS.subClassOf, inverse=True) and then.predicate == RDF.type for step in steps_in(route))


def _is_one_step(path: Path) -> bool:
    return isinstance(path, Step) or (isinstance(path, Alternative) and all(map(_is_one_step, path.parts)))
