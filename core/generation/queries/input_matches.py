"""Bind the variables of a case that stand for the input's own terms: classes, properties and members of code lists."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ...rdf.paths import Path, Step
from ...rdf.terms import Term, Triple, is_blank, is_iri, is_literal
from ...rdf.traversal import grouped, reachable
from ...rdf.vocabulary import RDF, RDFS, is_built_in
from ...shapes.model import Shape, conjuncts
from ..solver.clash import Clash
from .cases import QueryCase
from .engine import QueryEngine
from .node_classes import ClassChooser
from .tree import Bind, Exists, Filter, QueryTriple, Select, ValuesBlock, is_variable, query_text, variables, walk

_MOST_OPTIONS = 150
_MOST_ROWS = 2000


class InputMatcher:
    def __init__(self, classes: ClassChooser, engine: QueryEngine) -> None:
        self.classes, self.engine, self.optionals = classes, engine, classes.optionals
        self.hints, self.heuristics, self.taxonomy = classes.hints, classes.heuristics, classes.taxonomy

    @cached_property
    def _value_shapes(self) -> dict[Path, list[Shape]]:
        """For each path, what some shape asks of its values."""
        props = (prop for shape in self.optionals.solver.shapes for prop in shape.properties)
        return grouped((prop.path, part) for prop in props if prop.each for part in conjuncts([prop.each]))

    def matched(self, case: QueryCase, turn: int) -> QueryCase:
        """The case without the patterns that the input matches. Raises Clash if it has to match them, and cannot."""
        graph = self.hints.graph
        triples = [triple for triple in case.triples if triple not in graph]
        case = replace(case, triples=triples)
        terms = variables(case.about_input)
        terms += [s for s, p, o in triples if p == RDF.type and is_variable(s) and _is_metaclass(o)]
        options = {o: self._classes_for(s, triples) for s, p, o in triples if p == RDF.type and is_variable(o)}
        options |= {p: self._predicates_for(s, o, triples) for s, p, o in triples if is_variable(p)}
        options = {name: values for name, values in options.items() if name not in terms}
        members = {name: found for name in variables(triples) if (found := self._members_for(name, triples))}
        stated = [t for t in triples if is_variable(t[2]) and not is_variable(t[1]) and graph.objects(t[0], t[1])]
        # A new member of a code list, or another value for one of the input's individuals, is the second choice.
        found = self._match(case, terms, members | options, stated, turn) if members or stated else None
        if not (found := found or self._match(case, terms, options, [], turn)):
            raise Clash("the input has no classes or properties that match what it asks of them")
        return found

    def _match(
        self, case: QueryCase, terms: list[Term], options: dict[Term, list[Term]], stated: list[Triple], turn: int
    ) -> QueryCase | None:
        starts = [*terms, *options, *(o for _, _, o in stated)]
        names = reachable(starts, lambda name: variables([t for t in case.triples if t[0] == name]))
        if not (names or case.about_input):
            return case
        triples = [triple for triple in case.triples if triple[0] in names or triple in stated]
        tests = [test for test in case.conditions if {*variables(test)} <= {*names} and not has_exists(test)]
        lacking = [t for t in case.absent if t[0] in names and {*variables(t)} & {*variables(case.triples)} <= {*names}]
        where = (
            *(ValuesBlock((name,), tuple((v,) for v in values[:_MOST_OPTIONS])) for name, values in options.items()),
            *case.about_input,
            *(QueryTriple(s, Step(p), o) for s, p, o in triples),
            *map(Filter, tests),
        )
        columns = tuple(Bind(name, name) for name in names)
        query = Select(columns, where, distinct=True, order=tuple((name, -1) for name in names))
        rows = [
            {f"?{name}": term for name, term in row.items()} for row in self.engine.run(query_text(query), _MOST_ROWS)
        ]
        rows = [row for row in rows if not any(self._has(row, triple) for triple in lacking)]
        if not rows:
            return None
        rest = [triple for triple in case.triples if triple not in triples]
        self.optionals.solver.rng.shuffle(rows)
        rows.sort(key=lambda row: self._misfit(row, rest, options))
        conditions = [test for test in case.conditions if test not in tests]
        return replace(case, triples=rest, about_input=[], conditions=conditions).substituted(rows[turn % len(rows)])

    def _has(self, row: dict[Term, Term], triple: Triple) -> bool:
        s, p, o = (row.get(term, term) for term in triple)
        values = self.hints.graph.objects(s, p)
        return bool(values) if is_variable(o) else o in values

    def _misfit(self, row: dict[Term, Term], rest: list[Triple], options: dict[Term, list[Term]]) -> int:
        """How badly a row suits the triples that are still to be made."""
        misfit = 10 * sum(is_blank(row[name]) for name in variables(rest) if name in row)
        for s, p, o in rest:
            if p == RDF.type and o in row:
                misfit += 2 * (not self._is_under(row[o], s, rest)) + (not self.heuristics.is_concrete(row[o]))
            elif p in row and p in options:
                misfit += row[p] != options[p][0]
        return misfit

    def _required(self, node: Term, triples: Iterable[Triple]) -> list[Term]:
        named = [triple for triple in triples if node in triple and not is_variable(triple[1])]
        steps = [Step(p, inverse=o == node) for _, p, o in named if p != RDF.type]
        stated = [o for s, p, o in named if s == node and p == RDF.type and not is_variable(o)]
        return [*stated, *self.classes.implied(steps)]

    def _is_under(self, cls: Term, node: Term, triples: Iterable[Triple]) -> bool:
        return all(kind in self.taxonomy.ancestors(cls) for kind in self._required(node, triples))

    def _classes_for(self, node: Term, triples: list[Triple]) -> list[Term]:
        known, required = sorted(self.heuristics.wanted), self._required(node, triples)
        return [cls for cls in known if all(kind in self.taxonomy.ancestors(cls) for kind in required)] or required

    def _predicates_for(self, subject: Term, value: Term, triples: list[Triple]) -> list[Term]:
        """The properties of the subject's classes. Any text suits a label, so that is first where the value is one."""
        optionals = self.optionals
        kinds = {kind for cls in self._required(subject, triples) for kind in self.taxonomy.ancestors(cls)}
        users = {step.predicate: {c for each in found for c in each} for step, found in optionals.domains.items()}
        users |= {p: {*users.get(p, ()), *found} for p, found in sorted(self.heuristics.users.items())}
        own = [p for p, classes in users.items() if not (kinds and classes and kinds.isdisjoint(classes))]
        if is_literal(value) or (is_variable(value) and not any(s == value for s, _, _ in triples)):
            return [RDFS.label, *own]
        wanted = {kind for cls in self._required(value, triples) for kind in self.taxonomy.ancestors(cls)}
        return sorted(filter(optionals.is_link, own), key=lambda p: wanted.isdisjoint(self.hints.expected(p, "range")))

    def _members_for(self, name: Term, triples: list[Triple]) -> list[Term]:
        """The members of the code list that a variable ranges over, if the query says more of it than one link."""
        if sum(name in triple for triple in triples) < 2 and not any(s == name for s, _, _ in triples):
            return []
        predicates = [p for _, p, o in triples if o == name]
        shapes = [shape for p in predicates for shape in self._value_shapes.get(Step(p), ())]
        if named := [value for shape in shapes for value in shape.among or () if is_iri(value)]:
            return list(dict.fromkeys(named))
        hinted = [cls for p in predicates for cls in self.hints.expected(p, "range")]
        hinted += [cls for shape in shapes for cls in shape.classes]
        listed = (cls for cls in self._required(name, triples) or hinted if self.heuristics.is_code_list(cls))
        return next((self.hints.individuals[cls] for cls in listed if not is_built_in(cls)), [])


def has_exists(node: object) -> bool:
    return any(isinstance(part, Exists) for part in walk(node))


def _is_metaclass(cls: Term) -> bool:
    return is_built_in(cls) and cls.endswith(("Class>", "Property>", "Ontology>", "Restriction>", "Shape>"))
