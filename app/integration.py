"""Drive the integrate graph, and deliver what it found without losing anyone's review."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from ..adapters.files import check_output, is_among, read_file, write_atomically
from ..adapters.runs import Run, Runs, Targets
from ..core.alignment.decisions import read_rows
from ..core.alignment.outputs import FILES, REVIEW, TABLES
from ..core.alignment.rulings import Key
from ..core.errors import InputError
from ..core.shapes.findings import counted
from ..state.settings import Settings, load_settings
from .graph_store import one_line
from .output import STANDARD_OUTPUT, say, section
from .runs import execute
from .web_ui import watched


def start(
    request: dict[str, Any], context: dict[str, Any], targets: Targets, offline: bool, quiet: bool, web_ui: bool
) -> int:
    settings = load_settings(offline=offline or None)
    inputs = (request["source"], request["target"], request["reference"], *request["background"])
    _check_paths(targets, filter(None, inputs), request["decisions"])
    _check_tables(Path(targets.output), request["decisions"], settings, _outline)
    # A run resumes with the models that it began with, whatever the environment says by then.
    flags = {"offline": offline or None, "model": settings.model, "models": settings.models or None}
    runs = Runs(settings.home)
    run = runs.start("integrate", request, targets, flags, context)
    return watched(drive, runs, run, settings, quiet) if web_ui else drive(runs, run, settings, quiet)


def drive(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any = None) -> int:
    from ..graphs import build_integrate

    state, _ = execute(build_integrate, runs, run, settings, quiet, answer)
    folder, given = Path(run.output), run.request["decisions"]
    _check_paths(Targets(run.output, store=run.store), state["read"], given)
    _check_tables(folder, given, settings, tuple, (decision[:3] for decision in state["decided"]))
    kept = []
    for name in FILES:
        if is_among(folder / name, given):
            write_atomically(copy := runs.folder(run) / name, read_file(folder / name, settings.max_file_size))
            kept.append(f"Your {name} was replaced, and its decisions carried into {REVIEW}. A copy is at {copy}")
        write_atomically(folder / name, state["files"][name])
    if not quiet:
        say(*_summary(state["report"], folder), *kept)
    if run.store:
        from .integration_store import commit

        done, *warnings = commit(run.store, state, settings)
        say(*[done] * (not quiet), *warnings)
    if score := state["report"].get("score"):
        print("precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}".format(**score))
    runs.finish(run, state["status"])
    return 0


def _check_paths(targets: Targets, inputs: Iterable[str], decisions: list[str]) -> None:
    if targets.output == STANDARD_OUTPUT:
        raise InputError("integrate writes several files. Give -o a folder.")
    paths, folder = [*map(Path, inputs)], Path(targets.output)
    for name in FILES:
        check_output(folder / name, [*paths, *map(Path, filter(None, [targets.store]))])
    if targets.store:
        check_output(Path(targets.store), [*paths, *map(Path, decisions)])


def _check_tables(
    folder: Path, files: list[str], settings: Settings, form: Callable[[Key], Hashable], used: Iterable[Key] = ()
) -> None:
    """Refuse to replace a decision that is neither in the files nor among those that the run used."""
    known = {*map(form, chain(used, *(_decisions_in(Path(file), settings) or () for file in files)))}
    for path in (folder / name for name in TABLES):
        if not path.exists() or is_among(path, files):
            continue
        # A table of ours that cannot be read has been edited.
        if (held := _decisions_in(path, settings)) is None or not known.issuperset(map(form, held)):
            raise InputError(
                f"holds decisions that this run would overwrite. Add --decisions {path}, or choose another folder.",
                str(path),
            )


def _outline(key: Key) -> Hashable:
    """What all spellings of a decision share. Until the ontologies are read, a CURIE cannot be expanded."""
    return key[1], frozenset(re.split(r"[#/:_]", term.casefold())[-1] for term in key[::2])


def _decisions_in(path: Path, settings: Settings) -> list[Key] | None:
    with suppress(InputError):
        return [row.decision.key for row in read_rows(read_file(path, settings.max_file_size), str(path))]
    return None


def _summary(report: Mapping[str, Any], folder: Path) -> list[str]:
    tiers = ", ".join(f"{count:,} by {tier}" for tier, count in report["tiers"]["matches"].items())
    removed, usage = sum(conflict["removed"] for conflict in report["conflicts"]), report["usage"]
    held = [one_line(conflict["explanation"]) for conflict in report["conflicts"] if not conflict["removed"]]
    price = "price unknown" if usage["dollars"] is None else f"${usage['dollars']:.4f} at list price"
    titles = {"local": "local call", "api": "API call"}
    calls = " and ".join(counted(used["calls"], titles[tier]) for tier, used in usage["roles"].items()) or "No calls"
    spent = f"{calls}, {'about ' * usage['estimated']}{usage['tokens']:,} tokens, {price}."
    likely = f" ({report['likely_placements']:,} above 0.5)" * bool(report["placements"])
    return [
        *section("Notes", [*map(one_line, report["notes"])], 10),
        *section("Accepted by a person, although they conflict", held),
        *section("Models", report["log"], 12),
        f"Matched {counted(report['matches'], 'pair')}{tiers and f' ({tiers})'}. Conflicts removed {removed:,}.",
        f"Proposed {counted(report['edges'], 'edge')} and {counted(report['placements'], 'placement')}{likely}."
        + f" Found no place for {report['unplaced']:,}." * bool(report["unplaced"]),
        spent if report["models"] else "Decided with no model.",
        f"Wrote {folder}, with {counted(report['review'], 'row')} to review in {REVIEW}.",
    ]
