"""What one worker, Postgres and Redis use for each kind of run."""

import os
import re
from pathlib import Path

import redis
from cluster_trial import Trial, example, report, until
from cluster_workload import KINDS, workload

_STORED = """
SELECT (SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM runs t)
     + (SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM checkpoints t)
     + (SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM checkpoint_blobs t)
     + (SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM checkpoint_writes t)
"""
_AT_ONCE = 4


def sizing(trial: Trial) -> None:
    """Each row is four runs at once on a worker that has just started and done one small run."""
    (worker,), broker = trial.cluster.workers, redis.Redis.from_url(trial.cluster.redis_url)
    library = {"ontologies": [example("library.ttl")]}
    rows = {"small generate": ("generate", [library | {"seed": seed} for seed in range(1, 1 + _AT_ONCE)])}
    rows |= {kind: (kind, [workload(kind, number) for number in range(_AT_ONCE)]) for kind in KINDS}

    def used() -> list[float]:
        ticks = Path(f"/proc/{worker.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        files = sum(path.stat().st_size for path in trial.cluster.artifacts.rglob("*"))
        sizes = (int(trial.value(_STORED)), broker.info("memory")["used_memory"], files)
        return [sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), *(size / 1e6 for size in sizes)]

    def megabytes(name: str) -> int:
        return int(re.findall(rf"{name}:\s+(\d+)", Path(f"/proc/{worker.process.pid}/status").read_text())[0]) // 1000

    print(f"An idle worker has {megabytes('VmRSS')} MB.")
    print(
        "| Run | Size | CPU seconds | Postgres MB | Redis MB | Artifacts MB | Worker's peak MB |\n" + "|---" * 7 + "|"
    )
    statuses = []
    for name, (kind, requests) in rows.items():
        trial.client().runs.wait(None, "generate", input=library, on_completion="keep")
        before, runs = used(), [trial.start(worker, kind, request) for request in requests]
        until(lambda runs=runs: not {"pending", "running"} & {*map(trial.status, runs)}, "the runs end")
        each = [f"{(after - earlier) / _AT_ONCE:.2f}" for after, earlier in zip(used(), before, strict=True)]
        peak, statuses = megabytes("VmHWM"), [*statuses, *map(trial.status, runs)]
        output = trial.client().runs.join(runs[0]["thread_id"], runs[0]["run_id"])
        size = f"{output['report']['triples']:,} triples" if kind == "generate" else f"{len(str(requests[0])):,} bytes"
        print(f"| {name} | {size} | {' | '.join(each)} | {peak} |")
        connections = trial.value("SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'")
        worker.stop()
        worker.start()
        worker.wait_until_ready()
    print(f"It held {connections} connections to Postgres after the last four.")
    report("all measured runs succeed", set(statuses) == {"success"}, statuses)
