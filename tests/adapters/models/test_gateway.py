import json
import logging
import socket
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from scripted_model import Call, Fail, Hang, Refusal, ScriptedModel, Truncated, in_turn

from owlsmith.adapters.models import Gateway, ModelTimeout, ModelUnavailable, PromptTooLong
from owlsmith.core.budget import Budget, OverBudget
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string", "pattern": r"\d+"}, "size": {"enum": ["S", "L"]}},
    "required": ["name"],
}
PARAMETERS = {"type": "object", "properties": {"term": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}
TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Find it.", "parameters": PARAMETERS}}]
KEY = "a-key-0123456789abcdef"

both = pytest.mark.parametrize("model", ["openai:scripted", "ollama:scripted"])


@pytest.fixture
def serve(monkeypatch):
    with ExitStack() as stack:

        def start(*answers, **options):
            script = answers[0] if callable(answers[0]) else in_turn(*answers)
            server = stack.enter_context(ScriptedModel(script, **options))
            for name, value in server.env().items():
                monkeypatch.setenv(name, value)
            return server

        yield start


def gateway(model, **settings):
    return Gateway(Settings(model=model, **settings))


def ask(model, messages=HELLO, **options):
    return (gateway(model) if isinstance(model, str) else model).ask("worker", messages, max_tokens=50, **options)


def test_a_role_takes_the_most_specific_model():
    settings = Settings(model="ollama:last", models={"worker": "ollama:set", "reviewer": "ollama:set"})
    chosen = Gateway(settings, {"worker": "ollama:given", "default": "ollama:default"})
    assert [chosen.name(role)[7:] for role in ("worker", "reviewer", "judge")] == ["given", "set", "default"]
    assert Gateway(settings).name("judge") == "ollama:last"
    assert Gateway(Settings()).name("judge") is None


@pytest.mark.parametrize(
    ("model", "environment", "way_out"),
    [
        (None, {}, "--model"),
        ("qwen3:8b", {}, "provider:name"),
        ("ollama:", {}, "provider:name"),
        ("openai:gpt-6-luna", {}, "needs OPENAI_API_KEY"),
        ("openai:gpt-6-luna", {"OPENAI_API_KEY": "two\nlines"}, "Copy it again"),
        ("openai:x", {"OPENAI_BASE_URL": "localhost:1/v1"}, "http://"),
        ("openai:x", {"OPENAI_BASE_URL": "http://localhost:port/v1"}, "Check its address"),
        ("ollama:x", {"OLLAMA_HOST": "http://localhost:port"}, "Check its address"),
        ("anthropic:claude-sonnet-5-5", {}, "needs ANTHROPIC_API_KEY"),
    ],
)
def test_check_names_the_way_out(monkeypatch, model, environment, way_out):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, environment.get(name, ""))
    monkeypatch.setenv("OLLAMA_HOST", environment.get("OLLAMA_HOST", ""))
    with pytest.raises(InputError, match=way_out):
        gateway(model).check("worker")


@both
def test_a_structured_reply_is_parsed_and_metered_even_offline_and_without_a_key(serve, monkeypatch, model):
    server = serve({"name": "Ada"})
    monkeypatch.delenv("OPENAI_API_KEY")
    reply = ask(gateway(model, offline=True), schema=SCHEMA)
    usage, (request,) = reply["usage"], server.requests
    assert json.loads(json.dumps(reply)) == reply
    assert (reply["value"], reply["problem"]) == ({"name": "Ada"}, None)
    assert (usage["role"], usage["model"], usage["calls"], usage["estimated"]) == ("worker", model, 1, False)
    assert usage["input_tokens"] + usage["output_tokens"] == server.tokens
    assert usage["dollars"] == (0 if model.startswith("ollama") else None)
    assert request.schema["properties"]["name"] == {"type": "string"}
    assert (request.body.get("max_tokens") or request.body["options"]["num_predict"]) == 50


def test_openai_s_reasoning_models_get_a_strict_schema_room_to_think_and_a_price(serve):
    server = serve({"name": "Ada", "size": None})
    reply = ask("openai:gpt-6-luna", schema=SCHEMA)
    body, usage = server.requests[0].body, reply["usage"]
    assert body["response_format"]["json_schema"]["strict"]
    assert (body["max_completion_tokens"], body["reasoning_effort"], "max_tokens" in body) == (4146, "low", False)
    assert reply["value"] == {"name": "Ada"}
    assert usage["dollars"] == pytest.approx((usage["input_tokens"] * 0.1 + usage["output_tokens"] * 0.5) / 1e6)
    assert gateway("openai:gpt-6-luna").context_tokens("worker") > 200_000


