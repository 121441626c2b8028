import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from owlsmith.adapters.store_file import open_store
from owlsmith.core.graph.review_queue import ReviewQueue
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.store import Fact

OWLSMITH = str(Path(sys.executable).parent / "owlsmith")
COMPANY = Path(__file__).parents[3] / "examples/graph/company.ttl"
QUAD = {"subject": "ex:bo", "predicate": "ex:hobby", "object": "chess", "source": "urn:chat:1"}
BO, HOBBY = "<https://example.org/company/bo>", "<https://example.org/company/hobby>"


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "s.db", create=True) as store:
        store.add_dataset(parse_quads(COMPANY.read_text(), "company.ttl"), "<urn:hr>")
        yield store


def client_of(folder, *flags, **options):
    arguments = ["mcp", str(folder / "s.db"), *flags]
    return Client(StdioServerParameters(command=OWLSMITH, args=arguments, env=dict(os.environ)), **options)


async def reply(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    return result.content[0].text if result.is_error else json.loads(result.content[0].text)


def test_by_default_a_client_reads_and_sees_other_writers(store, tmp_path):
    async def talk():
        async with client_of(tmp_path) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert len(tools) == 6
            assert all(tool.annotations.read_only_hint for tool in tools.values())
            assert tools["claim_check"].input_schema["required"] == ["subject", "predicate", "object"]
            with pytest.raises(MCPError, match="no tool graph_add"):
                await client.call_tool("graph_add", {"quads": [QUAD]})
            assert "is an update" in await reply(client, "sparql_select", query="CLEAR ALL")
            assert "query: Field required" in await reply(client, "sparql_select")
            assert (await reply(client, "review_ontology"))["unused"] == ["ex:Contractor"]
            store.add([Fact(BO, HOBBY, '"gö"', source="<urn:hr>")])
            found = await reply(client, "sparql_select", query="SELECT ?h { ex:bo ex:hobby ?h }")
            assert found["rows"] == [{"h": '"gö"'}]

    asyncio.run(talk())


def test_with_the_flag_a_client_of_the_older_protocol_writes(store, tmp_path):
    async def talk():
        async with client_of(tmp_path, "--allow-writes", "--queue", mode="legacy") as client:
            assert (await reply(client, "graph_add", quads=[QUAD]))["committed"] == 1
            assert "Validation failed" in await reply(client, "graph_add", quads=[QUAD | {"predicate": "ex:age"}])
            await reply(client, "propose_mapping", term="GBX", iri="ex:globex", source="urn:chat:1")

    asyncio.run(talk())
    assert [fact.by for fact in store.match(BO, HOBBY)] == ["model"]
    assert len(ReviewQueue(store).items()) == 1


def test_a_client_tries_turtle_out_corrects_a_fact_and_asks_the_same_store(store, tmp_path):
    said = {"turtle": 'ex:bo ex:hobby "chess" .', "source": "urn:chat:1"}
    fact = {key: QUAD[key] for key in ("subject", "predicate", "object")}

    async def talk():
        async with client_of(tmp_path, "--allow-writes", "--offline", "--root", str(tmp_path)) as client:
            assert "Nothing was written" in (await reply(client, "graph_add", **said, dry_run=True))["dry_run"]
            assert not list(store.match(BO, HOBBY))
            await reply(client, "graph_add", **said)
            assert "chess" in (await reply(client, "ask", question="What is the hobby of ex:bo?"))["summary"]
            await reply(client, "graph_retract", facts=[fact], source="urn:chat:2")
            assert not (await reply(client, "ask", question="What is the hobby of ex:bo?"))["answered"]

    asyncio.run(talk())


def test_a_mistyped_store_is_not_created(tmp_path):
    command = [OWLSMITH, "mcp", tmp_path / "typo.db", "--allow-writes"]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (ran.returncode, "no such store" in ran.stderr, list(tmp_path.iterdir())) == (2, True, [])
