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
    assert [client().get(f"/dashboard/static/{name}").status_code for name in ("main.js", "..%2Fpage.py")] == [200, 404]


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


def test_a_command_s_run_can_be_run_again_without_showing_its_paths(inline, tmp_path):
    (path := tmp_path / "zoo.ttl").write_text(inline(":Owl a owl:Class .")["content"])
    assert CliRunner().invoke(app, ["generate", str(path), "-o", "-", "--seed", "7"]).exit_code == 0
    [run] = (served := client()).get("/dashboard/overview").json()["runs"]
    again = served.get(f"/dashboard/runs/{run['id']}/request")
    assert (run["options"], again.json()["input"]["seed"]) == ({"ontologies": ["zoo.ttl"], "seed": 7}, 7)
    assert str(tmp_path) not in again.text


RECIPE = """# Ours
format: 1
classes:
  :Owl:
    count: 2
    properties:
      :born: {between: [2020-01-01, 2021-01-01]}  # at most 1
      :kind: {values: [NO, '01', "a, b"]}
      # :age: {presence: 0.5}
  :Vet:
"""


def test_a_field_of_a_recipe_is_written_back_and_all_else_stays():
    def edited(*edits):
        body = {"text": RECIPE, "edits": [{"path": ["classes", *path], "value": value} for *path, value in edits]}
        return client().post("/dashboard/recipe", json=body).json()

    born, kind = edited()["classes"][0]["properties"]
    assert (born["keys"], born["remark"]) == ({"between": "[2020-01-01, 2021-01-01]"}, "at most 1")
    same = (":Owl", "properties", ":kind", "values", kind["keys"]["values"])
    expected = RECIPE.replace("count: 2", "count: 30") + "    count: 1\n"
    assert edited(same, (":Owl", "count", "30"), (":Vet", "count", "1"))["text"] == expected
    assert "is not YAML" in edited((":Owl", "count", "[1"))["detail"]


@pytest.mark.parametrize("job", ["examples", "counterexamples", "recipe"])
def test_a_job_reads_no_local_file(job, library):
    reply = client().post("/runs", json={"graph": job, "input": {"ontologies": [library]}})
    assert (reply.status_code, "local files may not be read" in reply.text) == (422, True)