def test_ollama_is_shown_the_schema_and_told_neither_to_think_nor_to_cut(serve):
    server = serve({"name": "Ada"}, capabilities=("completion", "thinking"))
    ask("ollama:scripted", schema=SCHEMA)
    (request,) = server.requests
    assert '"size"?: "S" | "L"' in request.messages[0]["content"]
    assert (request.body["think"], request.body["truncate"]) == (False, False)


@pytest.mark.parametrize(
    ("supported", "setting", "window"),
    [(131_072, None, 16_384), (8192, None, 8192), (8192, 99_000, 8192), (131_072, {"ollama:x": 40_000}, 40_000)],
)
def test_ollama_is_asked_for_the_window_that_is_reported(serve, supported, setting, window):
    server, models = serve("Hi", context=supported), gateway("ollama:x", context_tokens=setting)
    ask(models)
    assert models.context_tokens("worker") == server.requests[0].body["options"]["num_ctx"] == window


@both
def test_a_prompt_that_fills_the_room_is_sent_and_a_longer_one_is_not(serve, model):
    server, models = serve({"name": "Ada"}), gateway(model, context_tokens=1000)
    spare = models.room("worker", 50) - models.prompt_tokens("worker", [{"role": "user", "content": ""}], schema=SCHEMA)
    ask(models, [{"role": "user", "content": "1" * spare}], schema=SCHEMA)
    with pytest.raises(PromptTooLong, match="context holds 1,000"):
        ask(models, [{"role": "user", "content": "1" * (spare + 1)}], schema=SCHEMA)
    assert len(server.requests) == 1


@both
def test_a_server_s_own_refusal_of_a_long_prompt_is_recognised(serve, model):
    serve(Fail(400, "the input length exceeds the context length"))
    with pytest.raises(PromptTooLong, match="context_tokens"):
        ask(model)


@both
@pytest.mark.parametrize(
    ("answer", "value", "problem"),
    [
        ('<think>{"name": "no"}</think>Here:\n```json\n{"name": "Ada"}\n```', {"name": "Ada"}, None),
        (Truncated('{"name": "Ada", "size": "'), {"name": "Ada"}, "cut off"),
        (Truncated("<think>Let me"), None, "cut off"),
        ("{'name': Ada}", None, "not a JSON object"),
        ('{"name": Ada}', None, "not valid JSON"),
        ("", None, "empty"),
    ],
)
def test_a_faulty_reply_is_a_problem_and_is_counted(serve, model, answer, value, problem):
    serve(answer)
    reply = ask(model, schema=SCHEMA)
    assert reply["value"] == value
    assert problem in reply["problem"] if problem else reply["problem"] is None
    assert reply["usage"]["input_tokens"] > 0


def test_a_refusal_and_broken_arguments_are_problems(serve):
    serve(Refusal("No."), [Call("lookup", '{"term": '), Call("lookup", {"term": "a"})])
    assert ask("openai:x", schema=SCHEMA)["problem"] == "The request was refused: No."
    reply = ask("openai:x", tools=TOOLS)
    assert [call["args"] for call in reply["tool_calls"]] == [{"term": "a"}]
    assert "arguments of lookup" in reply["problem"]


@both
@pytest.mark.parametrize("way", ["native", "setting", "refused"])
def test_tools_look_the_same_however_they_are_offered(serve, model, way):
    def answer(request):
        if way == "refused" and request.body.get("tools"):
            return Fail(400, "scripted does not support tools")
        assert request.tools == ["lookup"]
        return "Done." if "found b" in request.text else [Call("lookup", {"term": "a"}), Call("lookup", {"term": "b"})]

    server, models = serve(answer), gateway(model, native_tools=way != "setting")
    calls = ask(models, tools=TOOLS)["tool_calls"]
    assert [(call["name"], call["args"]) for call in calls] == [("lookup", {"term": "a"}), ("lookup", {"term": "b"})]
    assert calls[0]["id"] != calls[1]["id"]
    results = [{"role": "tool", "tool_call_id": c["id"], "content": f"found {c['args']['term']}"} for c in calls]
    reply = ask(models, [*HELLO, {"role": "assistant", "content": None, "tool_calls": calls}, *results], tools=TOOLS)
    assert (reply["text"], reply["tool_calls"], reply["problem"]) == ("Done.", [], None)
    roles = [message["role"] for message in server.requests[-1].messages][2:]
    assert roles == (["assistant", "tool", "tool"] if way == "native" else ["assistant", "user"])
    assert len(server.requests) == (3 if way == "refused" else 2)


