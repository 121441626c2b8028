"""The operator's policy holds inside the graphs, with no server in front of them. The models are scripted."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cast import cast
from pairs import Pair, answering
from scripted_model import ScriptedModel

from owlsmith import graphs
from owlsmith.adapters.store_file import open_store
from owlsmith.core.errors import InputError
from owlsmith.state.ask import AskInput
from owlsmith.state.generate import GenerateInput
from owlsmith.state.integrate import IntegrateInput
from owlsmith.state.policy import check_choices, served
from owlsmith.state.settings import Settings

SECRET = "Confidential"
CLASS = "http://www.w3.org/2002/07/owl#Class"
OWL = {"name": "owl.nt", "content": f"<urn:x:Owl> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{CLASS}> ."}
REQUESTS = {
    "generate": {"ontologies": [OWL]},
    "integrate": {"source": OWL, "target": OWL},
    "ask": {"ontologies": [OWL], "question": "List the classes"},
}
FILE_FIELDS = [
    (graph, name, field.get("type") == "array")
    for graph, schema in zip(REQUESTS, (GenerateInput, IntegrateInput, AskInput), strict=True)
    for name, field in schema.model_json_schema()["properties"].items()
    if "InlineFile" in str(field)
]


def run(graph, request=None, context=None, **settings):
    built = getattr(graphs, f"build_{graph}")(served(Settings(**settings)))
    return built.invoke(REQUESTS[graph] | (request or {}), context=context)


@pytest.fixture
def secret(tmp_path, inline, monkeypatch):
    """A file in the working directory, which a catalog beside it names."""
    (path := tmp_path / "secret.ttl").write_text(inline(f":{SECRET} a owl:Class .")["content"])
    (tmp_path / "context.jsonld").write_text(json.dumps({"@context": {"it": f"urn:x:{SECRET}"}}))
    (tmp_path / "word.txt").write_text(SECRET)
    entry = '<uri name="urn:x:listed" uri="secret.ttl"/>'
    catalog = f'<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{entry}</catalog>'
    (tmp_path / "catalog-v001.xml").write_text(catalog)
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture
def private(monkeypatch):
    """A loopback site that must get no request."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_POST = do_GET

    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()
    assert not asked


@pytest.mark.parametrize(("graph", "field", "several"), FILE_FIELDS)
def test_no_file_field_reaches_a_local_file_or_a_private_address(graph, field, several, secret, private):
    opened = {"allow_local_files": True, "allow_private_addresses": True, "model": "ollama:m"}

    for file, said in ((str(secret), "local files"), (secret.as_uri(), "local files"), (private, "private")):
        with pytest.raises(InputError, match=said):
            run(graph, {field: [file] if several else file}, **opened)


def test_a_store_file_cannot_be_asked(tmp_path):
    with open_store(path := tmp_path / "facts.db", create=True):
        pass

    with pytest.raises(InputError, match="local files"):
        run("ask", {"ontologies": [str(path)]})


@pytest.mark.parametrize("graph", REQUESTS)
def test_imports_reach_neither_files_nor_private_addresses(graph, secret, private, inline):
    imports = f"<{secret.as_uri()}>, <secret.ttl>, <urn:x:listed>, <{private}/o>"
    upload = inline(f":o a owl:Ontology ; owl:imports {imports} . :Owl a owl:Class .", str(secret.with_name("up.ttl")))

    output = json.dumps(run(graph, {"source": upload} if graph == "integrate" else {"ontologies": [upload]}))

    assert "urn:x:listed" in output
    assert SECRET not in output


def test_a_mirror_serves_an_upload_without_saying_where_it_is(secret, inline):
    upload = inline(":o a owl:Ontology ; owl:imports <http://mirrored.example/secret>, <http://mirrored.example/no> .")
    mirrors = {"http://mirrored.example/": str(secret.parent)}

    output = json.dumps(run("generate", {"ontologies": [upload]}, mirrors=mirrors, offline=True))

    assert (SECRET in output, "not in the mirror" in output, str(secret.parent) in output) == (True, True, False)


