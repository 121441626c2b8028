import json
import time
from types import SimpleNamespace

import pytest

from owlsmith.adapters import retries


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=time.monotonic, time=time.time, sleep=taken.append))
    return taken


@pytest.fixture
def hosted(site, monkeypatch):
    """Stands in for a hosted API. Each answer is a body, (status, body), or a function of the request's body.

    Returns the list to which the body of each request is added. The last answer is repeated.
    """
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site.url}/v1")
    for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"):
        monkeypatch.setenv(name, site.url)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "none")
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)

    def serve(*answers, path="/v1/chat/completions"):
        bodies = []

        def page(request):
            bodies.append(json.loads(request.body))
            answer = answers[min(len(bodies), len(answers)) - 1]
            answer = answer(bodies[-1]) if callable(answer) else answer
            status, body = answer if isinstance(answer, tuple) else (200, answer)
            return status, {"Content-Type": "application/json"}, json.dumps(body)

        site.pages[path] = page
        return bodies

    return serve
