"""The third tier: a model with tools, whose answer counts only if code can find it in the graph."""

from collections import Counter
from functools import partial
from typing import Any

from langchain_core.tools import BaseTool

from ...adapters.models import ModelUnavailable
from ...adapters.models.deciders import ThresholdDecider, gate, route
from ...adapters.storage.artifacts import digest
from ...core.answers.answer_verifier import AnswerVerifier, Grounded
from ...core.answers.conversation_memory import thought_graph
from ...core.budget import Budget, estimate_tokens
from ...core.ontology.declarations import is_own_term
from ...core.rdf.terms import text
from ...prompts import blocks, prompt
from ...state.ask import AskResult, AskState, Attempt
from ...state.events import announce, emit
from ...tools.context import ToolContext
from ...tools.roles import tools_for
from ..agent.conversation import Agent, Conversation
from .cache_lookup import retrieved
from .end_turn import observed
from .resources import AskResources, OpenWorkspace
from .results import noted, result_of
from .validity import asked_graph

_TURNS_SHOWN, _TERMS_SHOWN = 3, 20
_REMINDER = "Nobody sees that. Call final_answer with your answer and what it rests on, or with known set to false."


def route_model(resources: AskResources, state: AskState) -> dict[str, Any]:
    session = resources.session("router", state)
    if not (decider := resources.decider("routing", session)):
        return {}
    routed = route(decider, state["turn"]["question"], resources.settings)
    model = routed.model or state["turn"]["model"]
    emit("model.routed", "route", f"{model or 'No model'} answers: {routed.reason}", model=model, reason=routed.reason)
    return {"routed": routed.model, "ledger": [session.entry]}


def consult_model(resources: AskResources, state: AskState, agent: Agent) -> dict[str, Any]:
    """Ask the model for one sample of the answer, independently of the other samples."""
    return observed(partial(_sample, agent), resources)(state)


def _sample(agent: Agent, resources: AskResources, state: AskState) -> dict[str, Any]:
    turn, settings, opened, number = state["turn"], resources.settings, resources.opened(state), len(state["attempts"])
    announce("model", "Asking the model", number, turn["samples"])
    session, router = (resources.session(role, state) for role in ("answerer", "router"))
    router.entry["usage"] = session.entry["usage"]  # the gate's calls come out of the same budget
    session.gateway.check("answerer", Budget(**turn["budget"]))
    earlier, limits = _earlier(opened, state), (settings.ask.max_rows, settings.ask.query_timeout)
    store, graph = opened.workspace.store, asked_graph(opened.workspace, settings)
    verifier = AnswerVerifier(store, turn["question"], *limits, graph, earlier if turn["follow_up"] else "")
    context, tools = ToolContext(settings, graph, lambda: store, verifier), tools_for("answerer", settings)
    decider, error = resources.decider("gate", router), None
    guard = partial(_gate, decider, turn["question"]) if decider else None
    goal = {"done": lambda: verifier.done, "turns": settings.ask.max_turns, "reminder": _REMINDER, "gate": guard}
    conversation = Conversation("answerer", session, prompt("ask/answer"), tools, context, **goal)
    try:
        conversation.run(agent, _task(opened, state, earlier, conversation.spare_room(), settings.ask.evidence_tokens))
    except ModelUnavailable as unavailable:
        error = str(unavailable)
    grounded, stopped = verifier.accepted, bool(error or session.entry["notes"])
    attempt = Attempt(
        outcome="answer" if grounded else "unknown" if verifier.unknown else "stopped" if stopped else "refused",
        substance=digest(repr(sorted(map(repr, grounded.substance)))) if grounded else "",
        result=grounded and _result(opened, grounded),
        reason=verifier.refusals[-1] if verifier.refusals else "it gave none that could be checked.",
    )
    alone = not (earlier or context.blocked or stopped or context.fetched)
    return {"attempts": [attempt], "ledger": [session.entry], "error": error, "reusable": state["reusable"] and alone}


