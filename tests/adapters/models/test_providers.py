"""The extras, each on a stand-in."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from owlsmith.adapters.models import Gateway, ModelTimeout, ModelUnavailable
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "/clear @/notes.txt, a@b.org"}]
TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Find it."}}]
CALL = json.dumps({"tool_calls": [{"name": "lookup", "args": {}}]})


@pytest.fixture(autouse=True)
def _only_stand_ins(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("COPILOT_CLI_PATH", raising=False)


def ask(model, **settings):
    return Gateway(Settings(model=model, model_retries=0, **settings)).ask(
        "worker", MESSAGES, tools=TOOLS, max_tokens=9
    )


@pytest.fixture
def program(tmp_path):
    def install(name, code):
        (tmp_path / name).write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{code}\n")
        (tmp_path / name).chmod(0o755)

    return install


def test_claude_code_runs_bare_and_reports_its_own_cost(program, tmp_path):
    used = {"inputTokens": 3, "cacheReadInputTokens": 40, "cacheCreationInputTokens": 500, "outputTokens": 6}
    result = {"is_error": False, "result": CALL, "total_cost_usd": 0.5, "modelUsage": {"m": used}}
    program(
        "claude",
        "seen = [sys.argv, sys.stdin.read(), open('system.txt').read()]\n"
        f"json.dump(seen, open({str(tmp_path / 'seen')!r}, 'w'))\nprint({json.dumps(result)!r})",
    )
    reply = ask("claude-code:sonnet")
    arguments, prompt, system = json.loads((tmp_path / "seen").read_text())
    assert reply["tool_calls"][0]["name"] == "lookup"
    assert [reply["usage"][key] for key in ("input_tokens", "output_tokens", "dollars")] == [543, 6, 0.5]
    assert {"-p", "--model=sonnet", "--tools=", "--strict-mcp-config", "--setting-sources="} <= set(arguments)
    assert prompt == "<user>\n/clear \u2060@/notes.txt, a@b.org\n</user>"
    assert system.startswith("Be brief.")
    assert "lookup {}: Find it." in system


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print(json.dumps(dict(subtype='success', is_error=True, result='No', api_error_status=401)))", "Log in"),
        ("sys.exit('unknown option')", "exit status 1: unknown option"),
    ],
)
def test_claude_code_s_failures_are_explained(program, code, message):
    program("claude", code)
    with pytest.raises(ModelUnavailable, match=message):
        ask("claude-code:sonnet")


def test_claude_code_times_out(program):
    program("claude", "time.sleep(60)")
    with pytest.raises(ModelTimeout):
        ask("claude-code:sonnet", model_timeout=0.2)


@pytest.fixture
def copilot(monkeypatch):
    class Client:
        events, options = (), None

        def __init__(self, connection, working_directory):
            assert connection.endswith("copilot")

        async def __aenter__(self):
            return self

        async def __aexit__(self, *_):
            return False

        async def create_session(self, **options):
            Client.options = options
            return self

        async def send_and_wait(self, prompt, timeout):
            for kind, data in self.events:
                self.options["on_event"](SimpleNamespace(type=SimpleNamespace(value=kind), data=data))
                if kind == "session.error":
                    raise Exception(f"Session error: {data.message}")
            return SimpleNamespace(data=SimpleNamespace(content=CALL))

    connection = SimpleNamespace(for_stdio=lambda path: path)
    monkeypatch.setitem(sys.modules, "copilot", SimpleNamespace(CopilotClient=Client, RuntimeConnection=connection))
    return Client


def test_copilot_has_no_tools_of_its_own_and_reports_usage_and_failures(copilot, program):
    program("copilot", "sys.exit(1)")
    used = SimpleNamespace(input_tokens=30, output_tokens=4, cache_read_tokens=None, finish_reason="stop")
    copilot.events = [("assistant.usage", used)]
    reply = ask("copilot:gpt-5-mini")
    assert (reply["tool_calls"][0]["name"], reply["usage"]["input_tokens"]) == ("lookup", 30)
    assert (copilot.options["available_tools"], copilot.options["system_message"]["mode"]) == ([], "replace")
    copilot.events = [("session.error", SimpleNamespace(message="No", status_code=401))]
    with pytest.raises(ModelUnavailable, match="Log in"):
        ask("copilot:gpt-5-mini")


@pytest.mark.usefixtures("copilot")
@pytest.mark.parametrize(("model", "way_out"), [("claude-code:x", "claude_program"), ("copilot:x", "COPILOT_CLI_PATH")])
def test_a_missing_program_is_named(model, way_out):
    with pytest.raises(InputError, match=way_out):
        ask(model)


@pytest.mark.parametrize(("provider", "module"), [("anthropic", "langchain_anthropic"), ("copilot", "copilot")])
def test_a_missing_extra_is_named(monkeypatch, provider, module):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "owlsmith.adapters.models.anthropic_chat", raising=False)
    with pytest.raises(InputError, match=rf"owlsmith\[{provider}\]"):
        ask(f"{provider}:x")


def test_anthropic_calls_tools_natively_at_its_list_price(monkeypatch):
    seen = []

    class Messages(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            reply = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "tool_use"}
            reply["content"] = [{"type": "tool_use", "id": "t", "name": "lookup", "input": {}}]
            reply["usage"] = {"input_tokens": 1000, "output_tokens": 100}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Messages) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        reply = ask("anthropic:claude-sonnet-5-5")
    assert reply["tool_calls"] == [{"id": "t", "name": "lookup", "args": {}}]
    assert reply["usage"]["dollars"] == pytest.approx(0.003)
    assert (seen[0]["max_tokens"], seen[0]["output_config"]) == (4105, {"effort": "low"})
