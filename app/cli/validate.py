"""`owlsmith validate`."""

from dataclasses import asdict, replace

from ...adapters.loader import load
from ...adapters.loading.schemas import load_inputs, open_schema
from ...adapters.processes.reasoner import check_consistency
from ...core.errors import InputError
from ...core.ontology.inferred_hierarchy import Reasoner
from ...core.rdf.prefixes import Prefixes
from ...core.shapes.findings import describe, group, not_fully_checked
from ...core.shapes.from_owl.datatypes import with_one_spelling
from ...core.shapes.time_limits import TooSlowError
from ...core.shapes.verdict import Verdict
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
    document = load([data], settings, scope="d", follow_imports=False).roots[0]
    schema = open_schema(load_inputs(ontologies, shapes, settings).sorted_by_content(), reasoner, settings)
    prefixes = Prefixes(schema.prefixes.namespaces | document.prefixes | schema.prefixes.namespaces)
    graph, stopped = schema.with_individuals(document.graph), []
    try:
        graph = graph if schema.published else with_one_spelling(graph, schema.graph)
        verdict = schema.validator_for(document).screen(graph)
    except TooSlowError as error:
        verdict, stopped = Verdict((), 0), [str(error).rstrip(".")]
    inconsistencies, undecided = [], ()
    if ontologies and reasoner == "owl" and not stopped:
        consistency = check_consistency(schema.graph, document.graph, prefixes, settings.reasoner_timeout)
        inconsistencies, undecided = [conflict.axioms for conflict in consistency.conflicts], consistency.unchecked
    verdict = replace(
        verdict, unchecked=(*stopped, *schema.unchecked, *schema.unread_imports(document.graph), *undecided)
    )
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
        *section("Consistency", [*undecided] if len(verdict.unchecked) > 1 else []),
        *section("Notes", schema.notes, len(schema.notes)),
    )
    if not stopped:
        print(*describe(verdict, prefixes, inconsistencies).split("\n")[len(opening) :], sep="\n")
        if verdict.conforms and not (passes or inconsistencies):
            say("To accept a partial check, add --allow-unchecked.")
    return 0 if passes else 1
