"""Build the report of a bulk run from the tally of its chunks."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...rdf.terms import Term, text
from ...rdf.vocabulary import HYDRA, SH
from ...shapes.syntax import shape_name
from ..inheritance import with_ancestors
from ..report import coverage, summarise, used_properties
from .chunks import ChunkMaker, Tally
from .scenarios import Scenario
from .template import BulkTemplate

_RATIO_SLACK = 1.1


def describe(scenario: Scenario, maker: ChunkMaker, tally: Tally) -> dict[str, Any]:
    bulk = maker.bulk
    job, short = scenario.job, scenario.job.prefixes.shorten
    schema, scope = job.schema, job.scope
    copies = {int(place): number for place, number in tally.copies.items()}
    members: Counter[Term] = Counter()
    for place, number in copies.items():
        members.update(dict.fromkeys(bulk.templates[place].classes, number))
    lent = with_ancestors(schema.contract.taxonomy, tally.lent)
    solved = summarise(job, scenario.data, {})
    restrained = {_noun(bulk, int(place)): reason for place, reason in tally.restrained.items()}
    whole = sorted({shape_name(maker.shapes, shape, job.prefixes) for shape in maker.crossing})
    limits = [f"Only the core has what this shape reads, as more would break it: {why}" for why in maker.limited_by]
    return {
        "triples": tally.triples,
        "nodes": sum(number for place, number in copies.items() if not bulk.templates[place].borrowed),
        "classes": coverage(scope.classes, {*members, *lent}),
        "properties": coverage(scope.properties, used_properties(job, tally.predicates)),
        "instances": {
            short(cls): members[cls] for cls in dict.fromkeys((*bulk.counts, *scope.classes)) if members[cls]
        },
        "left_out": [entry for entry in solved["left_out"] if entry["kind"] != "property"],
        **{key: solved[key] for key in ("skipped_shapes", "ignored_axioms", "missing_imports")},
        "notes": [*schema.notes, *_notes(scenario, bulk, members, tally), *limits],
        "warnings": tally.warnings,
        "restrained": restrained,
        "checked_within_chunks": [name for name in _queries(scenario) if name not in whole],
        "checked_as_whole": whole,
    }


def _noun(bulk: BulkTemplate, place: int) -> str:
    template = bulk.templates[place]
    return template.stem.rpartition("/")[2].strip("<_:-") or text(template.solved)


def _queries(scenario: Scenario) -> list[str]:
    """The shapes with SPARQL, but for those derived from keys."""
    schema = scenario.job.schema
    shapes = schema.validator.shapes
    custom = {path for _, parameter in shapes.pairs(SH.parameter) for path in shapes.objects(parameter, SH.path)}
    users = [shape for key in (SH.sparql, *sorted(custom)) for shape, _ in shapes.pairs(key)]
    return sorted({shape_name(shapes, shape, scenario.job.prefixes) for shape in users}) if schema.published else []


def _notes(scenario: Scenario, bulk: BulkTemplate, members: Counter[Term], tally: Tally) -> Iterator[str]:
    job = scenario.job
    shares = [members[cls] / number for cls, number in bulk.counts.items()]
    if shares and max(shares) > min(shares) * _RATIO_SLACK:
        made = ", ".join(f"{members[cls]:,} {job.prefixes.shorten(cls)}" for cls in bulk.counts)
        yield f"The shapes or the size did not allow the proportions that were asked for: there are {made}."
    if limited := sorted({_noun(bulk, place) for place in tally.closed if not bulk.templates[place].single}):
        yield f"Keys or constraints limited the number of these nodes: {', '.join(limited[:12])}."
    if HYDRA.template in job.schema.graph.all_predicates():
        yield "IRI templates are not applied to bulk data: nodes are numbered under the base."
