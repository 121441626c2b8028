"""The extras, each on a stand-in."""

import asyncio
import json
import sys
from types import SimpleNamespace

import pytest

from owlsmith.adapters.models import Gateway, ModelTimeout, ModelUnavailable
from owlsmith.adapters.models.prompting import ModelRequest, as_request
from owlsmith.core.budget import Budget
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
    assert {"-p", "--model=sonnet", "--effort=low", "--tools=", "--strict-mcp-config", "--setting-sources="} <= set(
        arguments
    )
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


def test_claude_code_s_output_cap_is_a_truncated_reply_that_was_paid_for(program):
    said = (
        "API Error: Claude's response exceeded the 4105 output token maximum. "
        "To configure this behavior, set the CLAUDE_CODE_MAX_OUTPUT_TOKENS environment variable."
    )
    result = {"type": "result", "subtype": "success", "is_error": True, "result": said, "total_cost_usd": 0.04}
    program("claude", f"print({json.dumps(result)!r})")
    reply = ask("claude-code:sonnet")
    assert (reply["text"], "cut off" in reply["problem"], reply["usage"]["dollars"]) == ("", True, 0.04)


@pytest.mark.parametrize("alias", ["sonnet", "opus", "haiku", "opus[1m]", "opusplan", "best", "default"])
def test_claude_code_s_aliases_can_keep_a_budget_in_dollars(program, alias):
    program("claude", "sys.exit(1)")
    models = Gateway(Settings(model=f"claude-code:{alias}"))
    models.check("worker", Budget(dollars=1))
    assert 0 < models.worst_case("worker", MESSAGES, max_tokens=9)["dollars"] < 1


def test_an_alias_is_priced_as_the_model_that_it_is_pinned_to(program, monkeypatch):
    program("claude", "sys.exit(1)")
    monkeypatch.setenv("ANTHROPIC_DEFAULT_OPUS_MODEL", "claude-opus-4-1")
    usage = Gateway(Settings(model="claude-code:opus")).worst_case("worker", MESSAGES, max_tokens=9)
    assert usage["dollars"] == pytest.approx((usage["input_tokens"] * 15 + usage["output_tokens"] * 75) / 1e6)


def test_claude_code_times_out(program):
    program("claude", "time.sleep(60)")
    with pytest.raises(ModelTimeout):
        ask("claude-code:sonnet", model_timeout=0.2)


@pytest.fixture
def copilot(monkeypatch):
    class Client:
        events, options, on_disk, session_id = (), None, False, "s1"

        def __init__(self, connection, working_directory):
            assert connection.endswith("copilot")

        async def __aenter__(self):
            return self

        async def __aexit__(self, *_):
            return False

        async def create_session(self, **options):
            Client.options, Client.on_disk = options, True
            return self

        async def delete_session(self, session_id):
            Client.on_disk = session_id != self.session_id

        async def send_and_wait(self, prompt, timeout):
            for kind, data in self.events:
                self.options["on_event"](SimpleNamespace(type=SimpleNamespace(value=kind), data=data))
                if kind == "silence":
                    await asyncio.Event().wait()
                if kind == "session.error":
                    raise Exception(f"Session error: {data.message}")
            return SimpleNamespace(data=SimpleNamespace(content=CALL))

    connection = SimpleNamespace(for_stdio=lambda path: path)
    monkeypatch.setitem(sys.modules, "copilot", SimpleNamespace(CopilotClient=Client, RuntimeConnection=connection))
    return Client


def copilot_usage(finish_reason, filtered=None):
    tokens = {"input_tokens": 30, "output_tokens": 4, "cache_read_tokens": None}
    return "assistant.usage", SimpleNamespace(**tokens, finish_reason=finish_reason, content_filter_triggered=filtered)


@pytest.mark.parametrize(
    ("event", "problem"),
    [(copilot_usage("stop"), None), (copilot_usage("length"), "cut off"), (copilot_usage("stop", True), "refused")],
)
def test_copilot_says_how_a_reply_ended_and_keeps_no_prompt(copilot, program, event, problem):
    program("copilot", "sys.exit(1)")
    copilot.events = [event]
    said = ask("copilot:gpt-6-luna")["problem"]
    assert problem in said if problem else said is None
    assert (copilot.on_disk, copilot.options["enable_session_store"]) == (False, False)


def test_copilot_keeps_no_prompt_that_went_unanswered(copilot, program):
    program("copilot", "sys.exit(1)")
    copilot.events = [("silence", None)]
    models = Gateway(Settings(model="copilot:x"))
    request = as_request(ModelRequest(MESSAGES, None, [], 9), models.abilities("worker"), 0)
    with pytest.raises(TimeoutError):
        models.backend("worker").send(request, 0.05)
    assert copilot.options and not copilot.on_disk


def test_copilot_has_no_tools_of_its_own_and_reports_usage_and_failures(copilot, program):
    program("copilot", "sys.exit(1)")
    copilot.events = [copilot_usage("stop")]
    reply = ask("copilot:gpt-6-luna")
    assert (reply["tool_calls"][0]["name"], reply["usage"]["input_tokens"]) == ("lookup", 30)
    assert (copilot.options["available_tools"], copilot.options["system_message"]["mode"]) == ([], "replace")
    copilot.events = [("session.error", SimpleNamespace(message="No", status_code=401))]
    with pytest.raises(ModelUnavailable, match="Log in"):
        ask("copilot:gpt-6-luna")
    assert not copilot.on_disk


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
