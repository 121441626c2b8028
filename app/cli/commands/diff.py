"""`owlsmith diff`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ....core.errors import InputError
from ..progress import progress
from .options import AsJson, Offline, Quiet, Reasoner, Seed


def diff(
    old: Annotated[str, Argument(metavar="OLD", help="An ontology or SHACL shapes: a file or a URL.")],
    new: Annotated[str, Argument(metavar="NEW", help="The new version.")],
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FOLDER", help="Where to write the changes and their witnesses.")
    ] = None,
    ontologies: Annotated[
        list[str] | None, Option("--ontology", metavar="FILE", help="An ontology that both versions use. Repeatable.")
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    as_json: AsJson = False,
    strict: Annotated[bool, Option("--strict", help="Also exit 1 if a tightening is not ruled out.")] = False,
    seed: Seed = 0,
    reasoner: Annotated[Reasoner, Option(case_sensitive=False, help="How much to infer when deriving shapes.")] = "owl",
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Say what a new version tightens and loosens, with data that shows it. Exits 1 if anything was tightened."""
    from ....adapters import diff as adapter
    from ....core.generation.diff.report import as_markdown, as_text
    from ....state.settings import load_settings
    from ..output import STANDARD_OUTPUT, deliver, print_json, say, section

    if output in (STANDARD_OUTPUT, ""):
        raise InputError("the witnesses are many files, so -o needs the name of a folder. Without -o, all is printed.")
    if markdown and as_json:
        raise InputError("give --markdown or --json, not both.")
    with progress(shown=not quiet) as show:

        def count(done: int, total: int) -> None:
            message = f"Looking for a witness of change {done + 1:,} of {total:,}"
            show({"kind": "progress", "message": message, "done": done, "total": total})

        folder, settings = Path(output) if output else None, load_settings(offline=offline or None)
        found, kept, set_aside = adapter.run_diff(old, new, folder, ontologies or [], seed, reasoner, settings, count)
    say(*section("Stale files kept, as they were changed", kept), *set_aside)
    is_open = bool(found.unchecked) or any(one.may_be != "loosened" for one in found.undecided)
    if as_json:
        print_json(adapter.as_json(found, with_witnesses=True))
    elif markdown:
        deliver(STANDARD_OUTPUT, as_markdown(found))
    elif not quiet or found.tightened or is_open:
        deliver(STANDARD_OUTPUT, as_text(found, with_witnesses=folder is None))
    raise typer.Exit(1 if found.tightened or (strict and is_open) else 0)