def test_contexts_and_entities_reach_neither(secret, private):
    def xml(address):
        rdf = 'xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
        entity = f'<!DOCTYPE RDF [<!ENTITY e SYSTEM "{address}">]>'
        return f"{entity}<RDF {rdf}><Description><value>&e;</value></Description></RDF>"

    contexts = (secret.with_name("context.jsonld").as_uri(), "context.jsonld", private)
    uploads = [
        {"name": "a.jsonld", "content": json.dumps({"@context": c, "@id": "urn:x:a", "it": 1})} for c in contexts
    ]
    uploads += [{"name": "a.rdf", "content": xml(at)} for at in (secret.with_name("word.txt").as_uri(), private)]

    for upload in uploads:
        with pytest.raises(InputError, match=r"context|ntit") as raised:
            run("generate", {"shapes": [upload]})
        assert SECRET not in str(raised.value)


def test_a_sparql_constraint_calls_no_service(private, inline):
    query = f"SELECT $this WHERE {{ SERVICE <{private}> {{ ?s ?p ?o }} }}"
    shapes = inline(f':S a sh:NodeShape ; sh:targetClass :Owl ; sh:sparql [ sh:select "{query}" ] .')

    assert "SERVICE" in json.dumps(run("generate", {"shapes": [shapes]})["report"])


def test_bulk_orders_are_capped_unless_the_operator_says_otherwise():
    with pytest.raises(InputError, match="10,000,000"):
        run("generate", {"triples": 10_000_001})
    assert served(Settings(bulk={"max_triples": 10**8})).bulk.max_triples == 10**8


@pytest.mark.parametrize(
    ("graph", "context"),
    [
        ("generate", {"model": "claude-code:any"}),
        ("generate", {"models": {"reviewer": "copilot:any"}}),
        ("generate", {"model": {"model": "ollama:m", "base_url": "x"}}),
        ("integrate", {"local": "openai:any"}),
        ("integrate", {"api": "ollama:m2"}),
        ("integrate", {"embeddings": "someone/model"}),
        ("integrate", {"embeddings": "openai:any"}),
        ("ask", {"model": "claude-code:any"}),
    ],
)
def test_a_run_cannot_choose_what_the_operator_did_not_list(graph, context, monkeypatch):
    for reached in ("models.gateway.backend_for", "embedding.embedders._open"):
        monkeypatch.setattr(f"owlsmith.adapters.{reached}", lambda *_: pytest.fail("it was set up"))

    with pytest.raises(InputError, match="is not offered here"):
        run(graph, context=context, model="ollama:m")


def test_the_operators_own_models_and_patterns_may_be_chosen_but_no_folder(tmp_path):
    settings = served(Settings(models={"worker": "openai:own"}, allowed_models="ollama:*, */*"))

    check_choices({"model": "openai:own", "api": "ollama:qwen3:8b", "embeddings": "someone/model"}, settings)
    check_choices({"model": "openai:any", "embeddings": str(tmp_path)}, Settings())
    for folder in (tmp_path, tmp_path / "missing", "~/x", "a/../b"):
        with pytest.raises(InputError, match="cannot be a folder"):
            check_choices({"embeddings": str(folder)}, settings)


@pytest.mark.parametrize(
    ("settings", "said"), [({"offline": True}, "offline"), ({"allowed_hosts": "a.example"}, "allow")]
)
def test_a_context_neither_goes_online_nor_widens_the_allow_list(private, settings, said):
    graph = graphs.build_generate(Settings(**settings))

    with pytest.raises(InputError, match=said):
        graph.invoke({"ontologies": [private]}, context={"offline": False, "allowed_hosts": ["*"]})


@pytest.mark.parametrize("cap", [{"max_calls": 2}, {"max_tokens": 0}, {"max_dollars": 0}])
@pytest.mark.parametrize("graph", REQUESTS)
def test_no_request_spends_more_than_the_operators_cap(graph, cap, monkeypatch, inline):
    pair, wish = Pair(12), {"max_calls": 99, "max_tokens": 10**6, "max_dollars": 99}
    script, request, context = {
        "generate": (cast(), {"prompt": "Owls"}, {}),
        "integrate": (answering(pair.truth), pair.request, {"local": "ollama:m", "api": "ollama:m"}),
        "ask": (lambda _: "Hmm.", {"question": "Why is an owl wise?", "samples": 3}, {}),
    }[graph]

    with ScriptedModel(script) as model:
        monkeypatch.setenv("OLLAMA_HOST", model.url)
        run(graph, request | wish, context, model="ollama:m", prices={"ollama:m": (1, 1)}, **cap)

    assert len(model.requests) == cap.get("max_calls", 0)