def agree(resources: AskResources, state: AskState) -> dict[str, Any]:
    """The answer that most samples gave. Without one, the result of the tiers before stands."""
    attempts, fallback = [one for one in state["attempts"] if one["outcome"] != "stopped"], state["result"]
    assert fallback
    votes = Counter(one["substance"] for one in attempts if one["outcome"] != "refused")
    if not votes:
        notes = [f"The model's answer was not accepted: {one['reason']}" for one in attempts[-1:]]
        return {"result": noted(fallback, *notes), "reusable": False}
    substance = max(votes, key=lambda substance: (votes[substance], bool(substance)))
    result = next((one["result"] for one in attempts if one["result"] and one["substance"] == substance), None)
    result = result or noted(fallback, "The model found no answer in the graph either.")
    return {"result": result | {"confidence": votes[substance] / len(attempts) if len(attempts) > 1 else None}}


def _gate(decider: ThresholdDecider, question: str, tool: BaseTool, args: dict[str, Any]) -> str | None:
    return None if tool.name == "final_answer" else gate(decider, tool.name, tool.description, args, question)


def _earlier(opened: OpenWorkspace, state: AskState) -> str:
    if not state["memory"]:
        return ""
    shorten, thoughts = opened.workspace.store.prefixes.shorten, thought_graph(state["memory"])
    lines = [f"Q: {one['question']}\nA: {one['answer'][:400]}" for one in state["memory"][-_TURNS_SHOWN:]]
    for title, relation in (("Last spoken of", "is about"), ("Last given", "gives")):
        if terms := thoughts.focus(relation)[:_TERMS_SHOWN]:
            lines.append(f"{title}: {', '.join(map(shorten, terms))}")
    return "\n".join(lines)


def _task(opened: OpenWorkspace, state: AskState, earlier: str, room: int, most: int) -> str:
    question, workspace = state["turn"]["question"], opened.workspace
    meant = "\n".join(f"{name}: {workspace.store.prefixes.shorten(term)}" for name, term in state["chosen"].items())
    rest = {"earlier_turns": earlier, "names_that_the_user_explained": meant, "question": question}
    tokens = max(min(most, room - estimate_tokens(blocks(**rest))), 0)
    passages = workspace.evidence(question, retrieved(state), tokens)
    return blocks(evidence="\n".join(passage.text for passage in passages), **rest)


def _result(opened: OpenWorkspace, answer: Grounded) -> AskResult:
    with opened.answerer.reading() as known:
        things = [term for term in dict.fromkeys(answer.cited) if is_own_term(term)]
        things = [term for term in things if term not in known.ontology.properties and term not in answer.values]
        about = [term for term in things if term not in known.ontology.classes] or things
        result = result_of(
            opened, answer.text, "model", about or answer.values, answer.values, answer.facts, answer.cited
        )
        if (rows := answer.rows) is not None:
            cells = [[row.get(name) for name in rows.variables] for row in rows]
            result["queries"] = [
                {
                    "sparql": answer.query or "",
                    "boolean": rows.boolean,
                    "truncated": rows.truncated,
                    "variables": list(rows.variables),
                    "rows": [[term and text(term) for term in row] for row in cells],
                    "labels": [[known.wording.name(term) if term else "" for term in row] for row in cells],
                }
            ]
            if rows.truncated:
                result["notes"].append(f"The query has more than the {len(cells):,} rows that are given.")
            if rows.boolean is False:
                result["notes"].append("“No” means that the graph holds no such thing.")
    result["claims"] = [{"triple": list(claim), "verdict": "grounded"} for claim in answer.claims]
    result["outside"] = answer.outside
    result["notes"] += answer.findings
    if services := ", ".join(dict.fromkeys(found["service"] for found in answer.outside)):
        result["answer"] += f" (From outside the graph: {services}.)"
    return result
