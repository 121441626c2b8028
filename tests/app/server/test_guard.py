"""Who may call the server, and with what. Every address here is loopback, or only ever a header."""

import json

import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from live_server import BEARER, TOKEN, Client

from owlsmith.app.server.api import create_app
from owlsmith.app.server.guard import DEEPEST
from owlsmith.app.server.listening import in_background, serve, token_of
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

RUN = json.dumps({"graph": "generate", "input": {"ontologies": [{"name": "a.ttl", "content": ""}]}})
JSON = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def tokenless(tmp_path_factory):
    limits = {"max_body_size": 10_000, "max_batch": 2}
    with in_background(Settings(home=tmp_path_factory.mktemp("home"), serve=limits)) as url, Client(url, {}) as client:
        yield client
        assert client.get("/runs").json() == []


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With a token. It runs nothing, so it needs no process of its own."""
    home = tmp_path_factory.mktemp("home")
    (home / "token").write_text(TOKEN)
    with in_background(Settings(home=home, serve={"token_file": home / "token"})) as url, Client(url) as client:
        yield client


@pytest.mark.parametrize(
    ("host", "more"), [("0.0.0.0", {}), ("::", {}), ("", {}), ("127.0.0.1", {"hosts": ["owls.example"]})]
)
def test_a_server_that_others_could_reach_does_not_start_without_a_token(host, more, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))

    with pytest.raises(InputError, match="needs a token"):
        serve(Settings(serve=more), host, 0)


def test_a_token_comes_from_a_file_and_cannot_be_short_or_empty(tmp_path):
    path = tmp_path / "token"
    chosen = Settings(serve={"token_file": path})

    path.write_text(f"\ufeff{TOKEN}\r\n")
    assert token_of(chosen) == TOKEN
    for text in ("", "secret"):
        path.write_text(text)
        with pytest.raises(InputError, match="at least 16"):
            create_app(chosen, token_of(chosen))


def test_a_port_in_use_is_explained(tokenless):
    with pytest.raises(InputError, match="already in use"):
        serve(Settings(), "127.0.0.1", tokenless.base_url.port)


def test_the_application_alone_refuses_other_machines_without_a_token():
    app = create_app(Settings(), adopt=False)

    assert TestClient(app, "http://localhost", client=("192.0.2.1", 1)).get("/runs").status_code == 403
    assert TestClient(app, "http://localhost", client=("::ffff:127.0.0.1", 1)).get("/runs").status_code == 200


def test_every_route_but_health_needs_the_token(server):
    paths = {*server.get("/openapi.json").json()["paths"], "/", "/openapi.json", "/session"} - {"/health"}

    for given_token in ("", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é".encode()):
        with Client(server.url, {"authorization": given_token}) as stranger:
            assert {stranger.request(verb, path).status_code for path in paths for verb in ("GET", "POST")} == {401}
            assert stranger.get("/runs", params={"token": TOKEN}).status_code == 401
            assert stranger.get("/health").status_code == 200
    assert "not this server's token" in server.get("/runs", headers={"authorization": "Bearer x"}).text


def test_a_browser_trades_the_token_for_a_cookie_that_no_other_site_can_use(server):
    with Client(server.url, {}) as browser:
        page = browser.get("/", headers={"accept": "text/html"})
        cookie = browser.post("/session", headers=BEARER).headers["set-cookie"]

        assert (page.status_code, 'type="password"' in page.text) == (401, True)
        assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, TOKEN in cookie) == (True, True, False)
        assert browser.get("/runs").status_code == 200
        assert browser.post("/runs/x/cancel", headers={"origin": "http://127.0.0.1:1"}).status_code == 403


def test_signing_out_ends_that_browsers_session_and_no_other(server, tokenless):
    with Client(server.url, {}) as leaving, Client(server.url, {}) as staying:
        for browser in (leaving, staying):
            browser.post("/session", headers=BEARER)
        copied = {"cookie": "; ".join(map("=".join, leaving.cookies.items()))}
        assert leaving.get("/session").json() == {"signed_in": True}
        assert leaving.post("/session").status_code == 401

        assert leaving.delete("/session").status_code == 204
        assert not leaving.cookies
        assert [leaving.get("/runs", headers=copied).status_code, staying.get("/runs").status_code] == [401, 200]
    assert tokenless.get("/session").json() == {"signed_in": False}


@pytest.mark.parametrize("question", ["   ", "\u200b\n", "why " * 600])
def test_what_is_no_question_starts_no_run(tokenless, question):
    assert tokenless.post("/runs", json={"graph": "ask", "input": {"question": question}}).status_code == 422


@pytest.mark.parametrize(
    "host", ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example:80", "evil@localhost", "[", "192.0.2.1"]
)
def test_a_rebound_host_name_is_refused(tokenless, host):
    assert tokenless.get("/runs", headers={"host": host}).status_code == 403


def test_loopback_names_and_the_operators_are_accepted(tokenless):
    named = TestClient(create_app(Settings(serve={"hosts": ["Owls.example"]}), TOKEN), headers=BEARER)
    hosts = ("owls.example:443", "192.0.2.1", "other.example")

    assert {tokenless.get("/runs", headers={"host": host}).status_code for host in ("LOCALHOST:1", "[::1]:1")} == {200}
    assert tokenless.get("/runs", headers={"origin": tokenless.url}).status_code == 200
    assert [named.get("/runs", headers={"host": host}).status_code for host in hosts] == [200, 200, 403]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (JSON | {"origin": "https://evil.example"}, 403),
        (JSON | {"origin": "null"}, 403),
        (JSON | {"origin": "https://proxy.example", "sec-fetch-site": "same-origin"}, 403),
        (JSON | {"origin": "http://127.0.0.1:1"}, 403),
        (JSON | {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
        ({"content-type": "multipart/form-data; boundary=application/json"}, 415),
        ({}, 415),
    ],
)
def test_another_sites_page_cannot_start_a_run(tokenless, headers, status):
    response = tokenless.post("/runs", content=RUN, headers=headers)

    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert response.headers["x-frame-options"] == "DENY"


def test_a_body_or_a_batch_past_its_limit_is_refused(tokenless):
    declared = tokenless.post("/runs", content=RUN + " " * 10_000, headers=JSON)
    chunked = tokenless.post("/runs", content=iter([RUN.encode(), *[b" " * 1000] * 10]), headers=JSON)
    batch = tokenless.post("/generate/batch", json={"inputs": [{}] * 3})

    assert chunked.request.headers["transfer-encoding"] == "chunked"
    assert {response.status_code for response in (declared, chunked, batch)} == {413}


@pytest.mark.parametrize(
    "value",
    ["[" * 4000 + "]" * 4000, "[" * DEEPEST + "0" + "]" * DEEPEST, "NaN", "1e999", str(2**64), '"\\ud800"', "{"],
)
def test_json_that_could_not_be_kept_is_refused(tokenless, value):
    assert tokenless.post("/runs/x/resume", content=f'{{"answer": {value}}}', headers=JSON).status_code == 400


KEYS = st.sampled_from(["configurable", "thread_id", "resume", "source", "local", "embeddings", "name"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["/integrate/invoke", "/integrate/batch", "/integrate/stream"]), VALUES, VALUES)
def test_no_body_breaks_the_server(tokenless, path, input, config):
    response = tokenless.post(path, json={"input": input, "inputs": [input], "config": config})

    assert response.status_code in (409, 422)
