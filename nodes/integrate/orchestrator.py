"""The orchestrator: test the models, then send rounds of questions up the tiers while that pays."""

from typing import Any

from ...core.alignment import model_reliability, routing
from ...core.alignment.blackboard import Blackboard
from ...core.alignment.questions import AlignmentQuestion, Model, Task
from ...core.alignment.routing import QuestionRound
from ...state.events import announce, emit
from ...state.integrate import IntegrateState
from .model_judge import ModelJudge
from .resources import IntegrateResources, remaining

TITLES = {"local": "local model", "api": "API model", "match": "matches", "edge": "edges", "place": "placements"}


def available(state: IntegrateState) -> list[Model]:
    return [model for model in state["brief"]["models"] if model not in state["dropped"]]


def _waiting(
    resources: IntegrateResources, state: IntegrateState, board: Blackboard
) -> dict[Task, list[AlignmentQuestion]]:
    final = resources.final_rulings(state)
    tasks: list[Task] = [t for t in state["posed"] if t in state["brief"]["tasks"] and t not in state["dried_up"]]
    found: dict[Task, list[AlignmentQuestion]] = {
        t: routing.open_questions(board, t, resources.rules, final.is_decided) for t in tasks
    }
    return {task: questions for task, questions in found.items() if questions}


def test_models(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """Ask each model its probes. No answer counts until the model has beaten guessing on them."""
    update: dict[str, Any] = {"answers": [], "ledger": [], "starved": [], "log": [], "dropped": state["dropped"]}
    for task in _waiting(resources, state, resources.board(state)):
        for model in available(state):
            now: Any = state | {"ledger": state["ledger"] + update["ledger"]}
            calls = remaining(now, model).calls
            # A test that leaves no call for a question would be paid for nothing.
            if model in update["dropped"] or (calls is not None and calls < 2):
                continue
            judge = ModelJudge(resources, now, model)
            while not (judge.failed or judge.starved):
                board = resources.board(state, update["answers"] + judge.answers)
                if not (probes := routing.next_test(board, model, task, resources.rules)):
                    break
                announce("orchestrator", f"Testing the {TITLES[model]} on {TITLES[task]}")
                judge.ask(probes)
            outcome = _outcome(update["dropped"], judge)
            update = {name: value if name == "dropped" else update[name] + value for name, value in outcome.items()}
            if any(answer.option for answer in judge.answers) or (judge.answers and not judge.failed):
                update["log"].append(_verdict(resources.board(state, update["answers"]), model, task, judge.name))
    return update


def _verdict(board: Blackboard, model: Model, task: Task, name: str) -> str:
    probes = board.answered(model, board.test_of(task), probes=True)
    right, counts = sum(answer == probe.truth for probe, answer in probes), board.reliability(model, task)
    result = "its answers count" if counts else "that does not beat guessing, so it is not asked"
    asked = sum(probe.id in board.answers[model] for probe in board.of(board.test_of(task), probes=True))
    said = f"The {TITLES[model]} {name} got {right} of {asked} settled {TITLES[task]} right: {result}."
    emit("trust.changed", "orchestrator", said, model=model, task=task, trusted=bool(counts))
    return said


def _outcome(dropped: list[Model], judge: ModelJudge) -> dict[str, Any]:
    why = "keeps failing" if judge.failed else "has used up the budget" if judge.starved else ""
    return {
        "answers": [list(answer) for answer in judge.answers],
        "ledger": judge.ledger,
        "starved": judge.starved,
        "log": [f"The {TITLES[judge.model]} {judge.name} {why}, and is asked no more."] if why else [],
        "dropped": [*dropped, judge.model] if why else dropped,
    }


def plan_round(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board = resources.board(state)
    waiting = _waiting(resources, state, board)
    if round := routing.next_round(board, waiting, available(state), resources.rules):
        return {"round": list(round), "rounds": state["rounds"] + 1}
    spent: list[Model] = [model for model in state["brief"]["models"] if _is_spent(state, board, model)]
    wanted = (q for model in spent for qs in waiting.values() for _, q in routing.worth_asking(board, qs, model))
    return {"round": None, "starved": [question.id for question in wanted]}


def _is_spent(state: IntegrateState, board: Blackboard, model: Model) -> bool:
    """Whether a model was dropped because its budget ran out, and not because it fails."""
    return model in state["dropped"] and bool(state["starved"]) and any(a.option for a in board.answers[model].values())


def trusted(state: IntegrateState, board: Blackboard, task: Task) -> list[Model]:
    return [model for model in available(state) if board.reliability(model, task)]


def ask_local(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round = resources.board(state), QuestionRound(*state["round"] or ())
    if "local" not in trusted(state, board, round.task):
        return {}
    announce("orchestrator", f"Round {state['rounds']}: {len(round.questions)} {TITLES[round.task]} to the local model")
    judge = ModelJudge(resources, state, "local")
    judge.ask([board.questions[id] for id in round.questions])
    return _outcome(state["dropped"], judge)


def ask_api(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round = resources.board(state), QuestionRound(*state["round"] or ())
    if not board.reliability("api", round.task):
        return {}
    threshold = state["local_trust"] if board.reliability("local", round.task) else model_reliability.NEVER
    doubtful, audit = routing.escalated(board, round, threshold, resources.rules)
    if "api" in state["dropped"]:
        return {"starved": [question.id for question in doubtful] if _is_spent(state, board, "api") else []}
    announce("orchestrator", f"Round {state['rounds']}: {len(doubtful)} {TITLES[round.task]} to the API model")
    judge = ModelJudge(resources, state, "api")
    judge.ask([*doubtful, *audit])
    audited = {question.id for question in audit}
    return _outcome(state["dropped"], judge) | {"starved": [id for id in judge.starved if id not in audited]}


def recalibrate(resources: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round, before = resources.board(state), QuestionRound(*state["round"] or ()), state["local_trust"]
    comparisons, log, name = board.comparisons(), [], f"Round {state['rounds']}"
    after = model_reliability.local_trust(comparisons) if comparisons else before
    if after != before:
        old, new = ("NEVER" if level == model_reliability.NEVER else f"{level:.2f}" for level in (before, after))
        log.append(f"{name}: local_trust went from {old} to {new}, on {len(comparisons)} comparisons.")
        emit("trust.changed", "orchestrator", log[-1], local_trust=after)
    for model in state["brief"]["models"]:
        if any(id in board.answers[model] for id in round.questions) and not board.reliability(model, round.task):
            log.append(f"{name}: the {TITLES[model]} no longer beats guessing on {TITLES[round.task]}, and is ignored.")
    dried_up = [*state["dried_up"]]
    if routing.no_longer_pays(board, round):
        log.append(f"{name}: asking about {TITLES[round.task]} no longer pays.")
        dried_up.append(round.task)
    return {"local_trust": after, "log": log, "dried_up": dried_up}
