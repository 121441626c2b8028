"""The OWL reasoner's part in a run: classes that can have no instance, and what the report says of its check."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ...adapters.processes.reasoner import check_classes, check_consistency
from ...core.errors import InputError
from ...core.generation.consistency import Repaired
from ...core.generation.job import Job
from ...core.generation.solver.clash import NoRoom
from ...core.ontology.reasoning.verdict import Consistency
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import Term, Triple, text
from ...core.shapes.schema import Schema
from ...state.generate import ConsistencyRecord

_MOST_EXPLAINED, _MOST_REPORTED = 200, 50


def is_on(schema: Schema) -> bool:
    """--reasoner rdfs and --reasoner none ask for no OWL reasoning."""
    return schema.reasoner == "owl"


def check(schema: Schema, prefixes: Prefixes, seconds: float, data: Iterable[Triple]) -> Consistency:
    return check_consistency(schema.graph, data, prefixes, seconds) if is_on(schema) else Consistency()


def empty_classes(schema: Schema, classes: Collection[Term], seconds: float) -> dict[Term, list[str]]:
    """Those of the classes that can have no instance, each with the axioms that show it."""
    if not (classes and is_on(schema)):
        return {}
    found = check_classes(schema.graph, schema.prefixes, seconds, sorted(classes), _MOST_EXPLAINED)
    return {cls: list(why.axioms) if why else [] for cls, why in sorted(found.unsatisfiable.items())}


def refuse_counts(job: Job, counts: Mapping[Term, int], empty: Mapping[Term, list[str]]) -> None:
    for cls, axioms in empty.items():
        if counts.get(cls):
            raise InputError(
                f"cannot count {job.prefixes.shorten(cls)}: it can have no instance ({'; '.join(axioms)})."
            )


def recorded(repaired: Repaired, earlier: ConsistencyRecord | None = None) -> ConsistencyRecord:
    """`earlier` is the record of a review that asked for a revision."""
    earlier = earlier or ConsistencyRecord(conflicts=[], unchecked=[], repairs=[], removed={})
    return ConsistencyRecord(
        conflicts=[list(conflict.axioms) for conflict in repaired.found.conflicts],
        unchecked=list(repaired.found.unchecked),
        repairs=[*earlier["repairs"], *(list(conflict.axioms) for conflict in repaired.repairs)],
        removed=earlier["removed"] | {cls: list(conflict.axioms) for cls, conflict in repaired.removed.items()},
    )


def reported(
    job: Job, record: ConsistencyRecord | None, empty: Mapping[Term, list[str]], summary: Mapping[str, Any]
) -> dict[str, Any]:
    """The report's `unchecked` and `consistency`, and its `left_out` with the reasoner's reasons."""
    consistent = None
    if record and record["conflicts"]:
        consistent = False
    elif record and is_on(job.schema) and not (record["unchecked"] or job.schema.inputs.missing):
        consistent = True
    record = record or ConsistencyRecord(conflicts=[], unchecked=[], repairs=[], removed={})
    missing = set(summary["classes"]["missing"])
    reasons = {
        **{cls: ("was left out: no consistent instance was found", why) for cls, why in record["removed"].items()},
        **{cls: ("can have no instance, by these axioms:", why) for cls, why in empty.items()},
    }
    if empty and len(job.scope.counts) == len(empty):
        # The solver was told of the empty classes as counts of zero, which nobody asked for.
        crowded_out = (cls for cls, clash in job.layout.failures.items() if isinstance(clash, NoRoom))
        needing = "needs an instance of a class that can have none"
        reasons = {cls: (needing, job.layout.failures[cls].axioms) for cls in crowded_out} | reasons
    entries = {
        text(cls): {"kind": "class", "term": text(cls), "name": job.prefixes.shorten(cls), "reason": r, "axioms": why}
        for cls, (r, why) in reasons.items()
        if text(cls) in missing
    }
    return {
        "unchecked": [*job.schema.unchecked, *record["unchecked"]],
        "consistency": {
            "has_ontology": bool(job.schema.inputs.ontologies.roots),
            "consistent": consistent,
            "unchecked": record["unchecked"],
            "conflicts": record["conflicts"][:_MOST_REPORTED],
            "repairs": len(record["repairs"]),
            "repaired": record["repairs"][:_MOST_REPORTED],
        },
        "left_out": [*entries.values(), *(entry for entry in summary["left_out"] if entry["term"] not in entries)],
    }
