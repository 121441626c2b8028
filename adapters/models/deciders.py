"""The three optional decisions of the ask graph: the cache's harness, model routing and the tool-risk gate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...prompts import prompt
from ...state.events import announce
from ...state.settings import Settings
from ..cache.query_cache import Harness
from .typed_questions import Ask, ChatDecider, NoDecisionError, SystemOne, TypedAnswer, TypedQuestion
from .typed_questions import Decider as Client

Purpose = Literal["harness", "routing", "gate"]


@dataclass(frozen=True)
class ThresholdDecider:
    client: Client
    threshold: float

    def decide(self, state: Mapping[str, Any], name: str, question: TypedQuestion) -> TypedAnswer:
        return self.client.decide(state, {name: question})[name]


@dataclass(frozen=True)
class Routed:
    model: str | None  # None keeps the usual model
    reason: str


def router_model(settings: Settings, purpose: Purpose) -> str | None:
    """The chat model that `ask` must reach for this purpose, if it needs one. All purposes share it."""
    return settings.runtime.router_model if getattr(settings.runtime, purpose) == "chat" else None


def decider_for(settings: Settings, purpose: Purpose, ask: Ask) -> ThresholdDecider | None:
    """The decider that is configured for a purpose, or None. `ask` is called only if there is a `router_model`."""
    runtime = settings.runtime
    limits = {"harness": runtime.harness_confidence, "routing": runtime.routing_confidence, "gate": runtime.gate_risk}
    if router_model(settings, purpose):
        return ThresholdDecider(ChatDecider(ask), limits[purpose])
    if getattr(runtime, purpose) == "systemone" and runtime.systemone_url:
        return ThresholdDecider(SystemOne(runtime.systemone_url, runtime.systemone_model, settings), limits[purpose])
    return None


def harness(decider: ThresholdDecider) -> Harness:
    """A chooser of the earlier question that asks the same. Unless it is confident, it chooses none."""

    def choose(question: str, earlier: Sequence[str]) -> str | None:
        options = {f"q{number}": text for number, text in enumerate(earlier, 1)}
        asked = TypedQuestion(
            "choice", prompt("ask/decide_harness"), options | {"none": "No earlier question asks the same."}
        )
        try:
            decision = decider.decide({"new_question": question}, "same", asked)
        except NoDecisionError as error:
            announce("cache", f"The harness was skipped: {error}")
            return None
        return options.get(decision.choice or "") if decision.number >= decider.threshold else None

    return choose


def route(decider: ThresholdDecider, question: str, settings: Settings) -> Routed:
    """Choose the model for a question. Without a confident choice, the usual model answers."""
    asked = TypedQuestion("choice", prompt("ask/decide_route"), settings.runtime.routes)
    try:
        decision = decider.decide({"question": question}, "model", asked)
    except NoDecisionError as error:
        return Routed(None, f"routing failed: {error}")
    if decision.number < decider.threshold:
        return Routed(None, f"the router was unsure ({decision.choice}, confidence {decision.number:.2f}).")
    return Routed(decision.choice, f"chosen with confidence {decision.number:.2f}.")


def gate(
    decider: ThresholdDecider, tool_name: str, description: str, args: Mapping[str, Any], question: str
) -> str | None:
    """Why the call is blocked, if it is. Fails closed: a call that could not be judged is blocked."""
    call = {"user_question": question, "tool": tool_name, "tool_description": description, "arguments": dict(args)}
    try:
        risk = decider.decide(call, "risky", TypedQuestion("noul", prompt("ask/decide_gate"))).number
    except NoDecisionError as error:
        return f"its risk could not be judged: {error}"
    return f"it was judged risky (probability {risk:.2f})." if risk >= decider.threshold else None
