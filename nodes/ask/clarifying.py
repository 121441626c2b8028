"""A name that fits several things: narrow it down with the user, or list the candidates."""

from collections.abc import Mapping, Sequence
from typing import Any

from langgraph.types import interrupt

from ...core.answers.conversation_memory import thought_graph
from ...core.answers.disambiguation import narrowing_question
from ...core.rdf.terms import iri, text
from ...state.ask import Ambiguity, AskState, NameCandidate
from ...state.events import emit
from .resources import AskResources
from .results import result_of

_LISTED = 20
_YES, _NO = ("yes", "y", "yeah", "yep", "true"), ("no", "n", "nope", "false")


def narrow(resources: AskResources, state: AskState) -> dict[str, Any]:
    """Choose the next yes/no question. This is apart from `ask_user`, which runs again when the reply comes."""
    doubt = _doubt(state)
    left = resources.settings.ask.narrowing_questions - doubt["asked"]
    if left < 1 or not state["turn"]["clarify"] or doubt["mention"] in state["chosen"]:
        return {}
    weights = thought_graph(state["memory"]).weights(doubt["candidates"])
    with resources.opened(state).answerer.reading() as known:
        best = narrowing_question(known, weights)
    if best is None:
        return {}
    question = f"“{doubt['mention']}” may mean {len(weights):,} things. {best.text}"
    emit("question.asked", "clarify", question, by="graph", mention=doubt["mention"])
    likeliest = sorted(weights, key=lambda term: -weights[term])
    split = {"question": question, "yes": sorted(best.yes), "candidates": _described(resources, state, likeliest)}
    return {"doubt": doubt | {"split": split}}


def ask_user(resources: AskResources, state: AskState) -> dict[str, Any]:
    doubt = _doubt(state)
    split = doubt["split"] or {}
    shown = {"question": split["question"], "mention": doubt["mention"], "candidates": split["candidates"]}
    reply = understood(interrupt({"stage": "clarify", **shown}), split["candidates"])
    if reply is None:
        return {"doubt": doubt | {"split": None, "asked": resources.settings.ask.narrowing_questions}}
    yes = set(split["yes"])
    left = [iri(reply)] if isinstance(reply, str) else [term for term in doubt["candidates"] if (term in yes) == reply]
    if len(left) == 1:
        return {"doubt": None, "chosen": state["chosen"] | {doubt["mention"]: left[0]}, "reusable": False}
    return {"doubt": doubt | {"candidates": left, "asked": doubt["asked"] + 1, "split": None}, "reusable": False}


def understood(reply: Any, candidates: Sequence[Mapping[str, Any]]) -> bool | str | None:
    """Yes, no, the IRI of the one candidate that the reply names, or None."""
    word = str(reply).strip().casefold()
    if (plain := word.rstrip(".!")) in _YES + _NO:
        return plain in _YES
    named = [one["iri"] for one in candidates if word in (one["iri"].casefold(), one["label"].casefold())]
    return named[0] if len(named) == 1 else None


def list_candidates(resources: AskResources, state: AskState) -> dict[str, Any]:
    doubt = _doubt(state)
    candidates, count = _described(resources, state, doubt["candidates"]), len(doubt["candidates"])
    lines = [f"- {one['description']}" for one in candidates]
    if count > _LISTED:
        lines.append(f"- and {count - _LISTED:,} more")
    said = "\n".join([f"“{doubt['mention']}” may mean {count:,} things. Ask again with the one that you mean:", *lines])
    result = result_of(resources.opened(state), said, "none", cited=doubt["candidates"][:_LISTED])
    return {"result": result | {"candidates": candidates}}


def _described(resources: AskResources, state: AskState, terms: Sequence[str]) -> list[NameCandidate]:
    opened, shown = resources.opened(state), terms[:_LISTED]
    return [
        {"iri": text(term), "label": opened.workspace.label(term), "description": opened.answerer.describe(term, shown)}
        for term in shown
    ]


def _doubt(state: AskState) -> Ambiguity:
    assert state["doubt"]
    return state["doubt"]
