"""Random shapes are made satisfiable by keeping only constraints that a random hidden graph meets."""

import os
from random import Random

import pyshacl
import pytest
import rdflib
from rdflib import SH

from owlsmith.adapters.loading.schemas import load_inputs
from owlsmith.core.generation.solver.refutation import Refuter
from owlsmith.core.generation.vocabulary_hints import VocabularyHints
from owlsmith.core.shapes.schema import Schema
from owlsmith.graphs import generate
from owlsmith.state.settings import load_settings

CLASSES = [":A", ":B", ":C", ":D"]
LINKS = [":p", ":q", ":r"]
ATTRIBUTES = {
    ":low": [str(n) for n in range(1, 9)],
    ":high": [str(n) for n in range(10, 40)],
    ":code": ['"AB-12"', '"CD-345"', '"EF-6"'],
    ":text": ['"one"@en', '"eins"@de', '"un"@fr'],
    ":day": [f'"2021-0{n}-15"^^xsd:date' for n in range(1, 9)],
}
VALUE_CONSTRAINTS = {
    ":low": ["sh:datatype xsd:integer", "sh:minInclusive 1", "sh:maxExclusive 9", "sh:in (1 2 3 4 5 6 7 8)"],
    ":high": ["sh:datatype xsd:integer", "sh:minExclusive 9.5", "sh:maxInclusive 39", 'sh:pattern "^[1-3][0-9]$"'],
    ":code": ["sh:datatype xsd:string", 'sh:pattern "^[A-Z]{2}-[0-9]+$"', "sh:minLength 4", "sh:maxLength 6"],
    ":text": ['sh:languageIn ("en" "de" "fr")', "sh:datatype rdf:langString", "sh:nodeKind sh:Literal"],
    ":day": [
        "sh:datatype xsd:date",
        'sh:minInclusive "2021-01-01"^^xsd:date',
        'sh:maxInclusive "2021-12-31"^^xsd:date',
    ],
}


def hidden_graph(rng):
    nodes = {f":{cls[1].lower()}{n}": cls for cls in CLASSES for n in range(2)}
    habits = {
        (cls, p): (rng.choice(CLASSES), rng.choice([0, 1, 1, 2])) for cls in CLASSES for p in (*LINKS, *ATTRIBUTES)
    }
    lines = []
    for node, cls in nodes.items():
        lines.append(f"{node} a {cls} .")
        for p in (*LINKS, *ATTRIBUTES):
            target, count = habits[cls, p]
            pool = ATTRIBUTES.get(p) or [other for other in nodes if nodes[other] == target]
            lines += [f"{node} {p} {value} ." for value in rng.sample(pool, count)]
    return "\n".join(lines)


def link_path(rng):
    a, b = rng.choices(LINKS, k=2)
    forms = [f"[sh:inversePath {a}]", f"({a} {b})", f"[sh:alternativePath ({a} {b})]", f"[sh:oneOrMorePath {a}]"]
    return rng.choice([a] * 6 + forms + [f"[sh:zeroOrMorePath {a}]", f"[sh:zeroOrOnePath {a}]"])


def counts(rng):
    return rng.choice(
        ["sh:minCount 1", "sh:minCount 2", "sh:maxCount 1", "sh:maxCount 2", "sh:minCount 1; sh:maxCount 1"]
    )


def property_constraint(rng, depth):
    if rng.random() < 0.5:
        p = rng.choice(list(ATTRIBUTES))
        value, other = rng.choice(VALUE_CONSTRAINTS[p]), rng.choice(rng.choice(list(VALUE_CONSTRAINTS.values())))
        extras = [f"sh:or ([{other}] [{value}])", f"sh:not [{other}]", f"sh:hasValue {rng.choice(ATTRIBUTES[p])}"]
        extras += ["sh:uniqueLang true", "sh:lessThan :high" if p == ":low" else "sh:disjoint :low"]
        path = rng.choice([p] * 5 + [f"({rng.choice(LINKS)} {p})"])
        return f"sh:path {path}; {counts(rng)}; {rng.choice([value] * 4 + extras)}"
    inner = node_constraint(rng, depth + 1)
    qualified = f"sh:qualifiedValueShape [{inner}]; sh:qualified{rng.choice(['Min', 'Max'])}Count 1"
    rest = [f"sh:class {rng.choice(CLASSES)}"] * 3 + [f"sh:node [{inner}]", qualified, "sh:nodeKind sh:IRI"]
    rest += [f"sh:{rng.choice(['equals', 'disjoint'])} {rng.choice(LINKS)}"]
    return f"sh:path {link_path(rng)}; {counts(rng)}; {rng.choice(rest)}"


def node_constraint(rng, depth=0):
    roll = rng.random()
    if depth > 1 or (depth and roll < 0.4):
        return f"sh:class {rng.choice(CLASSES)}"
    if roll < 0.8:
        return f"sh:property [{property_constraint(rng, depth)}]"
    first, second = (node_constraint(rng, depth + 1) for _ in range(2))
    return rng.choice([f"sh:not [{first}]", *(f"sh:{op} ([{first}] [{second}])" for op in ("or", "xone", "and"))])


def satisfiable_shapes(seed, prefixes):
    rng = Random(seed)
    candidates = [
        f":s{n} a sh:NodeShape; sh:targetClass {CLASSES[n % 4]}; sh:node [{node_constraint(rng)}] ." for n in range(48)
    ]
    data, shapes = (
        rdflib.Graph().parse(data=prefixes + text, format="turtle")
        for text in (hidden_graph(rng), "\n".join(candidates))
    )
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes)
    broken = {report.value(result, SH.sourceShape).fragment for result in report.objects(None, SH.result)}
    return "\n".join(shape for n, shape in enumerate(candidates) if f"s{n}" not in broken)


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_SHAPES", "30"))))
def test_data_for_random_satisfiable_shapes_covers_every_class_and_passes_pyshacl(seed, inline, plain_pyshacl):
    shapes = satisfiable_shapes(seed, inline("")["content"])
    richness = ("minimal", "balanced", "rich")[seed % 3]

    result = generate.invoke({"shapes": [inline(shapes)], "seed": seed, "richness": richness})

    conforms, text = plain_pyshacl(result["data"], shapes)
    assert conforms, text
    assert result["status"] == "accepted"
    assert [entry for entry in result["report"]["left_out"] if entry["kind"] == "class"] == []

    schema = Schema(load_inputs([], [inline(shapes)], load_settings()))
    refuter = Refuter(schema.contract, VocabularyHints(schema.graph, schema.contract.taxonomy), str)
    assert not any(refuter.of_class(cls, thorough=True) for cls in schema.contract.by_class)
