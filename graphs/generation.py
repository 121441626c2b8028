"""The generate graph."""

from functools import partial
from typing import get_args

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from ..nodes.generate import finalise, human_review, rounds, routers
from ..nodes.generate.bulk import Outlet, write_bulk
from ..nodes.generate.bulk_request import collect_values, prepare_run
from ..nodes.generate.planner import plan
from ..nodes.generate.query_input import answer_queries
from ..nodes.generate.report import report
from ..nodes.generate.resources import GenerateResources
from ..state.generate import GenerateContext, GenerateInput, GenerateOutput, GenerateState
from ..state.settings import Settings
from .agent import with_agent
from .steps import compile_job, forget_input
from .typed import GenerateGraph


def build_generate(
    settings: Settings | None = None,
    checkpointer: Checkpointer = None,
    *,
    outlet: Outlet | None = None,
) -> GenerateGraph:
    """Build the graph that generates example data from ontologies or shapes.

    Args:
        settings: The operator's settings. With None, each run reads the environment and owlsmith.toml.
        checkpointer: Keeps runs, so that they can be resumed or wait for a person.
        outlet: Where a run with `triples` writes its data. By default, a file in the artifact store.

    Returns:
        A compiled graph that takes the fields of `GenerateInput` and returns `status`, `data` and `report`. Invoking it
        raises `InputError` for a file that cannot be read, or options that do not fit the input.
    """
    resources = GenerateResources(settings)
    graph = StateGraph(GenerateState, GenerateContext, input_schema=GenerateInput, output_schema=GenerateOutput)
    forget_input(graph)
    graph.add_node("prepare", partial(prepare_run, resources), input_schema=GenerateInput)
    graph.add_node("answer_queries", partial(answer_queries, resources))
    graph.add_node("plan", partial(plan, resources))
    graph.add_node("approve_plan", partial(human_review.approve_plan, resources))
    graph.add_node("delegate", with_agent(rounds.delegate, resources))
    graph.add_node("work", with_agent(rounds.work, resources))
    graph.add_node("evaluate", partial(rounds.evaluate, resources))
    graph.add_node("grow_scope", partial(rounds.grow_scope, resources))
    graph.add_node("reopen", partial(rounds.reopen, resources))
    graph.add_node("finalise", with_agent(finalise.finalise, resources))
    graph.add_node("review", with_agent(finalise.review, resources))
    graph.add_node("approve_data", partial(human_review.approve_data, resources))
    graph.add_node("report", partial(report, resources))
    graph.add_node("collect_values", partial(collect_values, resources))
    graph.add_node("write_bulk", partial(write_bulk, outlet or Outlet(), resources))

    graph.add_edge(START, "prepare")
    graph.add_conditional_edges("prepare", routers.after_prepare)
    graph.add_conditional_edges("answer_queries", routers.after_queries)
    graph.add_conditional_edges("plan", routers.after_plan)
    graph.add_conditional_edges("approve_plan", routers.after_plan_approval)
    graph.add_edge("grow_scope", "delegate")
    graph.add_edge("reopen", "delegate")
    graph.add_conditional_edges("delegate", partial(rounds.fan_out, resources), ["work", "evaluate"])
    graph.add_edge("work", "evaluate")
    graph.add_conditional_edges("evaluate", partial(routers.after_round, resources), list(get_args(routers.AfterRound)))
    for cause, name in routers.STALL_STEPS.items():
        graph.add_node(name, partial(finalise.stop, cause, resources))
        graph.add_edge(name, "report")
    graph.add_conditional_edges("finalise", routers.after_finalise)
    graph.add_conditional_edges("review", routers.after_review)
    graph.add_conditional_edges("approve_data", routers.after_data_approval)
    graph.add_edge("report", END)
    graph.add_edge("collect_values", "write_bulk")
    graph.add_edge("write_bulk", END)
    # By default there are only a few threads more than cores, and workers mostly wait for a model.
    return compile_job(graph, checkpointer, "generate").with_config(max_concurrency=256)


generate = build_generate()
