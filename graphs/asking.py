"""The ask graph: the cache, then the graph's closure, then a model."""

from langgraph.graph import END, START, StateGraph
from langgraph.types import Checkpointer

from ..nodes.ask import agent, cache_lookup, clarifying, graph_answer, routers
from ..nodes.ask.end_turn import give_answer, observe, observed
from ..nodes.ask.resources import AskResources
from ..nodes.ask.start_turn import open_graph
from ..state.ask import AskContext, AskInput, AskOpening, AskOutput, AskState
from ..state.settings import Settings
from .agent import with_agent
from .steps import compile_job, forget_input
from .typed import AskGraph


def build_ask(settings: Settings | None = None, checkpointer: Checkpointer = None) -> AskGraph:
    """Compile the graph that answers a question about some RDF files.

    Args:
        settings: The operator's settings. With None, each run reads the environment and owlsmith.toml.
        checkpointer: Makes a thread a conversation, and is needed to resume after a `clarify` interrupt.

    Returns:
        A graph from `AskInput` to `AskOutput`, with an optional `AskContext`. Running it raises InputError for a
        file, a question or a model name that cannot be used.
    """
    resources = AskResources(settings)
    graph = StateGraph(AskState, AskContext, input_schema=AskInput, output_schema=AskOutput)
    graph.add_node("open_graph", observed(open_graph, resources), input_schema=AskOpening)
    forget_input(graph)
    graph.add_node("replay_exact", observed(cache_lookup.replay_exact, resources))
    graph.add_node("replay_similar", observed(cache_lookup.replay_similar, resources))
    graph.add_node("replay_paraphrase", observed(cache_lookup.replay_paraphrase, resources))
    graph.add_node("replay_concepts", observed(cache_lookup.replay_concepts, resources))
    graph.add_node("ask_graph", observed(graph_answer.ask_graph, resources))
    graph.add_node("narrow", observed(clarifying.narrow, resources))
    graph.add_node("ask_user", observed(clarifying.ask_user, resources))
    graph.add_node("list_candidates", observed(clarifying.list_candidates, resources))
    graph.add_node("retrieve", observed(cache_lookup.retrieve, resources))
    graph.add_node("closest_facts", observed(graph_answer.closest_facts, resources))
    graph.add_node("route_model", observed(agent.route_model, resources))
    graph.add_node("consult_model", with_agent(agent.consult_model, resources))
    graph.add_node("agree", observed(agent.agree, resources))
    graph.add_node("give_answer", observed(give_answer, resources))
    graph.add_node("observe", observed(observe, resources))

    graph.add_edge(START, "open_graph")
    graph.add_edge("open_graph", "replay_exact")
    graph.add_conditional_edges("replay_exact", routers.hit_or_miss, {"hit": "give_answer", "miss": "replay_similar"})
    graph.add_conditional_edges("replay_similar", routers.hit_or_miss, {"hit": "give_answer", "miss": "ask_graph"})
    graph.add_conditional_edges("replay_paraphrase", routers.hit_or_miss, {"hit": "give_answer", "miss": "retrieve"})
    graph.add_conditional_edges("replay_concepts", routers.hit_or_miss, {"hit": "give_answer", "miss": "closest_facts"})
    graph.add_conditional_edges("ask_graph", routers.after_graph)
    graph.add_conditional_edges("narrow", routers.after_narrowing)
    graph.add_conditional_edges("ask_user", routers.after_user)
    graph.add_edge("list_candidates", "give_answer")
    graph.add_edge("retrieve", "replay_concepts")
    graph.add_edge("closest_facts", "route_model")
    graph.add_conditional_edges("route_model", routers.after_routing)
    graph.add_conditional_edges("consult_model", routers.after_sample)
    graph.add_edge("agree", "give_answer")
    graph.add_edge("give_answer", "observe")
    graph.add_edge("observe", END)
    return compile_job(graph, checkpointer, "ask")


ask = build_ask()
