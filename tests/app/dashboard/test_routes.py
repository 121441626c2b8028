import base64
import gzip

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from owlsmith.app.cli import app
from owlsmith.app.server.api import create_app
from owlsmith.core.rdf.parse import parse
from owlsmith.state.settings import load_settings

TURTLE = '<urn:a> <urn:name> "Zoë" .\n'
XML = """<?xml version="1.0" encoding="{}"?>
<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<Description r:about="urn:a"><name xmlns="urn:">Zoë</name></Description></RDF>"""


def client(token=None, **settings):
    return TestClient(create_app(load_settings(**settings), token, adopt=False), base_url="http://localhost")


def upload(content, name="a.owl", kind="rdf", **settings):
    body = {"name": name, "kind": kind, "content": base64.b64encode(content).decode()}
    return client(**settings).post("/dashboard/text", json=body).json()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TURTLE.encode()),
        TURTLE.encode("utf-16"),
        TURTLE.encode("utf-16-le"),
        XML.format("ISO-8859-1").encode("latin-1"),
        gzip.compress(XML.format("UTF-16").encode("utf-16")),
    ],
    ids=["gzip", "utf-16", "no mark", "latin-1 xml", "gzipped utf-16 xml"],
)
def test_an_upload_gives_the_triples_that_its_bytes_hold(content):
    file = upload(content)
    assert list(parse(file["content"], file["name"]).graph) == [("<urn:a>", "<urn:name>", '"Zoë"')]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TURTLE.encode("latin-1"), "a.owl, line 1: is not UTF-8"),
        (b"PK\x03\x04\xff", "zip archive"),
        (gzip.compress(TURTLE.encode())[:-9], "damaged"),
        (gzip.compress(b" " * 10**6), "once unpacked"),
    ],
    ids=["latin-1", "zip", "cut short", "too large"],
)
def test_an_upload_that_cannot_be_text_says_why(content, cause):
    assert cause in upload(content, serve={"max_body_size": 10**5})["detail"]


def test_a_document_is_read_only_once():
    page = '<html><meta charset="latin-1"><p>Zoë writes &lt;b&gt;</p></html>'.encode("latin-1")
    assert upload(page, "a.html", "document") == {"name": "a.html.txt", "content": "Zoë writes <b>"}


def test_only_the_listed_files_are_served():
    assert "default-src 'none'" in client().get("/").headers["content-security-policy"]
    assert [client().get(f"/dashboard/static/{name}").status_code for name in ("d3.js", "..%2Fpage.py")] == [200, 404]


@pytest.mark.parametrize("path", ["/", "/dashboard/static/main.js", "/dashboard/overview", "/dashboard/queue"])
def test_the_dashboard_is_behind_the_guard(path):
    assert client("a token of some length").get(path).status_code == 401
    assert client().get(path, headers={"host": "other.example"}).status_code == 403


def test_the_models_that_the_operator_lists_are_suggested():
    served = client(model="ollama:own", allowed_models=["ollama:*", "openai:listed"])
    assert served.get("/dashboard/overview").json()["models"] == ["ollama:own", "openai:listed"]


def test_a_server_with_no_store_has_no_queue():
    assert "--store" in client().get("/dashboard/queue").json()["detail"]


def test_bulk_data_is_counted_and_not_shown(inline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zoo.ttl").write_text(inline(":Owl a owl:Class .")["content"])
    assert CliRunner().invoke(app, "generate zoo.ttl -o data.nt --triples 200").exit_code == 0
    served = client()
    address = f"/dashboard/runs/{served.get('/dashboard/overview').json()['runs'][0]['id']}"
    run, last = served.get(address).json(), served.get(f"{address}/activity").json()["snapshots"][-1]
    assert (run["bulk"], run["has_data"], run["files"]) == (True, False, ["report.json"])
    assert last["figures"]["triples"] == len((tmp_path / "data.nt").read_text().splitlines())
