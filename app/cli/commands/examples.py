"""`owlsmith examples`."""

from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ....core.errors import InputError
from ..progress import progress
from .options import Offline, Ontologies, Quiet, Reasoning, Seed, Shapes

if TYPE_CHECKING:
    from ....core.generation.examples.collection import ExampleSet

_MOST_NAMED = 5


def examples(
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="Where to write the examples.")],
    ontologies: Ontologies = None,
    shapes: Shapes = None,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="CLASS", help="Only this class, by name or label. Repeatable.")
    ] = None,
    seed: Seed = 0,
    locale: Annotated[str, Option(help="The locale of names, addresses and language tags.")] = "en_US",
    base: Annotated[
        str | None, Option(metavar="IRI", help="The namespace of new nodes. [default: https://example.org/data/]")
    ] = None,
    reasoner: Reasoning = "owl",
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Write a small example and a diagram of each class, a page of them all, and a skos:example overlay."""
    from ....adapters.counterexamples import read_schema
    from ....adapters.examples import write_examples
    from ....core.generation.job import Options
    from ....core.generation.scope import DEFAULT_BASE
    from ....core.shapes.findings import not_fully_checked
    from ....core.text.english import counted
    from ....state.settings import load_settings
    from ..output import STANDARD_OUTPUT, missing_imports, say, section, shapes_left_out

    if output in (STANDARD_OUTPUT, ""):
        raise InputError("the examples are many files, so -o needs the name of a folder.")
    with progress(shown=not quiet) as show:

        def count(done: int, total: int) -> None:
            show({"kind": "progress", "message": f"Class {done + 1:,} of {total:,}", "done": done, "total": total})

        settings = load_settings(offline=offline or None)
        schema = read_schema(ontologies or [], shapes or [], reasoner, settings)
        options = Options(seed, locale=locale, base=base or DEFAULT_BASE)
        found, update = write_examples(schema, options, classes or [], Path(output), settings, count)
    say(*not_fully_checked(found.unchecked), *missing_imports(schema.inputs.missing))
    say(*section("Stale files kept, as they were changed", update.kept), *update.set_aside, *_left_out(found))
    if not quiet:
        say(*shapes_left_out(schema.skipped_shapes), *section("Notes", schema.notes), *_remarks(found))
        if update.removed:
            say(f"Removed {counted(len(update.removed), 'file')} of an earlier run, whose classes are not in this one.")
        say(*_summary(found, output))
    raise typer.Exit(1 if found.left_out else 0)


def _left_out(found: "ExampleSet") -> list[str]:
    from ..output import printable, section

    lines = [
        printable(f"{found.job.prefixes.shorten(one.cls)} {one.reason}" + (f" ({axioms})" if axioms else ""))
        for one in found.left_out
        for axioms in ["; ".join(one.axioms)]
    ]
    return section("Classes with no example", lines)


def _remarks(found: "ExampleSet") -> list[str]:
    from ....core.text.english import joined
    from ..output import printable

    groups = {
        "Only a type, as no property was found to show": [e.name for e in found.examples if not e.instance.facts],
        "With warnings, which the page lists": [e.name for e in found.examples if e.instance.warnings],
        "Too large to draw": [e.name for e in found.examples if not e.svg],
        "Passed over, as no shape speaks of them": list(map(found.job.prefixes.shorten, found.without_shapes)),
    }
    return [printable(f"{title}: {joined(names, most=_MOST_NAMED)}") for title, names in groups.items() if names]


def _summary(found: "ExampleSet", output: str) -> list[str]:
    from ....adapters.examples import OVERLAY, PAGE
    from ....core.text.english import counted

    sizes = [len(example.instance.triples) for example in found.examples]
    if not sizes:
        return ["No class has an example, so nothing was written."]
    size = counted(max(sizes), "triple")
    size = f"a median of {median(sizes):g} and at most {size}" if len(sizes) > 1 else size
    classes = counted(len(sizes) + len(found.left_out), "class", "classes")
    return [
        f"Wrote examples of {len(sizes):,} of {classes} to {output}: {size}.",
        f"Open {Path(output, PAGE)}. For a documentation generator, merge {Path(output, OVERLAY)} with the ontology.",
    ]
