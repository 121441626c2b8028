"""Perform a served job that is no graph. Each gives its command's files, and a list of what is in them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, cast

from ...adapters.counterexamples import read_schema, suite_files
from ...adapters.diff import diff_files, run_diff
from ...adapters.examples import checked_examples, example_files
from ...adapters.loader import Source
from ...core.budget import Budget
from ...core.generation.counterexamples.case import VALID
from ...core.generation.counterexamples.suite import build_suite
from ...core.generation.diff.report import verdict
from ...core.generation.job import Options
from ...core.generation.recipes.keys import SCHEMA_NAME, schema_text
from ...core.shapes.schema import Schema
from ...core.text.english import counted
from ...nodes.generate.recipe_drafting import draft_recipe
from ...state.settings import Settings
from ..job_notes import examples_made, input_notes
from .job_schemas import CounterexamplesInput, DiffInput, Entry, ExamplesInput, JobOutput, JobReport, RecipeInput

Announce = Callable[[str, int, int], None]  # a message, and how many of how many are done


def examples(request: Mapping[str, Any], settings: Settings, announce: Announce) -> JobOutput:
    given = ExamplesInput(**request)
    schema, options = _schema(given, settings), Options(given.seed, locale=given.locale)
    found = checked_examples(schema, options, given.classes, settings, partial(announce, "Making examples"))
    files = example_files(found) if found.examples else {}
    entries = [
        _entry("No example", found.job.prefixes.shorten(one.cls), [f"It {one.reason}", *one.axioms])
        for one in found.left_out
    ]
    for one in sorted(found.examples, key=lambda one: one.name):
        names = (f"{one.stem}.{ending}" for ending in ("svg", "ttl", "jsonld"))
        entries.append(_entry("Examples", one.name, one.instance.warnings, [n for n in names if n in files]))
    lacking = [f"{counted(len(found.left_out), 'class has', 'classes have')} no example."] if found.left_out else []
    return _output(examples_made(found), lacking, found.unchecked, input_notes(schema), entries, files)


def counterexamples(request: Mapping[str, Any], settings: Settings, announce: Announce) -> JobOutput:
    given = CounterexamplesInput(**request)
    schema = _schema(given, settings)
    suite = build_suite(schema, given.seed, partial(announce, "Making cases"))
    entries = [_entry("Invalid", case.entry["constraint"], [], [case.entry["file"]]) for case in suite.cases]
    entries += [_entry("Valid", VALID, [], [VALID])] if suite.conforms else []
    for case in suite.boundaries:
        entries.append(_entry("Valid", case.entry["boundaries"][0]["boundary"], [], [case.entry["file"]]))
    entries += (_entry("No case", one["constraint"], [one["explanation"]]) for one in suite.unbroken)
    summary = (
        f"Made cases for {len(suite.cases):,} of {counted(len(suite.cases) + len(suite.unbroken), 'constraint')}, "
        f"and {counted(len(suite.boundaries), 'valid case')} at the boundaries."
    )
    warnings = [] if suite.conforms else [f"No data was found that meets the shapes, so do not rely on {VALID}."]
    return _output(summary, warnings, schema.unchecked, input_notes(schema), entries, suite_files(suite))


def diff(request: Mapping[str, Any], settings: Settings, announce: Announce) -> JobOutput:
    given, progress = DiffInput(**request), partial(announce, "Looking for witnesses")
    old, new, shared = map(_sources, (given.old, given.new, given.ontologies))
    found = run_diff(old, new, None, shared, given.seed, given.reasoner, settings, progress)[0]
    accepted_by = {"tightened": "old", "loosened": "new"}
    entries = [
        _entry(
            one.kind.capitalize(),
            f"{', '.join(one.applies_to)}: {one.summary}",
            [f"Only the {accepted_by[one.kind]} version accepts this data."],
            [one.witness],
        )
        for one in (*found.tightened, *found.loosened)
    ]
    for group, changes in (("Undecided", found.undecided), ("No effect", found.no_effect)):
        entries += (_entry(group, f"{', '.join(one.applies_to)}: {one.summary}", [one.reason]) for one in changes)
    entries += (_entry(f"Terms {one.change}", one.name, [one.type.capitalize(), one.label]) for one in found.terms)
    entries += (_entry("Hierarchy", line) for line in found.hierarchy)
    warnings = [
        f"{counted(len(changes), 'change')} {effect}."
        for changes, effect in (
            (found.tightened, "can reject data that was valid"),
            (found.undecided, "stayed undecided"),
        )
        if changes
    ]
    return _output(verdict(found), warnings, found.unchecked, [], entries, diff_files(found))


def recipe(request: Mapping[str, Any], settings: Settings, _announce: Announce) -> JobOutput:
    given = RecipeInput(**request)
    files = map(_sources, (given.ontologies, given.shapes, given.samples))
    budget, model = Budget(given.max_calls, given.max_tokens, given.max_dollars), request.get("model")
    draft = draft_recipe(
        *files, model=model, prompt=given.prompt, budget=budget, reasoner=given.reasoner, settings=settings
    )
    source = "Learned from the sample" if given.samples else "By the model" if draft.by_model else "Made with no model"
    warnings = [] if draft.builds else ["The recipe does not build as it stands."]
    return _output(f"{source}.", warnings, [], draft.notes, [], {"recipe.yaml": draft.text, SCHEMA_NAME: schema_text()})


JOBS = {job.__name__: job for job in (examples, counterexamples, diff, recipe)}


def _sources(files: list[Any]) -> list[Source]:
    return cast(list[Source], files)


def _schema(given: CounterexamplesInput, settings: Settings) -> Schema:
    return read_schema(_sources(given.ontologies), _sources(given.shapes), given.reasoner, settings)


def _entry(group: str, title: str, details: Iterable[str] = (), files: Iterable[str] = ()) -> Entry:
    return Entry(group=group, title=title, details=[*filter(None, details)], files=[*files])


def _output(
    summary: str,
    warnings: list[str],
    unchecked: Iterable[str],
    notes: Iterable[str],
    entries: list[Entry],
    files: dict[str, str],
) -> JobOutput:
    report = JobReport(summary=summary, warnings=warnings, unchecked=[*unchecked], notes=[*notes], entries=entries)
    return JobOutput(report=report, files=files)