@both
@pytest.mark.parametrize("native", [True, False])
def test_with_tools_and_a_schema_the_final_answer_is_the_value(serve, model, native):
    serve(Call("lookup"), {"name": "Ada"})
    models = gateway(model, native_tools=native)
    first, second = (ask(models, tools=TOOLS, schema=SCHEMA) for _ in range(2))
    assert (len(first["tool_calls"]), first["value"], first["problem"]) == (1, None, None)
    assert second["value"] == {"name": "Ada"}


def test_ollama_s_word_that_a_model_has_no_tools_is_taken(serve):
    server = serve(Call("lookup"), capabilities=("completion",))
    assert ask("ollama:x", tools=TOOLS)["tool_calls"][0]["name"] == "lookup"
    assert server.requests[0].emulates_tools


def formats(server):
    return [request.body.get("response_format", {}).get("type") for request in server.requests]


def test_refused_reply_formats_are_given_up_once_and_for_all(serve):
    server = serve(*[Fail(400, "This response_format type is unavailable")] * 2, {"name": "Ada"})
    models = gateway("openai:x")
    assert [ask(models, schema=SCHEMA)["value"] for _ in range(2)] == [{"name": "Ada"}] * 2
    assert formats(server) == ["json_schema", "json_object", None, None]
    assert all('"name": string' in request.text for request in server.requests[1:])


def test_one_refused_schema_does_not_end_the_use_of_schemas(serve):
    server, models = serve(Fail(400, "Invalid schema: enum is not supported"), {"name": "Ada"}), gateway("openai:x")
    ask(models, schema=SCHEMA), ask(models, schema=SCHEMA)
    assert formats(server) == ["json_schema", "json_object", "json_schema"]


