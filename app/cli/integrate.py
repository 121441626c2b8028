"""The work of `owlsmith integrate`: run the integrate graph, write its folder, and sum up what it found."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.files import check_output
from ...adapters.storage.runs import Destinations, Run, Runs
from ...core.alignment.coherence_status import coherence_in
from ...core.alignment.outputs import FILES, REVIEW
from ...core.alignment.relations import EXACT, MATCH_RELATIONS
from ...core.errors import InputError
from ...core.shapes.findings import not_fully_checked
from ...core.text.english import counted
from ...state.settings import Settings, load_settings
from .integrate_folder import check_folder, write_folder
from .output import STANDARD_OUTPUT, printable, say, section, tokens_and_price
from .running import execute, with_dashboard, with_models
from .store_option import store_lines, with_store

_INDIVIDUALS = (
    "Individuals: {source:,} and {target:,}. Matched {matches:,}, {same_as:,} as owl:sameAs. To review: {review:,}."
)
_CAUSES = {
    "the ontologies": "even with no match",
    "accepted matches": "because of matches that a person accepted",
    "unknown": "and the reasoner did not find a match to withdraw",
}


def start(
    request: dict[str, Any], context: dict[str, Any], targets: Destinations, offline: bool, quiet: bool, web_ui: bool
) -> int:
    settings = load_settings(offline=offline or None)
    inputs = (request["source"], request["target"], request["reference"], *request["background"])
    _check_paths(targets, filter(None, inputs), request["decisions"])
    check_folder(Path(targets.output), request["decisions"], settings, targets.store)
    runs = Runs(settings.home)
    run = runs.start("integrate", request, targets, with_models({"offline": offline or None}, settings), context)
    return with_dashboard(drive, runs, run, settings, quiet) if web_ui else drive(runs, run, settings, quiet)


def drive(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any = None) -> int:
    from ...graphs import build_integrate

    run = with_store(run)
    state, _ = execute(build_integrate(settings), runs, run, settings, quiet, answer)
    folder, given = Path(run.output), run.request["decisions"]
    _check_paths(Destinations(run.output, store=run.store), state["read"], given)
    set_aside = write_folder(folder, state, given, settings)
    say(*_warnings(state["report"]), *([] if quiet else _summary(state["report"], folder)), *set_aside)
    say(*store_lines(state["report"], run.store, quiet))
    if (score := state["report"].get("score", {})).get("reference"):
        print("precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}".format(**score))
    if others := score.get("other_relations"):
        print("other relations: found {found:,} of {reference:,}".format(**others))
    runs.finish(run, state["status"])
    return 0 if state["status"] == "accepted" else 1


def _check_paths(targets: Destinations, inputs: Iterable[str], decisions: list[str]) -> None:
    if targets.output == STANDARD_OUTPUT:
        raise InputError("integrate writes several files. Give -o a folder.")
    paths, folder = [*map(Path, inputs)], Path(targets.output)
    for name in FILES:
        check_output(folder / name, [*paths, *map(Path, filter(None, [targets.store]))])
    if targets.store:
        check_output(Path(targets.store), [*paths, *map(Path, decisions)])


def _warnings(report: Mapping[str, Any]) -> list[str]:
    """List what is or may be wrong with the merge. These lines are printed even under --quiet."""
    coherence, lines = coherence_in(report), []
    for cause, why in _CAUSES.items():
        conflicts = ["; ".join(fault["axioms"]) for fault in coherence["inconsistencies"] if fault["cause"] == cause]
        faults = (fault for fault in coherence["unsatisfiable"] if fault["cause"] == cause)
        classes = [f"'{fault['label']}': {'; '.join(fault['axioms'])}".removesuffix(": ") for fault in faults]
        many = "1 class of merged.ttl is" if len(classes) == 1 else f"{len(classes):,} classes of merged.ttl are"
        lines += section(f"Warning: merged.ttl is inconsistent {why}", [*map(printable, conflicts)])
        lines += section(f"Warning: {many} unsatisfiable {why}", [*map(printable, classes)])
    unchecked = [*map(printable, coherence["unchecked"])]
    return [*not_fully_checked(unchecked), *section("Also not checked", unchecked[1:]), *lines, *_knock_on(report)]


def _knock_on(report: Mapping[str, Any]) -> list[str]:
    changes = report.get("knock_on", [])
    title = (
        f"The decisions changed {len(changes):,} other {'match' if len(changes) == 1 else 'matches'}, now in {REVIEW}"
    )

    def line(change: Mapping[str, Any]) -> str:
        is_named = change["why"].startswith(f"'{change['subject_label']}'")
        said = "{after}: {why}" if is_named else "{after}: '{subject_label}' {relation} '{object_label}', as {why}"
        return printable(said.format(**change))

    return section(title, [*map(line, changes)])


def _relations(report: Mapping[str, Any]) -> list[str]:
    counts, probable, lines = report.get("relations", {}), report.get("probable"), []
    if counts.keys() - {EXACT}:
        lines.append(f"By relation: {', '.join(f'{counts[r]:,} {r}' for r in MATCH_RELATIONS if r in counts)}.")
    if probable:
        lines.append(f"Not sure of {probable:,}: the merge has a SKOS link for each, and no axiom until you accept it.")
    return lines


def _summary(report: Mapping[str, Any], folder: Path) -> list[str]:
    tiers = ", ".join(f"{count:,} by {tier}" for tier, count in report["tiers"]["matches"].items())
    removed, usage = sum(conflict["removed"] for conflict in report["conflicts"]), report["usage"]
    held = [printable(conflict["explanation"]) for conflict in report["conflicts"] if not conflict["removed"]]
    titles = {"local": "local call", "api": "API call"}
    calls = " and ".join(counted(used["calls"], titles[tier]) for tier, used in usage["roles"].items()) or "No calls"
    likely = f" ({report['likely_placements']:,} above 0.5)" if report["placements"] else ""
    unplaced = f" Found no place for {report['unplaced']:,}." if report["unplaced"] else ""
    withdrawn = [printable(c["explanation"]) for c in report["conflicts"] if c["removed"] and c.get("axioms")]
    is_coherent = coherence_in(report)["status"] == "coherent"
    return [
        *section("Notes", [*map(printable, report["notes"])], 10),
        *section("Accepted by a person, although they conflict", held),
        *section("Withdrawn by the reasoner, and sent to review", withdrawn),
        *section("Models", report["log"], 12),
        f"Matched {counted(report['matches'], 'pair')}{tiers and f' ({tiers})'}. Conflicts removed {removed:,}.",
        *_relations(report),
        *([_INDIVIDUALS.format(**report["individuals"])] if "individuals" in report else []),
        *(["The reasoner found the merge consistent, and no class unsatisfiable."] if is_coherent else []),
        f"Proposed {counted(report['edges'], 'edge')} and {counted(report['placements'], 'placement')}{likely}."
        + unplaced,
        f"{calls}, {tokens_and_price(usage)}." if report["models"] else "Decided with no model.",
        f"Wrote {folder}, with {counted(report['review'], 'row')} to review in {REVIEW}.",
    ]
