import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from fake_embeddings import FakeEmbeddings
from huggingface_hub import constants
from langchain_core.embeddings import Embeddings

from owlsmith.adapters.cache.embeddings import embedding_cache
from owlsmith.adapters.embedding.embedders import EmbedderError, open_embedder
from owlsmith.adapters.embedding.onnx_encoder import hub_folder
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

MINILM = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def server():
    """Embeds as Ollama and OpenAI do, and has no file of any Hub repository."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
            rows = FakeEmbeddings().embed_documents(texts)
            data = [{"index": index, "embedding": row} for index, row in enumerate(rows)]
            self.reply(200, {"embeddings": rows} if self.path == "/api/embed" else {"data": data})

        def do_GET(self):
            self.reply(404, {})

        do_HEAD = do_GET

        def reply(self, status, body):
            running.paths.append(self.path)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.paths, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_only_new_texts_are_computed():
    first = open_embedder(Settings(), FakeEmbeddings())
    vectors = first.embed(["red car", "doctor", "red car"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1])
    second = open_embedder(Settings(), model := FakeEmbeddings())
    assert (second.embed(["boat", "doctor", "red car"])[1:] == vectors[1:]).all()
    assert (first.embedded, second.embedded, model.texts) == (2, 1, ["boat"])


def test_two_models_never_share_vectors_even_without_names():
    class Nameless(Embeddings):
        def __init__(self, inner):
            self.inner = inner

        def embed_documents(self, texts):
            return self.inner.embed_documents(texts)

        def embed_query(self, text):
            return self.inner.embed_query(text)

    for wrap in (Nameless, lambda model: model):
        a, b, again = (open_embedder(Settings(), wrap(FakeEmbeddings(name))) for name in "aba")
        assert a.embed(["car"])[0] @ b.embed(["car"])[0] < 0.5
        again.embed(["car"])
        assert again.embedded == 0


def test_two_processes_fill_one_cache():
    script = """
import sys, pathlib, numpy
from owlsmith.adapters.cache.embeddings import embedding_cache
cache = embedding_cache(pathlib.Path(sys.argv[1]), "shared")
for n in range(40):
    cache.put_many({f"{sys.argv[2]}{n}": numpy.full(4, n), f"both{n}": numpy.full(4, n)})
    assert cache.get_many([f"both{n}"])[f"both{n}"][0] == n
"""
    home = Settings().home
    writers = [subprocess.Popen([sys.executable, "-c", script, home, name]) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(embedding_cache(home, "shared").get_many([f"{name}{n}" for name in "ab" for n in range(40)])) == 80


def test_a_damaged_cache_is_named_and_done_without(caplog):
    expected = open_embedder(Settings(), FakeEmbeddings()).embed(["car"])
    [path] = Settings().home.rglob("*.sqlite")
    path.write_bytes(b"not a database" * 100)
    assert (open_embedder(Settings(), FakeEmbeddings()).embed(["car"]) == expected).all()
    assert caplog.text.count(str(path)) == 1


@pytest.mark.parametrize(("choice", "path"), [("ollama:tiny", "/api/embed"), ("openai:tiny", "/v1/embeddings")])
def test_a_served_model_is_asked_again_after_the_wait_that_it_names(site, monkeypatch, choice, path):
    monkeypatch.setenv("OLLAMA_HOST", site.url)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site.url}/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr("time.sleep", (pauses := []).append)
    body = json.dumps({"embeddings": [[3, 4]], "data": [{"index": 0, "embedding": [3, 4]}]})
    answer = (200, {"content-type": "application/json"}, body)
    site.pages[path] = lambda _: answer if site.requests[1:] else (429, {"retry-after": "7"}, "{}")
    assert open_embedder(Settings(), choice).embed(["car"])[0] == pytest.approx([0.6, 0.8])
    assert pauses == [7]


def test_a_failure_shows_no_key_and_bad_vectors_are_not_kept():
    embedder = open_embedder(Settings(), model := FakeEmbeddings())
    model.broken = True
    with pytest.raises(EmbedderError, match=r"failed \(ConnectionError\)\.$"):
        embedder.embed(["car"])
    model.broken, model._word = False, lambda word: np.full(2, np.nan)
    with pytest.raises(EmbedderError, match="one vector of numbers"):
        embedder.embed(["car"])
    assert embedder.embedded == 0


@pytest.mark.parametrize(("choice", "path"), [("ollama:tiny:1b", "/api/embed"), ("openai:tiny", "/v1/embeddings")])
def test_a_served_model_is_asked_at_its_usual_address(server, monkeypatch, choice, path):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    car, automobile = open_embedder(Settings(), choice).embed(["car", "automobile"])
    assert (car @ automobile, server.paths) == (pytest.approx(1), [path])


@pytest.mark.parametrize(
    ("policy", "reason"), [({"offline": True}, "offline"), ({"allowed_hosts": ("example.org",)}, "allowed_hosts")]
)
def test_the_network_policy_stops_a_download(server, monkeypatch, tmp_path, policy, reason):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    notes = []
    assert open_embedder(Settings(**policy), MINILM, notes) is None
    assert reason in notes[0]
    assert server.paths == []


def test_a_download_is_announced_and_its_failure_is_a_note(server, tmp_path):
    script = f"""
from owlsmith.adapters.embedding.embedders import open_embedder, Settings
notes = []
print(open_embedder(Settings(), {MINILM!r}, notes), notes)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert f"Downloading the embedder {MINILM} from 127.0.0.1" in done.stderr
    assert done.stdout.startswith(f"None ['the embedder {MINILM} could not be downloaded")


@pytest.mark.parametrize("choice", ["/no/such/folder", "cohere:embed", str(Path(__file__).parent), 7])
def test_what_cannot_be_an_embedder_is_bad_input(choice):
    with pytest.raises(InputError, match="embedder"):
        open_embedder(Settings(offline=True), choice)


def test_minilm_knows_synonyms_and_then_works_offline_and_from_a_folder(tmp_path):
    notes = []
    if (embedder := open_embedder(Settings(), MINILM, notes)) is None:
        pytest.skip(notes[0])
    doctor, physician, banana, *_ = embedder.embed(["doctor", "physician", "banana", "", "long " * 2000, "\ud800"])
    assert doctor @ physician > 0.7 > 0.4 > doctor @ banana
    offline = Settings(offline=True, home=tmp_path)
    from_folder = open_embedder(offline, str(hub_folder(MINILM, offline)))
    assert from_folder.embed(["doctor"])[0] == pytest.approx(doctor, abs=1e-5)
