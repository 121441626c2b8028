"""Kill a worker of a real Aegra cluster in mid-run, and compare every output with a solo run in this process.

    python evals/cluster.py [--only takeover|shards|rules|limits|sizing ...]

It needs what deploy/loopback.py needs, and Linux. No model answers. It exits with 1 if a check fails.
"""

import argparse
import hashlib
import json
import os
import shutil
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cluster_rules
import cluster_sizing
from cluster_trial import Trial, example, on_cluster, report, stop_on_signals, until
from cluster_workload import KINDS, workload
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from owlsmith import graphs

TWINS = """@prefix : <http://example.org/zoo#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:sam1 a :Keeper ; rdfs:label "Sam Reed" ; :phone "111" . :sam2 a :Vet ; rdfs:label "Sam Reed" ; :phone "222" ."""
PAUSED = {
    "generate": ({"ontologies": [example("library.ttl")], "review": "human"}, "approve"),
    "integrate": (
        {"source": example("bookshop.ttl"), "target": example("library.ttl"), "review": "human"},
        {"accept": [1]},
    ),
    "ask": (
        {
            "ontologies": [{"name": "zoo.ttl", "content": TWINS}],
            "question": "What is the phone of Sam Reed?",
            "clarify": True,
        },
        "yes",
    ),
}
BULK = {"ontologies": [example("library.ttl")], "triples": 120_000, "seed": 5}


def solo(kind: str, *turns: Any) -> dict[str, Any]:
    graph = getattr(graphs, f"build_{kind}")(None, InMemorySaver())
    outputs = [graph.invoke(turn, {"configurable": {"thread_id": "solo"}}) for turn in turns]
    return json.loads(json.dumps(outputs[-1]))


def takeover(trial: Trial) -> None:
    victim, survivor = trial.cluster.workers
    client = trial.client(survivor)

    survivor.stop()  # so that these three begin on the other
    paused = {kind: trial.start(victim, kind, request) for kind, (request, _) in PAUSED.items()}
    until(lambda: all(trial.status(run) == "interrupted" for run in paused.values()), "three runs wait for an answer")
    survivor.start()
    survivor.wait_until_ready()

    jobs = [(kind, workload(kind, number)) for number in range(4) for kind in KINDS]
    with trial.database.transaction():
        # No run can read its checkpoint until all are queued, so that they set off together.
        trial.database.execute("LOCK TABLE checkpoints")
        runs = [trial.start(survivor, *job) for job in jobs]
    held = trial.kill_when(victim, lambda runs: {run.graph for run in runs if run.begun} == set(KINDS))
    killed = time.monotonic()
    shutil.rmtree(victim.folder / "home", ignore_errors=True)
    print(f"Killed a worker that held: {', '.join(f'{run.graph} after step {run.step}' for run in held)}")
    until(lambda: any(trial.retries(run.id) for run in held), "a lost run is queued again")
    print(f"The first was queued again after {time.monotonic() - killed:.0f} s")

    outputs = [client.runs.join(run["thread_id"], run["run_id"]) for run in runs]
    print(f"All had ended after {time.monotonic() - killed:.0f} s")
    report("12 runs succeed", [trial.status(run) for run in runs] == ["success"] * 12)
    wrong = [kind for (kind, request), output in zip(jobs, outputs, strict=True) if output != solo(kind, request)]
    report("each output equals that of a solo run", not wrong, wrong)
    report("each output has substance", all(map(_has_substance, outputs)))
    report("each lost run was retried once", all(trial.retries(run.id) == 1 for run in held))
    report("none began again from its input", all(trial.beginnings(run) == 1 for run in runs))
    for kind, (request, answer) in PAUSED.items():
        output = client.runs.wait(paused[kind]["thread_id"], kind, command={"resume": answer})
        same = output == solo(kind, request, Command(resume=answer)) and _has_substance(output)
        report(f"{kind}, paused by the dead worker, is resumed by the other", same)


def _has_substance(output: dict[str, Any]) -> bool:
    return bool(output.get("data") or output.get("matches") or (output.get("answered") and output["values"]))


def shards(trial: Trial) -> None:
    requests = [BULK | {"shard": f"{number}/2"} for number in (1, 2)]
    runs = [trial.start(trial.cluster.workers[0], "generate", request) for request in requests]
    journals = until(lambda: [*trial.cluster.artifacts.glob("bulk/*/.owlsmith-*.json")], "a chunk is written")
    # A journal is named for its run's commission, which the thread's state holds.
    states = {run["run_id"]: trial.client().threads.get_state(run["thread_id"])["values"] for run in runs}
    writing = next(
        id for id, state in states.items() if state.get("commission", {}).get("run", "?") in journals[0].name
    )
    victim = next(worker for worker in trial.cluster.workers if writing in [run.id for run in trial.held(worker)])
    held = trial.kill_when(victim, lambda runs: writing in [run.id for run in runs])
    done = json.loads(journals[0].read_text())["done"]
    print(f"Killed a worker that held {len(held)} of 2 shards, one with {done} chunks written")

    survivor = next(worker for worker in trial.cluster.workers if worker is not victim)
    outputs = [trial.client(survivor).runs.join(run["thread_id"], run["run_id"]) for run in runs]
    report("the lost shard was retried", trial.retries(writing) == 1)
    for request, output in zip(requests, outputs, strict=True):
        fetched = trial.http(survivor).get("/bulk/" + "/".join(Path(output["data"]).parts[-2:])).content
        alone = solo("generate", request)
        same = _digest(fetched) == _digest(Path(alone["data"]).read_bytes()) and output["report"] == alone["report"]
        report(f"shard {request['shard']} ({output['report']['triples']:,} triples) has a solo run's bytes", same)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


PARTS = {
    "takeover": takeover,
    "shards": shards,
    "rules": cluster_rules.rules,
    "limits": cluster_rules.limits,
    "sizing": cluster_sizing.sizing,
}


def _setting(part: str, silent_model: str) -> tuple[int, dict[str, str]]:
    """How many workers a part has, and their variables."""
    if part == "limits":
        return 1, cluster_rules.TIGHT | {"OPENAI_BASE_URL": silent_model, "OPENAI_API_KEY": "none"}
    return 2 if part in ("takeover", "shards") else 1, cluster_rules.SMALL_BODIES if part == "rules" else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS])
    names = parser.parse_args().only
    stop_on_signals()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"OWLSMITH_HOME": home, "OWLSMITH_RETRIEVAL__EMBEDDER": "none", "LANGSMITH_TRACING": "false"}
        with socket.create_server(("127.0.0.1", 0)) as silent:
            for name in names:
                print(f"\n## {name}")
                with on_cluster(*_setting(name, f"http://127.0.0.1:{silent.getsockname()[1]}")) as trial:
                    PARTS[name](trial)
    print(f"\n{sum(report.results)} of {len(report.results)} checks passed")
    sys.exit(not all(report.results))


if __name__ == "__main__":
    main()
