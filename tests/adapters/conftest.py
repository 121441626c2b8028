import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


class Site(ThreadingHTTPServer):
    """A loopback server. A page is its text, (status, headers, body), or a function of the request that gives one."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.requests = {}, []
        self.closing = threading.Event()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        assert isinstance(site, Site)
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        site.requests.append(self)
        page = site.pages.get(self.path, (404, {}, "no such page"))
        with suppress(ConnectionError):  # a client may hang up on what it refuses
            answer = page(self) if callable(page) else page
            if answer is None:
                return
            status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else str(body).encode())

    do_HEAD = do_POST = do_GET

    def log_message(self, format, *args):
        """Keep the test output quiet."""


@pytest.fixture
def new_site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    sites = []

    def start():
        sites.append(site := Site())
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        return site

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def public_once(site, monkeypatch):
    """Loopback counts as a public address until the site has been asked for something."""
    monkeypatch.setattr("owlsmith.adapters.http.is_public", lambda address: not site.requests)


@pytest.fixture(scope="module")
def oxigraph():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", f"127.0.0.1:{port}"]
    ) as server:
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
