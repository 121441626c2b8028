"""The integrate graph."""

from functools import partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from ..nodes.integrate import orchestrator, routers, subagents
from ..nodes.integrate.checks import check_proposals
from ..nodes.integrate.human_review import human_review
from ..nodes.integrate.prepare import prepare
from ..nodes.integrate.report import report
from ..nodes.integrate.resources import IntegrateResources
from ..state.integrate import IntegrateContext, IntegrateInput, IntegrateOutput, IntegrateState
from ..state.settings import Settings
from .steps import forget_input, self_limiting


def build_integrate(
    settings: Settings | None = None, checkpointer: Checkpointer = None
) -> CompiledStateGraph[IntegrateState, IntegrateContext, IntegrateInput, IntegrateOutput]:
    """With no settings, each run reads the environment and owlsmith.toml."""
    resources = IntegrateResources(settings)
    graph = StateGraph(IntegrateState, IntegrateContext, input_schema=IntegrateInput, output_schema=IntegrateOutput)
    forget_input(graph)
    first: Any = partial(prepare, resources)  # it takes the input, and every other step the state
    graph.add_node("prepare", first, input_schema=IntegrateInput)
    for step in (subagents.matching, orchestrator.test_models, orchestrator.plan_round, human_review, report):
        graph.add_node(step.__name__, partial(step, resources))
    for steps in (
        (subagents.validation, subagents.extraction, subagents.reasoning),
        (orchestrator.ask_local, orchestrator.ask_api, orchestrator.recalibrate),
        (check_proposals,),
    ):
        graph.add_sequence([(step.__name__, partial(step, resources)) for step in steps])

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "matching")
    graph.add_conditional_edges("matching", routers.after_matching)
    graph.add_edge("test_models", "plan_round")
    graph.add_conditional_edges("plan_round", routers.after_planning)
    graph.add_edge("recalibrate", "plan_round")
    graph.add_conditional_edges("reasoning", routers.after_reasoning)
    graph.add_conditional_edges("check_proposals", routers.after_checks)
    graph.add_edge("human_review", "validation")
    graph.add_edge("report", END)
    return self_limiting(graph.compile(checkpointer, name="integrate"))


integrate = build_integrate()
