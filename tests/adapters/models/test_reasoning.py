"""Room to reason, and reasoning state between tool turns, on stand-ins that demand what each provider demands."""

import json

import pytest
from langchain_openai import ChatOpenAI
from published_replies import (
    DEEPSEEK_WANTS_REASONING,
    FUNCTION_CALL_ITEM,
    GEMINI_WANTS_SIGNATURE,
    REASONING_ITEM,
    RESPONSE_DONE,
    TOOLS_NEED_RESPONSES,
    claude_message,
    completion,
    error,
    response,
    response_message,
    tool_call,
)

from owlsmith.adapters.models import Gateway, ModelUnavailable
from owlsmith.core.budget import Budget
from owlsmith.state.settings import Settings

QUESTION = [{"role": "user", "content": "What is a kiln?"}]
TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Find it."}}]
SIGNATURE = {"google": {"thought_signature": "CvcQAdHN"}}
THINKING = {"type": "thinking", "thinking": "Look it up.", "signature": "EqQB"}
ALL_SPENT = {"completion_tokens": 50, "total_tokens": 70, "completion_tokens_details": {"reasoning_tokens": 50}}


def gateway(model, **settings):
    return Gateway(Settings(**settings), {"default": model})


def ask(models, messages=QUESTION, **options):
    return models.ask("worker", messages, max_tokens=50, **options)


def answered(reply, **changes):
    """The conversation after the reply's calls, as it comes out of a checkpoint."""
    turn = {"role": "assistant", "content": reply["text"], "tool_calls": reply["tool_calls"]}
    turn |= {"reasoning": reply["reasoning"]} | changes
    results = [{"role": "tool", "tool_call_id": call["id"], "content": "An oven."} for call in turn["tool_calls"]]
    return json.loads(json.dumps([*QUESTION, turn, *results]))


def two_turns(models):
    return ask(models, answered(ask(models, tools=TOOLS)), tools=TOOLS)


def assistant_turns(body):
    return [turn for turn in body["messages"] if turn["role"] == "assistant"]


def deepseek(body):
    if not all(turn.get("reasoning_content") for turn in assistant_turns(body)):
        return DEEPSEEK_WANTS_REASONING
    if assistant_turns(body):
        return completion(reasoning_content="Now I know.")
    return completion("", "tool_calls", tool_calls=[tool_call()], reasoning_content="Look it up.")


@pytest.mark.parametrize("own_object", [False, True])
def test_deepseek_gets_its_reasoning_content_back(hosted, own_object):
    bodies = hosted(deepseek)
    model = ChatOpenAI(model="deepseek-v4-pro") if own_object else "openai:deepseek-v4-pro"
    assert two_turns(gateway(model))["text"] == "Done."
    assert [[turn["reasoning_content"] for turn in assistant_turns(body)] for body in bodies] == [[], ["Look it up."]]


def test_an_agent_s_run_carries_the_reasoning_through_its_checkpoints(hosted, owlsmith, library):
    bodies = hosted(deepseek)
    owlsmith("ask", library, "--question", "Why would anyone fire a kiln?", "--model", "openai:deepseek-v4-pro")
    assert assistant_turns(bodies[1])[0]["reasoning_content"] == "Look it up."


def test_deepseek_goes_on_from_a_reply_that_was_stored_without_its_reasoning(hosted):
    bodies, models = hosted(deepseek), gateway("openai:deepseek-v4-pro")
    messages = answered(ask(models, tools=TOOLS))
    del messages[1]["reasoning"]
    assert [ask(models, messages, tools=TOOLS)["text"] for _ in range(2)] == ["Done."] * 2
    assert len(bodies) == 4 and bodies[-1]["tools"]


def test_gemini_gets_its_thought_signature_back_on_a_call_without_an_id(hosted):
    def gemini(body):
        if not assistant_turns(body):
            calls = [tool_call("", extra_content=SIGNATURE), tool_call("")]
            return completion(None, "tool_calls", {"total_tokens": 230}, tool_calls=calls)
        signed = [call.get("extra_content") for call in assistant_turns(body)[0]["tool_calls"]]
        return completion() if signed == [SIGNATURE, None] else GEMINI_WANTS_SIGNATURE

    bodies, models = hosted(gemini), gateway("openai:gemini-3.6-flash")
    first = ask(models, tools=TOOLS)
    assert first["usage"]["output_tokens"] == 210
    assert (ask(models, answered(first), tools=TOOLS)["text"], len(bodies)) == ("Done.", 2)


