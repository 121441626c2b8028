"""A loopback cluster as evals/cluster.py sees it: through its API, and through its Postgres."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import psycopg
from langgraph_sdk import get_sync_client

ROOT = Path(__file__).absolute().parent.parent
sys.path.append(str(ROOT / "deploy"))

from loopback import Cluster, Program, cluster, stop_on_signals  # noqa: E402

__all__ = ["ROOT", "Trial", "example", "on_cluster", "report", "stop_on_signals", "until"]

_HELD = """
SELECT run_id, execution_params->>'graph_id',
       (SELECT coalesce(max((metadata->>'step')::int), -1) FROM checkpoints WHERE thread_id = runs.thread_id)
FROM runs WHERE status = 'running' AND claimed_by LIKE %s ORDER BY created_at
"""


class Held(NamedTuple):
    id: str
    graph: str
    step: int

    @property
    def begun(self) -> bool:
        """Its first step has stored the inputs, and a checkpoint refers to them."""
        return self.step >= 1


@dataclass
class Report:
    results: list[bool] = field(default_factory=list)

    def __call__(self, claim: str, holds: bool, seen: Any = "") -> None:
        self.results.append(holds)
        print(f"ok      {claim}" if holds else f"FAILED  {claim}  {seen!s:.300}")


report = Report()


def example(name: str) -> dict[str, str]:
    return {"name": name, "content": (ROOT / "examples" / name).read_text()}


def until(condition: Callable[[], Any], what: str, seconds: float = 240) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            sys.exit(f"FAILED  It never happened that {what}.")
        time.sleep(0.05)
    return found


class Trial:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.headers = cluster, {"Authorization": f"Bearer {cluster.token}"}
        self.database = psycopg.connect(cluster.database_url, autocommit=True)

    def client(self, worker: Program | None = None) -> Any:
        return get_sync_client(url=(worker or self.cluster.workers[0]).url, api_key=None, headers=self.headers)

    def http(self, worker: Program | None = None) -> httpx.Client:
        url = (worker or self.cluster.workers[0]).url
        return httpx.Client(base_url=url, headers=self.headers, timeout=120, trust_env=False)

    def start(self, worker: Program, graph: str, request: dict[str, Any], **context: Any) -> dict[str, Any]:
        client = self.client(worker)
        return client.runs.create(client.threads.create()["thread_id"], graph, input=request, context=context)

    def value(self, query: Any, *parameters: Any) -> Any:
        return (self.database.execute(query, parameters or None).fetchone() or [None])[0]

    def status(self, run: dict[str, Any]) -> str:
        return self.value("SELECT status FROM runs WHERE run_id = %s", run["run_id"])

    def retries(self, run: str) -> int:
        return self.value("SELECT (execution_params->>'_retry_count')::int FROM runs WHERE run_id = %s", run) or 0

    def beginnings(self, run: dict[str, Any]) -> int:
        query = "SELECT count(*) FROM checkpoints WHERE thread_id = %s AND metadata->>'source' = 'input'"
        return self.value(query, run["thread_id"])

    def held(self, worker: Program) -> list[Held]:
        return [Held(*row) for row in self.database.execute(_HELD, [f"%-{worker.process.pid}-worker-%"])]

    def kill_when(self, worker: Program, ripe: Callable[[list[Held]], bool]) -> list[Held]:
        """SIGKILL, and the runs that it held. It is frozen for a last look, so that none can end in between."""

        def caught() -> list[Held]:
            if not ripe(self.held(worker)):
                return []
            worker.process.send_signal(signal.SIGSTOP)
            time.sleep(0.2)
            held = self.held(worker)
            worker.process.send_signal(signal.SIGKILL if ripe(held) else signal.SIGCONT)
            return held if ripe(held) else []

        held = until(caught, "the worker held the runs that it should be killed with")
        worker.process.wait()
        return held


@contextmanager
def on_cluster(workers: int, environment: dict[str, str]) -> Iterator[Trial]:
    with cluster(workers, environment) as running:
        trial = Trial(running)
        with trial.database:
            yield trial
