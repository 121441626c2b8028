"""The safety rules, checked against a running worker. Every address and file in them is the trial's own."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import httpx
from cluster_trial import ROOT, Trial, example, report, until

SMALL_BODIES = {"OWLSMITH_SERVE__MAX_BODY_SIZE": "200000", "OWLSMITH_ALLOWED_HOSTS": "127.0.0.1"}
TIGHT = {
    "OWLSMITH_SERVE__MAX_RUNNING": "1",
    "OWLSMITH_SERVE__MAX_QUEUED": "2",
    "OWLSMITH_SERVE__RUN_TIMEOUT": "20",
    "OWLSMITH_ALLOWED_MODELS": "openai:silent",
}
LIBRARY = {"ontologies": [example("library.ttl")]}
RUN = {"assistant_id": "generate", "input": LIBRARY}


def rules(trial: Trial) -> None:
    _starting(trial)
    _asking(trial)
    _reaching(trial)


def _starting(trial: Trial) -> None:
    cluster, (worker,) = trial.cluster, trial.cluster.workers
    ports = [worker.port, *(httpx.URL(url).port for url in (cluster.database_url, cluster.redis_url))]
    rows = [line.split() for name in ("tcp", "tcp6") for line in Path("/proc/net", name).read_text().splitlines()]
    bound = {row[1] for row in rows if row[3] == "0A" and int(row[1][-4:], 16) in ports}
    report("all listen on loopback only", bound == {f"0100007F:{port:04X}" for port in ports}, bound)

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    variables = worker.options["env"] | {"OWLSMITH_TOKEN": "", "AEGRA_CONFIG": str(ROOT / "deploy" / "aegra.json")}
    bare = [sys.executable, "-m", "uvicorn", "aegra_api.main:app", "--host", "127.0.0.1"]
    for claim, command, reason in (
        ("a worker does not start without a token", [*map(str, worker.command[:-2])], "needs a token"),
        ("Aegra alone does not start with these graphs", bare, "not served by Aegra alone"),
    ):
        options: dict[str, Any] = {"env": variables, "cwd": worker.folder, "capture_output": True, "text": True}
        ended = subprocess.run([*command, "--port", port], timeout=120, **options)
        report(claim, ended.returncode != 0 and reason in ended.stdout + ended.stderr, ended.stderr[-300:])


def _routes() -> list[tuple[str, str]]:
    """Every route that the installed Aegra has."""
    with redirect_stdout(StringIO()):  # it logs as it is imported
        from aegra_api.api import assistants, crons, event_streaming, runs, stateless_runs, store, threads
        from aegra_api.core import health

    modules = (assistants, crons, event_streaming, runs, stateless_runs, store, threads, health)
    routes = [(method, route.path) for m in modules for route in m.router.routes for method in route.methods]
    pages = [("GET", path) for path in ("/", "/docs", "/redoc", "/openapi.json", "/metrics")]
    return [(method, re.sub(r"{\w+}", "x", path)) for method, path in routes] + pages


def _asking(trial: Trial) -> None:
    http, routes = trial.http(), _routes()
    for name, token in (("no", ""), ("a wrong", "Bearer " + "0" * 64)):
        answered = [
            route for route in routes if http.request(*route, headers={"Authorization": token}).status_code != 401
        ]
        report(f"with {name} token, of {len(routes)} routes only /health answers", answered == [("GET", "/health")])
    closed = [route for route in routes if http.request(*route).status_code == 403]
    writing = [route for route in routes if re.search("crons|store|commands|events", route[1])]
    writing += [("POST", "/threads/x/state"), ("POST", "/assistants"), ("PATCH", "/assistants/x")]
    report("crons, the store, state updates and new assistants are closed", set(writing) <= set(closed), closed)

    client = trial.client()
    thread = client.threads.create()["thread_id"]
    client.runs.wait(thread, "generate", input=LIBRARY | {"review": "human"})
    state, planted = client.threads.get_state(thread), {"resume": "approve", "update": {"data": "planted"}}
    refusals: dict[str, tuple[int, dict[str, Any]]] = {
        "another Host": (403, {"json": RUN, "headers": {"Host": "elsewhere.example"}}),
        "another Origin": (403, {"json": RUN, "headers": {"Origin": "http://elsewhere.example"}}),
        "a form": (415, {"data": {"assistant_id": "generate"}}),
        "a large body": (413, {"json": RUN | {"metadata": {"filler": "x" * 200_000}}}),
        "a path": (422, {"json": RUN | {"input": {"ontologies": [str(ROOT / "examples" / "library.ttl")]}}}),
        "an output path": (422, {"json": RUN | {"input": LIBRARY | {"output": "data.ttl"}}}),
        "an unlisted model": (422, {"json": RUN | {"context": {"model": "ollama:unlisted"}}}),
        "a wider allow-list": (422, {"json": RUN | {"context": {"allowed_hosts": ["*"]}}}),
        "a setting in the config": (422, {"json": RUN | {"config": {"configurable": {"allow_local_files": True}}}}),
        "a webhook": (422, {"json": RUN | {"webhook": f"{trial.cluster.workers[0].url}/health"}}),
        "command.update": (422, {"json": {"assistant_id": "generate", "command": planted}}),
        "command.goto": (422, {"json": {"assistant_id": "generate", "command": {"goto": "report"}}}),
    }
    for what, (status, options) in refusals.items():
        reply = http.post(f"/threads/{thread}/runs", **options)
        report(f"{what} gets {status}", reply.status_code == status, reply.text)
    report("the thread is as it was", client.threads.get_state(thread) == state)
    resumed = client.runs.wait(thread, "generate", command={"resume": "approve"})
    report("and can still be resumed", resumed["status"] == "accepted" and resumed["data"] == state["values"]["data"])


def _reaching(trial: Trial) -> None:
    """The host is on the allow-list and nothing is offline, so only the rule against private addresses stops these."""
    client = trial.client()
    with socket.create_server(("127.0.0.1", 0)) as trap, tempfile.TemporaryDirectory() as folder:
        url, secret = f"http://127.0.0.1:{trap.getsockname()[1]}/a.ttl", Path(folder, "secret.ttl")
        secret.write_text("<http://example.org/Confidential> a <http://www.w3.org/2002/07/owl#Class> .")
        imports = f"\n<http://example.org/mine> a owl:Ontology ; owl:imports <{url}>, <{secret.as_uri()}> ."
        upload = example("library.ttl") | {"content": example("library.ttl")["content"] + imports}
        output = client.runs.wait(None, "generate", input={"ontologies": [upload]})
        report("an upload's import reads no local file", bool(output["data"]) and "Confidential" not in output["data"])
        fetched = client.runs.wait(None, "generate", input={"ontologies": [url]}, raise_error=False)
        report("a private address as input is an error", "private" in str(fetched.get("__error__")), fetched)
        trap.setblocking(False)
        try:
            reached = bool(trap.accept())
        except BlockingIOError:
            reached = False
        report("neither connected to that address", not reached)


def limits(trial: Trial) -> None:
    """The long run waits for a model that never answers."""
    (worker,), http = trial.cluster.workers, trial.http()
    endless = trial.start(worker, "generate", LIBRARY, model="openai:silent")
    until(lambda: trial.status(endless) == "running", "the long run starts")
    began = time.monotonic()
    second = http.post(f"/threads/{endless['thread_id']}/runs", json=RUN)
    report("a second run on a busy thread gets 409", second.status_code == 409, second.text)
    waiting = [trial.start(worker, "generate", LIBRARY | {"seed": seed}) for seed in (1, 2)]
    report("a run beyond max_queued gets 429", http.post("/runs", json=RUN).status_code == 429)
    time.sleep(3)
    report("runs beyond max_running wait", [*map(trial.status, waiting)] == ["pending"] * 2)

    until(lambda: trial.status(endless) == "error", "the long run is ended")
    why = trial.value("SELECT error_message FROM runs WHERE run_id = %s", endless["run_id"])
    report("a run ends at run_timeout", "maximum execution time" in why and time.monotonic() - began < 30, why)
    until(lambda: worker.process.poll() is not None, "the worker gives up the step that goes on")
    report("the worker then exits for a restart", worker.process.returncode == 75, worker.process.returncode)
    worker.start()
    until(lambda: not {"pending", "running"} & {*map(trial.status, waiting)}, "the waiting runs end")
    report("the runs that waited succeed", [*map(trial.status, waiting)] == ["success"] * 2)