def test_openrouter_s_reasoning_goes_back_to_its_own_model_only_and_counts_in_the_prompt(hosted):
    details = [
        {"type": "reasoning.encrypted", "data": "CvcQ", "id": "call_1", "format": "google-gemini-v1", "index": 0}
    ]
    bodies = hosted(completion("", "tool_calls", ALL_SPENT, tool_calls=[tool_call()], reasoning_details=details))
    models = gateway("openai:google/gemini-3.6-flash")
    first = ask(models, tools=TOOLS)
    ask(models, answered(first), tools=TOOLS)
    ask(gateway("openai:other"), answered(first), tools=TOOLS)
    assert [assistant_turns(body)[0].get("reasoning_details") for body in bodies[1:]] == [details, None]
    sizes = [models.prompt_tokens("worker", m, tools=TOOLS) for m in (answered(first), answered(first, reasoning=None))]
    assert sizes[0] - sizes[1] == 50


def claude_calls(*ids):
    uses = [{"type": "tool_use", "id": id, "name": "lookup", "input": {}} for id in ids]
    return [
        THINKING,
        {"type": "text", "text": "One moment."},
        uses[0],
        {"type": "redacted_thinking", "data": "x"},
        *uses[1:],
    ]


def test_anthropic_gets_its_thinking_blocks_back_in_their_order(hosted):
    blocks = claude_calls("t1", "t2")
    bodies = hosted(claude_message(*blocks, stop_reason="tool_use"), path="/v1/messages")
    models = gateway("anthropic:claude-sonnet-5-5")
    first = ask(models, tools=TOOLS)
    assert (first["text"], first["tool_calls"][0]) == ("One moment.", {"id": "t1", "name": "lookup", "args": {}})
    assert first["usage"]["dollars"] == pytest.approx(0.003)
    assert (bodies[0]["max_tokens"], bodies[0]["output_config"]) == (4146, {"effort": "low"})
    ask(models, answered(first), tools=TOOLS)
    assert assistant_turns(bodies[1])[0]["content"] == blocks

    ask(models, answered(first, content="One", tool_calls=first["tool_calls"][:1]), tools=TOOLS)
    assert assistant_turns(bodies[2])[0]["content"] == [THINKING, {"type": "text", "text": "One"}, *blocks[2:4]]


def test_reasoning_that_the_server_no_longer_accepts_is_left_out(hosted):
    stale = error("messages.1.content.0: Invalid `signature` in `thinking` block")
    done = claude_message({"type": "text", "text": "Done."})
    bodies = hosted(claude_message(*claude_calls("t1")), stale, done, path="/v1/messages")
    assert two_turns(gateway("anthropic:claude-sonnet-5-5"))["text"] == "Done."
    assert [block["type"] for block in assistant_turns(bodies[2])[0]["content"]] == ["text", "tool_use"]


@pytest.mark.parametrize("model", ["gpt-5.4", "gpt-5.6-terra", "gpt-6-luna"])
def test_openai_s_newer_models_call_tools_through_the_responses_api(hosted, site, model):
    bodies = hosted(response(REASONING_ITEM, FUNCTION_CALL_ITEM), RESPONSE_DONE, path="/v1/responses")
    assert two_turns(gateway(f"openai:{model}"))["text"] == "Done."
    assert site.paths == ["/v1/responses"] * 2
    sent = {key: bodies[1][key] for key in ("reasoning", "max_output_tokens", "store")}
    assert sent == {"reasoning": {"effort": "low"}, "max_output_tokens": 4146, "store": False}
    result = {"type": "function_call_output", "call_id": "call_1", "output": "An oven."}
    assert bodies[1]["input"][1:] == [REASONING_ITEM, FUNCTION_CALL_ITEM, result]


def test_a_deployment_that_names_the_responses_api_is_asked_there_from_then_on(hosted, site):
    hosted(TOOLS_NEED_RESPONSES)
    bodies = hosted(response(REASONING_ITEM, FUNCTION_CALL_ITEM), RESPONSE_DONE, path="/v1/responses")
    assert two_turns(gateway("openai:production"))["text"] == "Done."
    assert site.paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    assert (bodies[1]["reasoning"], bodies[1]["tools"][0]["name"]) == ({"effort": "low"}, "lookup")


