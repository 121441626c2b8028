"""Made-up jobs of each kind that take a few seconds, so that a worker can be caught in the middle of them."""

import random
from itertools import product
from typing import Any

from cluster_trial import example

KINDS = ("generate", "integrate", "ask")
_PREFIXES = "@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
_WORDS = (
    "upper lower inner outer front rear left right main spare fixed moving",
    "small large long short narrow wide",
    "steel brass copper rubber glass carbon nylon oak ceramic zinc",
    "valve pump gear shaft seal bearing spring lever nozzle filter hinge clamp",
)
_PARTS = 24_000


def workload(kind: str, number: int) -> dict[str, Any]:
    """Each number gives other input, so that no run can be answered from what another has left."""
    if kind == "generate":
        return {"ontologies": [example("library.ttl")], "counts": {"Loan": 150, "Book": 80}, "seed": number}
    if kind == "integrate":
        return {"source": _catalogue(f"shop{number}"), "target": _catalogue(f"works{number}")}
    parts = "".join(f':part{n} a :Class{n % 1000} ; rdfs:label "part {n}" .\n' for n in range(_PARTS))
    stock = _catalogue(f"stock{number}")
    return {"ontologies": [stock | {"content": stock["content"] + parts}], "question": f"What is part {number + 70}?"}


def _catalogue(name: str) -> dict[str, str]:
    """Some 5,000 classes, whose labels two catalogues have partly in common."""
    chance, lines = random.Random(name), [_PREFIXES, f"@prefix : <http://example.org/{name}#> ."]
    lines += [f':{noun} a owl:Class ; rdfs:label "{noun}" .' for noun in _WORDS[-1].split()]
    for n, (place, size, stuff, noun) in enumerate(chance.sample([*product(*map(str.split, _WORDS))], 5000)):
        label = chance.choice((f"{place} {size} {stuff} {noun}", f"{size} {stuff} {noun}, {place}"))
        lines.append(f':Class{n} a owl:Class ; rdfs:label "{label}" ; rdfs:subClassOf :{noun} .')
    return {"name": f"{name}.ttl", "content": "\n".join(lines) + "\n"}
