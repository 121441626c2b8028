"""The work of `owlsmith ask`: one question, or a conversation."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from langgraph.checkpoint.memory import InMemorySaver

from ...adapters.storage.runs import Destinations, Runs
from ...adapters.storage.snapshots import take_snapshot
from ...core.budget import Budget
from ...core.errors import InputError
from ...graphs.asking import build_ask
from ...nodes.ask.clarifying import understood
from ...state.ask import GraphReference
from ...state.ledger import LedgerEntry, usage_of
from ...state.settings import Settings
from ..runner import Runner, status_of
from .answer_text import answer_lines, proof_lines
from .output import print_json, printable, say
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
    output, _ = _ask(build_ask(settings, InMemorySaver()), uuid4().hex, request, settings, _Lines())
    if as_json:
        print_json({"question": request["question"], **output})
    else:
        _print(answer_lines(output))
    return _status(output)


def chat(settings: Settings, request: dict[str, Any], as_json: bool) -> int:
    """Answer each line of standard input, under one budget. A question that is refused does not end the chat."""
    # Taken now, so that a bad file is refused before anyone types.
    snapshot = take_snapshot(request["ontologies"], settings)
    graph, lines, status = build_ask(settings, InMemorySaver()), _Lines(), 0
    budget = Budget(request["max_calls"], request["max_tokens"], request["max_dollars"])
    thread, last = _new_thread(graph, snapshot), None
    say(*(f"Note: {printable(note)}" for note in snapshot["notes"]))
    if sys.stdin.isatty():
        say(_HELP)
    for line in lines:
        command = line.lower()
        if command in ("/quit", "/exit"):
            break
        if command == "/new":
            thread, last = _new_thread(graph, snapshot), None
        elif command == "/why":
            proofs = proof_lines(last) if last else ["Nothing has been asked yet."]
            _print([json.dumps({"why": proofs})] if as_json else [*proofs, ""])
        elif command.startswith("/"):
            say(_HELP)
        else:
            turn = request | {f"max_{name}": left for name, left in asdict(budget).items()}
            turn |= {"ontologies": [], "question": line, "clarify": True}
            try:
                last, ledger = _ask(graph, thread, turn, settings, lines)
            except InputError as error:
                say(f"error: {printable(str(error))}")
                if as_json:
                    _print([json.dumps({"question": line, "error": str(error)})])
                status = 2
                continue
            budget = budget.minus(usage_of(ledger))
            news = last | {"notes": [note for note in last["notes"] if note not in snapshot["notes"]]}
            _print([json.dumps({"question": line, **last})] if as_json else [*answer_lines(news), ""])
            status = max(status, _status(last))
    return status


def _new_thread(graph: Any, snapshot: GraphReference) -> str:
    thread = uuid4().hex
    graph.update_state({"configurable": {"thread_id": thread}}, {"graph": snapshot}, as_node="observe")
    return thread


def _ask(
    graph: Any, thread: str, turn: dict[str, Any], settings: Settings, lines: _Lines
) -> tuple[dict[str, Any], list[LedgerEntry]]:
    """Run one question, and return its output and ledger. A run that ends early cannot be resumed, so it is deleted."""
    runs = Runs(settings.home)
    run = runs.start("ask", {"question": turn["question"]}, Destinations(""), {})
    try:
        with Runner(graph, runs, run, settings, thread) as runner:
            answers = None
            while True:
                with progress(sys.stderr.isatty()) as show:
                    state = runner.advance(turn, answers, show)
                if not state.interrupts:
                    break
                answers = {state.interrupts[0].id: _clarification(state.interrupts[0].value, lines)}
            runner.keep_result(state)
    except BaseException:
        runs.forget(run)
        raise
    runs.finish(run, status_of(state))
    return runs.result(run)["output"], state.values["ledger"]


def _clarification(asked: dict[str, Any], lines: _Lines) -> str:
    """Put the graph's question to the user, and read the reply."""
    say(f"{printable(asked['question'])} (yes, no, skip, or the name that you mean)")
    reply = next(lines, "skip")
    if reply.lower() != "skip" and understood(reply, asked["candidates"]) is None:
        lines.held.append(reply)  # not a reply, but the next question
    return reply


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
    if not output["error"]:
        return 0
    say(f"error: {printable(output['error'])}")
    return 2
