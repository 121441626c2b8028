"""Collect the constraints on the next value of a property, before the value is chosen."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, count

from ...rdf.literals import is_datatype
from ...rdf.paths import Path, Step, follow, single_steps
from ...rdf.terms import Term, is_literal, language
from ...rdf.vocabulary import RDF, XSD
from ...shapes.list_cells import FIRST, REST
from ...shapes.model import IRI, LITERAL, RESOURCE, Limit, Property, Shape, conjuncts
from ...text.tokens import split_identifier
from ..values import ValueSpec
from .complement import other_than
from .evaluate import Evaluation
from .solver import Solver
from .value_options import Need, options, tightest

_MORE_LANGUAGES = ("en", "de", "fr", "es", "nl", "it", "pt", "sv", "pl", "da", "fi", "cs")
_NODE = Shape(kinds=RESOURCE)
_REGIONS = ("ca", "ch", "be", "us", "gb", "ie", "au")


class ValueRequirements:
    def __init__(self, solver: Solver) -> None:
        self.solver, self.working, self.contract, self.hints = solver, solver.working, solver.contract, solver.hints
        self.options = cache(options)
        self.triggered = cache(self._triggered)
        self._pinned = cache(_pinned)
        self.copies: Mapping[Step, Sequence[Step]] = {}  # the steps that a rule copies the values of each to
        self.keyed = {step for shape in solver.shapes for key in shape.keys for step in key.steps}

    def _triggered(self, step: Step, lenient: bool) -> tuple[tuple[Property, ...], tuple[Shape, ...]]:
        """What writing a step brings on by itself: constraints on the step, and shapes for its value."""

        def targeted(by: Step) -> list[Shape]:
            return [shape for shape in self.contract.by_step.get(by, ()) if not (lenient and shape.advisory)]

        implied = self.contract.roles.implied(step)
        own = conjuncts(shape for held in implied for shape in targeted(held))
        props = (prop for shape in own for prop in shape.properties if not (lenient and prop.advisory))
        on_step = tuple(prop for prop in props if any(s in implied for s in single_steps(prop.path)))
        return on_step, tuple(shape for held in implied for shape in targeted(held.reversed()))

    def constraints(self, node: Term | None, step: Step) -> list[Property]:
        registered = self.working.on_step.get(node, {}) if node else {}
        own = [prop for held in self.contract.roles.implied(step) for prop in registered.get(held, ())]
        return [*own, *(prop for prop in self.triggered(step, self.solver.lenient)[0] if prop not in own)]

    def shapes(self, node: Term | None, step: Step) -> tuple[Shape, ...]:
        """Every shape that the next value of a step must meet, as far as is known."""
        props = self.constraints(node, step)
        twins = [twin for _, twin, order in self._compared(node, step) if order == 0]
        twins += self.copies.get(step, ())
        props += [prop for twin in twins for prop in self.constraints(node, twin)]
        shapes = [prop.each for prop in props if prop.each]
        evaluation = Evaluation(self.working)
        for path, (shape, _, most) in ((prop.path, q) for prop in props for q in prop.qualified):
            if node and most is not None and evaluation.count(follow(node, path, self.working.values), shape) >= most:
                shapes.append(other_than(shape))
        for single in (prop.path for prop in props if prop.most == 1 and isinstance(prop.path, Step)):
            # The only value there can be must be the one that everybody asks for.
            shapes += [
                shape for prop in props if prop.path == single for shape in self._pinned(prop, self.contract.from_owl)
            ]
        return tuple(dict.fromkeys((*shapes, *self.triggered(step, self.solver.lenient)[1])))

    def needs(self, node: Term | None, step: Step, extra: tuple[Shape, ...] = ()) -> tuple[Need, ...]:
        """The options for the next value. A property that is known to lead to nodes gets one, if it may."""
        shapes = tuple(dict.fromkeys((*extra, *self.shapes(node, step))))
        is_link = self.solver.sensible and not step.inverse and self.hints.meanings.is_link(step.predicate)
        found = self.options(shapes)
        is_open = is_link and any(LITERAL in need.kinds for need in found)
        return (is_open and self.options((*shapes, _NODE))) or found

    def full(self, node: Term, step: Step) -> Property | None:
        """The constraint that forbids one more value, if any does."""
        for prop in self.constraints(node, step):
            if (
                prop.most is not None
                and isinstance(prop.path, Step)
                and len(self.working.values(node, prop.path)) >= prop.most
            ):
                return prop
        return None

    def is_worked_out(self, node: Term, step: Step) -> bool:
        """Whether a rule would make a value of this step compete with one that the node has."""
        sources = (source for source, targets in self.copies.items() if step in targets)
        competing = (self.full(node, target) for target in self.copies.get(step, ()))
        return any(competing) or any(self.working.values(node, source) for source in sources)

    def apart(self, node: Term, step: Step) -> list[Term]:
        """The values that sh:disjoint keeps from this step."""
        others: list[Path] = []
        for prop in self.working.comparisons.get(node, ()):
            others += prop.disjoint if prop.path == step else (prop.path,) if step in prop.disjoint else ()
        return [value for path in others for value in follow(node, path, self.working.values)]

    def _compared(self, node: Term | None, step: Step) -> Iterator[tuple[bool, Step, int]]:
        """Whether strictly, which other step, and whether this one lies below (-1), at (0) or above (1) it."""
        for prop in self.working.comparisons.get(node, ()) if node else ():
            own = single_steps(prop.path)
            pairs = [(other, False, 0) for other in prop.equals] + [(o.than, o.strict, -1) for o in prop.less]
            for other, strict, order in pairs:
                if step in own:
                    yield strict, other, order
                if step == other:
                    yield from ((strict, mine, -order) for mine in own)

    def specs(self, node: Term, step: Step, need: Need) -> Iterator[ValueSpec]:
        """Descriptions of a free value, the most fitting first."""
        hints, predicate, props = self.hints, step.predicate, self.constraints(node, step)
        low, high = tightest(need.lows, 1), tightest(need.highs, -1)
        is_text = step == FIRST and (need.datatypes or (XSD.string,))[0] in (XSD.string, RDF.langString)
        name = "name" if is_text else hints.name(self.list_step(node, step).predicate)
        if not any(len(word) > 2 and word.isalpha() for word in name.split()):
            name = next((split_identifier(prop.name) for prop in props if prop.name), name)
        implied = self.contract.roles.implied(step)
        spec = ValueSpec(
            predicate,
            kind="iri" if LITERAL not in need.kinds else "either" if IRI in need.kinds else "literal",
            languages=need.languages or (),
            low=low,
            high=high,
            min_length=need.min_length,
            max_length=need.max_length,
            patterns=need.patterns,
            unique=not self.keyed.isdisjoint(implied)
            or any(prop.path == step.reversed() and prop.most for part in need.parts for prop in part.properties),
            index=len(self.working.values(node, step)),
            name=name,
            description=next((prop.description for prop in props if prop.description), hints.definition(predicate)),
            examples=(
                *(example for prop in props for example in prop.examples),
                *hints.ontology.examples(predicate),
            ),
            unit=hints.unit(predicate),
        )
        spec = hints.meanings.explained(spec, tuple(self.working.shown.get(node, ())))
        if spec.kind == "iri":
            yield spec
            return
        hinted = [cls for cls in hints.expected(predicate, "range") if is_datatype(cls) and "Literal" not in cls]
        others = (d for _, other, _ in self._compared(node, step) for d in self._datatypes(node, other))
        allowed = need.datatypes
        suggested = [d for d in (*others, *hinted) if allowed is None or d in allowed][:1]
        # In OWL, 4 as an xsd:long is the same value as 4 as an xsd:integer, so another datatype adds nothing.
        most = 1 if self.contract.from_owl else 3
        for datatype in list(dict.fromkeys((*suggested, *(allowed or (None,)))))[:most]:
            typed = replace(spec, kind="literal", datatype=datatype) if datatype else spec
            if datatype == RDF.langString and spec.index and any(prop.unique_language for prop in props):
                used = {language(value) for value in self.working.values(node, step)}
                typed = replace(typed, languages=_unused_languages(need.languages, used))
            yield typed

    def list_step(self, node: Term, step: Step) -> Step:
        """For a step within a list, the step that leads to the list, which says what its members are."""
        if step not in (FIRST, REST):
            return step
        while earlier := self.working.values(node, REST.reversed()):
            node = next(iter(earlier))
        incoming = (back for back, owners in self.working.links[node].items() if back.inverse and owners)
        return next(incoming, step.reversed()).reversed()

    def _datatypes(self, node: Term, step: Step) -> list[Term]:
        written = [
            v[v.rindex("^^") + 2 :] for v in self.working.values(node, step) if is_literal(v) and v.endswith(">")
        ]
        return written or [need.datatypes[0] for need in self.needs(node, step) if need.datatypes]

    def in_order(self, node: Term, step: Step, spec: ValueSpec) -> ValueSpec:
        """Narrow a want so that sh:lessThan can hold with the values that exist or will."""
        limits = {1: [spec.low] if spec.low else [], -1: [spec.high] if spec.high else []}
        for side, found in limits.items():
            queue = [(step, False)]
            for current, so_far in queue:
                for strict, other, order in self._compared(node, current):
                    if order == side and all(other != seen for seen, _ in queue):
                        strict = strict or so_far
                        queue.append((other, strict))
                        found += [
                            Limit(v, not strict) for v in follow(node, other, self.working.values) if is_literal(v)
                        ]
                        for need in self.needs(node, other)[:1]:
                            bounds = need.lows if side == 1 else need.highs
                            found += [Limit(value, inclusive and not strict) for value, inclusive in bounds]
        return replace(spec, low=tightest(limits[1], 1), high=tightest(limits[-1], -1))


def _unused_languages(ranges: Sequence[str] | None, used: Collection[str | None]) -> tuple[str, ...]:
    """A range also admits its regional and private-use tags, so there is always one more."""
    plain = [tag for tag in ranges or () if tag != "*"] or _MORE_LANGUAGES
    regional = (f"{tag}-{region}" for region in _REGIONS for tag in plain)
    further = chain(regional, (f"{plain[0]}-x-{number}" for number in count(1)))
    unused = tuple(tag for tag in plain if tag.lower() not in used)
    return unused or (next(tag for tag in further if tag.lower() not in used),)


def _pinned(prop: Property, by_value: bool) -> list[Shape]:
    fixed = (Shape(prop.origin, among=(value,), by_value=by_value) for value in prop.has_values)
    return [*(q.shape for q in prop.qualified if q.least), *fixed]
