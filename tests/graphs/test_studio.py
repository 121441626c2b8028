import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from owlsmith.graphs import generate

QUIET = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true", "LANGSMITH_TRACING": "false"}


@pytest.fixture
def studio(root, tmp_path):
    shutil.copy(root / "langgraph.json", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "log"
    with (
        log.open("w") as out,
        subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | QUIET, stdout=out, stderr=out, start_new_session=True
        ) as server,
    ):
        try:
            for _ in range(1200):
                assert server.poll() is None, log.read_text()
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/ok").is_success:
                        break
                time.sleep(0.1)
            yield get_sync_client(url=url, api_key=None)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_the_graph_runs_under_langgraph_dev(studio, library):
    request = {"ontologies": [{"name": "library.ttl", "content": Path(library).read_text()}], "seed": 3}
    assistant = studio.assistants.search(graph_id="generate")[0]["assistant_id"]

    result = studio.runs.wait(studio.threads.create()["thread_id"], assistant, input=request, context={"workers": 2})

    assert result["data"] == generate.invoke(request)["data"]
    assert "richness" in studio.assistants.get_schemas(assistant)["input_schema"]["properties"]
    edges = {(edge["source"], edge["target"]) for edge in studio.assistants.get_graph(assistant)["edges"]}
    assert {("evaluate", "stall_no_progress"), ("delegate", "work"), ("review", "reopen")} <= edges
