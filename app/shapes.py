"""`owlsmith shapes` and `owlsmith validate`."""

import json
from dataclasses import asdict

from ..adapters.loader import load
from ..adapters.schemas import load_inputs, open_schema
from ..core.errors import InputError
from ..core.owl.declarations import declared_classes, declared_properties
from ..core.owl.hierarchy import Reasoner
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.terms import is_iri
from ..core.rdf.write import serialise
from ..core.shapes.findings import describe, group
from ..state.settings import load_settings
from .output import deliver, missing_imports, refuse_overwriting, say, section, syntax_of


def derive(ontologies: list[str], output: str, reasoner: Reasoner, offline: bool) -> None:
    settings, syntax = load_settings(offline=offline or None), syntax_of(output)
    inputs = load_inputs(ontologies, [], settings)
    refuse_overwriting(output, inputs.paths)
    schema = open_schema(inputs, reasoner, settings)
    if not (declared_classes(schema.graph) or declared_properties(schema.graph)):
        raise InputError("there are no classes or properties to derive shapes from.", inputs.names)
    deliver(output, serialise(schema.shapes, syntax, schema.prefixes.namespaces, schema.typed_strings))
    say(*missing_imports(inputs.missing), *section("Axioms that no shape expresses", schema.contract.ignored))
    say(f"Wrote {sum(map(is_iri, schema.shapes.all_subjects())):,} shapes to {output}")


def check(data: str, ontologies: list[str], shapes: list[str], reasoner: Reasoner, as_json: bool, offline: bool) -> int:
    settings = load_settings(offline=offline or None)
    if not (ontologies or shapes):
        raise InputError("give --shapes or --ontology to validate against.")
    document = load([data], settings, scope="d", follow_imports=False).roots[0]
    inputs = load_inputs(ontologies, shapes, settings).sorted_by_content()
    schema = open_schema(inputs, reasoner, settings)
    verdict = schema.validator.validate(schema.with_individuals(document.graph))
    prefixes = Prefixes(
        schema.prefixes.namespaces | {p: n for p, n in document.prefixes.items() if p not in schema.prefixes.namespaces}
    )
    skipped = schema.skipped_shapes
    if as_json:
        findings = [asdict(finding) for finding in group(verdict.violations, prefixes)]
        result = {"conforms": verdict.conforms, "nodes_checked": verdict.focus_count, "findings": findings}
        print(
            json.dumps(
                result
                | {"skipped_shapes": skipped, "notes": schema.notes, "missing_imports": [*map(asdict, inputs.missing)]},
                indent=2,
            )
        )
    else:
        say(*missing_imports(inputs.missing))
        say(*section("Shapes left out", [f"{shape['shape']}: {shape['reason']}" for shape in skipped], len(skipped)))
        say(*section("Notes", schema.notes, len(schema.notes)))
        print(describe(verdict, prefixes))
    return 0 if verdict.conforms else 1
