"""Drive the ask graph at the command line: one question, or a conversation."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import asdict
from functools import partial
from typing import Any
from uuid import uuid4

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import tracing_context

from ...adapters.records import Recorder
from ...adapters.storage.runs import Destinations, Runs
from ...adapters.storage.snapshots import take_snapshot
from ...core.budget import Budget
from ...core.errors import InputError
from ...graphs.asking import build_ask
from ...nodes.ask.clarifying import understood
from ...state.ask import GraphReference
from ...state.settings import Settings
from .answer_text import answer_lines, proof_lines
from .graph.shared import one_line, print_json
from .output import say
from .progress import progress

_HELP = "Ask a question. /why shows the proofs of the last answer, /new forgets the conversation, /quit ends it."


class _Lines(Iterator[str]):
    """Standard input, onto which a line can be put back."""

    def __init__(self) -> None:
        self.held: list[str] = []
        self._typed = _typed()

    def __next__(self) -> str:
        return self.held.pop() if self.held else next(self._typed)


def answer_one(settings: Settings, request: dict[str, Any], as_json: bool) -> int:
    output = _recorded(build_ask(settings), request, {}, settings, _Lines())
    if as_json:
        print_json({"question": request["question"], **output})
    else:
        _print(answer_lines(output))
    return _status(output)


def chat(settings: Settings, request: dict[str, Any], as_json: bool) -> int:
    """A question that cannot be asked does not end the chat. The budget is for the whole of it."""
    # Taken now, so that a bad file is refused before anyone types.
    snapshot = take_snapshot(request["ontologies"], settings)
    graph, lines, status = build_ask(settings, InMemorySaver()), _Lines(), 0
    budget = Budget(request["max_calls"], request["max_tokens"], request["max_dollars"])
    config, last = _new_thread(graph, snapshot), None
    say(*(f"Note: {one_line(note)}" for note in snapshot["notes"]), *[_HELP] * sys.stdin.isatty())
    for line in lines:
        command = line.lower()
        if command in ("/quit", "/exit"):
            break
        if command == "/new":
            config, last = _new_thread(graph, snapshot), None
        elif command == "/why":
            proofs = proof_lines(last) if last else ["Nothing has been asked yet."]
            _print([json.dumps({"why": proofs})] if as_json else [*proofs, ""])
        elif command.startswith("/"):
            say(_HELP)
        else:
            turn = request | {f"max_{name}": left for name, left in asdict(budget).items()}
            turn |= {"ontologies": [], "question": line, "clarify": True}
            try:
                last = _recorded(graph, turn, config, settings, lines)
            except InputError as error:
                say(f"error: {one_line(str(error))}")
                _print([json.dumps({"question": line, "error": str(error)})] * as_json)
                status = 2
                continue
            budget = budget.minus(used for entry in graph.get_state(config).values["ledger"] for used in entry["usage"])
            news = last | {"notes": [note for note in last["notes"] if note not in snapshot["notes"]]}
            _print([json.dumps({"question": line, **last})] if as_json else [*answer_lines(news), ""])
            status = max(status, _status(last))
    return status


def _new_thread(graph: Any, snapshot: GraphReference) -> Any:
    config = {"configurable": {"thread_id": uuid4().hex}}
    graph.update_state(config, {"graph": snapshot}, as_node="observe")
    return config


def _recorded(graph: Any, turn: dict[str, Any], config: Any, settings: Settings, lines: _Lines) -> dict[str, Any]:
    """Each question is a run. One that ends early cannot be resumed, so it is not kept."""
    runs = Runs(settings.home)
    run = runs.start("ask", {"question": turn["question"]}, Destinations(""), {})
    try:
        with Recorder(runs.folder(run)) as recorder:
            output = _clarified(partial(_run, graph, config, settings, recorder), turn, lines)
    except BaseException:
        runs.forget(run)
        raise
    runs.keep_output(run, output)
    runs.finish(run, "answered" if output["answered"] else "unanswered")
    return output


def _clarified(send: Callable[[Any], dict[str, Any]], turn: dict[str, Any], lines: _Lines) -> dict[str, Any]:
    output = send(turn)
    while waiting := output.get("__interrupt__"):
        asked = waiting[0].value
        say(f"{one_line(asked['question'])} (yes, no, skip, or the name that you mean)")
        reply = next(lines, "skip")
        if reply.lower() != "skip" and understood(reply, asked["candidates"]) is None:
            lines.held.append(reply)  # not a reply, but the next question
        output = send(Command(resume=reply))
    return output


def _run(graph: Any, config: Any, settings: Settings, recorder: Recorder, request: Any) -> dict[str, Any]:
    output: dict[str, Any] = {}
    with tracing_context(enabled=False) if settings.offline else nullcontext(), progress(sys.stderr.isatty()) as show:
        parts = graph.stream(request, config, stream_mode=["custom", "values"], output_keys=graph.output_channels)
        for mode, part in parts:
            if mode == "custom":
                recorder.observe(part)
                show(part)
            else:
                output = part
    return output


def _typed() -> Iterator[str]:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 - importing it gives input() editing and history

        with suppress(EOFError):
            while True:
                # The prompt of input() goes to standard output, which may be a file of answers.
                if line := input("> " if sys.stdout.isatty() else "").strip():
                    yield line
    else:
        # A byte that is not UTF-8 is kept as it is, and the question that holds it is refused.
        typed = (raw.decode("utf-8-sig", "surrogateescape").strip() for raw in sys.stdin.buffer)
        yield from filter(None, typed)


def _print(lines: list[str]) -> None:
    encoding = sys.stdout.encoding
    for line in lines:
        print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _status(output: dict[str, Any]) -> int:
    say(*[f"error: {one_line(output['error'] or '')}"] * bool(output["error"]))
    return 2 if output["error"] else 0
