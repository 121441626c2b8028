"""Tokens and parallelism of the model agents, against a scripted model. It says nothing about a real model's quality.

    python evals/agents.py ONTOLOGY... [--latency SECONDS]

The scripted model plans nothing, fills every value with a short text, edits nothing and accepts. The server counts
four characters of prompt, schema, tool specifications and reply as a token.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from cast import cast, fill
from scripted_model import ScriptedModel

from owlsmith.graphs import build_generate
from owlsmith.state.settings import load_settings


def run(ontology: str, workers: int = 4, latency: float = 0, **request: object) -> tuple[dict, int, float]:
    """The report, the tokens, and the seconds spent in the steps in which workers ran."""

    def slow_fill(question: object) -> dict:
        time.sleep(latency)
        return fill(question)

    with ScriptedModel(cast(fill=slow_fill)) as model, tempfile.TemporaryDirectory() as home:
        os.environ.update(model.env())
        graph = build_generate(load_settings(model="openai:scripted", offline=True, home=home, workers=workers))
        seconds, before, report = 0.0, time.perf_counter(), {}
        for update in graph.stream({"ontologies": [ontology], **request}, stream_mode="updates"):
            now = time.perf_counter()
            seconds, before = seconds + (now - before if "work" in update else 0), now
            report = update.get("report", {}).get("report", report)
        return report, model.tokens, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ontologies", nargs="+")
    parser.add_argument("--latency", type=float, default=3)
    args = parser.parse_args()
    print("| Input | Richness | Classes | Triples | Calls | Tokens | Tokens a triple |\n" + "|---" * 7 + "|")
    for ontology in args.ontologies:
        for richness in ("minimal", "balanced", "rich"):
            report, tokens, _ = run(ontology, richness=richness)
            size = "{covered}/{total} | ".format(**report["classes"]) + f"{report['triples']:,}"
            cost = f"{report['usage']['calls']} | {tokens:,} | {tokens / report['triples']:.0f}"
            print(f"| {Path(ontology).parent.name} | {richness} | {size} | {cost} |", flush=True)
    for ontology in args.ontologies:
        one, four = (run(ontology, workers, args.latency)[2] for workers in (1, 4))
        print(f"\n{Path(ontology).parent.name}: 1 worker {one:.1f} s, 4 workers {four:.1f} s, ratio {one / four:.1f}")


if __name__ == "__main__":
    main()
