"""What a worker checks before it starts, and the files that deploy it."""

import json
import threading

import pytest
import yaml

from owlsmith.app.cluster.environment import aegra_variables
from owlsmith.app.cluster.step_threads import StepThreads
from owlsmith.app.cluster.worker import work
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings


@pytest.fixture
def config(root, tmp_path, monkeypatch):
    monkeypatch.setenv("OWLSMITH_TOKEN", "t" * 32)
    monkeypatch.setenv("OWLSMITH_ARTIFACTS", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", "postgresql://unused.invalid/owlsmith")
    monkeypatch.setenv("REDIS_URL", "redis://unused.invalid")
    return root / "deploy" / "aegra.json"


@pytest.mark.parametrize("name", ["OWLSMITH_TOKEN", "OWLSMITH_ARTIFACTS", "DATABASE_URL", "REDIS_URL"])
def test_a_worker_has_no_default_for_a_secret_or_for_what_is_shared(config, monkeypatch, name):
    monkeypatch.setenv(name, "")

    with pytest.raises(InputError, match=name):
        work(Settings(), config, "127.0.0.1", 1)


def test_a_short_token_and_a_missing_configuration_are_refused(config, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        work(Settings(), config.with_name("other.json"), "127.0.0.1", 1)
    monkeypatch.setenv("OWLSMITH_TOKEN", "secret")
    with pytest.raises(InputError, match="at least 16"):
        work(Settings(), config, "127.0.0.1", 1)


def test_the_limits_of_the_server_become_aegra_s(config):
    variables = aegra_variables(Settings(serve={"max_running": 3, "run_timeout": 0.5}), config)

    assert int(variables["WORKER_COUNT"]) * int(variables["N_JOBS_PER_WORKER"]) == 3
    assert variables["BG_JOB_TIMEOUT_SECS"] == "1"


def test_a_step_counts_until_its_thread_is_done_with_it():
    started, release = threading.Event(), threading.Event()
    with StepThreads() as threads:
        step = threads.submit(lambda: (started.set(), release.wait()))
        started.wait()
        step.cancel()
        abandoned = threads.longest()
        release.set()

    assert abandoned > 0
    assert threads.longest() == 0


def test_the_cluster_and_studio_offer_the_same_graphs(root):
    studio, aegra = (
        json.loads((root / name).read_text())["graphs"] for name in ("langgraph.json", "deploy/aegra.json")
    )

    assert {name: graph["description"] for name, graph in aegra.items()} == {
        name: graph["description"] for name, graph in studio.items()
    }


def test_the_compose_file_publishes_on_loopback_and_has_no_secrets_and_no_root(root):
    services = yaml.safe_load((root / "deploy" / "compose.yaml").read_text())["services"]

    published = [port for service in services.values() for port in service.get("ports", ())]
    assert published and all(port.startswith("127.0.0.1:") for port in published)
    for service in services.values():
        assert service["user"].split(":")[0] not in ("root", "0")
        secrets = [
            value for name, value in service["environment"].items() if name.endswith(("PASSWORD", "TOKEN", "_URL"))
        ]
        assert secrets and all(":?" in value and ":-" not in value for value in secrets)
