"""Format an answer and its proofs for the terminal. Any text may come from the ontology, so all is made printable."""

from collections.abc import Mapping
from typing import Any

from ...core.text.english import counted
from .output import printable, section

_FACTS, _ROWS = 12, 100

Output = Mapping[str, Any]


def answer_lines(output: Output) -> list[str]:
    facts = [_fact(fact) for fact in output["facts"]]
    parts = (
        [printable(line) for line in output["answer"].splitlines()],
        *(_query(query) for query in output["queries"]),
        section("Evidence" if output["answered"] else "Closest facts, which are not an answer", facts, _FACTS),
        section("From outside the graph", [printable(f"{c['service']}: {c['id']}") for c in output["outside"]], _FACTS),
        [*map(_note, output["notes"]), _origin(output)],
    )
    return "\n\n".join("\n".join(part) for part in parts if part).split("\n")


def proof_lines(output: Output) -> list[str]:
    lines = [
        line
        for fact in output["facts"]
        for line in (printable(fact["text"]), *(f"  {_indented(step)}" for step in fact["proof"]))
    ]
    lines += (line for query in output["queries"] for line in _query(query))
    return lines or ["That rests on no fact of the graph."]


def _fact(fact: Mapping[str, Any]) -> str:
    models = dict.fromkeys(source["source"] for source in fact["sources"] if source["by"] == "model")
    marks = [*(["inferred"] if fact["inferred"] else []), *(f"from {source}" for source in models)]
    return printable(fact["text"] + (f" ({', '.join(marks)})" if marks else ""))


def _query(query: Mapping[str, Any]) -> list[str]:
    rows = [" | ".join(map(printable, row)) for row in query["labels"]]
    title = f"The first {len(rows):,} rows" if query["truncated"] else "Rows"
    text = [f"  {_indented(line)}" for line in query["sparql"].strip().splitlines()]
    return [*section(title, rows, _ROWS), "Query:", *text]


def _note(note: str) -> str:
    """An indented note continues the one before it."""
    return f"      {_indented(note)}" if note.startswith(" ") else f"Note: {printable(note)}"


def _indented(line: str) -> str:
    return " " * (len(line) - len(line.lstrip())) + printable(line)


def _origin(output: Output) -> str:
    usage, confidence = output["usage"], output["confidence"]
    said = {
        "graph": "Answered from the graph",
        "model": "Answered by the model and checked against the graph",
        "none": "Not answered",
    }[output["tier"]]
    details = [
        *([f"replayed from the cache ({output['cache']})"] if output["cache"] else []),
        *([] if confidence is None else [f"{confidence:.0%} of the samples agree"]),
        f"{counted(usage['calls'], 'model call')}, {usage['tokens']:,} tokens" if usage["calls"] else "no model call",
    ]
    return f"{said}; {'; '.join(details)}."
