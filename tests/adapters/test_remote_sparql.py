import json
import subprocess
import sys
import traceback
from base64 import b64encode
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from owlsmith.adapters.remote_sparql import Auth, RemoteSparql
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings
from owlsmith.tools.graph import remote_sparql_select_tool, remote_sparql_tool

PROGRAMS = Path(sys.executable).parent
EX = {"ex": "http://e/"}
YES = json.dumps({"boolean": True})


def table(variables, *rows):
    return json.dumps({"head": {"vars": variables}, "results": {"bindings": rows}})


def in_turn(*answers):
    remaining = list(answers)
    return lambda _: remaining.pop(0)


@pytest.fixture
def real(oxigraph, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    endpoint = RemoteSparql(f"{oxigraph}/query", update_endpoint=f"{oxigraph}/update", prefixes=EX)
    endpoint.update(r'DROP ALL ; INSERT DATA { ex:a ex:name "Zoë \"Z\"\n"@fr ; ex:age 3 ; ex:knows [] }')
    return endpoint


def test_oxigraph_gives_terms_as_the_store_does(real):
    results = real.select("SELECT ?o ?none { ex:a ?p ?o } ORDER BY ?p")
    age, blank, name = results.rows
    assert results.variables == ("o", "none")
    assert age == {"o": '"3"^^<http://www.w3.org/2001/XMLSchema#integer>'}
    assert (blank["o"][:2], name["o"]) == ("_:", r'"Zoë \"Z\"\n"@fr')
    assert (results.truncated, real.select("SELECT * { ?s ?p ?o }", max_rows=2).truncated) == (False, True)


def test_oxigraph_answers_ask_and_a_query_may_redeclare_a_prefix(real):
    assert real.select("ASK { ex:a ex:age 3 }").boolean is True
    assert real.select("PREFIX ex: <http://other/> ASK { ex:a ex:age 3 }").boolean is False


def test_oxigraph_explains_what_it_refuses(real):
    with pytest.raises(InputError, match=r"400 Bad Request.*Prefix not found"):
        real.select("SELECT * { ?s unknown:p ?o }")


def test_only_the_tool_that_allows_updates_changes_oxigraph(real):
    reader, writer = remote_sparql_tool(real), remote_sparql_tool(real, allow_update=True)
    assert (reader.name, writer.name) == ("remote_sparql_select", "remote_sparql")
    assert "is an update" in reader.invoke({"query": "DROP ALL", "update": True})
    assert "is an update" in writer.invoke({"query": "DROP ALL"})
    assert json.loads(reader.invoke({"query": "SELECT ?s { ?s ex:age 3 }"}))["rows"] == [{"s": "ex:a"}]
    assert json.loads(writer.invoke({"query": "DROP ALL", "update": True})) == {"updated": True}
    assert json.loads(writer.invoke({"query": "ASK { ?s ?p ?o }"})) == {"boolean": False}


def test_the_command_updates_and_queries_oxigraph(real, oxigraph):
    def remote(*arguments):
        command = [PROGRAMS / "owlsmith", "graph", "remote", *arguments, "--prefix", "ex=http://e/"]
        return subprocess.run(command, capture_output=True, text=True)

    assert remote(f"{oxigraph}/update", "INSERT DATA { ex:b ex:age 4 }", "--update").returncode == 0
    assert remote(f"{oxigraph}/query", "SELECT ?s { ?s ex:age 4 }").stdout == "?s\nex:b\n"
    assert "offline" in remote(f"{oxigraph}/query", "ASK {}", "--offline").stderr


@pytest.mark.parametrize(
    "request_",
    [
        "# SELECT\nPREFIX select: <urn:> DELETE WHERE { ?s ?p ?o }",
        "SELECT * {} ; CLEAR ALL",
        "DEFINE sql:log-enable 3 CLEAR GRAPH <urn:g>",
        r'ASK { ?s ?p "\u0022 } ; DROP ALL #" }',
    ],
)
def test_the_read_only_tool_sends_nothing_but_queries(site, request_):
    assert remote_sparql_select_tool(RemoteSparql(site.url)).invoke({"query": request_}).startswith("Error")
    assert site.requests == []


def test_a_query_goes_as_written_after_the_pinned_prefixes(site):
    site.pages["/"] = YES
    query = "PREFIX ex: <urn:x> ASK FROM <urn:g> { wd:Q1 ?p 'DROP ALL' SERVICE own:label {} }"
    RemoteSparql(site.url, prefixes={**EX, "f": "http://f/"}).select(query)
    (sent,) = site.requests
    assert parse_qs(sent.body.decode()) == {"query": [f"PREFIX f: <http://f/> {query}"]}
    assert sent.headers["content-type"] == "application/x-www-form-urlencoded"
    assert sent.headers["accept"] == "application/sparql-results+json"
    assert sent.headers["user-agent"].startswith("owlsmith/")


@pytest.mark.parametrize(
    ("auth", "header", "value"),
    [
        (Auth.basic("ann", "s3cret"), "authorization", f"Basic {b64encode(b'ann:s3cret').decode()}"),
        (Auth.bearer("s3cret"), "authorization", "Bearer s3cret"),
        (Auth.header("X-Key", "s3cret"), "x-key", "s3cret"),
    ],
)
def test_credentials_reach_the_server_and_nothing_else(site, auth, header, value):
    site.pages["/?key=other-secret"] = lambda sent: (401, {}, f"bad {sent.headers[header]} at {sent.path}")
    endpoint = RemoteSparql(f"{site.url}/?key=other-secret", auth=auth)
    with pytest.raises(InputError, match="401") as caught:
        endpoint.select("ASK {}")
    assert site.requests[0].headers[header] == value
    shown = f"{traceback.format_exception(caught.value)} {endpoint!r} {auth!r} {remote_sparql_tool(endpoint)!r}"
    assert not [secret for secret in ("s3cret", value.split()[-1], "other-secret") if secret in shown]


def test_a_header_or_prefix_cannot_carry_more_than_itself():
    with pytest.raises(InputError, match="HTTP header") as caught:
        Auth.bearer("s3cret\r\nX-Other: 1")
    assert "s3cret" not in str(caught.value)
    with pytest.raises(InputError, match="cannot be a prefix"):
        RemoteSparql("http://127.0.0.1/", prefixes={"ex": "urn:x> DROP ALL #"})


def test_a_query_is_retried_after_the_pause_that_the_server_asks_for(site, monkeypatch):
    pauses = []
    monkeypatch.setattr("owlsmith.adapters.http.time.sleep", pauses.append)
    site.pages["/"] = in_turn((429, {"Retry-After": "7"}, ""), (502, {}, ""), YES)
    assert RemoteSparql(site.url, settings=Settings(http_retries=2)).select("ASK {}").boolean
    assert (len(site.requests), pauses[0]) == (3, 7)


@pytest.mark.parametrize("failure", [(500, {}, "half done"), None])
def test_an_update_that_may_have_run_is_not_sent_again(site, failure):
    site.pages["/"] = in_turn(failure, "")
    with pytest.raises(InputError):
        RemoteSparql(site.url).update("INSERT DATA { [] <urn:p> 1 }")
    assert [parse_qs(sent.body.decode()) for sent in site.requests] == [{"update": ["INSERT DATA { [] <urn:p> 1 }"]}]


@pytest.mark.parametrize("header", [{"X-SPARQL-MaxRows": "1"}, {"X-SQL-State": "S1TAT"}])
def test_virtuoso_cuts_results_without_failing(site, header):
    row = {
        "b": {"type": "bnode", "value": "nodeID://b1"},
        "n": {"type": "typed-literal", "value": "1", "datatype": "a:t"},
    }
    site.pages["/"] = (200, header, table(["b", "n"], row))
    results = RemoteSparql(site.url).select("SELECT * { ?b ?p ?n }")
    assert results.truncated
    assert results.rows == ({"b": "_:nodeID_3a__2f__2f_b1", "n": '"1"^^<a:t>'},)


@pytest.mark.parametrize(("values", "answer"), [(["1"], True), (["0"], False), ([], False)])
def test_virtuoso_answers_ask_with_a_row(site, values, answer):
    site.pages["/"] = table(["__ASK_RETVAL"], *({"__ASK_RETVAL": {"type": "literal", "value": v}} for v in values))
    assert RemoteSparql(site.url).select("ASK {}").boolean is answer


@pytest.mark.parametrize("body", ["<html>Sign in</html>", "[]", '{"head": {"vars": ["s"]}, "results": {"bindings": [{'])
def test_an_answer_that_is_not_a_result_is_an_error(site, body):
    site.pages["/"] = body
    with pytest.raises(InputError, match="did not answer with SPARQL results"):
        RemoteSparql(site.url).select("ASK {}")


def test_the_prefixes_that_results_are_shown_with_need_no_declaring(real):
    assert real.select('ASK { ex:a ex:age "3"^^xsd:integer }').boolean is True
