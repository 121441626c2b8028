"""The ask graph: the cache, then the graph's closure, then a model."""

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from ..nodes.ask import agent, cache_lookup, clarifying, graph_answer, routers
from ..nodes.ask.end_turn import give_answer, observe, observed
from ..nodes.ask.resources import AskResources
from ..nodes.ask.start_turn import open_graph
from ..state.ask import AskContext, AskInput, AskOpening, AskOutput, AskState
from ..state.settings import Settings
from .steps import forget_input, self_limiting

_ON_A_MISS = {
    cache_lookup.replay_exact: "replay_similar",
    cache_lookup.replay_similar: "ask_graph",
    cache_lookup.replay_paraphrase: "retrieve",
    cache_lookup.replay_concepts: "closest_facts",
}


def build_ask(
    settings: Settings | None = None, checkpointer: Checkpointer = None
) -> CompiledStateGraph[AskState, AskContext, AskInput, AskOutput]:
    """With no settings, each run reads the environment and owlsmith.toml. With a checkpointer, a thread is a chat."""
    resources = AskResources(settings)
    graph = StateGraph(AskState, AskContext, input_schema=AskInput, output_schema=AskOutput)
    graph.add_node("open_graph", observed(open_graph, resources), input_schema=AskOpening)
    forget_input(graph)
    doubts = (clarifying.narrow, clarifying.ask_user, clarifying.list_candidates)
    model = (cache_lookup.retrieve, graph_answer.closest_facts, agent.route_model, agent.consult_model, agent.agree)
    for step in (*_ON_A_MISS, graph_answer.ask_graph, *doubts, *model, give_answer, observe):
        graph.add_node(step.__name__, observed(step, resources))

    graph.add_edge(START, "open_graph")
    graph.add_edge("open_graph", "replay_exact")
    for step, following in _ON_A_MISS.items():
        graph.add_conditional_edges(step.__name__, routers.hit_or_miss, {"hit": "give_answer", "miss": following})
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
    return self_limiting(graph.compile(checkpointer, name="ask"))


ask = build_ask()
