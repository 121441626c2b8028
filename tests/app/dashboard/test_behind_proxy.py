"""Signing in and out in Chromium, through nginx with TLS on loopback."""

import shutil
import socket
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from browser_steps import TOKEN, press
from live_server import until
from playwright.sync_api import expect, sync_playwright

# The ways in which people commonly set up nginx: what it is told, and the prefix that the server is under.
SETUPS = {
    "Host as it came": ("proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto https;", "/"),
    "Host without its port": ("proxy_set_header Host $host; proxy_set_header X-Forwarded-For $remote_addr;", "/"),
    "the defaults, under a prefix": ("", "/tools/owlsmith/"),
}
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  log_format short '$request_method $uri $status'; access_log access.log short;
  ssl_certificate certificate.pem; ssl_certificate_key key.pem;
  {servers}
}}"""
SERVER = """server {{
  listen 127.0.0.1:{port} ssl;
  location {prefix} {{ proxy_pass {url}/; {told} }}
  location = /another-site {{ default_type text/html; return 200 'Another site'; }}
}}"""
CERTIFY = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -days 1"


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    nginx = shutil.which("nginx") or pytest.skip("needs nginx")
    folder = tmp_path_factory.mktemp("nginx")
    files = ["-keyout", "key.pem", "-out", "certificate.pem"]
    subprocess.run(["openssl", *CERTIFY.split(), *files], cwd=folder, check=True, capture_output=True)
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in SETUPS}
    servers = (SERVER.format(port=ports[n], told=told, prefix=at, url=server.url) for n, (told, at) in SETUPS.items())
    (folder / "nginx.conf").write_text(CONFIGURATION.format(servers="\n".join(servers)))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            # It writes this file once it listens.
            until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None
            urls = {name: f"https://localhost:{ports[name]}{prefix}" for name, (_, prefix) in SETUPS.items()}
            yield SimpleNamespace(urls=urls, log=folder / "access.log")
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def browsing(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser.new_page(ignore_https_errors=True, reduced_motion="reduce")


@pytest.fixture
def page(browsing):
    browsing.goto("about:blank")
    browsing.context.clear_cookies()
    return browsing


def sign_in(page, token=TOKEN):
    page.get_by_label("token").fill(token)
    press(page, "Sign in")


@pytest.mark.parametrize("setup", SETUPS)
def test_a_browser_signs_in_with_a_secure_cookie_and_signs_out(page, proxy, setup):
    page.goto(f"{proxy.urls[setup]}#/queue")
    sign_in(page, "not-the-token-at-all")
    expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
    sign_in(page)

    expect(page.get_by_role("listitem", name="hoot")).to_be_visible()
    [cookie] = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")

    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in to owlsmith")).to_be_visible()
    assert page.context.cookies() == []
    page.context.add_cookies([cookie])
    assert page.reload().status == 401


def test_a_page_at_another_port_of_the_host_cannot_use_the_cookie_that_they_share(page, proxy):
    other, own, _ = proxy.urls.values()
    page.goto(own)
    sign_in(page)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    cancel = "url => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include'}).then(() => 0, () => 0)"

    page.evaluate(cancel, f"{own}runs/from-its-own-page/cancel")
    page.goto(f"{other}another-site")
    page.evaluate(cancel, f"{own}runs/from-another-page/cancel")

    until(lambda: proxy.log.read_text().count("/cancel") == 2)
    assert [line for line in proxy.log.read_text().splitlines() if "/cancel" in line] == [
        "POST /runs/from-its-own-page/cancel 404",
        "POST /runs/from-another-page/cancel 403",
    ]
