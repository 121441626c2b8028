from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from cast import SHAPES, THREAD, cast, part_of
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scripted_model import ScriptedModel

from owlsmith.graphs import build_generate
from owlsmith.state.settings import load_settings


@pytest.fixture
def stage(inline, monkeypatch):
    """Starts a scripted model and compiles a graph that uses it."""
    with ExitStack() as stack:

        def set_up(provider="openai", settings=None, server=None, shapes=SHAPES, **parts):
            model = stack.enter_context(ScriptedModel(cast(**parts), **server or {}))
            for name, value in model.env().items():
                monkeypatch.setenv(name, value)
            graph = build_generate(load_settings(model=f"{provider}:scripted", **settings or {}), InMemorySaver())
            request = {"shapes": [inline(shapes)], "richness": "minimal"}

            def asked(part):
                return [request for request in model.requests if part_of(request) == part]

            return SimpleNamespace(
                run=lambda **more: graph.invoke(request | more, THREAD),
                resume=lambda answer=None: graph.invoke(answer and Command(resume=answer), THREAD),
                results=lambda part: [m["content"] for m in asked(part)[-1].messages if m["role"] == "tool"],
                asked=asked,
                model=model,
                graph=graph,
                request=request,
            )

        yield set_up
