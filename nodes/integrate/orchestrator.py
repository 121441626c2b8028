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


def _waiting(shop: IntegrateResources, state: IntegrateState, board: Blackboard) -> dict[Task, list[AlignmentQuestion]]:
    settling = shop.settling(state)
    tasks: list[Task] = [t for t in state["posed"] if t in state["brief"]["tasks"] and t not in state["dried_up"]]
    found: dict[Task, list[AlignmentQuestion]] = {
        t: routing.open_questions(board, t, shop.rules, settling.is_decided) for t in tasks
    }
    return {task: questions for task, questions in found.items() if questions}


def test_models(shop: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    """No answer counts until its model has beaten guessing on questions that the evidence has settled."""
    update: dict[str, Any] = {"answers": [], "ledger": [], "starved": [], "log": [], "dropped": state["dropped"]}
    for task in _waiting(shop, state, shop.board(state)):
        for model in available(state):
            now: Any = state | {"ledger": state["ledger"] + update["ledger"]}
            calls = remaining(now, model).calls
            # A test that leaves no call for a question would be paid for nothing.
            if model in update["dropped"] or (calls is not None and calls < 2):
                continue
            asking = ModelJudge(shop, now, model, f"test {task}")
            while not (asking.failed or asking.starved):
                board = shop.board(state, update["answers"] + asking.answers)
                if not (probes := routing.next_test(board, model, task, shop.rules)):
                    break
                announce("orchestrator", f"Testing the {TITLES[model]} on {TITLES[task]}")
                asking.ask(probes)
            outcome = _outcome(update["dropped"], asking)
            update = {name: value if name == "dropped" else update[name] + value for name, value in outcome.items()}
            if any(answer.option for answer in asking.answers) or (asking.answers and not asking.failed):
                update["log"].append(_verdict(shop.board(state, update["answers"]), model, task, asking.name))
    return update


def _verdict(board: Blackboard, model: Model, task: Task, name: str) -> str:
    probes = board.answered(model, board.test_of(task), probes=True)
    right, trusted = sum(answer == probe.truth for probe, answer in probes), board.reliability(model, task)
    result = "its answers count" if trusted else "that does not beat guessing, so it is not asked"
    said = f"The {TITLES[model]} {name} got {right} of {len(probes)} settled {TITLES[task]} right: {result}."
    emit("trust.changed", "orchestrator", said, model=model, task=task, trusted=bool(trusted))
    return said


def _outcome(dropped: list[Model], asking: ModelJudge) -> dict[str, Any]:
    why = "keeps failing" if asking.failed else "has used up the budget" if asking.starved else ""
    return {
        "answers": [list(answer) for answer in asking.answers],
        "ledger": asking.ledger,
        "starved": asking.starved,
        "log": [f"The {TITLES[asking.model]} {asking.name} {why}, and is asked no more."] * bool(why),
        "dropped": dropped + [asking.model] * bool(why),
    }


def plan_round(shop: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board = shop.board(state)
    waiting = _waiting(shop, state, board)
    if round := routing.next_round(board, waiting, available(state), shop.rules):
        return {"round": list(round), "rounds": state["rounds"] + 1}
    spent: list[Model] = [model for model in state["brief"]["models"] if _is_spent(state, board, model)]
    wanted = (q for model in spent for qs in waiting.values() for _, q in routing.worth_asking(board, qs, model))
    return {"round": None, "starved": [question.id for question in wanted]}


def _is_spent(state: IntegrateState, board: Blackboard, model: Model) -> bool:
    """As against a model that was dropped because it fails."""
    return model in state["dropped"] and bool(state["starved"]) and any(a.option for a in board.answers[model].values())


def _trusted(state: IntegrateState, board: Blackboard, task: Task) -> list[Model]:
    return [model for model in available(state) if board.reliability(model, task)]


def ask_local(shop: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round = shop.board(state), QuestionRound(*state["round"] or ())
    if "local" not in _trusted(state, board, round.task):
        return {}
    announce("orchestrator", f"Round {state['rounds']}: {len(round.questions)} {TITLES[round.task]} to the local model")
    asking = ModelJudge(shop, state, "local", "round")
    asking.ask([board.questions[id] for id in round.questions])
    return _outcome(state["dropped"], asking)


def ask_api(shop: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round = shop.board(state), QuestionRound(*state["round"] or ())
    if not board.reliability("api", round.task):
        return {}
    threshold = state["local_trust"] if board.reliability("local", round.task) else model_reliability.NEVER
    doubtful, audit = routing.escalated(board, round, threshold, shop.rules)
    if "api" in state["dropped"]:
        return {"starved": [question.id for question in doubtful] * _is_spent(state, board, "api")}
    announce("orchestrator", f"Round {state['rounds']}: {len(doubtful)} {TITLES[round.task]} to the API model")
    asking = ModelJudge(shop, state, "api", "round")
    asking.ask([*doubtful, *audit])
    audited = {question.id for question in audit}
    return _outcome(state["dropped"], asking) | {"starved": [id for id in asking.starved if id not in audited]}


def recalibrate(shop: IntegrateResources, state: IntegrateState) -> dict[str, Any]:
    board, round, before = shop.board(state), QuestionRound(*state["round"] or ()), state["local_trust"]
    comparisons, log, name = board.comparisons(), [], f"Round {state['rounds']}"
    after = model_reliability.local_trust(comparisons) if comparisons else before
    if after != before:
        old, new = ("NEVER" if level == model_reliability.NEVER else f"{level:.2f}" for level in (before, after))
        log.append(f"{name}: local_trust went from {old} to {new}, on {len(comparisons)} comparisons.")
        emit("trust.changed", "orchestrator", log[-1], local_trust=after)
    for model in state["brief"]["models"]:
        if any(id in board.answers[model] for id in round.questions) and not board.reliability(model, round.task):
            log.append(f"{name}: the {TITLES[model]} no longer beats guessing on {TITLES[round.task]}, and is ignored.")
    if dried := routing.has_dried_up(board, round):
        log.append(f"{name}: asking about {TITLES[round.task]} no longer pays.")
    return {"local_trust": after, "log": log, "dried_up": state["dried_up"] + [round.task] * dried}
