import gzip
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from owlsmith.adapters import http
from owlsmith.adapters.http import HttpClient, HttpError, is_allowed, is_public
from owlsmith.state.settings import Settings


def client(**settings):
    return HttpClient(Settings(**{"offline": False, **settings}))


def in_turn(*answers):
    remaining = list(answers)
    return lambda request: remaining.pop(0)


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def test_get_sends_parameters_and_says_who_asks(site):
    site.pages["/q?a=1&b=x+y"] = (200, {"Content-Encoding": "gzip", "X-Rows": "3"}, gzip.compress(b"answer"))
    response = client().get(f"{site.url}/q?a=1", params={"b": "x y"}, headers={"Accept": "text/csv"})
    assert (response.content, response.headers["x-rows"], response.private) == (b"answer", "3", True)
    assert site.requests[0].headers["accept"] == "text/csv"
    assert site.requests[0].headers["user-agent"].startswith("owlsmith/")


def test_a_post_survives_a_redirect_unless_told_to_see_other(site):
    site.pages |= {"/a": (301, {"Location": "/b"}, ""), "/b": (303, {"Location": "/c"}, ""), "/c": "done"}
    assert client().post(f"{site.url}/a", {"query": "ASK {}"}).url == f"{site.url}/c"
    form = b"query=ASK+%7B%7D"
    assert [(request.command, request.body) for request in site.requests] == [
        ("POST", form),
        ("POST", form),
        ("GET", b""),
    ]


def test_an_error_keeps_the_answer_and_shows_no_secret(site):
    with pytest.raises(HttpError, match="404 Not Found") as raised:
        client().get(site.url.replace("//", "//ann:secret@"), params={"key": "secret"})
    assert raised.value.response and raised.value.response.content == b"no such page"
    assert "secret" not in str(raised.value)


def test_offline_sends_nothing(site):
    with pytest.raises(HttpError, match="offline"):
        client(offline=True).get(site.url)
    assert site.requests == []


def test_an_offline_run_does_not_import_httpx():
    script = """import sys
from owlsmith.adapters.loader import load
from owlsmith.state.settings import Settings
content = "<urn:a> <http://www.w3.org/2002/07/owl#imports> <http://example.org/b> ."
print(len(load([{"content": content}], Settings(offline=True)).missing), "httpx2" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "False"]


def test_the_allow_list_holds_on_redirects(site):
    site.pages["/"] = (302, {"Location": f"http://localhost:{site.server_port}/next"}, "")
    with pytest.raises(HttpError, match="localhost is not among the allowed hosts"):
        client(allowed_hosts=["127.0.0.*"]).get(site.url)
    assert site.paths == ["/"]


def test_credentials_stay_with_their_origin(site, new_site):
    other = new_site()
    site.pages |= {"/a": (307, {"Location": "/b"}, ""), "/b": (307, {"Location": other.url, "Set-Cookie": "id=1"}, "")}
    other.pages["/"] = "ok"
    client().get(f"{site.url}/a", headers={"Authorization": "Bearer x", "X-Key": "y", "Accept": "text/turtle"})
    assert site.requests[1].headers["authorization"] == "Bearer x"
    sent = other.requests[0].headers
    assert [sent[name] for name in ("authorization", "x-key", "cookie", "accept")] == [None, None, None, "text/turtle"]


@pytest.mark.parametrize(("location", "cause"), [("/", "more than 10 times"), ("ftp://127.0.0.1/a", "only http")])
def test_redirects_that_lead_nowhere(site, location, cause):
    site.pages["/"] = (302, {"Location": location}, "")
    with pytest.raises(HttpError, match=cause):
        client().get(site.url)


def test_private_addresses_can_be_closed(site):
    with pytest.raises(HttpError, match="private address"):
        client(allow_private_addresses=False).get(site.url)
    assert site.requests == []


def test_a_name_that_turns_private_after_the_check_is_sent_nothing(site, monkeypatch):
    monkeypatch.setattr(http, "_resolve", lambda host, proxied: [True])
    with pytest.raises(HttpError, match="private address"):
        client().get(site.url, allow_private=False)
    assert site.requests == []


def test_a_public_host_cannot_redirect_to_a_private_one(site, public_once):
    site.pages["/"] = (302, {"Location": "/inside"}, "")
    with pytest.raises(HttpError, match="private address"):
        client().get(site.url)
    assert site.paths == ["/"]


def test_private_addresses_are_known_inside_ipv6_too():
    assert not any(
        map(is_public, ["10.0.0.1", "100.64.0.1", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"])
    )


def test_retries_wait_as_long_as_the_server_asks(site, pauses):
    date = formatdate(time.time() + 40, usegmt=True)
    site.pages["/"] = in_turn(
        (429, {"Retry-After": "7"}, ""), (503, {"Retry-After": date}, ""), None, (502, {}, ""), "ok"
    )
    assert client(http_retries=4).get(site.url).content == b"ok"
    assert pauses[0] == 7 and 7 < pauses[1] <= 40 and len(pauses) == 4


def test_the_reset_headers_of_a_rate_limit_are_waited_for_only_when_it_is_reached(site, pauses):
    soon = str(int(time.time()) + 40)
    site.pages["/"] = in_turn(
        (429, {"RateLimit-Reset": "3"}, ""),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": soon}, ""),
        (502, {"RateLimit-Reset": "30"}, ""),
        (403, {"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": soon}, ""),
    )
    with pytest.raises(HttpError, match="403"):
        client(http_retries=9).get(site.url)
    assert pauses[0] == 3 and 3 < pauses[1] <= 40 and pauses[2:] == [pytest.approx(1, abs=0.25)]


def test_case_and_a_final_dot_do_not_count_in_the_allow_list():
    settings = Settings(allowed_hosts=["*.example.org"])
    hosts = ("WWW.Example.org.", "example.org", "www.example.org.test")
    assert [is_allowed(host, settings) for host in hosts] == [True, False, False]


def test_a_wait_beyond_the_deadline_is_not_begun(site, pauses):
    site.pages["/"] = (429, {"Retry-After": "3600"}, "")
    with pytest.raises(HttpError, match="429"):
        client().get(site.url)
    assert pauses == []


@pytest.mark.parametrize(("repeatable", "sent"), [(False, 1), (True, 3)])
def test_a_post_is_repeated_only_if_that_is_harmless(site, pauses, repeatable, sent):
    site.pages["/"] = (502, {}, "")
    with pytest.raises(HttpError, match="502"):
        client().post(site.url, "INSERT DATA {}", repeatable=repeatable)
    assert len(site.requests) == sent


@pytest.mark.parametrize(
    "page",
    [
        b"x" * 5000,
        (200, {"Content-Length": "5000"}, ""),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(50_000))),
    ],
    ids=["streamed", "announced", "packed"],
)
def test_answers_are_capped(site, page):
    site.pages["/"] = page
    with pytest.raises(HttpError, match="limit of 1000 bytes"):
        client(max_file_size=1000).get(site.url)


def test_a_silent_server_is_given_up_on(site):
    site.pages["/"] = lambda request: site.closing.wait() and None
    with pytest.raises(HttpError, match="did not answer in time"):
        client(http_timeout=0.2).get(site.url)
    assert len(site.requests) <= 1


def test_a_dripping_server_meets_the_deadline(site):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not site.closing.wait(0.02):
            request.wfile.write(b"x")

    site.pages["/"] = drip
    with pytest.raises(HttpError, match="no complete answer"):
        client(http_deadline=0.3).get(site.url)
