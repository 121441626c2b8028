"""How a function becomes a tool: its answer is JSON of bounded size, and its faults are results to repair from."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, is_dataclass
from functools import wraps
from inspect import getdoc
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from ..core.errors import InputError
from ..core.graph.results import Results
from ..core.rdf.prefixes import Prefixes
from ..core.store import Refused

MAX_REPLY = 12_000
_LONGEST_TEXT = 1000
_PROBLEMS = 12


def as_tool(
    function: Callable[..., dict[str, Any] | str],
    *,
    writes: bool = False,
    retracts: bool = False,
    records: bool = False,
    remote: bool = False,
) -> BaseTool:
    """The function's name, docstring and annotations are what the model sees.

    Args:
        function: What the tool does.
        writes: It changes a graph.
        retracts: It can take facts out of one.
        records: It keeps something in the conversation's context, so a resumed conversation has to call it again.
        remote: It reaches another host.
    """

    @wraps(function)
    def run(*alone: Any, **arguments: Any) -> str:
        try:
            reply = function(*alone, **arguments)
        except Refused as refusal:
            message = _listed("Validation failed and nothing was written.", refusal.problems)
            raise ToolException(message + _ways_to_correct(refusal) if retracts else message) from refusal
        except InputError as error:
            raise ToolException(f"Error: {_clipped(str(error))}") from error
        return reply if isinstance(reply, str) else bounded(reply)

    return StructuredTool.from_function(
        run,
        description=getdoc(function),
        metadata={"writes": writes, "retracts": retracts, "records": records, "remote": remote},
        handle_tool_error=True,
        handle_validation_error=lambda error: _listed(
            "The arguments are not valid.",
            [f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()],
        ),
    )


def bounded(reply: dict[str, Any]) -> str:
    """Long texts are cut, and then the largest list is shortened until all fits. The reply says so."""
    reply = _clipped(reply)
    while len(written := _json(reply)) > MAX_REPLY:
        lists = [(len(_json(part)), part) for part in _lists(reply) if part]
        # The list that holds one huge entry is larger than the list inside it that is to blame.
        size, largest = max(lists, key=lambda entry: (len(entry[1]) > 1, entry[0]))
        del largest[min(len(largest) - 1, max(len(largest) * MAX_REPLY // size * 4 // 5, 1)) :]
        reply["truncated"] = True
    return written


def table(results: Results, prefixes: Prefixes) -> dict[str, Any]:
    if results.boolean is not None:
        return {"boolean": results.boolean} | ({"truncated": True} if results.truncated else {})
    rows = [{name: prefixes.shorten(term) for name, term in row.items()} for row in results]
    return {"variables": results.variables, "rows": rows, "truncated": results.truncated}


def record(value: Any, prefixes: Prefixes) -> Any:
    """A dataclass with its terms as CURIEs and without its empty fields. Terms are what ``iri`` and tuples hold."""

    def field(name: str, content: Any) -> Any:
        if isinstance(content, tuple):
            return [prefixes.shorten(term) for term in content]
        return prefixes.shorten(content) if name == "iri" else content

    assert is_dataclass(value) and not isinstance(value, type)
    return {
        name: field(name, content)
        for name, content in asdict(value).items()
        if content is not None and content is not False and content != ()
    }


def _ways_to_correct(refusal: Refused) -> str:
    stored = dict.fromkeys(f"- {' '.join(fact.triple)[:250]}" for fact in refusal.conflicting)
    advice = 'Only if a stored fact is wrong, correct it with graph_retract, or graph_add with replace "values":'
    return "\n".join(["", advice, *list(stored)[:3]]) if stored else ""


def _listed(title: str, problems: list[str]) -> str:
    more = [f"- and {len(problems) - _PROBLEMS} more"] if len(problems) > _PROBLEMS else []
    lines = (f"- {problem[: MAX_REPLY // (_PROBLEMS + 2)]}" for problem in problems[:_PROBLEMS])
    return "\n".join([f"{title} Fix these and retry:", *lines, *more])


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _clipped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_clipped, value)]
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]}... [cut: {len(value) - _LONGEST_TEXT:,} more characters]"
    return value


def _lists(value: Any) -> Iterator[list]:
    if isinstance(value, list):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _lists(part)
