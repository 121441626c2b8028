"""A model on loopback whose replies a test writes. It speaks OpenAI's and Ollama's protocols to the real clients.

with ScriptedModel(lambda request: {"name": "Ada"}) as server:
    environment = server.env()  # then any model "openai:NAME" or "ollama:NAME"
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count


@dataclass(frozen=True)
class Call:
    """A tool call: native if the request offers tools that way, and otherwise a structured reply."""

    name: str
    args: dict | str = field(default_factory=dict)


@dataclass(frozen=True)
class Fail:
    """An HTTP error. Status 0 drops the connection."""

    status: int = 500
    message: str = "scripted failure"
    retry_after: float | str | None = None


@dataclass(frozen=True)
class Hang:
    """No reply until the server closes. With ``trickle``, an endless one."""

    trickle: bool = False


@dataclass(frozen=True)
class Truncated:
    """A reply that hit the token limit: this text, or the first two thirds of this object."""

    content: str | dict = '{"'


@dataclass(frozen=True)
class Refusal:
    reason: str = "I cannot help with that."


@dataclass(frozen=True)
class Request:
    provider: str
    model: str
    messages: list[dict]  # role, content, and any tool_calls as {id, name, args}
    schema: dict | None
    tools: list[str]  # also those offered through a structured reply
    body: dict
    headers: dict[str, str]

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.messages)

    @property
    def emulates_tools(self):
        return bool(self.tools) and not self.body.get("tools")


def in_turn(*answers):
    """A script that gives these answers in order, and then keeps to the last."""
    turns = count()
    return lambda request: answers[min(next(turns), len(answers) - 1)]


class ScriptedModel:
    """``peak`` is the most requests that were open at once. With ``usage=False`` replies report no token counts."""

    def __init__(self, answer, *, latency=0.0, context=131_072, capabilities=("completion", "tools"), usage=True):
        self.answer, self.latency, self.context, self.capabilities = answer, latency, context, capabilities
        self.reports_usage = usage
        self.requests, self.errors = [], []
        self.tokens = self.open = self.peak = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.script = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        if self.errors:  # or a fault in the script would pass for a model that is down
            raise self.errors[0]

    def env(self):
        return {"OLLAMA_HOST": self.url, "OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": "none"}

    def respond(self, request):
        with self.lock:
            self.requests.append(request)
            self.open += 1
            self.peak = max(self.peak, self.open)
        try:
            self.closing.wait(self.latency)
            return self.answer(request)
        except Exception as error:
            self.errors.append(error)
            return Fail(418, f"the script raised {type(error).__name__}")
        finally:
            with self.lock:
                self.open -= 1

    def count(self, request, text, calls):
        earlier = [call for message in request.messages for call in message.get("tool_calls", ())]
        extras = "".join(_json(part) for part in (earlier, request.schema, request.body.get("tools")) if part)
        written = text + "".join(call.name + _json(call.args) for call in calls)
        sent, received = -(-len(request.text + extras) // 4), -(-len(written) // 4)
        with self.lock:
            self.tokens += sent + received
        return (sent, received) if self.reports_usage else None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keep the tests' output clean."""

    def do_POST(self):
        script, body = self.server.script, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with suppress(ConnectionError):  # the client gave up
            if self.path == "/api/show":
                facts = {"general.architecture": "scripted", "scripted.context_length": script.context}
                self._send(200, {"model_info": facts, "capabilities": list(script.capabilities)})
            elif self.path in ("/api/chat", "/v1/chat/completions"):
                provider = "ollama" if self.path == "/api/chat" else "openai"
                self._chat(script, _request(provider, body, {k.lower(): v for k, v in self.headers.items()}))
            else:
                self._send(404, {"error": "404 page not found"})

    def _chat(self, script, request):
        answer = script.respond(request)
        if isinstance(answer, Hang):
            if answer.trickle:
                self.send_response(200)
                self.end_headers()
            while not script.closing.wait(0.02):
                self.wfile.write(b" " * answer.trickle)
        elif isinstance(answer, Fail):
            error = answer.message if request.provider == "ollama" else {"message": answer.message}
            if answer.status:
                self._send(answer.status, {"error": error}, answer.retry_after)
        else:
            text, calls = _content(answer, request)
            reply = _ollama_reply if request.provider == "ollama" else _openai_reply
            self._send(200, reply(request, answer, text, calls, script.count(request, text, calls)))

    def _send(self, status, body, retry_after=None):
        content = json.dumps(body).encode() + b"\n"
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(content)


def _request(provider, body, headers):
    schema = body.get("format") or body.get("response_format", {}).get("json_schema", {}).get("schema")
    schema = schema if isinstance(schema, dict) else None
    tools = [tool["function"]["name"] for tool in body.get("tools") or ()]
    if schema and schema.get("properties", {}).keys() == {"tool_calls", "answer"}:
        tools = [call["properties"]["name"]["enum"][0] for call in schema["properties"]["tool_calls"]["items"]["anyOf"]]
    return Request(provider, body["model"], list(map(_message, body["messages"])), schema, tools, body, headers)


def _message(message):
    plain = {key: value for key, value in message.items() if key != "tool_calls"}
    plain["content"] = message.get("content") or ""
    for call in message.get("tool_calls") or ():
        name, args = call["function"]["name"], call["function"].get("arguments", {})
        args = json.loads(args) if isinstance(args, str) else args
        plain.setdefault("tool_calls", []).append({"id": call.get("id"), "name": name, "args": args})
    return plain


def _content(answer, request):
    """The text and the native calls of an answer."""
    if isinstance(answer, Truncated):
        whole = _json(answer.content)
        return answer.content if isinstance(answer.content, str) else whole[: len(whole) * 2 // 3], []
    if isinstance(answer, Refusal):
        return answer.reason, []
    if isinstance(answer, Call | list):
        calls = [answer] if isinstance(answer, Call) else answer
        if request.body.get("tools"):
            return "", calls
        return _json({"tool_calls": [{"name": call.name, "args": call.args} for call in calls], "answer": None}), []
    if request.emulates_tools and not (isinstance(answer, dict) and "tool_calls" in answer):
        return _json({"tool_calls": [], "answer": answer}), []
    return answer if isinstance(answer, str) else _json(answer), []


_call_numbers = count(1)


def _openai_reply(request, answer, text, calls, usage):
    message = {"role": "assistant", "content": text}
    if isinstance(answer, Refusal):
        message = {"role": "assistant", "content": None, "refusal": text}
    for call in calls:
        function = {"name": call.name, "arguments": call.args if isinstance(call.args, str) else _json(call.args)}
        entry = {"id": f"call_{next(_call_numbers)}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(entry)
    ending = "length" if isinstance(answer, Truncated) else "tool_calls" if calls else "stop"
    reply = {"id": "scripted", "object": "chat.completion", "created": 0, "model": request.model}
    reply["choices"] = [{"index": 0, "message": message, "finish_reason": ending}]
    if usage:
        reply["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return reply


def _ollama_reply(request, answer, text, calls, usage):
    message = {"role": "assistant", "content": text}
    for call in calls:
        if isinstance(call.args, str):  # Ollama hands over as text a call that it cannot parse
            message["content"] += call.args
        else:
            message.setdefault("tool_calls", []).append({"function": {"name": call.name, "arguments": call.args}})
    ending = "length" if isinstance(answer, Truncated) else "stop"
    reply = {"model": request.model, "message": message, "done": True, "done_reason": ending}
    return reply | ({"prompt_eval_count": usage[0], "eval_count": usage[1]} if usage else {})


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
