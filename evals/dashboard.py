"""What recording costs an integrate run, and what the dashboard's views of its merge cost, in CPU time.

python evals/dashboard.py SOURCE TARGET
python evals/dashboard.py --rows 20000    the curation table in Chromium, beside one with a tenth of the rows
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from owlsmith.adapters.records import Recorder
from owlsmith.app.dashboard.run_data import RunData
from owlsmith.graphs import build_integrate
from owlsmith.state.settings import load_settings


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def record(events: list[dict[str, Any]], folder: Path) -> int:
    with Recorder(folder) as recorder:
        for event in events:
            recorder.observe(event)
    return sum(path.stat().st_size for path in folder.iterdir())


def main(source: str, target: str, home: Path) -> None:
    graph = build_integrate(load_settings(home=home, offline=True))
    parts, run = timed(lambda: [*graph.stream({"source": source, "target": target}, stream_mode=["custom", "values"])])
    events = [part for mode, part in parts if mode == "custom"]
    size, seconds = timed(lambda: record(events, home / "record"))
    print(f"the run: {run:.1f} s; recording its {len(events)} events in {size:,} bytes: {seconds / run:.2%} of that")

    data = RunData(parts[-1][1]["files"]["merged.ttl"])
    view, seconds = timed(lambda: data.graph.around())
    print(f"the first picture, of {view['total']:,} nodes: {seconds / run:.2%}")
    views = {
        "another picture": lambda: data.graph.around(view["nodes"][-1]["term"]),
        "a search for a node": lambda: data.graph.search("e"),
        "the last page of Turtle": lambda: data.page(10**9),
    }
    for name, show in views.items():
        print(f"{name}: {timed(show)[1] / run:.2%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "--rows":
            from dashboard_table import compare

            compare(int(sys.argv[2]), Path(folder))
        else:
            main(sys.argv[1], sys.argv[2], Path(folder))
