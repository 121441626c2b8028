"""The work of `owlsmith generate`: run the generate graph, and write its data and report."""

import re
from pathlib import Path
from typing import Any

from ...adapters.storage.runs import Destinations, Run, Runs
from ...core.errors import InputError
from ...core.text.json_text import json_text
from ...state.settings import Settings, load_settings
from .generate_bulk import drive_bulk, format_of, is_bulk
from .generate_diagram import drawn, is_diagram, refuse_large_request
from .generate_summary import summary, unchecked
from .human_review import ask_person
from .output import deliver, refuse_overwriting, say, syntax_of
from .output_syntax import in_syntax
from .query_answers import check_answers_folder, deliver_answers
from .recipe_file import check_recipe_output, deliver_recipe
from .running import execute, with_dashboard, with_models
from .store_option import store_lines, with_store

_FILES = ("ontologies", "shapes", "from_data", "queries", "rules", "documents")


def parse_counts(options: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for option in options:
        found = re.fullmatch(r"\s*(.+?)\s*=\s*([0-9][0-9_]{0,17})\s*", option)
        if not found:
            raise InputError(f"--count {option}: write a class and a whole number, such as --count Person=20")
        number = int(found[2].replace("_", ""))
        if counts.setdefault(found[1], number) != number:
            raise InputError(f"--count gives {found[1]} two different numbers")
    return counts


def start(request: dict[str, Any], targets: Destinations, flags: dict[str, Any], quiet: bool, web_ui: bool) -> int:
    settings = load_settings(**flags)
    if is_diagram(targets.output):
        refuse_large_request(request, targets.output)
    if is_bulk(request):
        request = request | {"format": format_of(request, targets.output)}
    _check_outputs(targets, [request["recipe"]] if "recipe" in request else [])
    _check_outputs(targets, [file for key in _FILES for file in request.get(key, ())])
    runs = Runs(settings.home)
    run = runs.start("generate", request, targets, with_models(flags, settings))
    return with_dashboard(drive, runs, run, settings, quiet) if web_ui else drive(runs, run, settings, quiet)


def _check_outputs(targets: Destinations, inputs: list[str]) -> None:
    if not is_diagram(targets.output):
        syntax_of(targets.output)
    if targets.answers:
        check_answers_folder(targets.answers)
    named = list(filter(None, targets._replace(answers=None)))
    if len({Path(name).resolve() for name in named}) < len(named):
        raise InputError("the data, the report, the store and the saved recipe need a file each.")
    for name in named:
        refuse_overwriting(name, inputs)
    if targets.recipe:
        check_recipe_output(targets.recipe, inputs)


def drive(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any = None) -> int:
    """Take a run to its end, or to a question that nobody answers, and write its files. Returns the exit status."""
    from ...graphs import build_generate

    run = with_store(run)
    if is_bulk(run.request):
        return drive_bulk(runs, run, settings, quiet, answer)
    graph = build_generate(settings)
    state, question = execute(graph, runs, run, settings, quiet, answer)
    while question:
        runs.finish(run, "waiting")
        if (answer := ask_person(question, run, runs.folder(run))) is None:
            return 1
        state, question = execute(graph, runs, run, settings, quiet, answer)
    # Only accepted data is offered to a store, so data that the store refused is written all the same.
    report, accepted = state["report"], state["status"] == "accepted" or "store" in state["report"]
    # Data that failed never replaces the user's file.
    output = run.output if accepted else str(runs.folder(run) / "best.ttl")
    _check_outputs(Destinations(output, run.report, run.store, run.recipe), state["files"])
    say(*unchecked(report))
    if is_diagram(output):
        deliver(output, drawn(state, runs, run, settings))
    else:
        deliver(output, in_syntax(state["data"], syntax_of(output)))
    if run.report:
        deliver(run.report, json_text(report))
    if run.recipe and accepted:
        deliver_recipe(run.recipe, state["saved_recipe"])
    if not (quiet and accepted):
        say(*summary(report | ({"status": "accepted"} if accepted else {}), output, run.report))
    say(*store_lines(report, run.store, quiet))
    is_answered = accepted and deliver_answers(run, state, runs.folder(run), quiet)
    runs.finish(run, state["status"])
    return 0 if state["status"] == "accepted" and is_answered else 1
