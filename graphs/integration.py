"""The integrate graph: match two ontologies, remove conflicts, propose edges and parents, and report."""

from functools import partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from ..nodes.integrate import orchestrator, routers, subagents
from ..nodes.integrate.checks import check_proposals
from ..nodes.integrate.human_review import human_review
from ..nodes.integrate.instances import instances
from ..nodes.integrate.investigator import investigate
from ..nodes.integrate.prepare import prepare
from ..nodes.integrate.report import report
from ..nodes.integrate.resources import IntegrateResources
from ..nodes.integrate.validation import validation
from ..state.integrate import IntegrateContext, IntegrateInput, IntegrateOutput, IntegrateState
from ..state.settings import Settings
from .agent import with_agent
from .steps import compile_job, forget_input
from .typed import IntegrateGraph


def build_integrate(settings: Settings | None = None, checkpointer: Checkpointer = None) -> IntegrateGraph:
    """Compile the graph that integrates two ontologies.

    Args:
        settings: The operator's settings. With None, each run reads the environment and owlsmith.toml.
        checkpointer: Lets a run be resumed, which `review: "human"` needs.

    Returns:
        A graph from `IntegrateInput` to `IntegrateOutput`, with an optional `IntegrateContext`. It writes no output
        files: their text is in `files`. Running it raises InputError for a file or a model that cannot be used.
    """
    resources = IntegrateResources(settings)
    graph = StateGraph(IntegrateState, IntegrateContext, input_schema=IntegrateInput, output_schema=IntegrateOutput)
    forget_input(graph)
    first: Any = partial(prepare, resources)  # it takes the input, and every other step the state
    graph.add_node("prepare", first, input_schema=IntegrateInput)
    graph.add_node("matching", partial(subagents.matching, resources))
    graph.add_node("test_models", partial(orchestrator.test_models, resources))
    graph.add_node("plan_round", partial(orchestrator.plan_round, resources))
    graph.add_node("ask_local", partial(orchestrator.ask_local, resources))
    graph.add_node("ask_api", partial(orchestrator.ask_api, resources))
    graph.add_node("recalibrate", partial(orchestrator.recalibrate, resources))
    graph.add_node("validation", partial(validation, resources))
    graph.add_node("investigate", with_agent(investigate, resources))
    graph.add_node("extraction", partial(subagents.extraction, resources))
    graph.add_node("reasoning", partial(subagents.reasoning, resources))
    graph.add_node("check_proposals", partial(check_proposals, resources))
    graph.add_node("instances", partial(instances, resources))
    graph.add_node("human_review", partial(human_review, resources))
    graph.add_node("report", partial(report, resources))

    graph.add_edge(START, "prepare")
    graph.add_edge("prepare", "matching")
    graph.add_conditional_edges("matching", routers.after_matching)
    graph.add_edge("test_models", "plan_round")
    graph.add_conditional_edges("plan_round", routers.after_planning)
    graph.add_edge("ask_local", "ask_api")
    graph.add_edge("ask_api", "recalibrate")
    graph.add_edge("recalibrate", "plan_round")
    graph.add_conditional_edges("validation", routers.after_validation)
    graph.add_conditional_edges("investigate", routers.after_investigation)
    graph.add_edge("extraction", "reasoning")
    graph.add_conditional_edges("reasoning", routers.after_reasoning)
    graph.add_conditional_edges("check_proposals", routers.after_checks)
    graph.add_conditional_edges("instances", routers.after_instances)
    graph.add_edge("human_review", "validation")
    graph.add_edge("report", END)
    return compile_job(graph, checkpointer, "integrate")


integrate = build_integrate()
