"""Makes a published shapes graph usable: what is ill-formed is named and left out, and the rest still applies."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from ..rdf.graph import Graph
from ..rdf.patterns import PatternError, compile_pattern
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, literal, text
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, SH
from .parameters import FALSE, NEED_A_PATH, RULES, SINGLE_VALUED, IllFormedError, check_path
from .syntax import TAKES_SHAPES, TRUE, add_list, custom_components, references, replace, shape_name, shapes_in
from .unknown_terms import unknown_terms
from .wellformed_rules import check_triple_rule

if TYPE_CHECKING:
    from .wellformed_sparql import QueryRepair

_EXTENSIONS = {
    SH.expression: "is a SHACL-AF constraint, which is not run",
    SH.js: "is a SHACL-JS constraint, which is not run",
}
_QUALIFIED_COUNTS = (SH.qualifiedMinCount, SH.qualifiedMaxCount)
# A shape that asks less makes these ask more.
_NEGATING = {SH["not"]: SH["not"], SH.xone: SH.xone, SH.qualifiedValueShape: SH.qualifiedMaxCount}
# Without these, a shape asks as much of a node as before.
_NOT_CONSTRAINTS = (SH.message, SH.severity, SH.qualifiedValueShape, SH.rule, RDF.type)


@dataclass(frozen=True)
class LeftOut:
    shape: Term
    name: str
    reason: str


def usable(shapes: Graph, prefixes: Prefixes) -> tuple[Graph, list[LeftOut]]:
    """A copy that the engine can run, and what had to go.

    In the copy, counts are xsd:integer, a switch is ``true`` or absent, patterns compile, a list in sh:class or
    sh:datatype is an sh:or, sh:property leads to shapes with one well-formed path and sh:node to shapes with none, and
    queries declare their prefixes.
    """
    repair = _Repair(shapes, prefixes)
    repair.run()
    return repair.graph, list(repair.left_out)


class _Repair:
    def __init__(self, shapes: Graph, prefixes: Prefixes) -> None:
        self.graph = Graph(shapes)
        self.left_out: dict[LeftOut, None] = {}
        self._written, self._prefixes = shapes, prefixes
        self._weakened: dict[Term, None] = {}
        self._labels = (label for n in count() if not shapes.about(label := f"_:repair{n}"))

    def run(self) -> None:
        graph = self.graph
        shapes = list(dict.fromkeys([*shapes_in(graph), *(parameter for _, parameter in graph.pairs(SH.parameter))]))
        self._unknown(shapes)
        for shape in shapes:
            self._path(shape)
        for shape in shapes:
            self._parameters(shape)
            self._patterns(shape)
            self._references(shape)
            self._alternatives(shape)
        self._sparql(shapes)
        self._negations(shapes)
        self._targets()
        self._rules()
        for shape in shapes:
            self._companions(shape)

    def _name(self, shape: Term, reason: str) -> None:
        if (shape, SH.deactivated, TRUE) not in self._written:
            self.left_out[LeftOut(shape, shape_name(self._written, shape, self._prefixes), reason)] = None

    def _drop(self, shape: Term, parameter: Term, reason: str, value: Term | None = None) -> None:
        kept = [other for other in self.graph.objects(shape, parameter) if value not in (None, other)]
        replace(self.graph, shape, parameter, *kept)
        self._name(shape, f"{self._prefixes.shorten(parameter)} {reason}")
        if parameter not in _NOT_CONSTRAINTS and "target" not in parameter:
            self._weakened[shape] = None

    def _path(self, shape: Term) -> None:
        graph = self.graph
        paths, is_node_shape = list(graph.objects(shape, SH.path)), (shape, RDF.type, SH.NodeShape) in graph
        owners = list(graph.subjects(SH.property, shape))
        if not paths and not owners and (shape, RDF.type, SH.PropertyShape) not in graph:
            return
        try:
            if len(paths) != 1:
                raise IllFormedError(f"has {len(paths)} values and needs one" if paths else "is missing")
            check_path(graph, paths[0])
        except IllFormedError as error:
            defined = self._written.about(shape) or is_blank(shape)
            self._name(shape, f"sh:path {error}" if defined else "it is used with sh:property but never defined")
            graph.discard(shape, RDF.type, SH.PropertyShape)
            if paths or not is_node_shape:
                graph.discard(shape, RDF.type, SH.NodeShape)
                for parameter in [parameter for parameter in graph.about(shape) if parameter in SH]:
                    replace(graph, shape, parameter)
                self._weakened[shape] = None
            for owner in owners:
                graph.discard(owner, SH.property, shape)
                self._weakened[owner] = None
                # A closed shape goes on allowing the properties that its author listed.
                if graph.objects(owner, SH.closed) and (listed := list(filter(is_iri, paths))):
                    graph.add(owner, SH.ignoredProperties, add_list(graph, next(self._labels), listed))
        else:
            if is_node_shape:
                graph.discard(shape, RDF.type, SH.NodeShape)
                graph.add(shape, RDF.type, SH.PropertyShape)

    def _parameters(self, shape: Term) -> None:
        graph = self.graph
        for parameter in [parameter for parameter in graph.about(shape) if parameter in RULES]:
            if parameter in NEED_A_PATH and not graph.objects(shape, SH.path):
                self._drop(shape, parameter, "needs a shape with an sh:path")
            standard: dict[Term, None] = {}
            for value in list(graph.objects(shape, parameter)):
                try:
                    standard[RULES[parameter](graph, value)] = None
                except IllFormedError as error:
                    written = "" if is_blank(value) else f", not {self._prefixes.shorten(value)}"
                    self._drop(shape, parameter, f"must be {error}{written}", value)
            if len(standard) > 1 and parameter in SINGLE_VALUED:
                self._drop(shape, parameter, f"has {len(standard)} values and allows one")
            elif list(standard) != list(graph.objects(shape, parameter)):
                replace(graph, shape, parameter, *standard)
        for switch in (SH.closed, SH.deactivated, SH.uniqueLang, SH.qualifiedValueShapesDisjoint):
            graph.discard(shape, switch, FALSE)

    def _unknown(self, shapes: list[Term]) -> None:
        graph = self.graph
        for node, predicate, reason in list(unknown_terms(graph, shapes, self._prefixes)):
            self._name(node, reason)
            if predicate == SH.severity:
                replace(graph, node, predicate)
            elif predicate not in _NOT_CONSTRAINTS:
                self._weakened[node] = None
        for parameter, reason in _EXTENSIONS.items():
            for shape, value in list(graph.pairs(parameter)):
                self._drop(shape, parameter, reason, value)
        for owner, regime in graph.pairs(SH.entailment):
            if regime != SH.Rules:
                self._name(owner, f"sh:entailment {self._prefixes.shorten(regime)} is not applied")

    def _patterns(self, shape: Term) -> None:
        graph = self.graph
        flags = text(graph.value(shape, SH.flags) or '""').lower()
        for pattern in list(graph.objects(shape, SH.pattern)):
            try:
                compile_pattern(text(pattern), flags)
            except PatternError as error:
                self._drop(shape, SH.pattern, f"{pattern} is not a regular expression ({error})", pattern)
        replace(graph, shape, SH.flags, *([literal(flags)] if flags and graph.objects(shape, SH.pattern) else []))

    def _alternatives(self, shape: Term) -> None:
        """A list of classes or datatypes (SHACL 1.2) says what an sh:or says."""
        graph = self.graph
        for parameter in (SH["class"], SH.datatype):
            for head in [head for head in graph.objects(shape, parameter) if RDF.first in graph.about(head)]:
                options = [(next(self._labels), parameter, member) for member in graph.items(head)]
                graph.update(options)
                graph.discard(shape, parameter, head)
                graph.add(shape, SH["or"], add_list(graph, next(self._labels), [option for option, _, _ in options]))

    def _references(self, shape: Term) -> None:
        """Respell what has a clear meaning, though SHACL or other validators refuse it."""
        graph = self.graph
        for inner in [inner for inner in graph.objects(shape, SH.node) if graph.objects(inner, SH.path)]:
            holder = next(self._labels)
            graph.discard(shape, SH.node, inner)
            graph.update([(shape, SH.node, holder), (holder, SH.property, inner)])
        for parameter in TAKES_SHAPES:
            if (shape, parameter, RDF.nil) in graph:
                graph.discard(shape, parameter, RDF.nil)
                if parameter != SH["and"]:
                    nothing = next(self._labels)
                    graph.add(nothing, SH["in"], RDF.nil)
                    graph.add(shape, parameter, add_list(graph, nothing, [nothing]))
        counts = [parameter for parameter in _QUALIFIED_COUNTS if self._written.objects(shape, parameter)]
        if not counts and graph.objects(shape, SH.qualifiedValueShape):
            self._drop(shape, SH.qualifiedValueShape, "has no sh:qualifiedMinCount or sh:qualifiedMaxCount")
        elif counts and not self._written.objects(shape, SH.qualifiedValueShape):
            self._drop(shape, counts[0], "has no sh:qualifiedValueShape")

    @cached_property
    def _queries(self) -> "QueryRepair":
        from .wellformed_sparql import QueryRepair  # loads rdflib's SPARQL parser, which takes a while

        return QueryRepair(self.graph, self._prefixes)

    def _sparql(self, shapes: list[Term]) -> None:
        components = custom_components(self.graph)
        if not components and SH.sparql not in self.graph.all_predicates():
            return
        for shape, constraint, reason in self._queries.unusable_constraints(shapes):
            self._drop(shape, SH.sparql, reason, constraint)
        for component in components:
            for node, reason in self._queries.repair_component(component, shapes):
                self._name(node, reason)
        self._weakened.update(self._queries.weakened)

    def _targets(self) -> None:
        for shape, target in list(self.graph.pairs(SH.target)):
            try:
                self._queries.repair_target(target)
            except IllFormedError as error:
                self._drop(shape, SH.target, str(error), target)

    def _rules(self) -> None:
        graph = self.graph
        for shape, rule in list(graph.pairs(SH.rule)):
            try:
                if (rule, SH.deactivated, TRUE) in graph:
                    graph.discard(shape, SH.rule, rule)
                elif not self._weakened.keys().isdisjoint(graph.objects(rule, SH.condition)):
                    raise IllFormedError("has a condition of which a part is left out")
                elif SH.construct in graph.about(rule):
                    self._queries.repair_rule(rule)
                else:
                    check_triple_rule(graph, rule)
            except IllFormedError as error:
                self._drop(shape, SH.rule, str(error), rule)

    def _negations(self, shapes: list[Term]) -> None:
        """Leaving something out must not turn good data into violations."""
        if not self._weakened:
            return
        users = defaultdict(list)
        for shape in (*shapes, *(holder for _, holder in self.graph.pairs(SH.node))):
            for parameter, value, inner in references(self.graph, shape):
                users[inner].append((shape, parameter, value))
        weakened = reachable(self._weakened, lambda inner: (shape for shape, _, _ in users[inner]))
        for inner in weakened:
            for shape, parameter, value in users[inner]:
                if (negating := _NEGATING.get(parameter)) and self.graph.objects(shape, negating):
                    reason = "depends on a shape of which a part is left out"
                    self._drop(shape, negating, reason, value if negating == parameter else None)
        self._weakened.update(dict.fromkeys(weakened))

    def _companions(self, shape: Term) -> None:
        """Remove the parameters that say nothing alone."""
        about = self.graph.about(shape)
        if SH.closed not in about:
            replace(self.graph, shape, SH.ignoredProperties)
        if SH.qualifiedValueShape not in about or not any(parameter in about for parameter in _QUALIFIED_COUNTS):
            for parameter in (SH.qualifiedValueShape, SH.qualifiedValueShapesDisjoint, *_QUALIFIED_COUNTS):
                replace(self.graph, shape, parameter)
