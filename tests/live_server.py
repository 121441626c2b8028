"""`owlsmith serve` in a process of its own, and a client for it."""

import json
import os
import re
import sys
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from typer.testing import CliRunner

from owlsmith.app.cli import app

TOKEN = "a-token-for-these-tests"
BEARER = {"authorization": f"Bearer {TOKEN}"}
LIBRARY = {"name": "library.ttl", "content": (Path(__file__).parent.parent / "examples" / "library.ttl").read_text()}
PATIENCE = 180


def until(condition):
    deadline, pause = time.monotonic() + PATIENCE, 0.02
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause := min(pause * 1.3, 0.25))
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def workers_of(process):
    found = []
    for child in process.children():
        with suppress(psutil.Error):
            found += [child] * ("owlsmith.app.server.worker" in child.cmdline())
    return found


class Client(httpx.Client):
    def __init__(self, url, headers=BEARER):
        # It is plain HTTP, and loading certificates costs more than most tests do.
        super().__init__(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False)
        self.url = url

    def start(self, graph, input, **more):
        response = self.post("/runs", json={"graph": graph, "input": input, **more})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def run(self, id):
        return self.get(f"/runs/{id}").json()

    def ended(self, id):
        return until(lambda: (run := self.run(id))["status"] not in ("queued", "running") and run)

    def events(self, id, **options):
        """The events, and what came with `end`."""
        text = self.get(f"/runs/{id}/events", **options).text
        *events, end = map(json.loads, re.findall(r"^data: (.*)", text, re.MULTILINE))
        assert "event: end\n" in text
        return events, end


@contextmanager
def live_server(home, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OWLSMITH_")}
    own = {"OWLSMITH_HOME": str(home), "OWLSMITH_TOKEN": TOKEN, "OWLSMITH_RETRIEVAL__EMBEDDER": "none"}
    environment = inherited | own | {"LANGSMITH_TRACING": "false", "no_proxy": "*"} | environment
    command, log = [Path(sys.executable).with_name("owlsmith"), "serve", "--port", "0"], home / f"{time.time()}.log"
    with log.open("w") as file, psutil.Popen(command, cwd=home, env=environment, stdout=file, stderr=file) as process:
        try:
            until(lambda: "\n" in log.read_text())
            with Client(re.search(r"http://[\d.:]*\d", log.read_text())[0]) as client:
                client.process, client.log, client.home = process, log, home
                yield client
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def command(server, *arguments):
    """The command line, on the server's home folder."""
    with chdir(server.home):
        return CliRunner().invoke(app, [*map(str, arguments)], env={"OWLSMITH_HOME": str(server.home)})
