import asyncio

import pytest
from mcp import Client

from owlsmith.app.mcp_server.server import job_tools, server_for

HEADER = """
@prefix : <http://example.org/zoo#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
ZOO = """
:Animal a owl:Class . :Keeper a owl:Class ; owl:disjointWith :Animal .
:Owl a owl:Class ; rdfs:subClassOf :Animal, [ owl:onProperty :keptBy ; owl:someValuesFrom :Keeper ] .
:keptBy a owl:ObjectProperty ; rdfs:domain :Animal ; rdfs:range :Keeper .
:name a owl:DatatypeProperty ; rdfs:domain :Keeper ; rdfs:range xsd:string .
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A folder with zoo.ttl, beside a folder `outside` with secret.ttl."""
    monkeypatch.setenv("OWLSMITH_RETRIEVAL__MODE", "lexical")
    for name, turtle in (("project/zoo.ttl", ZOO), ("outside/secret.ttl", ":Classified a owl:Class .")):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(HEADER + turtle)
    return tmp_path / "project"


@pytest.fixture
def turtle():
    return lambda more="", zoo=True: HEADER + (ZOO if zoo else "") + more


@pytest.fixture
def call(root):
    """Call a tool through the SDK's client, which checks the result against its schema. An error is its text."""

    def call(name, writes=False, store=None, **arguments):
        async def talk():
            async with Client(server_for([], job_tools(str(root), store, writes, offline=True))) as client:
                return await client.call_tool(name, arguments)

        result = asyncio.run(talk())
        return result.content[0].text if result.is_error else result.structured_content

    return call
