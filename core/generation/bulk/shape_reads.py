"""How far the shapes read along links, which decides how much of other chunks a chunk is validated with."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...rdf.graph import Graph
from ...rdf.path_search import is_open
from ...rdf.paths import Alternative, Path, Step, steps_in
from ...rdf.terms import Term, Triple, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, SH
from ...shapes.reader import read_path
from ...shapes.schema import Schema
from ...shapes.syntax import references, with_path
from ...shapes.targets import Targets
from ...sparql.read_sets import query_reads
from .link_axioms import link_axioms
from .rule_reads import RuleReads
from .template import NodeTemplate, ViewDepth
from .views import with_marked_targets

_READING = (SH.path, SH.closed, SH.sparql, SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)
# A node of which less is in view can fail these.
_DEMANDING = (SH.minCount, SH.hasValue, SH.qualifiedMinCount, SH["not"], SH.xone, SH.equals, SH.sparql)


def view_depth(
    schema: Schema,
    templates: Sequence[NodeTemplate],
    facts: Mapping[Term, Sequence[Triple]],
    rules: RuleReads,
    links_far: bool,
) -> ViewDepth:
    """`links_far` says that links lead all over the data, so that it pays to shorten what the shapes read."""
    shapes = with_marked_targets(schema.validator.shapes, templates)
    if links_far:
        shapes = _with_classes_for_shapes(shapes, templates, (triple for each in facts.values() for triple in each))
    reads, axioms = _ShapeReads(shapes, schema.published), link_axioms(schema.graph)
    if reads.into is None or rules.predicates is None:
        return ViewDepth(shapes, None, frozenset())
    pairs = [(link.predicate, link.inverse) for each in templates for link in each.all_links if link.inverse]

    def with_inverses(predicates: set[Term]) -> frozenset[Term]:
        return frozenset(predicates.union(*(pair for pair in pairs if not predicates.isdisjoint(pair))))

    into = {*reads.into, *rules.predicates, *(axioms.composed & axioms.properties if axioms else ())}
    return ViewDepth(shapes, with_inverses(into), with_inverses({*reads.back, *(axioms.properties if axioms else ())}))


class _ShapeReads:
    """Without `with_queries`, SPARQL constraints are passed over: those of derived shapes are keys, checked apart.

    Attributes:
        into: The properties of whose values a node's shapes read more than the types. None is all.
        back: Those whose values have shapes that look back along the link, which only the link's own chunk can check.
    """

    def __init__(self, shapes: Graph, with_queries: bool) -> None:
        self.shapes = shapes
        custom = (path for _, parameter in shapes.pairs(SH.parameter) for path in shapes.objects(parameter, SH.path))
        self._custom, self.back = set(custom), set[Term]()
        into = self._by_paths()
        queries = self._by_queries() if with_queries else set()
        self.into = None if queries is None or SH.rule in shapes.all_predicates() else into | queries

    def _by_paths(self) -> set[Term]:
        shapes, found = self.shapes, set[Term]()
        for shape, written in shapes.pairs(SH.path):
            path, about = read_path(shapes, written), shapes.about(shape)
            nested = (inner for _, _, inner in references(shapes, shape))
            is_plain = _is_one_step(path) and SH.sparql not in about and self._custom.isdisjoint(about)
            if not is_plain or self._uses(nested, _READING):
                found.update(step.predicate for step in steps_in(path))
            self.back.update(step.predicate for step in steps_in(path) if step.inverse)
        for shape, predicate in shapes.pairs(SH.targetObjectsOf):
            if self._uses([shape], _READING):
                (found if self._uses([shape], _DEMANDING) else self.back).add(predicate)
        return found

    def _by_queries(self) -> set[Term] | None:
        found = set[Term]()
        for holder, query in (pair for form in (SH.select, SH.ask) for pair in self.shapes.pairs(form)):
            user = next(iter(self.shapes.subjects(SH.sparql, holder)), holder)
            for route, step, _ in query_reads(with_path(text(query), self.shapes, user), None):
                steps = [*steps_in(route)] if route else []
                steps += [step] if route is None or step.inverse else []
                if any(map(is_open, steps)):
                    return None
                found.update(each.predicate for each in steps)
        return found

    def _uses(self, shapes: Iterable[Term], parameters: Sequence[Term]) -> bool:
        wanted = {*parameters, *self._custom}
        others = (shape for shape in _below(self.shapes, shapes) if not self._tests_types(shape))
        return any(not wanted.isdisjoint(self.shapes.about(shape)) for shape in others)

    def _tests_types(self, shape: Term) -> bool:
        about = self.shapes.about(shape)
        return RDF.type in about.get(SH.path, ()) and {*_READING, *self._custom} & {*about} == {SH.path}


def _with_classes_for_shapes(shapes: Graph, templates: Sequence[NodeTemplate], restated: Iterable[Triple]) -> Graph:
    """Replace sh:node by sh:class where the shape targets a class that all of a link's targets are in.

    Each target is validated against that shape in its own chunk, so the data conforms just the same, and a shape that
    refers to itself does not bring all that it leads to into view.
    """
    common: dict[Term, list[frozenset[Term]]] = defaultdict(list)
    for template in templates:
        for link in template.all_links:
            common[link.predicate] += (templates[place].classes for place in link.targets)
            common[link.inverse or ""].append(template.classes)
        for part in (*template.values, *(prop for prop in template.steered if not prop.link)):
            common[part.predicate].append(frozenset())
    for _, predicate, _ in restated:
        common[predicate].append(frozenset())
    targets, swaps = Targets(shapes), dict[Triple, Triple]()
    for user, shape in shapes.pairs(SH.node) if SH.rule not in shapes.all_predicates() else ():
        found = common.get(shapes.value(user, SH.path) or "?")
        classes = (cls for kind, cls in targets.of(shape) if kind == SH.targetClass)
        cls = next((cls for cls in classes if found and all(cls in each for each in found)), None)
        severities = (level for each in _below(shapes, [shape]) for level in shapes.objects(each, SH.severity))
        if cls and all(level == SH.Violation for level in severities):
            swaps[user, SH.node, shape] = (user, SH["class"], cls)
    return Graph(swaps.get(triple, triple) for triple in shapes) if swaps else shapes


def _below(shapes: Graph, roots: Iterable[Term]) -> list[Term]:
    return reachable(roots, lambda outer: (inner for _, _, inner in references(shapes, outer)))


def _is_one_step(path: Path) -> bool:
    return all(map(_is_one_step, path.parts)) if isinstance(path, Alternative) else isinstance(path, Step)
