"""Makes a published shapes graph usable: what is ill-formed is named and left out, and the rest still applies."""

import re
import warnings
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_blank, is_iri, literal, text
from ..rdf.vocabulary import RDF, RDFS, SH
from .parameters import FALSE, NEED_A_PATH, RULES, SINGLE_VALUED, IllFormedError, check_path
from .patterns import compile_pattern
from .syntax import TAKES_SHAPES, WRITTEN_PATTERN, add_list, references, replace, shape_name, shapes_in

_EXTENSIONS = {
    SH.target: "sh:target is a SHACL-AF target, which is not run",
    SH.expression: "sh:expression is a SHACL-AF constraint, which is not run",
    SH.js: "sh:js is a SHACL-JS constraint, which is not run",
}
_QUALIFIED_COUNTS = (SH.qualifiedMinCount, SH.qualifiedMaxCount)
# A shape that asks less makes these ask more.
_NEGATING = {SH["not"]: SH["not"], SH.xone: SH.xone, SH.qualifiedValueShape: SH.qualifiedMaxCount}
_BAD_PATTERN = (re.error, OverflowError, RecursionError)


@dataclass(frozen=True)
class LeftOut:
    shape: Term
    name: str
    reason: str


def usable(shapes: Graph, prefixes: Prefixes) -> tuple[Graph, list[LeftOut]]:
    """A copy that pySHACL runs without raising, and what had to go.

    In the copy, counts are xsd:integer, a switch is ``true`` or absent, patterns compile in Python, sh:property
    leads to shapes with one well-formed path and sh:node to shapes with none, and queries declare their prefixes.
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
        for shape in shapes:
            self._path(shape)
        for shape in shapes:
            self._parameters(shape)
            self._patterns(shape)
            self._references(shape)
        self._extensions()
        self._sparql(shapes)
        self._negations(shapes)
        for shape in shapes:
            self._companions(shape)

    def _name(self, shape: Term, reason: str) -> None:
        self.left_out[LeftOut(shape, shape_name(self._written, shape, self._prefixes), reason)] = None

    def _drop(self, shape: Term, parameter: Term, reason: str, value: Term | None = None) -> None:
        kept = [other for other in self.graph.objects(shape, parameter) if value not in (None, other)]
        replace(self.graph, shape, parameter, *kept)
        self._name(shape, f"{self._prefixes.shorten(parameter)} {reason}")
        if parameter not in (SH.message, SH.severity, SH.qualifiedValueShape) and "target" not in parameter:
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

    def _patterns(self, shape: Term) -> None:
        """A pattern that Python reads stays as it is, and so means what it means to pySHACL."""
        graph = self.graph
        if not (patterns := list(graph.objects(shape, SH.pattern))):
            return
        flags = text(graph.value(shape, SH.flags) or '""').lower()
        for pattern in patterns:
            try:
                with warnings.catch_warnings(action="ignore", category=FutureWarning):
                    re.compile(text(pattern))
            except _BAD_PATTERN:
                try:
                    translated = literal(compile_pattern(text(pattern), flags).pattern)
                except _BAD_PATTERN as error:
                    self._drop(shape, SH.pattern, f"{pattern} is not a regular expression ({error})", pattern)
                else:
                    graph.discard(shape, SH.pattern, pattern)
                    graph.add(shape, SH.pattern, translated)
                    graph.update((shape, WRITTEN_PATTERN, written) for written in patterns)
            else:
                if unknown := re.sub("[im]", "", flags):
                    self._name(shape, f'sh:flags "{unknown}" is not applied: only i and m are')
        known = re.sub("[^im]", "", flags)
        replace(graph, shape, SH.flags, *([literal(known)] if known else []))

    def _references(self, shape: Term) -> None:
        """Respell what has a clear meaning but makes pySHACL raise."""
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

    def _extensions(self) -> None:
        for parameter, reason in _EXTENSIONS.items():
            for shape, value in list(self.graph.pairs(parameter)):
                self.graph.discard(shape, parameter, value)
                self._name(shape, reason)
        # Some vocabularies have a rule for every class, and one line says it as well as a thousand.
        if with_rules := list(dict.fromkeys(shape for shape, _ in self.graph.pairs(SH.rule))):
            name = shape_name(self._written, with_rules[0], self._prefixes)
            others = f" and {len(with_rules) - 1:,} more" if len(with_rules) > 1 else ""
            self.left_out[LeftOut(with_rules[0], name + others, "sh:rule is a SHACL-AF rule, which is not run")] = None
            for shape in with_rules:
                replace(self.graph, shape, SH.rule)

    def _sparql(self, shapes: list[Term]) -> None:
        graph = self.graph
        kinds = (SH.ConstraintComponent, *graph.subjects(RDFS.subClassOf, SH.ConstraintComponent))
        components = [node for kind in kinds for node in graph.subjects(RDF.type, kind) if node not in SH]
        if not components and SH.sparql not in graph.all_predicates():
            return
        from .wellformed_sparql import QueryRepair  # loads rdflib's SPARQL parser, which takes a while

        queries = QueryRepair(graph, self._prefixes)
        for shape, constraint, reason in queries.unusable_constraints(shapes):
            self._drop(shape, SH.sparql, reason, constraint)
        for component in dict.fromkeys(components):
            for node, reason in queries.repair_component(component, shapes):
                self._name(node, reason)
        self._weakened.update(queries.weakened)

    def _negations(self, shapes: list[Term]) -> None:
        """Leaving something out must not turn good data into violations."""
        if not self._weakened:
            return
        users = defaultdict(list)
        for shape in (*shapes, *(holder for _, holder in self.graph.pairs(SH.node))):
            for parameter, value, inner in references(self.graph, shape):
                users[inner].append((shape, parameter, value))
        waiting, seen = list(self._weakened), set(self._weakened)
        for inner in waiting:
            for shape, parameter, value in users[inner]:
                if (negating := _NEGATING.get(parameter)) and self.graph.objects(shape, negating):
                    reason = "depends on a shape of which a part is left out"
                    self._drop(shape, negating, reason, value if negating == parameter else None)
                if shape not in seen:
                    seen.add(shape)
                    waiting.append(shape)

    def _companions(self, shape: Term) -> None:
        """Remove the parameters that say nothing alone, which pySHACL refuses."""
        about = self.graph.about(shape)
        if SH.closed not in about:
            replace(self.graph, shape, SH.ignoredProperties)
        if SH.qualifiedValueShape not in about or not any(parameter in about for parameter in _QUALIFIED_COUNTS):
            for parameter in (SH.qualifiedValueShape, SH.qualifiedValueShapesDisjoint, *_QUALIFIED_COUNTS):
                replace(self.graph, shape, parameter)
