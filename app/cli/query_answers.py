"""What `generate --queries` writes and says beside the data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.storage.runs import Run
from ...core.errors import InputError
from ...core.text.english import counted
from ...core.text.json_text import json_text
from .output import STANDARD_OUTPUT, deliver, printable, refuse_overwriting, say, section

_MOST_SHOWN = 30


def check_answers_folder(folder: str) -> None:
    if folder == STANDARD_OUTPUT or Path(folder).is_file():
        raise InputError("--answers takes a folder, which gets one file for each query.", folder)
    refuse_overwriting(str(Path(folder, "answer.srj")), [])


def deliver_answers(run: Run, state: Mapping[str, Any], run_folder: Path, quiet: bool) -> bool:
    """Write the results and the queries that a model wrote, and say what has no answer. Returns whether all have."""
    if not (report := state["report"].get("queries")):
        return True
    files = {
        Path(run.answers or "", f"{name}.srj"): json_text(found) for name, found in (state["answers"] or {}).items()
    }
    data = Path(run.output)
    beside = run_folder if run.output == STANDARD_OUTPUT else data.with_name(f"{data.name.partition('.')[0]}-queries")
    folder, written = Path(run.answers or beside), [each for each in report["results"] if each["query"]]
    files |= {folder / f"{each['name']}.rq": each["query"] for each in written}
    for path in files:
        refuse_overwriting(str(path), state["files"])
    for path, content in files.items():
        deliver(path, content)
    failed = [each for each in report["results"] if not each["answered"]]
    lines = [(f"{each['name']} {each['reason']}.", *each["axioms"]) for each in failed]
    say(*section("Queries with no answer", ["\n      ".join(map(printable, each)) for each in lines], _MOST_SHOWN))
    if cut := [each["name"] for each in report["results"] if each["truncated"] and run.answers]:
        say(f"Only the first rows are in the results of {', '.join(cut)}.")
    if failed or not quiet:
        extent = f", run on {report['run_on']}" if report["run_on"] else ""
        results = f" The results are in {run.answers}." if run.answers else ""
        say(f"Answers {report['answered']:,} of {counted(report['total'], 'query', 'queries')}{extent}.{results}")
    if written and not quiet:
        say(f"A model wrote {counted(len(written), 'query', 'queries')} from the questions. Read them in {folder}.")
    return not failed
