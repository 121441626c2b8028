"""`owlsmith generate`, `resume` and `runs`: drive the generate graph and deliver what it made."""

import json
import os
import re
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..adapters.artifacts import digest
from ..adapters.runs import UNFINISHED, Run, Runs, Targets
from ..core.errors import InputError
from ..core.rdf.parse import parse, parse_quads
from ..core.rdf.write import serialise
from ..state.settings import Settings, load_settings
from .graph_store import opened
from .output import STANDARD_OUTPUT, deliver, refuse_overwriting, say, syntax_of
from .questions import put
from .summary import progress, summary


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


def start(request: dict[str, Any], targets: Targets, flags: dict[str, Any], quiet: bool) -> int:
    settings = load_settings(**flags)
    _check_outputs(targets, [*request["ontologies"], *request["shapes"], *request["rules"], *request["documents"]])
    # A run resumes with the models that it began with, whatever the environment says by then.
    flags = flags | {"model": settings.model, "models": settings.models or None}
    runs = Runs(settings.home)
    run = runs.start("generate", request, targets, flags)
    return _drive(runs, run, settings, quiet)


def carry_on(name: str, output: str | None, answer: Any, offline: bool, quiet: bool) -> int:
    settings = load_settings()
    runs = Runs(settings.home)
    run = runs.find(name)
    if output:
        run = replace(run, output=output if output == STANDARD_OUTPUT else str(Path(output).absolute()))
    elif run.status == "accepted" and Path(run.directory, run.output).exists():
        say(f"{run.id} has finished already: its data is in {Path(run.directory, run.output)}")
        return 0
    if not Path(run.directory).is_dir():
        raise InputError(f"the folder that this run was started in is gone: {run.directory}")
    os.chdir(run.directory)
    flags = run.settings | {"home": settings.home} | ({"offline": True} if offline else {})
    return _drive(runs, run, load_settings(**flags), quiet, answer)


def list_runs(as_json: bool) -> None:
    runs = Runs(load_settings().home).all()
    if as_json:
        print(json.dumps([asdict(run) for run in runs], indent=2))
        return
    for run in runs:
        inputs = " ".join((*run.request["ontologies"], *run.request["shapes"]))
        print(f"{run.id}  {run.status:<{len(UNFINISHED)}}  {run.graph} {inputs} -> {run.output}")
    say(*["There are no runs yet."] * (not runs))


def _check_outputs(targets: Targets, inputs: list[str]) -> None:
    syntax_of(targets.output)
    named = list(filter(None, targets))
    if len({Path(name).resolve() for name in named}) < len(named):
        raise InputError("the data, the report and the store need a file each.")
    for name in named:
        refuse_overwriting(name, inputs)


def _commit(path: str, turtle: str, quiet: bool) -> None:
    """The source is named by the content, so committing the same data twice adds nothing."""
    source = f"<urn:owlsmith:generated:{digest(turtle)[:16]}>"
    with opened(path, create=True) as store:
        committed = store.add_dataset(parse_quads(turtle, "data.ttl"), source, by="rule")
    say(*[f"Committed {committed.committed:,} facts to {path}, with the source {source}."] * (not quiet))


def _drive(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any = None) -> int:
    state, question = _execute(runs, run, settings, quiet, answer)
    while question:
        runs.finish(run, "waiting")
        if (answer := put(question, run, runs.folder(run))) is None:
            return 1
        state, question = _execute(runs, run, settings, quiet, answer)
    report, accepted = state["report"], state["status"] == "accepted"
    # Data that failed never replaces the user's file.
    output = run.output if accepted else str(runs.folder(run) / "best.ttl")
    _check_outputs(Targets(output, run.report, run.store), state["files"])
    deliver(output, _in_syntax(state["data"], syntax_of(output)))
    if run.report:
        deliver(run.report, json.dumps(report, indent=2, ensure_ascii=False) + "\n")
    if not (quiet and accepted):
        say(*summary(report, output, run.report))
    if accepted and run.store:
        _commit(run.store, state["data"], quiet)
    runs.finish(run, state["status"])
    return 0 if accepted else 1


def _execute(runs: Runs, run: Run, settings: Settings, quiet: bool, answer: Any) -> tuple[dict[str, Any], Any]:
    """The state when the graph stops, and its question if it waits for a person."""
    from langgraph.types import Command
    from langsmith import tracing_context

    from ..graphs import build_generate
    from ..state.checkpoints import open_checkpointer

    config: Any = {"configurable": {"thread_id": run.id}}
    with (
        tracing_context(enabled=False) if settings.offline else nullcontext(),
        open_checkpointer(runs.folder(run) / "checkpoints.sqlite") as checkpointer,
    ):
        graph = build_generate(settings, checkpointer)
        before = graph.get_state(config)
        if answer is not None and not before.interrupts:
            raise InputError(f"{run.id} is not waiting for an answer.")
        begun = before.created_at is not None
        request: Any = Command(resume=answer) if answer is not None else None if begun else run.request
        try:
            with progress(shown=not quiet and sys.stderr.isatty()) as show:
                for event in graph.stream(request, config, stream_mode="custom", durability="sync"):
                    show(event)
        except KeyboardInterrupt:
            say(f"Interrupted. To carry on: owlsmith resume {run.id}")
            raise
        except InputError as error:
            if "job" in graph.get_state(config).values:
                raise InputError(f"{error} To carry on: owlsmith resume {run.id}") from error
            if not begun:
                runs.forget(run)
            raise
        after = graph.get_state(config)
        return after.values, after.interrupts[0].value if after.interrupts else None


def _in_syntax(turtle: str, syntax: str) -> str:
    """The graph validated this Turtle. Another syntax is written only if it reads back as the same triples."""
    if syntax == "turtle":
        return turtle
    document = parse(turtle, "data.ttl")
    text = serialise(document.graph, syntax, document.prefixes, document.typed_strings)

    def outline(content: str) -> list[tuple[str, ...]]:
        return sorted(
            tuple("_:" if term[0] == "_" else term for term in triple) for triple in parse(content, "data").graph
        )

    if outline(text) != outline(turtle):
        raise InputError(f"this data cannot be written exactly as {syntax}. Write Turtle instead.")
    return text
