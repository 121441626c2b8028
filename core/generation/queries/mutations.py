"""Small changes to a query, each with patterns for the data that would tell the changed query from the original."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from ...rdf.paths import TYPE, Alternative, Chain, Path, Repeat
from ...rdf.terms import Term
from .tree import (
    FALSE,
    UNDEF,
    Exists,
    Filter,
    GraphPattern,
    Group,
    Minus,
    Operand,
    Operation,
    OptionalPattern,
    QueryTriple,
    Select,
    UnionPattern,
    ValuesBlock,
    call,
    is_variable,
    variables,
    walk,
)

T = TypeVar("T")
_MOST_MEMBERS = 8  # of IN or VALUES, each of which gets an answer of its own
_OTHER = "?other__"
_OTHER_BOUND = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


class Mutation(NamedTuple, Generic[T]):
    mutant: T
    probes: tuple[T, ...]  # an answer to any of these tells the mutant apart. The most telling comes first


def mutations(query: Select) -> Iterator[Mutation[Select]]:
    for where, probes in _of_group(query.where):
        yield Mutation(replace(query, where=where), tuple(replace(query, where=probe) for probe in probes))
    for tests, probes in _of_tests(tuple(part for test in query.having for part in _conjuncts(test))):
        yield Mutation(replace(query, having=tests), tuple(replace(query, having=probe) for probe in probes))


def _spliced(whole: tuple[T, ...], at: int, mutation: Mutation[tuple[T, ...]]) -> Mutation[tuple[T, ...]]:
    mutant, *probes = ((*whole[:at], *part, *whole[at + 1 :]) for part in (mutation.mutant, *mutation.probes))
    return Mutation(mutant, tuple(probes))


def _without(whole: tuple[T, ...], at: int) -> tuple[T, ...]:
    return (*whole[:at], *whole[at + 1 :])


def _lacking(group: Group) -> Filter:
    return Filter(call("!", Exists(group)))


def _of_group(group: Group) -> Iterator[Mutation[Group]]:
    for at, part in enumerate(group):
        if isinstance(part, QueryTriple):
            others = [node for node in walk(_without(group, at)) if isinstance(node, QueryTriple)]
            found = _of_triple(part, variables(others))
        else:
            found = _of_part(part)
        yield from (_spliced(group, at, mutation) for mutation in found)


def _of_triple(pattern: QueryTriple, joined: list[Term]) -> Iterator[Mutation[Group]]:
    """A node with another value is a nearer miss than one with none."""
    probes: list[Group] = [(_lacking((pattern,)),)]
    if pattern.path != TYPE and (pattern.object in joined or not is_variable(pattern.object)):
        differs = Filter(call("!", call("SAMETERM", _OTHER, pattern.object)))
        probes.insert(0, (replace(pattern, object=_OTHER), differs, *probes[0]))
    yield Mutation((), tuple(probes))
    for mutant, probe in _of_path(pattern.path):
        yield Mutation((replace(pattern, path=mutant),), ((replace(pattern, path=probe),),))


def _of_path(path: Path) -> Iterator[tuple[Path, Path]]:
    """A path that reaches less, and a way that only the original takes."""
    match path:
        case Repeat(inner, optional, many=True):
            yield Repeat(inner, optional, many=False) if optional else inner, Chain((inner, inner))
        case Alternative(parts):
            yield from ((Alternative(_without(parts, at)), part) for at, part in enumerate(parts))
        case Chain(parts):
            for at, part in enumerate(parts):
                for pair in _of_path(part):
                    mutant, probe = (Chain((*parts[:at], each, *parts[at + 1 :])) for each in pair)
                    yield mutant, probe


def _of_part(part: GraphPattern) -> Iterator[Mutation[Group]]:
    match part:
        case Filter(test):
            for tests, probes in _of_tests(_conjuncts(test)):
                yield Mutation(tuple(map(Filter, tests)), tuple(tuple(map(Filter, each)) for each in probes))
        case OptionalPattern(group):
            yield Mutation((OptionalPattern((*group, Filter(FALSE))),), (group,))
            yield Mutation(group, ((_lacking(group),),))
            for inner, probes in _of_group(group) if len(group) > 1 else ():
                yield Mutation((OptionalPattern(inner),), probes)
        case Minus(group):
            yield Mutation((), ((Filter(Exists(group)),),))
            for inner, probes in _of_group(group) if len(group) > 1 else ():
                yield Mutation((Minus(inner),), tuple((Filter(Exists(probe)),) for probe in probes))
        case UnionPattern(branches):
            for at, branch in enumerate(branches):
                if len(branches) > 1:
                    yield Mutation((UnionPattern(_without(branches, at)),), (branch,))
                for inner, probes in _of_group(branch):
                    yield Mutation((UnionPattern((*branches[:at], inner, *branches[at + 1 :])),), probes)
        case ValuesBlock(names, rows) if names and rows:
            unlisted = call("!", call("IN", names[0], *(row[0] for row in rows if row[0] != UNDEF)))
            yield Mutation((), ((Filter(unlisted),),))
            for at, row in enumerate(rows[:_MOST_MEMBERS] if len(rows) > 1 else ()):
                yield Mutation((ValuesBlock(names, _without(rows, at)),), ((ValuesBlock(names, (row,)),),))
        case Select():
            for mutant, found in mutations(part):
                yield Mutation((mutant,), tuple((each,) for each in found))


def _conjuncts(test: Operand) -> tuple[Operand, ...]:
    if isinstance(test, Operation) and test.name == "&&":
        return tuple(part for operand in test.arguments for part in _conjuncts(operand))
    return (test,)


def _of_tests(tests: tuple[Operand, ...]) -> Iterator[Mutation[tuple[Operand, ...]]]:
    for at, test in enumerate(tests):
        yield from (_spliced(tests, at, mutation) for mutation in _of_test(test))


def _of_test(test: Operand) -> Iterator[Mutation[tuple[Operand, ...]]]:
    if isinstance(test, Operation) and test.name in _OTHER_BOUND:
        yield Mutation((replace(test, name=_OTHER_BOUND[test.name]),), ((replace(test, name="="),),))
    yield Mutation((), ((call("!", test),),))
    match test:
        case Operation("IN", (value, *members)) if len(members) > 1:
            for at, member in enumerate(members[:_MOST_MEMBERS]):
                yield Mutation((call("IN", value, *_without(tuple(members), at)),), ((call("=", value, member),),))
        case Operation("||", options):
            for at, option in enumerate(options):
                rest = _without(options, at)
                others = rest[0] if len(rest) == 1 else Operation("||", rest)
                yield Mutation((others,), ((option, call("!", others)), (option,)))
        case Exists(group) | Operation("!", (Exists(group),)) if len(group) > 1:
            for inner, found in _of_group(group):
                mutant = Exists(inner) if isinstance(test, Exists) else call("!", Exists(inner))
                yield Mutation((mutant,), tuple((Exists(probe),) for probe in found))
