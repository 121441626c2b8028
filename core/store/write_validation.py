"""Validates a write against the shapes, functional properties and disjoint classes, and words each problem."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ..rdf.prefixes import Prefixes
from ..rdf.terms import Triple
from ..rdf.vocabulary import RDF, SH
from ..shapes.verdict import Violation
from .built_in_rules import EQUIVALENCES
from .change import Applied, Change, differences
from .clashes import Contradiction, disjoint_clashes, functional_clashes
from .contents import Contents
from .facts import MAX_PROBLEMS, Fact, Refused, spelt
from .retraction import built_in_reasons

# Below this many triples, validating the whole graph saves nothing.
_BULK = 5000
_FROM_EQUIVALENCE = {rule for found in EQUIVALENCES.values() for rule in (found.inclusion, found.mutuality)}


class Problems(NamedTuple):
    functional: Sequence[Contradiction]
    disjoint: Sequence[Contradiction]
    violations: Sequence[Violation]

    def __bool__(self) -> bool:
        return any(self)

    def refusal(self, contents: Contents, written: Collection[Fact] = ()) -> Refused:
        """Call this before the write is undone. `written` are its facts."""
        clashes, new = [*self.functional, *self.disjoint], set(written)
        lines = [
            " ".join([clash.problem, *(_origin_in_words(contents, side, new) for side in clash.sides)])
            if number <= MAX_PROBLEMS
            else clash.problem
            for number, clash in enumerate(clashes)
        ]
        sides = [side for clash in clashes[:MAX_PROBLEMS] for side in clash.sides]
        for found in self.violations[:MAX_PROBLEMS]:
            if found.component == SH.MaxCountConstraintComponent and found.path:
                sides += ((found.focus, found.path, o) for o in contents.closure.objects(found.focus, found.path))
        behind = (fact for side in sides for fact in facts_behind(contents, side))
        lines += violations_in_words(self.violations, contents.prefixes)
        return Refused(lines, (fact for fact in behind if fact not in new))


def validated(contents: Contents, change: Change, *, is_inherited: bool) -> Applied:
    """Apply a change, or raise Refused for the problems that it brings. The caller then rewinds."""
    mark, may_have_been_invalid = contents.mark(), _may_hold_violations(contents)
    applied = contents.apply(change)
    found = _write_problems(contents, applied)
    if is_inherited:
        found = beyond_format_one(contents, found)
    if found.violations and may_have_been_invalid:
        contents.rewind(mark)
        found = found._replace(violations=_not_held_already(contents, found.violations))
        applied = contents.apply(change)
    if found:
        raise found.refusal(contents, applied.change.facts)
    return applied


def _write_problems(contents: Contents, applied: Applied) -> Problems:
    """What a change broke in a store that was sound."""
    graph, prefixes, change = contents.closure, contents.prefixes, applied.change
    added, removed = (difference.triples for difference in differences([applied]))
    violations: Iterable[Violation] = ()
    has_new_shapes = bool(change.shapes or change.withdrawn_shapes) and len(graph) > 0
    if len(contents.schema.shapes) and (added or removed or has_new_shapes):
        # The first write also answers for shapes that name their targets, which the empty store may not meet.
        if has_new_shapes or len(added) == len(graph) or len(added) + len(removed) > max(_BULK, len(graph) // 4):
            violations = _all_violations(contents)
        else:
            violations = contents.schema.validator().revalidate(graph, added, removed).violations
    return Problems(
        list(functional_clashes(graph, added, prefixes, removed)),
        list(disjoint_clashes(graph, added, prefixes)),
        [found for found in violations if found.severity == SH.Violation],
    )


def all_problems(contents: Contents) -> Problems:
    graph, prefixes = contents.closure, contents.prefixes
    functional = list(functional_clashes(graph, graph, prefixes))
    return Problems(functional, list(disjoint_clashes(graph, None, prefixes)), _all_violations(contents))


def _may_hold_violations(contents: Contents) -> bool:
    """Whether the closure may break a shape. Format 1 inferred nothing from an equivalence, so it checked less."""
    return any(link in contents.closure.all_predicates() for link in EQUIVALENCES)


def _not_held_already(contents: Contents, violations: Sequence[Violation]) -> list[Violation]:
    """Those of the violations that the contents do not have."""
    if not len(contents.schema.shapes):
        return list(violations)
    validator, nodes = contents.schema.validator(), {found.focus: None for found in violations}
    held = set(validator.screen(contents.closure, None if validator.reads_whole_graph else nodes).violations)
    return [found for found in violations if found not in held]


def beyond_format_one(contents: Contents, found: Problems) -> Problems:
    """Without what a store of format 1 could come to hold: it refused no disjoint classes, and knew no equivalence."""

    def uses_equivalence(clash: Contradiction) -> bool:
        steps = (step for triple in (*clash.sides, *clash.axioms) for step in contents.prove(triple).steps())
        return any(step.rule in _FROM_EQUIVALENCE for step in steps)

    functional = [clash for clash in found.functional if not uses_equivalence(clash)]
    return Problems(functional, (), () if _may_hold_violations(contents) else found.violations)


def facts_behind(contents: Contents, triple: Triple) -> Iterator[Fact]:
    """The asserted facts that a triple comes from, by any proof: it holds until all of its proofs are broken.

    Axioms are left out: a built-in rule's first premise is the data.
    """
    waiting = [triple]
    for step in waiting:
        yield from contents.asserted.of(step)
        reason = contents.reasoner.reason(step)
        recorded = () if reason is None else reason.premises if "@" in reason.rule else reason.premises[:1]
        others = (packed[1] for packed in islice(built_in_reasons(contents.reasoner, step), MAX_PROBLEMS))
        waiting += (p for p in chain(recorded, others) if p not in waiting and len(waiting) < MAX_PROBLEMS)


def violations_in_words(violations: Iterable[Violation], prefixes: Prefixes) -> Iterator[str]:
    """Warnings and notes refuse nothing, and are left out."""
    for found in violations:
        if found.severity == SH.Violation:
            value = f", at the value {spelt([found.value], prefixes)}" if found.value not in (None, found.focus) else ""
            message = f': "{" ".join(found.message.split())}"' if found.message else ""
            shape = found.root_name or prefixes.shorten(found.root)
            yield f"{spelt([found.focus], prefixes)}: {found.problem}{value} ({shape}{message})."


def _all_violations(contents: Contents) -> list[Violation]:
    if not len(contents.schema.shapes):
        return []
    contents.closure.all_subjects()  # reads a saved closure in one pass
    results = chain.from_iterable(contents.schema.validator().by_shape(contents.closure).values())
    return [found for found in results if found.severity == SH.Violation]


def _origin_in_words(contents: Contents, triple: Triple, written: Collection[Fact]) -> str:
    """Where one side of a conflict comes from. An inferred side does not appear in the write, so this traces it."""
    prefixes = contents.prefixes
    value = spelt(triple if triple[1] == RDF.type else triple[2:], prefixes)
    if facts := contents.asserted.of(triple):
        origin = f"is already stored, from {prefixes.shorten(facts[0].source or '')}"
        return f"{value} {'is in this write' if facts[0] in written else origin}."
    rule, premises = contents.reasoner.reason(triple) or ("a rule", ())
    return f"{value} follows by {rule} from {' and '.join(spelt(premise, prefixes) for premise in premises[:4])}."
