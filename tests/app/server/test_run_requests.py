"""What a request may not ask for. tests/graphs/test_policy.py has the same rules without the server."""

import pytest
from live_server import LIBRARY, TOKEN, workers_of

from owlsmith.app.server.refusal import without_paths
from owlsmith.state.settings import Settings

BASES = {"generate": {}, "integrate": {"source": LIBRARY, "target": LIBRARY}, "ask": {"question": "What is a book?"}}


def refusal(server, graph, input=None, **body):
    response = server.post(f"/{graph}/invoke", json={"input": BASES[graph] | (input or {}), **body})
    assert response.status_code == 422, response.text
    return response.json()["detail"]


def test_no_file_field_takes_a_path(server, library):
    tried = []
    for graph in BASES:
        for name, field in server.get(f"/{graph}/input_schema").json()["properties"].items():
            for path in (library, f"file://{library}") * ("InlineFile" in str(field)):
                tried.append(refusal(server, graph, {name: [path] if field.get("type") == "array" else path}))

    assert len(tried) >= 20
    assert all("local files may not be read" in said for said in tried)


def test_the_workers_keep_to_the_servers_policy(server, model, inline, library):
    importing = inline(f":o a owl:Ontology ; owl:imports <file://{library}>, <{model.url}/o> . :Owl a owl:Class .")
    output = server.ended(server.start("ask", {"ontologies": [importing], "question": "What is a book?"}))["output"]

    assert "private" in refusal(server, "generate", {"ontologies": [f"{model.url}/o"]})
    assert not output["answered"]
    assert ["private" in note for note in output["notes"] if "could not be loaded" in note] == [False, True]


@pytest.mark.parametrize("field", ["output", "report", "job", "commission", "draft"])
def test_a_request_chooses_neither_a_path_nor_the_graphs_state(server, tmp_path, field):
    assert f"no field '{field}'" in refusal(server, "generate", {field: str(tmp_path / "x")})


def test_a_request_names_no_store_and_gets_none_that_the_operator_lacks(server, tmp_path):
    path = str(tmp_path / "x")
    assert "store goes beside the input" in refusal(server, "generate", {"store": path})
    assert "cannot be named here" in refusal(server, "generate", config={"configurable": {"store": path}})
    assert "has named no store" in refusal(server, "generate", config={"configurable": {"store": True}})


def test_an_inline_name_is_only_a_name(server, tmp_path, zoo):
    run = server.ended(server.start("generate", {"ontologies": [zoo | {"name": f"../../..{tmp_path}/x.ttl"}]}))

    assert (run["status"], run["title"], list(tmp_path.iterdir())) == ("accepted", "x.ttl", [])
    assert "at most 255" in refusal(server, "generate", {"ontologies": [LIBRARY | {"name": "x" * 256}]})


@pytest.mark.parametrize("key", ["base_url", "api_key", "allowed_hosts", "allow_local_files", "home", "max_calls"])
def test_a_request_sets_no_setting(server, key):
    assert f"no field '{key}'" in refusal(server, "generate", config={"configurable": {key: "x"}})


def test_an_unlisted_model_is_refused_before_a_run_starts(server):
    response = server.post("/runs", json={"graph": "generate", "input": {}, "context": {"model": "openai:large"}})

    assert (response.status_code, "Choose from: ollama:*" in response.text) == (422, True)


def test_a_request_cannot_raise_the_operators_cap(server, zoo):
    id = server.start(
        "generate", {"ontologies": [zoo], "prompt": "Owls", "max_calls": 99}, context={"model": "ollama:m"}
    )
    report = server.ended(id)["output"]["report"]

    assert 0 < report["usage"]["calls"] <= 3
    assert any("budget ran out" in note for note in report["notes"])


def test_nothing_is_smuggled_through_config_kwargs_or_a_command(server, zoo):
    inner = {"checkpoint_id": "1", "checkpoint_ns": "x", "__pregel_resuming": True, "__pregel_checkpointer": None}
    config = {"configurable": inner, "callbacks": ["x"], "recursion_limit": 1, "metadata": {"run": "x"}}
    plain, loaded = (
        server.post("/generate/invoke", json={"input": {"ontologies": [zoo]}, "config": c}) for c in ({}, config)
    )
    steering = {"resume": "approve", "update": {"status": "accepted"}, "goto": ["report"]}

    assert loaded.json()["output"] == plain.json()["output"]
    assert "kwargs must be empty" in refusal(server, "generate", kwargs={"interrupt_before": ["report"]})
    assert "nothing else" in refusal(server, "generate", steering)


def test_neither_a_worker_nor_the_log_gets_the_token(server, zoo):
    server.ended(server.start("generate", {"ontologies": [zoo]}))

    assert {"OWLSMITH_TOKEN" in worker.environ() for worker in workers_of(server.process)} == {False}
    assert server.get("/runs", params={"token": TOKEN}, headers={"authorization": f"Basic {TOKEN}"}).status_code == 401
    assert TOKEN not in server.log.read_text()


def test_an_error_does_not_name_the_servers_folders():
    settings = Settings()

    assert without_paths(f"{settings.home}/artifacts: is damaged.", settings) == "OWLSMITH_HOME/artifacts: is damaged."
