"""Remote SPARQL against a real Virtuoso, which Debian has as virtuoso-opensource-7-bin."""

import shutil
import socket
import subprocess

import pytest

from owlsmith.adapters.lookups.catalogue import open_lookup
from owlsmith.adapters.remote_sparql import RemoteSparql
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

pytestmark = pytest.mark.skipif(not shutil.which("virtuoso-t"), reason="needs virtuoso-t")

CONFIGURATION = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 8
"""
DATA = r"""INSERT DATA { GRAPH ex:g {
    ex:a ex:name "Zoë \"Z\" & 1+1\n"@fr ; ex:age 3 ; ex:n 1, 2, 3, 4, 5, 6, 7, 8, 9 .
    ex:heart rdfs:label "heart"@en ; rdfs:comment "A pump." . ex:valve rdfs:label "Heart valve" .
} }"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("virtuoso"), {"sql": free_port(), "http": free_port()}
    (folder / "virtuoso.ini").write_text(CONFIGURATION.format(**ports))
    command = ["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert any("Server online at" in line for line in server.stdout), "Virtuoso did not start"
            grant = 'exec=GRANT SPARQL_UPDATE TO "SPARQL"'
            client = shutil.which("isql-vt") or "isql"
            # A new database has this login.
            subprocess.run([client, f"127.0.0.1:{ports['sql']}", "dba", "dba", grant], check=True, capture_output=True)
            yield f"http://127.0.0.1:{ports['http']}/sparql"
        finally:
            server.kill()


@pytest.fixture
def virtuoso(address):
    endpoint = RemoteSparql(address, prefixes={"ex": "http://e/"})
    endpoint.update(DATA)
    return endpoint


def test_terms_come_back_as_they_were_written(virtuoso):
    (row,) = virtuoso.select("SELECT * { ex:a ex:name ?name ; ex:age ?age }").rows
    assert row == {"name": r'"Zoë \"Z\" & 1+1\n"@fr', "age": '"3"^^<http://www.w3.org/2001/XMLSchema#integer>'}


def test_ask_is_answered_and_an_update_changes_the_answer(virtuoso):
    assert virtuoso.select("ASK { ex:a ex:age 3 }").boolean is True
    virtuoso.update("DELETE DATA { GRAPH ex:g { ex:a ex:age 3 } }")
    assert virtuoso.select("ASK { ex:a ex:age 3 }").boolean is False


def test_a_result_that_the_server_cut_says_so(virtuoso):
    cut, whole = (virtuoso.select(f"SELECT ?n {{ ex:a ex:n ?n FILTER (?n < {n}) }}") for n in (99, 4))
    assert [(len(each.rows), each.truncated) for each in (cut, whole)] == [(8, True), (3, False)]


def test_its_complaint_is_quoted(virtuoso):
    with pytest.raises(InputError, match="Undefined namespace prefix"):
        virtuoso.select("SELECT * { ?s unknown:p ?o }")


@pytest.mark.usefixtures("virtuoso")
def test_the_sparql_lookup_finds_names(address):
    lookup = open_lookup("sparql", Settings(lookups={"sparql_url": address}))
    found = [(each.id, each.label, each.description) for each in lookup.search("heart", 5)]
    assert found == [("http://e/heart", "heart", "A pump."), ("http://e/valve", "Heart valve", "")]
    assert lookup.search("kiln", 5) == []
