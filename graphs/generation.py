"""The generate graph."""

from functools import partial
from typing import get_args

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from ..core.generation.default_roles import DefaultRoles
from ..core.generation.rounds import StallLimits
from ..nodes.generate import finalise, human_review, rounds, routers
from ..nodes.generate.bulk import Outlet, cast
from ..nodes.generate.bulk_order import stock, take_order
from ..nodes.generate.planner import plan
from ..nodes.generate.report import report
from ..nodes.generate.resources import GenerateResources
from ..state.generate import GenerateContext, GenerateInput, GenerateOutput, GenerateState
from ..state.settings import Settings
from .steps import forget_input, self_limiting


def build_generate(
    settings: Settings | None = None,
    checkpointer: Checkpointer = None,
    crew: DefaultRoles | None = None,
    limits: StallLimits | None = None,
    outlet: Outlet | None = None,
) -> CompiledStateGraph[GenerateState, GenerateContext, GenerateInput, GenerateOutput]:
    """With no settings, each run reads the environment and owlsmith.toml."""
    shop = GenerateResources(settings, crew or DefaultRoles(), limits or StallLimits())
    graph = StateGraph(GenerateState, GenerateContext, input_schema=GenerateInput, output_schema=GenerateOutput)
    forget_input(graph)
    graph.add_node("prepare", partial(take_order, shop), input_schema=GenerateInput)
    steps = (
        plan,
        human_review.approve_plan,
        rounds.delegate,
        rounds.work,
        rounds.evaluate,
        rounds.grow_scope,
        rounds.reopen,
    )
    for step in (*steps, finalise.finalise, finalise.review, human_review.approve_data, report):
        graph.add_node(step.__name__, partial(step, shop))
    graph.add_node("collect_values", partial(stock, shop))
    graph.add_node("write_bulk", partial(cast, outlet or Outlet(), shop))

    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", routers.after_prepare)
    graph.add_conditional_edges("plan", routers.after_plan)
    graph.add_conditional_edges("approve_plan", routers.after_plan_approval)
    graph.add_edge("grow_scope", "delegate")
    graph.add_edge("reopen", "delegate")
    graph.add_conditional_edges("delegate", partial(rounds.fan_out, shop), ["work", "evaluate"])
    graph.add_edge("work", "evaluate")
    graph.add_conditional_edges("evaluate", partial(routers.after_round, shop), list(get_args(routers.AfterRound)))
    for cause, name in routers.STALL_STEPS.items():
        graph.add_node(name, partial(finalise.stop, cause, shop))
        graph.add_edge(name, "report")
    graph.add_conditional_edges("finalise", routers.after_finalise)
    graph.add_conditional_edges("review", routers.after_review)
    graph.add_conditional_edges("approve_data", routers.after_data_approval)
    graph.add_edge("report", END)
    graph.add_edge("collect_values", "write_bulk")
    graph.add_edge("write_bulk", END)
    # By default there are only a few threads more than cores, and workers mostly wait for a model.
    return self_limiting(graph.compile(checkpointer, name="generate")).with_config(max_concurrency=256)


generate = build_generate()
