"""Read a well-formed shapes graph into a contract (SHACL sections 2 and 4)."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..ontology import Ontology
from ..ontology.annotations import best_text
from ..ontology.class_hierarchy import Taxonomy
from ..rdf.graph import Graph
from ..rdf.paths import SELF, Alternative, Chain, Path, Repeat, Step, reverse, spell
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_iri, text
from ..rdf.vocabulary import OWL, RDF, RDFS, SH
from .contract import Contract
from .list_cells import list_shape
from .model import ANY_KIND, BLANK, IRI, LITERAL, Limit, Order, Property, Qualified, Shape
from .syntax import LIST_PARAMETERS

NODE_KINDS = {
    SH.IRI: frozenset({IRI}),
    SH.BlankNode: frozenset({BLANK}),
    SH.Literal: frozenset({LITERAL}),
    SH.BlankNodeOrIRI: frozenset({BLANK, IRI}),
    SH.BlankNodeOrLiteral: frozenset({BLANK, LITERAL}),
    SH.IRIOrLiteral: frozenset({IRI, LITERAL}),
}
REPEATS = {SH.zeroOrMorePath: (True, True), SH.oneOrMorePath: (False, True), SH.zeroOrOnePath: (True, False)}
# Its meaning is known even where DASH is not imported.
_DASH_LIST = "<http://datashapes.org/dash#ListShape>"
_VALUE_PARAMETERS = frozenset(
    SH[name]
    for name in """class datatype nodeKind in minInclusive minExclusive maxInclusive maxExclusive minLength maxLength
    pattern languageIn and or xone not node property closed""".split()  # noqa: SIM905
)

# Gives the Core shapes that say the same as a shape's SPARQL constraints, where there are any.
Translator = Callable[[Term, str], Sequence[Shape]]


def read_contract(shapes: Graph, taxonomy: Taxonomy, prefixes: Prefixes, translate: Translator) -> Contract:
    reader = _Reader(shapes, prefixes, translate)
    contract = Contract(taxonomy, shapes=reader.shapes, properties=reader.properties)
    targets: list[tuple[Term, dict, object]] = []
    for node, cls in (*shapes.pairs(SH.targetClass), *((cls, cls) for cls in _implicit_targets(shapes))):
        targets.append((node, contract.by_class, cls))
    targets += [(node, contract.by_node, focus) for node, focus in shapes.pairs(SH.targetNode)]
    targets += [(node, contract.by_step, Step(p)) for node, p in shapes.pairs(SH.targetSubjectsOf)]
    targets += [(node, contract.by_step, Step(p, True)) for node, p in shapes.pairs(SH.targetObjectsOf)]
    for node, index, key in sorted(
        targets, key=lambda target: (str(target[2]), target[0] if is_iri(target[0]) else "")
    ):
        if not reader.flag(node, SH.deactivated):
            shape = reader.shape(node, f"the shape for {prefixes.shorten(key) if isinstance(key, str) else 'a target'}")
            if shape not in index.setdefault(key, []):
                index[key].append(shape)
            if index is contract.by_class and isinstance(key, str):
                shape.usual_classes += (key,)
    for node in sorted({node for node, _ in shapes.pairs(SH.target) if not reader.flag(node, SH.deactivated)}):
        contract.by_query[node] = reader.shape(node, "the shape with a SPARQL target")
    reader.finish()
    return contract


def _implicit_targets(shapes: Graph) -> list[Term]:
    """Classes that are also shapes, and so target their own instances (2.1.3.3)."""
    metaclasses = [*Taxonomy.asserted(shapes).descendants(RDFS.Class), OWL.Class]
    return [
        cls
        for metaclass in metaclasses
        for cls in shapes.subjects(RDF.type, metaclass)
        if is_iri(cls)
        and (
            any(kind in shapes.objects(cls, RDF.type) for kind in (SH.NodeShape, SH.PropertyShape))
            or SH.property in shapes.about(cls)
            or SH.node in shapes.about(cls)
        )
    ]


def read_path(graph: Graph, node: Term) -> Path:
    if is_iri(node):
        return Step(node)
    if parts := graph.items(node):
        return Chain(tuple(read_path(graph, part) for part in parts))
    if inner := graph.value(node, SH.inversePath):
        return reverse(read_path(graph, inner))
    for parameter, (optional, many) in REPEATS.items():
        if inner := graph.value(node, parameter):
            return Repeat(read_path(graph, inner), optional, many)
    heads = graph.objects(node, SH.alternativePath)
    return Alternative(tuple(read_path(graph, part) for head in heads for part in graph.items(head)))


class _Reader:
    """Hands out empty shapes and fills them from a queue, so that cycles and long chains cost no stack."""

    def __init__(self, graph: Graph, prefixes: Prefixes, translate: Translator) -> None:
        self.graph, self.prefixes, self.translate = graph, prefixes, translate
        self.ontology = Ontology(graph)
        self.shapes: dict[Term, Shape] = {}
        self.properties: dict[Term, Property] = {}
        self.unfilled: list[Callable[[], None]] = []
        # The parameters of constraints that only the validator can check.
        custom = (path for _, parameter in graph.pairs(SH.parameter) for path in graph.objects(parameter, SH.path))
        self.unread = {SH.sparql, SH.expression, SH.js, *custom}

    def finish(self) -> None:
        for fill in self.unfilled:
            fill()

    def shape(self, node: Term, owner: str) -> Shape:
        if node not in self.shapes:
            name = self.prefixes.shorten(node) if is_iri(node) else owner
            shape = self.shapes[node] = Shape(origin=name, advisory=self.is_advisory(node))
            if self.flag(node, SH.deactivated):
                pass
            elif SH.path in self.graph.about(node):
                shape.properties = (self.property(node, owner),)
            else:
                self.unfilled.append(lambda: self.fill_node_shape(shape, node, name))
        return self.shapes[node]

    def fill_node_shape(self, shape: Shape, node: Term, name: str) -> None:
        self.fill(shape, node, name)
        for value in self.graph.objects(node, SH.hasValue):
            shape.all_of += (Shape(origin=name, among=(value,)),)
        equals, disjoint = self.steps(node, SH.equals), self.steps(node, SH.disjoint)
        if equals or disjoint:
            shape.properties += (Property(SELF, name, equals=equals, disjoint=disjoint),)
        if node == _DASH_LIST:
            shape.all_of += (replace(list_shape(name), approximate=True),)
        shape.all_of += tuple(replace(part, approximate=True) for part in self.translate(node, name))

    def fill(self, shape: Shape, node: Term, name: str) -> None:
        """Read the constraints that apply to each value node."""
        graph = self.graph

        def members(parameter: Term) -> list[tuple[Shape, ...]]:
            return [tuple(self.shape(m, name) for m in graph.items(head)) for head in graph.objects(node, parameter)]

        def limits(inclusive: Term, exclusive: Term) -> tuple[Limit, ...]:
            return tuple(Limit(v, p == inclusive) for p in (inclusive, exclusive) for v in graph.objects(node, p))

        shape.incomplete = not self.unread.isdisjoint(graph.about(node))
        shape.kinds = NODE_KINDS.get(graph.value(node, SH.nodeKind) or "", ANY_KIND)
        shape.classes = tuple(sorted(graph.objects(node, SH["class"])))
        if datatype := graph.value(node, SH.datatype):
            shape.datatypes = (datatype,)
        if head := graph.value(node, SH["in"]):
            shape.among = tuple(dict.fromkeys(graph.items(head)))
        if head := graph.value(node, SH.languageIn):
            shape.languages = tuple(map(text, graph.items(head)))
        shape.lows = limits(SH.minInclusive, SH.minExclusive)
        shape.highs = limits(SH.maxInclusive, SH.maxExclusive)
        shape.min_length = self.count(node, SH.minLength) or 0
        shape.max_length = self.count(node, SH.maxLength)
        shape.patterns = tuple((text(p), self.words(node, SH.flags)) for p in graph.objects(node, SH.pattern))
        shape.all_of = (
            *(self.shape(part, name) for part in graph.objects(node, SH.node)),
            *(part for group in members(SH["and"]) for part in group),
        )
        if not graph.about(node).keys().isdisjoint(LIST_PARAMETERS):
            shape.all_of += (self.list_constraints(node, name),)
        shape.any_of = (*members(SH["or"]), *(_exactly_one(group, name) for group in members(SH.xone)))
        shape.none_of = tuple(self.shape(part, name) for part in graph.objects(node, SH["not"]))
        declared = graph.objects(node, SH.property)
        active = (self.property(part, name) for part in declared if not self.flag(part, SH.deactivated))
        shape.properties = tuple(sorted(active, key=lambda prop: spell(prop.path)))
        if self.flag(node, SH.closed):
            ignored = (p for head in graph.objects(node, SH.ignoredProperties) for p in graph.items(head))
            shape.closed = frozenset((*ignored, *(path for part in declared for path in graph.objects(part, SH.path))))

    def list_constraints(self, node: Term, name: str) -> Shape:
        members = tuple(self.shape(member, name) for member in self.graph.objects(node, SH.memberShape))
        least, most = (self.count(node, bound) for bound in (SH.minListLength, SH.maxListLength))
        member = Shape(all_of=members) if members else None
        return list_shape(name, least or 0, most, member, unique=self.flag(node, SH.uniqueMembers))

    def property(self, node: Term, owner: str) -> Property:
        if node in self.properties:
            return self.properties[node]
        graph = self.graph
        path = read_path(graph, next(iter(graph.objects(node, SH.path))))
        name = f"{owner} on {spell(path, self.prefixes.shorten)}"
        prop = self.properties[node] = Property(
            path,
            name,
            least=self.count(node, SH.minCount) or 0,
            most=self.count(node, SH.maxCount),
            has_values=tuple(sorted(graph.objects(node, SH.hasValue))),
            qualified=self.qualified(node, name),
            unique_language=self.flag(node, SH.uniqueLang),
            equals=self.steps(node, SH.equals),
            disjoint=self.steps(node, SH.disjoint),
            less=tuple(
                Order(step, parameter == SH.lessThan)
                for parameter in (SH.lessThan, SH.lessThanOrEquals)
                for step in self.steps(node, parameter)
            ),
            advisory=self.is_advisory(node),
            name=self.words(node, SH.name),
            description=self.words(node, SH.description) or self.ontology.definition(node),
            examples=(*self.ontology.examples(node), *sorted(graph.objects(node, SH.defaultValue))),
        )
        if not _VALUE_PARAMETERS.union(LIST_PARAMETERS, self.unread).isdisjoint(graph.about(node)):
            each = prop.each = Shape(origin=name)
            self.unfilled.append(lambda: self.fill(each, node, name))
        return prop

    def qualified(self, node: Term, name: str) -> tuple[Qualified, ...]:
        graph = self.graph
        counted = graph.value(node, SH.qualifiedValueShape)
        if counted is None:
            return ()
        shape = self.shape(counted, name)
        if self.flag(node, SH.qualifiedValueShapesDisjoint):
            siblings = dict.fromkeys(
                other
                for parent in graph.subjects(SH.property, node)
                for sibling in graph.objects(parent, SH.property)
                for other in graph.objects(sibling, SH.qualifiedValueShape)
                if other != counted
            )
            shape = Shape(origin=name, all_of=(shape,), none_of=tuple(self.shape(s, name) for s in siblings))
        return (Qualified(shape, self.count(node, SH.qualifiedMinCount) or 0, self.count(node, SH.qualifiedMaxCount)),)

    def is_advisory(self, node: Term) -> bool:
        return self.graph.value(node, SH.severity) in (SH.Warning, SH.Info)

    def flag(self, node: Term, parameter: Term) -> bool:
        return self.words(node, parameter) == "true"

    def count(self, node: Term, parameter: Term) -> int | None:
        value = self.graph.value(node, parameter)
        return None if value is None else int(text(value))

    def steps(self, node: Term, parameter: Term) -> tuple[Step, ...]:
        return tuple(Step(predicate) for predicate in sorted(self.graph.objects(node, parameter)))

    def words(self, node: Term, parameter: Term) -> str:
        """A literal's text, in English where there is a choice."""
        return best_text(self.graph.objects(node, parameter))


def _exactly_one(group: tuple[Shape, ...], origin: str) -> tuple[Shape, ...]:
    return tuple(
        Shape(origin=origin, all_of=(member,), none_of=group[:i] + group[i + 1 :]) for i, member in enumerate(group)
    )
