"""`owlsmith translate`."""

import sys
from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

from ..progress import progress
from .options import OUTPUT_HELP, Offline, Quiet


def translate(
    data: Annotated[str, Argument(metavar="DATA", help="A file or a URL. - is standard input.")],
    mappings: Annotated[list[str], Option(metavar="FILE", help="An SSSOM table or an alignment. Repeatable.")],
    output: Annotated[str, Option("--output", "-o", metavar="OUT", help=OUTPUT_HELP)],
    to: Annotated[
        list[str] | None,
        Option(
            metavar="PREFIX", help="Where to translate: object, subject, or prefixes. By default the data shows it."
        ),
    ] = None,
    min_confidence: Annotated[float, Option(min=0, max=1, metavar="X", help="Do not use a less likely row.")] = 0.9,
    allow: Annotated[
        list[str] | None, Option(metavar="RELATION", help="Also use close or related matches. Repeatable.")
    ] = None,
    keep_original: Annotated[bool, Option("--keep-original", help="Also write each triple as it was.")] = False,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if any term is left untranslated.")] = False,
    report: Annotated[str | None, Option(metavar="FILE.json", help="Write what became of every term.")] = None,
    offline: Offline = False,
    quiet: Quiet = False,
) -> None:
    """Rewrite data into another vocabulary by a mapping file, and report what had no mapping."""
    from ....adapters import translation
    from ....core.text.json_text import json_text
    from ....state.settings import load_settings
    from ..output import STANDARD_OUTPUT, deliver, refuse_overwriting, say
    from ..translate_summary import summary

    if report:
        refuse_overwriting(report, [data, *mappings, output])
    with progress(shown=not quiet) as show:
        done = translation.translate(
            "/dev/stdin" if data == "-" else data,
            mappings,
            sys.stdout.buffer if output == STANDARD_OUTPUT else output,
            to=to or (),
            min_confidence=min_confidence,
            allow=allow or (),
            keep_original=keep_original,
            settings=load_settings(offline=offline or None),
            progress=lambda n: show({"kind": "progress", "message": f"Read {n:,} triples", "done": 0, "total": 0}),
        )
    if report:
        deliver(report, json_text(asdict(done)))
    has_failed = bool(done.untranslated) and (strict or not done.changed)
    say(*(summary(done, output) if has_failed or not quiet else []), *done.notes)
    raise typer.Exit(1 if has_failed else 0)
