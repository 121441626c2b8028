import asyncio
from dataclasses import dataclass
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from pydantic import BaseModel

from owlsmith.core.errors import InputError
from owlsmith.graphs import ask, generate, integrate

BOATS = ":Boat a owl:Class . :Ketch a owl:Class ; rdfs:subClassOf :Boat ."


class State(TypedDict, total=False):
    ticket: int
    ontologies: list
    source: dict
    target: dict
    question: str
    data: str
    matches: list
    answer: str


@dataclass
class User:
    user_id: str = "u"


class Tenant(BaseModel):
    tenant: str = "t"
    model: str | None = None


def app(*nodes, context_schema=None):
    graph = StateGraph(State, context_schema=context_schema).add_sequence([(node.name, node) for node in nodes])
    return graph.add_edge(START, nodes[0].name).compile()


@pytest.mark.parametrize(("schema", "context"), [(None, {"offline": True, "user": 1}), (User, User()), (Tenant, {})])
def test_each_graph_is_a_node_of_a_graph_with_its_own_state_and_context(inline, schema, context):
    file, other = inline(BOATS), inline("<urn:x:Ketch> a owl:Class ; rdfs:label 'Ketch' .")
    request = {"ontologies": [file], "source": file, "target": other, "question": "parents of Ketch", "ticket": 7}
    parent = app(generate, integrate, ask, context_schema=schema)
    for result in (parent.invoke(request, context=context), asyncio.run(parent.ainvoke(request, context=context))):
        assert "Ketch" in result["data"] and "Boat" in result["answer"]
        assert (len(result["matches"]), result["ticket"]) == (1, 7)


def test_a_field_of_the_parents_context_is_taken_and_checked(inline):
    with pytest.raises(InputError, match="workers cannot be 0"):
        app(generate).invoke({"ontologies": [inline(BOATS)]}, context={"workers": 0})


@pytest.mark.parametrize(
    ("graph", "key", "way_out"),
    [
        (generate, "shape", "Did you mean 'shapes'"),
        (integrate, "Target", "Did you mean 'target'"),
        (ask, "ticket", "'ticket'. There are: .*question"),
    ],
)
def test_a_direct_call_refuses_an_unknown_key(graph, key, way_out):
    with pytest.raises(InputError, match=way_out):
        graph.invoke({key: []})
    with pytest.raises(InputError, match=way_out):
        asyncio.run(graph.ainvoke({key: []}))


def test_a_direct_call_refuses_a_mistyped_key_of_the_context(inline):
    with pytest.raises(InputError, match=r"context has no field 'stor'\. Did you mean 'store'"):
        generate.invoke({"ontologies": [inline(BOATS)]}, context={"stor": "boats.db"})
