"""An agent with tools looks into the conflicts and close calls that would otherwise go to a person unexamined."""

import json
from functools import partial
from typing import Any

from ...adapters.cache.model_answers import AnswerCache
from ...adapters.models import ModelUnavailable
from ...core.alignment.bridge_axioms import BridgeAxioms, axiom
from ...core.alignment.investigation import Investigation, PairFinding, hard_cases
from ...core.alignment.judge_prompts import described, json_lines
from ...core.alignment.questions import NO, YES, Judgement, Model
from ...core.alignment.relations import EXACT
from ...core.rdf.terms import text
from ...core.text.english import counted
from ...prompts import blocks, prompt
from ...state.events import announce
from ...state.integrate import IntegrateState
from ...tools.context import ToolContext
from ...tools.roles import tools_for
from ..agent.conversation import Agent, Conversation
from ..checkpointed import once
from ..model_session import ModelSession
from .model_judge import gateway_of
from .orchestrator import TITLES, trusted
from .resources import IntegrateResources, counterpart_pairs, remaining, rulings_of

_TURNS = 5
_REMINDER = "Give your verdict on each pair with match_verdict."
_PART = "The tools show the terms around and above these pairs, and not the whole ontologies."


def investigate(resources: IntegrateResources, state: IntegrateState, agent: Agent) -> dict[str, Any]:
    """Each verdict replaces the model's quick answer, and is weighed against the evidence as any answer is."""
    board, settings, reports, answers = resources.board(state), resources.settings, [], []
    questions = {
        (question.subject, question.object): question for question in board.of("match") if question.relation == EXACT
    }
    equivalences = [ruling for ruling in rulings_of(state, "match") if ruling.relation == EXACT]
    rulings = [ruling for ruling in equivalences if (ruling.subject, ruling.object) in questions]
    cases = hard_cases(rulings, state["conflicts"])[: settings.integrate.investigations]
    models = trusted(state, board, "match") if "match" in state["brief"]["tasks"] else []
    if not (cases and models):
        return {"checks": state["checks"] | {"investigations": []}}
    model, sides = models[-1], resources.sides(state)
    # Edges and placements are still to be asked about.
    budget = remaining(state, model).split([1, 0 if state["brief"]["tasks"] == ["match"] else 3])[0]
    session = ModelSession(gateway_of(resources, state, model), model, budget)
    cache = AnswerCache(settings.home, state["brief"]["models"][model], prompt("integrate/investigate"))
    held = sorted(counterpart_pairs(equivalences))
    for done, case in enumerate(cases):
        announce("investigation", f"Investigating {counted(len(cases), 'hard case')}", done, len(cases))
        draft = BridgeAxioms(sides, held, [term for pair in case.pairs for term in pair])
        lines = (
            f"{number}. {' '.join(map(draft.shown, axiom(sides.source, sides.target, *pair)))} "
            f"({'in' if pair in held else 'not in'} the draft)\n"
            + json_lines([{"source": described(sides.source, pair[0]), "target": described(sides.target, pair[1])}])
            for number, pair in enumerate(case.pairs, 1)
        )
        task = blocks(pairs="\n".join(lines), conflict=case.conflict, note="" if draft.is_whole else _PART)
        # Checkpointed, or a resumed step would take its own paid verdict for a free one.
        (known,) = once(task, partial(cache.get, [task])) if settings.integrate.cache else [None]
        if known:
            case.findings = [PairFinding(*finding) for finding in json.loads(known[0])]
        else:
            ran = _concluded(agent, session, ToolContext(settings, draft, draft.store, case), task)
            if ran and settings.integrate.cache:
                cache.put({task: (json.dumps(case.findings), 0.0)})
        for pair, found in zip(case.pairs, case.findings, strict=False):
            option = YES if found.same else NO
            answers.append(list(Judgement(questions[pair].id, model, option, found.confidence, cached=bool(known))))
            reports.append({"match": [*map(text, pair)], "model": state["brief"]["models"][model], **found._asdict()})
        if not case.findings:
            break
    log = _account(model, cases, session)
    update = {"answers": answers, "ledger": [session.entry | {"notes": []}], "log": [log]}
    return update | {"checks": state["checks"] | {"investigations": reports}}


def _concluded(agent: Agent, session: ModelSession, context: ToolContext, task: str) -> bool:
    """Whether the conversation ran its course, with or without a verdict."""
    case, calls = context.task, session.budget.minus(session.entry["usage"]).calls
    if calls is not None and calls < 2:  # one to look, and one to conclude
        session.over_budget = True
        return False
    system, tools = prompt("integrate/investigate"), tools_for("investigator", context.settings)
    goal: Any = {"done": lambda: bool(case.findings), "turns": _TURNS, "reminder": _REMINDER}
    try:
        Conversation("investigator", session, system, tools, context, **goal).run(agent, task)
    except ModelUnavailable as error:
        session.note(str(error))
    return not session.entry["notes"]


def _account(model: Model, cases: list[Investigation], session: ModelSession) -> str:
    settled, notes = sum(bool(case.findings) for case in cases), session.entry["notes"]
    said = f"The {TITLES[model]} investigated {settled} of {counted(len(cases), 'hard case')} with tools."
    if settled == len(cases):
        return said
    if session.over_budget:
        return f"{said} Its share of the budget was then spent."
    return f"{said} {notes[-1] if notes else 'It gave no verdict on the next.'}"
