"""On random queries and data, the quick test of whether there is a solution agrees with the full engine."""

from collections import Counter
from random import Random

import pytest

from owlsmith.core.rdf.parse import parse
from owlsmith.core.shapes.set_view import SetView
from owlsmith.core.sparql.algebra import QueryError, solutions
from owlsmith.core.sparql.existence import has_solution, needed_steps

HEAD = "PREFIX : <urn:x:> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> "
NODES, VARIABLES = [":a", ":b", ":c", ":d"], ["$this", "$this", "?x", "?x", "?y", "?z"]
LITERALS = ["0", "1", "01", "2.5", "false", '""', '"ab"', '"ab"@en', '"x"^^xsd:integer', '"2020-01-01"^^xsd:date']
PATHS = [*[":p", ":q"] * 6, "^:p", ":p/:q", ":p|^:q", ":p+", ":q*", ":p/:q*", ":p?", "!:p", "?link"]
TESTS = [
    *("{} = {}", "{} != {}", "{} < {}", "{} >= 1", "{} IN (:a, 1)", "sameTerm({}, {})", "BOUND({})", "isLiteral({})"),
    *(
        "{}",
        "STRLEN({}) > 1",
        "{} + {} > 1",
        "{} * 2 = 1 / {}",
        "REGEX(STR({}), 'a')",
        "LANG({}) = ''",
        "YEAR({}) < 2021",
    ),
]


def condition(draw, depth):
    match draw.randrange(8 if depth else 1):
        case 1:
            return f"!({condition(draw, depth - 1)})"
        case 2 | 3:
            return f"({condition(draw, depth - 1)} {draw.choice(['&&', '||'])} {condition(draw, depth - 1)})"
        case 4 | 5:
            return f"{draw.choice(['', 'NOT '])}EXISTS {group(draw, depth - 1)}"
    return draw.choice(TESTS).format(*draw.choices(VARIABLES, k=2))


def group(draw, depth):
    parts = []
    for _ in range(draw.randint(1, 3)):
        match draw.randrange(11 if depth else 6):
            case 5 | 6:
                parts.append(f"FILTER ({condition(draw, depth)})")
            case 7 | 8:
                parts.append(f"OPTIONAL {group(draw, depth - 1)}")
            case 9:
                parts.append(" UNION ".join(group(draw, depth - 1) for _ in range(draw.randint(1, 2))))
            case 10:
                parts.append(f"BIND ({draw.choice(['?x', '?y + 1', 'STR(?x)', ':a'])} AS {draw.choice(['?z', '?w'])})")
            case _:
                end = draw.choice([*VARIABLES * 2, ":a", "1", "[]"])
                parts.append(f"{draw.choice(VARIABLES)} {draw.choice(PATHS)} {end} .")
    return f"{{ {' '.join(parts)} }}"


def aggregate(draw):
    operand = draw.choice(["?x", "?x", "?y", "DISTINCT ?x", "?x * 2"])
    function = draw.choice(["COUNT(*)", *(f"{name}({operand})" for name in ("COUNT", "SUM", "SUM", "MAX"))])
    inner = draw.choice([group(draw, 1), f"{{ $this {draw.choice(PATHS)} ?x }}"])
    test = draw.choice(["{} > 1", "{} = 1", "{} < 1", "STR({}) = '2'", "!BOUND(?n)"])
    keys = draw.choice(["GROUP BY $this", "GROUP BY $this", "GROUP BY $this ?x", ""])
    selected = "$this" if keys else ""
    if draw.random() < 0.5:
        selected += draw.choice(["", " (1 AS ?m)"])
        return f"SELECT {selected} ({function} AS ?n) {inner} {keys} HAVING ({test.format(function)})"
    subquery = f"{draw.choice(['', 'OPTIONAL'])} {{ SELECT {selected} ({function} AS ?n) {inner} {keys} }}"
    return f"SELECT $this {{ $this :q {draw.choice(['?k', '?x'])} {subquery} FILTER ({test.format('?n')}) }}"


def random_query(draw):
    if draw.random() < 0.3:
        return aggregate(draw)
    forms = ["SELECT $this {}", "SELECT DISTINCT * {}", "ASK {}", "SELECT $this {} GROUP BY $this"]
    forms += ["CONSTRUCT {{ $this :p ?x }} {}", "ASK {{ {{ SELECT DISTINCT $this ?x {} }} ?x :p ?y }}"]
    return draw.choice(forms).format(group(draw, 2))


def random_view(draw):
    objects = NODES * 3 + LITERALS + ["1", "2", "0.5"]
    lines = (f"{draw.choice(NODES)} :{draw.choice('pq')} {draw.choice(objects)} ." for _ in range(draw.randint(2, 12)))
    return SetView(parse(HEAD + "\n".join(lines), "data.ttl").graph)


def test_a_solution_exists_when_the_full_engine_finds_one(seeds=range(250)):
    seen = Counter()
    for seed in seeds:
        draw = Random(seed)
        query = HEAD + random_query(draw)
        for view in (random_view(draw), random_view(draw)):
            for node in ("<urn:x:a>", "<urn:x:b>", "<urn:x:absent>", '"0"^^<http://www.w3.org/2001/XMLSchema#integer>'):
                found = has_solution(query, view, {"this": node}, 10)
                seen[found] += 1
                if found is None:
                    continue
                try:
                    assert found == bool(solutions(query, view, {"this": node}, 10)), (seed, node, query)
                except QueryError:
                    assert found, (seed, node, query)
                assert not found or all(view.step(node, step) for step in needed_steps(query, ["this"], "this"))
    assert seen[True] > 100 and seen[False] > 500, seen


def test_a_slow_query_is_stopped():
    view = SetView(parse(HEAD + "".join(f":n{n} :p {n} . " for n in range(100)), "data.ttl").graph)
    with pytest.raises(TimeoutError):
        has_solution(HEAD + "ASK { ?a :p ?b . ?c :p ?d . ?e :p ?f . ?g :p ?h FILTER (?b < 0) }", view, {}, 0.01)