@pytest.mark.parametrize("model", ["gpt-5.6-terra", "production"])
def test_without_the_responses_api_tools_go_with_no_effort_and_other_calls_keep_theirs(hosted, site, model):
    def chat_only(body):
        return TOOLS_NEED_RESPONSES if body.get("tools") and body.get("reasoning_effort") != "none" else completion()

    bodies, models = hosted(chat_only), gateway(f"openai:{model}")
    ask(models, tools=TOOLS), ask(models, tools=TOOLS), ask(models)
    assert [(bool(b.get("tools")), b["reasoning_effort"]) for b in bodies[-3:]] == [(True, "none")] * 2 + [
        (False, "low")
    ]
    assert site.paths.count("/v1/responses") == 1


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (response(REASONING_ITEM, status="incomplete", incomplete_details={"reason": "max_output_tokens"}), "cut off"),
        (response(response_message({"type": "refusal", "refusal": "No."})), "refused: No."),
    ],
)
def test_the_responses_api_s_endings_are_read(hosted, answer, problem):
    hosted(answer, path="/v1/responses")
    assert problem in ask(gateway("openai:gpt-6-luna"), tools=TOOLS)["problem"]


def test_a_model_that_has_only_the_responses_api_is_held_to_a_schema_there(hosted):
    bodies = hosted(RESPONSE_DONE, path="/v1/responses")
    ask(gateway("openai:gpt-5.6-sol"), schema={"type": "object", "properties": {"name": {"type": "string"}}})
    assert bodies[0]["text"]["format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("model", "limit"),
    [
        *((name, 4146) for name in ("openai/gpt-5.4", "openai/o4-mini", "deepseek-v4-flash", "gemini-2.5-pro")),
        *((name, 4146) for name in ("Qwen/Qwen3-32B", "moonshotai/kimi-k2-thinking")),
        *((name, 50) for name in ("llama-3.3-70b", "Qwen/Qwen2.5-7B", "olmo2")),
    ],
)
def test_families_that_reason_get_room_under_any_vendor_s_name(hosted, model, limit):
    bodies = hosted(completion())
    ask(gateway(f"openai:{model}"))
    assert bodies[0]["max_tokens"] == limit


@pytest.mark.parametrize(
    "spent",
    [
        completion("", "length", ALL_SPENT),
        completion(None, "length", {"completion_tokens": 0, "total_tokens": 70}),
        completion("", "length", {"completion_tokens": 50, "total_tokens": 70}, reasoning_content="First,"),
        completion("<think>First,", "length", {"completion_tokens": 50, "total_tokens": 70}),
    ],
    ids=["azure", "gemini", "deepseek", "qwen"],
)
def test_a_model_that_turns_out_to_reason_is_asked_again_with_room_and_both_calls_count(hosted, spent):
    bodies, models = hosted(spent, completion('{"name": "Kiln"}')), gateway("openai:production")
    reply = ask(models, schema={"type": "object"})
    assert (reply["value"], reply["usage"]["calls"], reply["usage"]["output_tokens"]) == ({"name": "Kiln"}, 2, 60)
    ask(models)
    assert [body["max_tokens"] for body in bodies] == [50, 4146, 4146]


def test_the_second_call_keeps_to_the_budget_and_a_failure_does_not_hide_the_first(hosted):
    bodies = hosted(completion("", "length", ALL_SPENT))
    assert "cut off" in ask(gateway("openai:production"), budget=Budget(calls=1))["problem"]
    assert len(bodies) == 1
    hosted(completion("", "length", ALL_SPENT), error("Who are you?", 401))
    with pytest.raises(ModelUnavailable) as caught:
        ask(gateway("openai:production"))
    assert caught.value.usage["output_tokens"] == 50


def test_a_prompt_that_was_sized_before_the_model_showed_its_reasoning_is_still_sent(hosted):
    bodies, models = hosted(completion(usage=ALL_SPENT)), gateway("openai:production", context_tokens=1000)
    long = [{"role": "user", "content": "1" * (models.room("worker", 50) - 20)}]
    ask(models), ask(models, long)
    assert 50 <= bodies[1]["max_tokens"] < 100


def test_room_and_effort_can_be_set_for_each_model(hosted):
    bodies = hosted(completion())
    settings = {"reasoning_tokens": {"openai:production": 8000}, "reasoning_effort": {"openai:production": "high"}}
    ask(gateway("openai:production", **settings)), ask(gateway("openai:qwen3", **settings))
    assert [(body["max_tokens"], body["reasoning_effort"]) for body in bodies] == [(8050, "high"), (4146, "low")]
