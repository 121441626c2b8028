"""Build the report of a bulk run from the tally of its chunks."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...rdf.terms import Term
from ...rdf.vocabulary import SH
from ...shapes.syntax import shape_name
from ..inheritance import with_ancestors
from ..report import coverage, summarise, used_properties
from ..unused_properties import unused_properties
from .chunks import Tally
from .generator import Generator
from .scenarios import Scenario

_RATIO_SLACK = 1.1


def describe(scenario: Scenario, generator: Generator, tally: Tally) -> dict[str, Any]:
    bulk = generator.bulk
    job, short = scenario.job, scenario.job.prefixes.shorten
    schema, scope = job.schema, job.scope
    copies = {int(place): number for place, number in tally.copies.items()}
    members: Counter[Term] = Counter()
    for place, number in copies.items():
        members.update(dict.fromkeys((*bulk.templates[place].classes, *bulk.templates[place].examples_of), number))
    lent = with_ancestors(schema.contract.taxonomy, tally.lent)
    used = used_properties(job, tally.predicates)
    solved = summarise(job, scenario.data, {})
    objections = {int(place): reason for place, reason in tally.restrained.items()} | generator.objections
    whole = sorted({shape_name(generator.checks.shapes, shape, job.prefixes) for shape in generator.crossing})
    limits = [
        f"Only a few nodes have what this shape reads, as more would break it: {why}" for why in generator.limited_by
    ]
    listed = [cls for group in bulk.recipe.classes.values() for cls in group.types]
    return {
        "triples": tally.triples,
        "nodes": sum(number for place, number in copies.items() if not bulk.templates[place].borrowed),
        "classes": coverage(scope.classes, {*members, *lent}),
        "properties": coverage(scope.properties, used),
        "instances": {short(cls): members[cls] for cls in dict.fromkeys((*listed, *scope.classes)) if members[cls]},
        "left_out": [entry for entry in solved["left_out"] if entry["kind"] != "property" and bulk.recipe.others],
        **{
            key: solved[key]
            for key in ("skipped_shapes", "ignored_axioms", "missing_imports", "underspecified", "placeholders")
        },
        "notes": [*solved["notes"], *_notes(generator), *_language_notes(generator), *limits],
        "unused_properties": unused_properties(job, [p for p in scope.properties if p not in used])
        if bulk.recipe.others
        else [],
        "warnings": tally.warnings,
        "restrained": {bulk.templates[place].noun: reason for place, reason in objections.items()},
        "checked_within_chunks": [name for name in _queries(scenario) if name not in whole],
        "checked_as_whole": whole,
    }


def _queries(scenario: Scenario) -> list[str]:
    """The shapes with SPARQL, but for those derived from keys."""
    schema = scenario.job.schema
    shapes = schema.validator.shapes
    custom = {path for _, parameter in shapes.pairs(SH.parameter) for path in shapes.objects(parameter, SH.path)}
    users = [shape for key in (SH.sparql, *sorted(custom)) for shape, _ in shapes.pairs(key)]
    return sorted({shape_name(shapes, shape, scenario.job.prefixes) for shape in users}) if schema.published else []


def _language_notes(generator: Generator) -> Iterator[str]:
    dataset, remedy = generator.dataset, "For texts in another language, give values or rows in the recipe."
    used = [template for template, copies in zip(dataset.templates, dataset.copies, strict=True) if copies]
    if missing := sorted({tag for template in used for tag in template.untranslated}):
        yield f"Made-up texts are in English, so they are not tagged {' or '.join(missing)}. {remedy}"
    rules = (prop.recipe for template in used for prop in template.steered if not (prop.recipe.source or prop.cells))
    if forced := sorted({rule.language for rule in rules if rule.language and rule.language[:2].lower() != "en"}):
        yield f"Made-up texts are in English, also where the recipe tags them {' or '.join(forced)}. {remedy}"


def _notes(generator: Generator) -> Iterator[str]:
    dataset = generator.dataset
    quotas = [quota for quota in dataset.bulk.quotas if quota.count and not quota.fixed]
    made = [sum(dataset.copies[place] for place in quota.places) for quota in quotas]
    # A class may be off by the one instance that rounding gives or takes.
    lows = [(number - 0.5) / quota.count for number, quota in zip(made, quotas, strict=True)]
    highs = [(number + 0.5) / quota.count for number, quota in zip(made, quotas, strict=True)]
    if quotas and max(lows) > min(highs) * _RATIO_SLACK:
        numbers = ", ".join(f"{number:,} {quota.name}" for number, quota in list(zip(made, quotas, strict=True))[:12])
        yield f"The shapes or the size did not allow the proportions that were asked for: there are {numbers}."
    counted = {place for quota in quotas for place in quota.places}
    templates = (dataset.templates[place] for place in dataset.scarce if place not in counted)
    if limited := sorted({template.noun for template in templates if not template.single}):
        yield f"Keys or constraints limited the number of these nodes: {', '.join(limited[:12])}."
