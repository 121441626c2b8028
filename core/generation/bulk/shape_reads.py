"""How far the shapes read along links, which decides how much of other chunks a chunk is validated with."""

from ...rdf.graph import Graph
from ...rdf.path_search import is_open
from ...rdf.paths import Alternative, Path, Step, steps_in
from ...rdf.terms import Term, text
from ...rdf.traversal import reachable
from ...rdf.vocabulary import SH
from ...shapes.reader import read_path
from ...shapes.syntax import references, with_path

_READING = (SH.path, SH.closed, SH.sparql, SH.equals, SH.disjoint, SH.lessThan, SH.lessThanOrEquals)


class ShapeReads:
    """Without `with_queries`, SPARQL constraints are passed over: those of derived shapes are keys, checked apart."""

    def __init__(self, shapes: Graph, with_queries: bool) -> None:
        self.shapes, self._with_queries = shapes, with_queries
        custom = (path for _, parameter in shapes.pairs(SH.parameter) for path in shapes.objects(parameter, SH.path))
        self._custom = set(custom)
        self._reading = {*_READING, *self._custom}

    def read_into(self) -> frozenset[Term] | None:
        """The properties of whose values more than the types is read, or that are read backwards. None is all."""
        shapes, found = self.shapes, set[Term]()
        if SH.rule in shapes.all_predicates():
            return None
        for shape, written in shapes.pairs(SH.path):
            path, about = read_path(shapes, written), shapes.about(shape)
            nested = (inner for _, _, inner in references(shapes, shape))
            is_plain = _is_forward_step(path) and all(map(self.reads_types_only, nested))
            if not is_plain or SH.sparql in about or not self._custom.isdisjoint(about):
                found.update(step.predicate for step in steps_in(path))
        found.update(p for shape, p in shapes.pairs(SH.targetObjectsOf) if not self.reads_types_only(shape))
        queries = [pair for form in (SH.select, SH.ask) for pair in shapes.pairs(form)] if self._with_queries else []
        for holder, query in queries:
            from ...sparql.read_sets import query_reads  # loads rdflib's SPARQL parser, which takes a while

            user = next(iter(shapes.subjects(SH.sparql, holder)), holder)
            for route, step, _ in query_reads(with_path(text(query), shapes, user), None):
                steps = [*steps_in(route)] if route else []
                steps += [step] if route is None or step.inverse else []
                if any(map(is_open, steps)):
                    return None
                found.update(each.predicate for each in steps)
        return frozenset(found)

    def reads_types_only(self, shape: Term) -> bool:
        below = reachable([shape], lambda outer: (inner for _, _, inner in references(self.shapes, outer)))
        return all(self._reading.isdisjoint(self.shapes.about(each)) for each in below)


def _is_forward_step(path: Path) -> bool:
    if isinstance(path, Alternative):
        return all(map(_is_forward_step, path.parts))
    return isinstance(path, Step) and not path.inverse
