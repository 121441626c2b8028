"""Choose values that pass a case's conditions. The engine that will run the query judges them."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from random import Random

from ...rdf.terms import Term
from ...rdf.traversal import reachable
from .engine import QueryEngine
from .tree import Bind, Filter, Operand, Select, ValuesBlock, integer, query_text, variables

_MOST_TERMS = 1500  # in the rows that are tried at once
_FEW = 16
_ROW = "?row__"


class NoValues(Exception):
    """No values that were tried for these variables pass these conditions."""

    def __init__(self, names: Sequence[Term], conditions: Sequence[Operand]) -> None:
        self.names, self.conditions = names, conditions


def passing(
    engine: QueryEngine, names: Sequence[Term], rows: Sequence[tuple[Term, ...]], conditions: Sequence[Operand]
) -> list[tuple[Term, ...]]:
    """The rows of values that pass all the conditions, in their order."""
    if not (rows and conditions):
        return list(rows)
    numbered = ValuesBlock((*names, _ROW), tuple((*row, integer(at)) for at, row in enumerate(rows)))
    query = Select((Bind(_ROW, _ROW),), (numbered, *map(Filter, conditions)))
    passed = {found[_ROW[1:]] for found in engine.run(query_text(query), len(rows))}
    return [row for at, row in enumerate(rows) if integer(at) in passed]


def _first_passing(
    engine: QueryEngine, names: Sequence[Term], rows: Sequence[tuple[Term, ...]], conditions: Sequence[Operand]
) -> list[tuple[Term, ...]]:
    """Some rows that pass. Most often an early one does, and the others need not be tried."""
    batches = (rows[:_FEW], rows[_FEW : 5 * _FEW], rows[5 * _FEW :])
    return next(filter(None, (passing(engine, names, batch, conditions) for batch in batches)), [])


def choose_values(
    engine: QueryEngine,
    options: Mapping[Term, Sequence[Term]],
    conditions: Sequence[Operand],
    rng: Random,
) -> dict[Term, Term]:
    """A value for each variable, as early among its options as the conditions allow. Raises NoValues."""
    mentions = {test: [name for name in variables(test) if name in options] for test in conditions}
    if not passing(engine, (), [()], constant := [test for test in conditions if not mentions[test]]):
        raise NoValues((), constant)
    left: dict[Term, list[Term]] = {}
    for name, values in options.items():
        own = [test for test in conditions if mentions[test] == [name]]
        is_joint = any(name in each and len(each) > 1 for each in mentions.values())
        found = (passing if is_joint else _first_passing)(engine, (name,), [(value,) for value in values], own)
        left[name] = [value for (value,) in found]
        if not left[name]:
            raise NoValues((name,), own)
    chosen: dict[Term, Term] = {}
    for name in (name for name in options if name not in chosen):
        names = reachable([name], lambda one: (other for each in mentions.values() if one in each for other in each))
        joint = [test for test in conditions if len(mentions[test]) > 1 and mentions[test][0] in names]
        if len(names) == 1:
            # Copies of one variable have the same options, and should not all take the first.
            chosen[name] = next((value for value in left[name][:40] if value not in chosen.values()), left[name][0])
            continue
        rows = _combinations([left[each] for each in names], rng)
        if not (found := _first_passing(engine, names, rows, joint)):
            raise NoValues(names, joint)
        chosen |= zip(names, found[0], strict=True)
    return chosen


def _combinations(options: Sequence[Sequence[Term]], rng: Random) -> list[tuple[Term, ...]]:
    """All, or else a sample in which early options and equal values are frequent."""
    most, sizes = max(_MOST_TERMS // len(options), 20), [len(values) for values in options]
    if prod(sizes) <= most:
        places = list(product(*map(range, sizes)))
    else:
        places = [tuple(min(at, size - 1) for size in sizes) for at in range(min(max(sizes), most // 2))]
        places += [tuple(int(size * rng.random() ** (1 + turn % 3)) for size in sizes) for turn in range(most)]
    places.sort(key=lambda row: (max(row), sum(row)))
    rows = [tuple(values[at] for values, at in zip(options, row, strict=True)) for row in places]
    shared = [value for value in options[0] if any(value in values for values in options[1:])][: most // 4]
    rows += [tuple(value if value in values else values[0] for values in options) for value in shared]
    return list(dict.fromkeys(rows))