def test_a_server_may_insist_on_max_completion_tokens(serve):
    server = serve(Fail(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."), "Hi")
    ask("openai:deployment")
    assert (server.requests[1].body["max_completion_tokens"], "max_tokens" in server.requests[1].body) == (50, False)


@both
def test_passing_faults_are_retried_after_the_wait_that_the_server_asks_for(serve, pauses, model):
    serve(Fail(429, retry_after=7), Fail(500), Fail(0), "Hi")
    reply = ask(model)
    assert (reply["text"], reply["usage"]["calls"]) == ("Hi", 1)
    assert pauses[0] == 7
    assert 0 < pauses[1] < pauses[2] < 7


@both
@pytest.mark.parametrize(
    ("fault", "requests", "way_out"),
    [
        (Fail(401), 1, "_API_KEY"),
        (Fail(404), 1, "ollama pull|model's name"),
        (Fail(429), 4, "quota"),
        (Fail(429, retry_after=3600), 1, "wait of 3600 s"),
        (Fail(503, "two\nlines"), 4, "later"),
    ],
)
def test_a_lasting_fault_is_one_clear_line(serve, model, fault, requests, way_out):
    server = serve(fault)
    with pytest.raises(ModelUnavailable, match=f"^the model {model} at {server.url}.*{fault.status}.*({way_out})"):
        ask(model)
    assert len(server.requests) == requests


@both
def test_a_refused_connection_is_not_retried(monkeypatch, pauses, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("OLLAMA_HOST", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ModelUnavailable, match=r"cannot be reached \(.*refused\)"):
            ask(model)
    assert pauses == []


@both
@pytest.mark.parametrize("trickle", [False, True])
def test_a_reply_that_never_ends_times_out_and_is_charged(serve, model, trickle):
    serve(lambda request: Hang(trickle) if "Hello" in request.text else "Hi")
    models = gateway(model, model_concurrency=1)
    models.context_tokens("worker")
    with pytest.raises(ModelTimeout) as caught:
        ask(models, deadline=time.monotonic() + 0.3)
    assert (caught.value.usage["output_tokens"], caught.value.usage["estimated"]) == (50, True)
    assert ask(models, [{"role": "user", "content": "Still there?"}])["text"] == "Hi"


def test_the_model_timeout_holds_without_a_deadline(serve):
    serve(Hang(trickle=True))
    with pytest.raises(ModelTimeout):
        ask(gateway("openai:x", model_timeout=0.2))


def test_nothing_is_sent_or_waited_for_past_the_deadline(serve, pauses):
    server = serve(Fail(429, retry_after=200))
    for seconds in (-1, 100):
        with pytest.raises(ModelTimeout) as caught:
            ask("openai:x", deadline=time.monotonic() + seconds)
        assert caught.value.usage is None
    assert (len(server.requests), pauses) == (1, [])


@pytest.mark.parametrize("budget", [Budget(calls=0), Budget(tokens=60), Budget(dollars=0.0001)])
def test_a_call_that_could_exceed_the_budget_is_not_sent(serve, budget):
    server = serve("Hi")
    with pytest.raises(OverBudget):
        ask(gateway("openai:x", prices={"openai:x": (1, 2)}), budget=budget)
    assert server.requests == []


def test_a_dollar_budget_needs_a_price(serve):
    serve("Hi")
    for model in ("openai:x", "ollama:big-cloud"):
        with pytest.raises(InputError, match="setting prices"):
            gateway(model).check("worker", Budget(dollars=1))
    assert ask("ollama:x", budget=Budget(dollars=0))["usage"]["dollars"] == 0
    usage = ask(gateway("openai:x", prices={"openai:x": (1e6, 0)}), budget=Budget(dollars=500))["usage"]
    assert usage["dollars"] == usage["input_tokens"]


@both
def test_usage_that_is_not_reported_is_estimated(serve, model):
    server = serve("Hello to you", usage=False)
    usage = ask(model)["usage"]
    assert usage["estimated"]
    assert usage["input_tokens"] + usage["output_tokens"] >= server.tokens


@both
def test_calls_run_side_by_side_up_to_the_cap(serve, model):
    three = threading.Barrier(3)
    server = serve(lambda request: (three.wait(20), request.text)[1], latency=0.03)
    models, words = gateway(model, model_concurrency=3), list("abcdefghi")
    with ThreadPoolExecutor(9) as pool:
        replies = list(pool.map(lambda word: ask(models, [{"role": "user", "content": word}]), words))
    assert ([reply["text"] for reply in replies], server.peak) == (words, 3)


@both
@pytest.mark.parametrize("place", ["variable", "address"])
def test_a_key_that_the_server_echoes_goes_no_further(serve, monkeypatch, caplog, model, place):
    def echo(request):
        said = f"{request.headers['authorization']} holds {KEY}"
        return Fail(401, said) if len(server.requests) > 1 else said

    server = serve(echo)
    for name, value in server.env().items():
        monkeypatch.setenv(name, value.replace("://", f"://me:{KEY}@") if place == "address" else value)
    for name in ("OPENAI_API_KEY", "OLLAMA_API_KEY") if place == "variable" else ():
        monkeypatch.setenv(name, KEY)
    caplog.set_level(logging.DEBUG)
    models = gateway(model)
    reply = ask(models)
    with pytest.raises(ModelUnavailable) as caught:
        ask(models)
    shown = f"{reply} {traceback.format_exception(caught.value)} {caplog.text} {vars(models)}"
    assert caught.value.__context__ is None
    assert KEY not in shown
    assert server.requests[0].headers["authorization"].split()[1] not in shown


def test_any_langchain_model_serves_and_can_call_tools():
    replies = ['{"name": "Ada"}', '{"name": "lookup", "arguments": {"term": "a"}}', "Just words"]
    models = Gateway(Settings(), {"default": FakeListChatModel(responses=replies)})
    reply = ask(models, schema=SCHEMA)
    assert (reply["value"], reply["usage"]["estimated"], reply["usage"]["dollars"]) == ({"name": "Ada"}, True, None)
    assert ask(models, tools=TOOLS)["tool_calls"][0]["args"] == {"term": "a"}
    assert "not a JSON object" in ask(models, tools=TOOLS)["problem"]


def test_chat_objects_of_known_providers_keep_their_settings_and_get_schemas(serve):
    from langchain_ollama import ChatOllama
    from langchain_openai import ChatOpenAI

    server = serve({"name": "Ada"})
    for chat in (ChatOllama(model="x", num_ctx=3000, temperature=0.5), ChatOpenAI(model="x", temperature=0.5)):
        assert ask(Gateway(Settings(), {"worker": chat}), schema=SCHEMA)["value"] == {"name": "Ada"}
    ollama, openai = server.requests
    assert ollama.body["options"] == {"num_ctx": 3000, "num_predict": 50, "temperature": 0.5}
    assert (openai.body["temperature"], openai.schema) == (0.5, ollama.schema)
