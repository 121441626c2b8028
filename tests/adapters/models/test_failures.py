"""What each provider's published errors lead to: another try, a fallback, a refusal or the end."""

import pytest
from langchain_core.language_models import FakeListChatModel
from published_replies import (
    AZURE_CONTENT_FILTER,
    OPENROUTER_FAULT,
    OPENROUTER_MODERATION,
    OPENROUTER_NO_TOOLS,
    RESPONSE_DONE,
    completion,
    error,
    response,
)

from owlsmith.adapters.models import Gateway, ModelUnavailable, PromptTooLong
from owlsmith.adapters.models.chat import Chat
from owlsmith.adapters.models.prices import price
from owlsmith.state.settings import Settings

TOOLS = [{"type": "function", "function": {"name": "lookup", "description": "Find it."}}]
BROKEN_OFF = completion("Do", "error")
BROKEN_OFF["choices"][0] |= OPENROUTER_FAULT


def ask(model="openai:a/b", **options):
    models = Gateway(Settings(model=model)) if isinstance(model, str) else model
    return models.ask("worker", [{"role": "user", "content": "Hello"}], max_tokens=50, **options)


@pytest.mark.parametrize("schema", [None, {"type": "object"}])
@pytest.mark.parametrize("fault", [OPENROUTER_FAULT, BROKEN_OFF, {"choices": []}])
def test_an_upstream_fault_with_status_200_is_tried_again(hosted, fault, schema):
    bodies = hosted(fault, completion('{"a": 1}'))
    assert (ask(schema=schema)["text"], len(bodies)) == ('{"a": 1}', 2)


def test_a_lasting_upstream_fault_says_what_the_provider_said(hosted):
    hosted(OPENROUTER_FAULT)
    with pytest.raises(ModelUnavailable, match=r"502 in the last of 4 tries \(Provider returned error: Overloaded\)"):
        ask()


def test_a_long_prompt_is_recognised_in_a_reply_of_status_200(hosted):
    hosted({"error": {"code": 400, "message": "This endpoint's maximum context length is 8192 tokens."}})
    with pytest.raises(PromptTooLong):
        ask()


def test_a_failed_response_of_the_responses_api_is_tried_again(hosted):
    failed = response(status="failed", error={"code": "server_error", "message": "The model failed."})
    hosted(failed, RESPONSE_DONE, path="/v1/responses")
    assert ask("openai:gpt-6-luna", tools=TOOLS)["text"] == "Done."


def test_a_model_with_no_endpoint_for_tools_calls_them_through_structured_replies(hosted):
    call = completion('{"tool_calls": [{"name": "lookup", "args": {}}], "answer": null}')
    bodies = hosted(lambda body: OPENROUTER_NO_TOOLS if body.get("tools") else call)
    models = Gateway(Settings(model="openai:a/b"))
    assert [ask(models, tools=TOOLS)["tool_calls"][0]["name"] for _ in range(2)] == ["lookup"] * 2
    assert len(bodies) == 3


@pytest.mark.parametrize("refusal", [AZURE_CONTENT_FILTER, OPENROUTER_MODERATION, completion(None, "content_filter")])
def test_a_content_filter_is_a_refusal_and_no_outage(hosted, refusal):
    bodies = hosted(refusal)
    assert ask(schema={"type": "object"})["problem"].startswith("The request was refused")
    assert len(bodies) == 1


@pytest.mark.parametrize(
    "unpaid",
    [
        error("You have no credits remaining.", 429, type="insufficient_quota", code="credit_balance_exhausted"),
        error("You exceeded your current quota.", 429, code="insufficient_quota"),
        error("The limit is reached.", 429, code="project_spend_limit_exceeded"),
        (402, {"error": {"message": "Insufficient credits", "code": 402}}),
    ],
)
def test_an_empty_account_is_tried_once(hosted, unpaid):
    bodies = hosted(unpaid)
    with pytest.raises(ModelUnavailable, match="Add credit"):
        ask()
    assert len(bodies) == 1


def test_an_error_in_a_list_is_quoted_as_its_message(hosted):
    hosted((400, [{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}]))
    with pytest.raises(ModelUnavailable, match=r"answered 400 \(API key not valid\)"):
        ask()


def test_a_server_that_speaks_openai_s_protocol_has_its_own_prices():
    backend = Chat(FakeListChatModel(responses=[]), "openai", "https://api.deepseek.com/v1")
    backend.listed_as = "deepseek-v4-pro"
    assert price(backend, Settings(), 1000, 1000) > 0
    backend.address = "http://127.0.0.1:8000/v1"
    assert price(backend, Settings(), 1000, 1000) is None
