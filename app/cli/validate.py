"""`owlsmith validate`."""

from dataclasses import asdict

from ...adapters.loading.schemas import load_inputs, open_schema
from ...adapters.validation import read_data, validate_document
from ...core.errors import InputError
from ...core.ontology.inferred_hierarchy import Reasoner
from ...core.shapes.findings import describe, group, not_fully_checked
from ...state.settings import load_settings
from .output import missing_imports, print_json, say, section, shapes_left_out


def check(
    data: str,
    ontologies: list[str],
    shapes: list[str],
    reasoner: Reasoner,
    allow_unchecked: bool,
    as_json: bool,
    offline: bool,
) -> int:
    settings = load_settings(offline=offline or None)
    if not (ontologies or shapes):
        raise InputError("give --shapes or --ontology to validate against.")
    document = read_data(data, settings)
    schema = open_schema(load_inputs(ontologies, shapes, settings).sorted_by_content(), reasoner, settings)
    found = validate_document(schema, document, settings, has_ontology=bool(ontologies))
    verdict, prefixes, inconsistencies = found.verdict, found.prefixes, found.inconsistencies
    passes = verdict.conforms and not inconsistencies and (allow_unchecked or not verdict.unchecked)
    if as_json:
        result = {
            "conforms": passes,
            "unchecked": verdict.unchecked,
            "nodes_checked": verdict.focus_count,
            "findings": [asdict(finding) for finding in group(verdict.violations, prefixes)],
            "inconsistencies": inconsistencies,
            "skipped_shapes": schema.skipped_shapes,
            "notes": schema.notes,
            "missing_imports": [*map(asdict, schema.inputs.missing)],
        }
        print_json(result)
        return 0 if passes else 1
    opening = not_fully_checked(verdict.unchecked)
    for line in opening:
        print(line, flush=True)
    say(*missing_imports(schema.inputs.missing), *shapes_left_out(schema.skipped_shapes, len(schema.skipped_shapes)))
    say(
        *section("Consistency", [*found.undecided] if len(verdict.unchecked) > 1 else []),
        *section("Notes", schema.notes, len(schema.notes)),
    )
    if not found.stopped:
        print(*describe(verdict, prefixes, inconsistencies).split("\n")[len(opening) :], sep="\n")
        if verdict.conforms and not (passes or inconsistencies):
            say("To accept a partial check, add --allow-unchecked.")
    return 0 if passes else 1
