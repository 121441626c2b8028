"""`owlsmith shapes`."""

from typing import Annotated

from typer import Argument, Option

from .options import OUTPUT_HELP, Offline, Reasoning


def shapes(
    ontologies: Annotated[list[str], Argument(metavar="ONTOLOGY", help="Files or URLs.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="SHAPES", help=f"Where to write the shapes. {OUTPUT_HELP}")
    ],
    reasoner: Reasoning = "owl",
    offline: Offline = False,
) -> None:
    """Derive SHACL shapes from an ontology, read closed-world."""
    from ....adapters.loading.schemas import load_inputs, open_schema
    from ....core.errors import InputError
    from ....core.ontology.declarations import declared_classes, declared_properties
    from ....core.rdf.terms import is_iri
    from ....core.rdf.write import serialise
    from ....state.settings import load_settings
    from ..output import deliver, missing_imports, refuse_overwriting, say, section, syntax_of

    settings, syntax = load_settings(offline=offline or None), syntax_of(output)
    inputs = load_inputs(ontologies, [], settings)
    refuse_overwriting(output, inputs.paths)
    schema = open_schema(inputs, reasoner, settings)
    if not (declared_classes(schema.graph) or declared_properties(schema.graph)):
        raise InputError("there are no classes or properties to derive shapes from.", inputs.names)
    deliver(output, serialise(schema.shapes, syntax, schema.prefixes.namespaces, schema.typed_strings))
    say(*missing_imports(inputs.missing), *section("Axioms that no shape expresses", schema.contract.ignored))
    say(f"Wrote {sum(map(is_iri, schema.shapes.all_subjects())):,} shapes to {output}")
