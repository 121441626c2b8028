"""Recipes drawn at random are built exactly and conform, or are refused because no data could meet them."""

from collections import Counter
from random import Random
from typing import NamedTuple

import pytest

from owlsmith.core.errors import InputError
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.terms import text
from owlsmith.core.rdf.vocabulary import RDF
from owlsmith.core.shapes.validator import Validator
from owlsmith.graphs import generate

CLASSES = "ABC"
MANY = 10**6


class Link(NamedTuple):
    name: str
    source: str
    target: str
    values: tuple[int, int]  # that the recipe asks for
    incoming: tuple[int, int]  # that the shapes allow
    keys: dict


def term(name):
    return f"<http://example.org/ns#{name}>"


def drawn_link(rng, number):
    source, target = rng.sample(CLASSES, 2)
    keys = rng.choice([{}, {}, {"skew": 0}, {"skew": 1.2}, {"when": '?kind = "x"', "skew": 0}])
    keys = {"owned": True} if not number and rng.random() < 0.4 else keys
    incoming = rng.choice([(0, MANY)] * 4 + [(1, MANY), (0, 1), (0, 8), (1, 3), (2, MANY)])
    values = rng.choice([(1, 1), (1, 1), (2, 2), (0, 3), (1, 5)])
    return Link(f"p{number}", source, target, values, (0, MANY) if "when" in keys else incoming, keys)


def is_possible(link, counts):
    sources, targets = counts[link.source], counts[link.target]
    least, most = link.values[0] * sources, min(link.values[1], targets) * sources
    room = targets * (1 if link.keys.get("owned") else link.incoming[1])
    return max(least, link.incoming[0] * targets) <= min(most, room)


def shapes_of(links):
    kinds = '[ sh:path :kind; sh:in ("x" "y" "z"); sh:minCount 1; sh:maxCount 1 ]'
    sizes = "[ sh:path :size; sh:datatype xsd:integer; sh:minInclusive 0 ]"
    shapes = [f"[] sh:targetClass :{cls}; sh:property {kinds}, {sizes} ." for cls in CLASSES]
    for name, source, target, _, (least, most), _ in links:
        back = f"sh:minCount {least}" + (f"; sh:maxCount {most}" if most < MANY else "")
        shapes.append(f"[] sh:targetClass :{source}; sh:property [ sh:path :{name}; sh:class :{target} ] .")
        if (least, most) != (0, MANY):
            shapes.append(f"[] sh:targetClass :{target}; sh:property [ sh:path [ sh:inversePath :{name} ]; {back} ] .")
    return "\n".join(shapes)


def recipe_of(links, counts):
    usual = {":kind": {"values": {"x": 3, "y": 1}}, ":size": {"between": [5, 30], "count": "0..3"}}
    classes = {f":{cls}": {"count": counts[cls], "properties": dict(usual)} for cls in CLASSES}
    for link in links:
        keys = {"count": "{}..{}".format(*link.values), **link.keys}
        classes[f":{link.source}"]["properties"][f":{link.name}"] = keys
    return {"format": 1, "classes": classes}


@pytest.mark.parametrize("seed", range(30))
def test_a_recipe_is_built_exactly_or_cannot_be(inline, seed):
    rng = Random(seed)
    links = [drawn_link(rng, number) for number in range(rng.randint(1, 3))]
    counts = {cls: rng.choice([2, 7, 40, 150, 333, 700]) for cls in CLASSES}
    shapes = inline(shapes_of(links))
    request = {"shapes": [shapes], "recipe": recipe_of(links, counts), "seed": seed}
    if not all(is_possible(link, counts) for link in links):
        with pytest.raises(InputError, match="the recipe"):
            generate.invoke(request)
        return
    result = generate.invoke(request)
    assert result["status"] == "accepted", result["report"]["reason"]
    data = parse(result["data"], "data.ttl").graph
    assert Validator(parse(shapes["content"], "shapes.ttl").graph).validate(data).conforms
    nodes = {cls: list(data.subjects(RDF.type, term(cls))) for cls in CLASSES}
    assert {cls: len(found) for cls, found in nodes.items()} == counts
    assert result["report"]["triples"] == len(data)
    assert {text(kind) for _, kind in data.pairs(term("kind"))} <= {"x", "y"}
    assert all(5 <= int(text(size)) <= 30 for _, size in data.pairs(term("size")))
    for link in links:
        for node in nodes[link.source]:
            has_it = "when" not in link.keys or text(data.value(node, term("kind"))) == "x"
            least, most = link.values if has_it else (0, 0)
            assert least <= len(data.objects(node, term(link.name))) <= most
        received = Counter(target for _, target in data.pairs(term(link.name)))
        degrees = [received[node] for node in nodes[link.target]]
        assert sum(degrees) == received.total()
        if link.keys.get("skew") == 0:
            assert max(degrees) - min(degrees) <= 1
        if link.keys.get("owned"):
            assert max(degrees) == 1
            assert min(degrees) == 1 or link.values[1] * counts[link.source] < counts[link.target]
