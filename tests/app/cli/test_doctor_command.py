import json
import os
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest
from scripted_model import Call, Fail, ScriptedModel
from typer.testing import CliRunner

from owlsmith.app.cli.commands import app

KEY = "a-key-0123456789abcdef"


def capable(request):
    if request.tools:
        return "An oven." if "oven" in request.text else Call("lookup", {"term": "kiln"})
    return {"name": "cat", "legs": 4} if request.schema else "ready"


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:

        def start(script=capable, **options):
            server = stack.enter_context(ScriptedModel(script, **options))
            for name, value in server.env().items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    """Runs it with this owlsmith.toml. Gives the exit code, and the last finding of each check."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, settings=""):
        (tmp_path / "owlsmith.toml").write_text(settings)
        done = CliRunner().invoke(app, ["doctor", "--json", *arguments], catch_exceptions=False)
        findings = json.loads(done.stdout)["findings"]
        return done.exit_code, {row["check"]: "{status}: {detail} {advice}".format(**row).strip() for row in findings}

    return run


def test_each_configured_model_is_tried_once_even_offline(serve, owlsmith, tmp_path):
    server = serve()
    (tmp_path / "owlsmith.toml").write_text('model = "ollama:a"\n[models]\nworker = "ollama:a"\napi = "ollama:b"')
    done = owlsmith("doctor", "--offline", "--model", "ollama:c")
    assert done.returncode == 0, done.stderr
    assert [request.model for request in server.requests] == list("aaaabbbbcccc")
    assert "Model ollama:a (model, models.worker)\n  ok       reply" in done.stdout
    assert f"12 model calls: {server.tokens:,} tokens" in done.stdout


def test_a_listed_model_passes_with_its_context_and_price(serve, doctor):
    serve()
    code, found = doctor("--model", "openai:gpt-5.2")
    assert (code, found["tool call"], found["context"]) == (0, "ok: native", "ok: 272,000 tokens, as listed")
    assert found["price"] == "ok: $1.75 in and $14 out per million tokens"


def test_an_unknown_model_gets_the_lines_to_add(serve, doctor):
    serve()
    code, found = doctor("--model", "openai:x")
    assert code == 0
    assert found["context"].startswith("warning: 32,768 tokens, assumed; a prompt of 9,000 was taken")
    assert found["price"].startswith("warning") and '"openai:x" = [INPUT, OUTPUT]' in found["price"]
    assert doctor("--model", "openai:x", settings="max_dollars = 1")[0] == 1
    mended = '[context_tokens]\n"openai:x" = 16000\n[prices]\n"openai:x" = [1, 2]'
    found = doctor("--model", "openai:x", settings=mended)[1]
    assert (found["context"][:2], found["price"][:2]) == ("ok", "ok")


def test_a_model_that_is_being_retired_is_a_warning(serve, doctor):
    serve()
    assert "retiring" in doctor("--model", "openai:gpt-4.1")[1]["reply"]


def test_a_server_that_holds_less_than_is_assumed_fails(serve, doctor, monkeypatch):
    too_long = Fail(400, "This model's maximum context length is 4096 tokens.")
    serve(lambda request: too_long if len(request.text) > 16_000 else capable(request))
    code, found = doctor("--model", "openai:x")
    assert code == 1 and "is 4096 tokens" in found["context"] and "[context_tokens]" in found["context"]
    monkeypatch.setattr(serve(), "count", lambda request, *_: (min(len(request.text) // 4, 4000), 1))
    assert "silently cut a prompt of 9,000 tokens to 4,000" in doctor("--model", "openai:x")[1]["context"]


def test_the_advice_on_tools_mends_the_failure(serve, doctor):
    serve(lambda request: "A kiln is an oven." if request.body.get("tools") else capable(request))
    code, found = doctor("--model", "ollama:x")
    assert code == 1 and found["tool call"].endswith("Set native_tools = false.")
    assert doctor("--model", "ollama:x", settings="native_tools = false")[0] == 0


def test_a_model_that_only_chats_fails_the_schema_and_the_tool_call(serve, doctor):
    serve(lambda request: "ready")
    code, found = doctor("--model", "ollama:x")
    assert (code, [found[check].partition(":")[0] for check in ("reply", "schema", "tool call")]) == (
        1,
        ["ok", "failed", "failed"],
    )


def test_a_model_that_fails_is_asked_no_more_and_no_key_is_shown(serve, owlsmith):
    server = serve(lambda request: Fail(401, f"\x1b[2J{request.headers['authorization']} or {KEY} is wrong"))
    done = owlsmith("doctor", "--model", "openai:x", OPENAI_API_KEY=KEY, OWLSMITH_MODEL=KEY)
    assert (done.returncode, len(server.requests)) == (1, 1)
    assert "Check OPENAI_API_KEY" in done.stdout and "is not a model" in done.stdout
    assert KEY not in done.stdout + done.stderr and "\x1b" not in done.stdout


def test_bad_usage_exits_2(owlsmith):
    done = owlsmith("doctor", "--model", "qwen3")
    assert (done.returncode, done.stdout, "provider:name" in done.stderr) == (2, "", True)


def test_a_home_that_is_a_file_fails_and_a_good_one_is_left_empty(doctor, tmp_path, monkeypatch):
    assert (doctor()[0], list(Path(os.environ["OWLSMITH_HOME"]).iterdir())) == (0, [])
    monkeypatch.setenv("OWLSMITH_HOME", str(tmp_path / "owlsmith.toml"))
    code, found = doctor()
    assert code == 1 and "a file has its name" in found["writing"] and "OWLSMITH_HOME" in found["writing"]


def test_an_embedder_that_is_down_fails(doctor, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("OWLSMITH_RETRIEVAL__EMBEDDER", "ollama:embed")
        code, found = doctor()
    assert code == 1 and "ollama pull embed" in found["vectors"]


def test_offline_an_embedder_is_not_downloaded(doctor, monkeypatch):
    monkeypatch.setenv("OWLSMITH_RETRIEVAL__EMBEDDER", "nobody/never-downloaded")
    code, found = doctor("--offline")
    assert code == 0 and found["vectors"].startswith("warning: the embedder nobody/never-downloaded is not downloaded")


def test_lookups_are_checked_without_being_contacted(doctor, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY", raising=False)
    assert "needs TAVILY_API_KEY" in doctor(settings='[lookups]\nenabled = ["tavily"]')[1]["settings"]
    assert "OWLSMITH_CONTACT" in doctor(settings='[lookups]\nenabled = ["wikidata"]')[1]["settings"]
