"""`owlsmith counterexamples`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from ....core.errors import InputError
from ....core.text.english import counted
from ..progress import progress
from .options import Offline, Ontologies, Quiet, Reasoner, Seed, Shapes

if TYPE_CHECKING:
    from ....core.generation.counterexamples.suite import Suite


def counterexamples(
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="Where to write the cases.")],
    ontologies: Ontologies = None,
    shapes: Shapes = None,
    seed: Seed = 0,
    reasoner: Annotated[Reasoner, Option(case_sensitive=False, help="How much to infer when deriving shapes.")] = "owl",
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Write a small invalid graph for each constraint, and valid ones at the boundaries, as a test suite."""
    from ....adapters.counterexamples import VALID, read_schema, write_suite
    from ....adapters.storage.outputs import Outputs
    from ....core.shapes.findings import not_fully_checked
    from ....state.settings import load_settings
    from ..output import STANDARD_OUTPUT, missing_imports, say, section, shapes_left_out

    if output in (STANDARD_OUTPUT, ""):
        raise InputError("the cases are many files, so -o needs the name of a folder.")
    with progress(shown=not quiet) as show:

        def count(done: int, total: int) -> None:
            message = f"Making case {done + 1:,} of {total:,}"
            show({"kind": "progress", "message": message, "done": done, "total": total})

        settings = load_settings(offline=offline or None)
        schema = read_schema(ontologies or [], shapes or [], reasoner, settings)
        suite, kept, set_aside = write_suite(schema, Path(output), seed, Outputs(settings.home), count)
    say(*not_fully_checked(schema.unchecked))
    say(*missing_imports(schema.inputs.missing), *section("Stale cases kept, as they were changed", kept), *set_aside)
    if not quiet:
        say(*shapes_left_out(schema.skipped_shapes))
        say(*section("Notes", schema.notes), *_summary(suite, output))
    if not suite.conforms:
        say(f"No data was found that meets the shapes, so do not rely on {VALID}. `owlsmith generate` says why.")
    raise typer.Exit(0 if suite.conforms and suite.cases else 1)


def _summary(suite: "Suite", output: str) -> list[str]:
    from ..output import section

    lines = []
    for proven, title in (
        (True, "Proven never to make data invalid"),
        (False, "No case, and no proof that none exists"),
    ):
        entries = [entry for entry in suite.unbroken if entry["proven"] == proven]
        counts = ", ".join(f"{number:,} {reason}" for reason, number in Counter(e["reason"] for e in entries).items())
        lines += section(f"{title} ({counts})", [f"{e['constraint']}: {e['explanation']}" for e in entries], 3)
    others = [case.entry["also_breaks"] for case in suite.cases]
    alone = sum(not found for found in others)
    implied = sum(all(other["implies_it"] for other in found) for found in others) - alone
    reached = sum(len(case.entry["boundaries"]) for case in suite.boundaries)
    return [
        *lines,
        f"Wrote cases for {len(others):,} of {len(others) + len(suite.unbroken):,} constraints to {output}"
        + ("; unbroken.json has the rest" if suite.unbroken else ""),
        f"  {alone:,} break nothing else, {implied:,} also break a constraint that implies theirs, "
        f"and {len(others) - alone - implied:,} break more",
        f"Wrote {counted(len(suite.boundaries), 'valid case')} for {reached:,} of "
        f"{counted(reached + len(suite.unreached), 'boundary', 'boundaries')}, listed in boundaries.json",
    ]
