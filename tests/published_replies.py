"""Replies of hosted model APIs, in the form that their documentation and their users' bug reports give."""


def error(message, status=400, **more):
    return status, {"error": {"message": message, "type": "invalid_request_error", "param": None, "code": None} | more}


def tool_call(id="call_1", arguments='{"term": "kiln"}', **more):
    return {"id": id, "type": "function", "function": {"name": "lookup", "arguments": arguments}} | more


def completion(content="Done.", finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content} | message,
    }
    usage = {"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 30} | (usage or {})
    return {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}


def response(*output, **more):
    """Of OpenAI's Responses API."""
    usage = {"input_tokens": 20, "output_tokens": 70, "total_tokens": 90}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 64}}
    about = {"id": "resp_1", "object": "response", "created_at": 0, "model": "m", "status": "completed", "error": None}
    return about | {"output": output, "usage": usage} | more


def response_message(*content):
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}


def claude_message(*content, stop_reason="end_turn"):
    about = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": stop_reason}
    return about | {"content": content, "usage": {"input_tokens": 1000, "output_tokens": 100}}


REASONING_ITEM = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAA"}
FUNCTION_CALL_ITEM = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "lookup", "arguments": "{}"}
RESPONSE_DONE = response(response_message({"type": "output_text", "text": "Done.", "annotations": []}))

TOOLS_NEED_RESPONSES = error(
    "Function tools with reasoning_effort are not supported for gpt-5.6-terra in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
    param="reasoning_effort",
)
DEEPSEEK_WANTS_REASONING = error(
    "The `reasoning_content` in the thinking mode must be passed back to the API.", code="invalid_request_error"
)
_NO_SIGNATURE = (
    "Function call is missing a thought_signature in functionCall parts. This is required for tools to work."
)
GEMINI_WANTS_SIGNATURE = 400, [{"error": {"code": 400, "message": _NO_SIGNATURE, "status": "INVALID_ARGUMENT"}}]
AZURE_CONTENT_FILTER = error(
    "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
    type=None,
    param="prompt",
    code="content_filter",
    innererror={"code": "ResponsibleAIPolicyViolation"},
)
OPENROUTER_NO_TOOLS = 404, {"error": {"message": "No endpoints found that support tool use.", "code": 404}}
_UPSTREAM = {"raw": '{"error": {"message": "Overloaded"}}', "provider_name": "Acme"}
OPENROUTER_FAULT = {"error": {"message": "Provider returned error", "code": 502, "metadata": _UPSTREAM}}
_FLAGGED = {"reasons": ["violence"], "flagged_input": "...", "provider_name": "Acme", "model_slug": "a/b"}
OPENROUTER_MODERATION = 403, {"error": {"message": "Your input was flagged", "code": 403, "metadata": _FLAGGED}}
