"""Certificates and proxies, on a TLS server and proxies that run on loopback."""

import datetime
import ipaddress
import os
import socket
import ssl
import threading

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from scripted_model import ScriptedModel

from owlsmith.adapters import http, network
from owlsmith.adapters.embedding.embedders import open_embedder
from owlsmith.adapters.http import HttpClient, HttpError
from owlsmith.adapters.models import Gateway, ModelUnavailable
from owlsmith.adapters.network import proxy_for
from owlsmith.core.errors import InputError
from owlsmith.state.settings import Settings

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def environment(site, monkeypatch):
    """Sets variables, in place of those on proxies and certificates that the machine has."""
    for name in [name for name in os.environ if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or "SSL_CERT" in name]:
        monkeypatch.delenv(name)
    return lambda **variables: [monkeypatch.setenv(name, str(value)) for name, value in variables.items()]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A file with a company's own certificate for 127.0.0.1, and its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Company")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    path, pem = tmp_path_factory.mktemp("tls") / "company.pem", serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return path


def with_tls(server, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    accept = server.get_request

    def get_request():
        connection, peer = accept()
        return context.wrap_socket(connection, server_side=True), peer

    server.get_request = get_request
    return f"https://127.0.0.1:{server.server_port}"


def ask(model):
    return Gateway(Settings(model=model)).ask("worker", HELLO, max_tokens=9)["text"]


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_company_s_authority_is_trusted_once_it_is_named(site, environment, certificate, variable):
    url, site.pages["/"] = with_tls(site, certificate), "ok"
    with pytest.raises(HttpError, match="trust store, or to REQUESTS_CA_BUNDLE"):
        HttpClient(Settings()).get(url)
    environment(**{variable: certificate})
    assert HttpClient(Settings()).get(url).content == b"ok"


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="elsewhere the system's store is no file")
def test_the_system_s_store_is_trusted(site, environment, certificate, monkeypatch):
    url, site.pages["/"] = with_tls(site, certificate), "ok"
    paths = ssl.get_default_verify_paths()._replace(openssl_cafile=str(certificate))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setattr(network, "_tls_context", network._tls_context.__wrapped__)
    assert HttpClient(Settings()).get(url).content == b"ok"


@pytest.mark.parametrize("model", ["openai:x", "ollama:x"])
def test_models_trust_the_same_authorities(environment, certificate, model):
    with ScriptedModel(lambda request: "Hi") as server:
        server.url = with_tls(server._server, certificate)
        environment(**server.env())
        with pytest.raises(ModelUnavailable, match="REQUESTS_CA_BUNDLE"):
            ask(model)
        environment(REQUESTS_CA_BUNDLE=certificate)
        assert ask(model) == "Hi"


def test_anthropic_and_served_embedders_trust_them_too(site, environment, certificate):
    url, as_json = with_tls(site, certificate), {"Content-Type": "application/json"}
    site.pages["/v1/messages"] = (401, as_json, '{"error": {"message": "reached"}}')
    site.pages["/api/embed"] = (200, as_json, '{"embeddings": [[1, 0]]}')
    environment(ANTHROPIC_API_URL=url, ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="none", ANTHROPIC_AUTH_TOKEN="none")
    environment(OLLAMA_HOST=url)
    with pytest.raises(InputError, match="REQUESTS_CA_BUNDLE"):
        open_embedder(Settings(), "ollama:x").embed(["kiln"])
    environment(REQUESTS_CA_BUNDLE=certificate)
    assert open_embedder(Settings(), "ollama:x").embed(["kiln"]).tolist() == [[1, 0]]
    with pytest.raises(ModelUnavailable, match=r"401 \(reached\)"):
        ask("anthropic:x")


def test_a_missing_bundle_is_named_and_does_not_fail_plain_http(site, environment, tmp_path):
    environment(REQUESTS_CA_BUNDLE=tmp_path / "gone.pem")
    with pytest.raises(HttpError, match=r"REQUESTS_CA_BUNDLE must name PEM certificates, and .*gone.pem"):
        HttpClient(Settings()).get(site.url.replace("http:", "https:"))
    site.pages["/"] = "ok"
    assert HttpClient(Settings()).get(site.url).content == b"ok"


def test_the_embedder_s_download_trusts_the_bundle(site, environment, certificate, owlsmith, tmp_path):
    environment(HF_ENDPOINT=with_tls(site, certificate), HF_HOME=tmp_path, HF_HUB_OFFLINE=0)
    environment(REQUESTS_CA_BUNDLE=certificate, OWLSMITH_RETRIEVAL__EMBEDDER="company/encoder")
    said = owlsmith("doctor").stdout
    assert "/company/encoder/resolve/main/tokenizer.json" in site.paths, said


@pytest.mark.parametrize(
    ("no_proxy", "exempt", "proxied"),
    [
        ("fd00::/8,corp.test", "http://[fd12::1]/", "http://[fe00::1]/"),
        ("10.0.0.0/8", "http://10.2.3.4:11434", "http://11.2.3.4"),
        ("a.test, *.Corp.test", "https://git.corp.test/x", "https://notcorp.test"),
        (".corp.test:443", "https://git.corp.test", "http://git.corp.test"),
        ("[fd12::1]", "http://[fd12::1]:80", "http://[fd12::2]"),
        ("", "http://localhost:11434", "http://corp.test"),
        ("[broken,a:b:c,/", "http://[::1]:11434", "http://corp.test"),
    ],
)
def test_no_proxy_takes_ranges_domains_and_ports(environment, no_proxy, exempt, proxied):
    environment(ALL_PROXY="socks://127.0.0.1:1080", NO_PROXY=no_proxy)
    assert (proxy_for(exempt), proxy_for(proxied)) == (None, "socks5://127.0.0.1:1080")


@pytest.mark.parametrize("scheme", ["socks5", "socks4"])
def test_no_proxy_variable_fails_a_host_that_needs_no_proxy(site, environment, scheme):
    site.pages["/"] = "ok"
    with ScriptedModel(lambda request: "Hi") as server:
        environment(ALL_PROXY=f"{scheme}://127.0.0.1:{site.server_port}", NO_PROXY="fd00::/8,127.0.0.1", **server.env())
        assert (HttpClient(Settings()).get(site.url).content, ask("ollama:x"), ask("openai:x")) == (b"ok", "Hi", "Hi")


@pytest.fixture
def only_the_proxy_resolves(monkeypatch):
    monkeypatch.setattr(http, "_resolve", lambda host, proxied: [])


@pytest.mark.usefixtures("only_the_proxy_resolves")
def test_each_redirect_chooses_its_own_proxy(site, new_site, environment):
    direct = new_site()
    direct.pages["/b"], site.pages["http://ontology.test/a"] = (302, {"Location": "http://ontology.test/a"}, ""), "ok"
    environment(HTTP_PROXY=site.url, no_proxy="fd00::/8")
    assert HttpClient(Settings()).get(f"{direct.url}/b").content == b"ok"
    assert (site.paths, direct.paths) == (["http://ontology.test/a"], ["/b"])


@pytest.mark.usefixtures("only_the_proxy_resolves")
def test_a_socks_proxy_is_used(environment):
    asked = []

    def serve(listener):
        with listener.accept()[0] as client:
            for answer in (b"\5\0", b"\5\0\0\1\0\0\0\0\0\0", b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"):
                asked.append(client.recv(4096))
                client.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        environment(ALL_PROXY=f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert HttpClient(Settings()).get("http://ontology.test/a").content == b"ok"
    assert b"ontology.test" in asked[1]


@pytest.mark.usefixtures("only_the_proxy_resolves")
def test_a_proxy_that_is_down_or_unusable_is_named_without_its_password(environment):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        environment(HTTP_PROXY=f"http://ann:s3cret@{place}", OPENAI_BASE_URL="http://model.test/v1", OPENAI_API_KEY="x")
        for attempt in (lambda: HttpClient(Settings()).get("http://ontology.test"), lambda: ask("openai:x")):
            with pytest.raises(InputError, match=f"through the proxy {place}: check"):
                attempt()
        environment(HTTP_PROXY=f"socks4://ann:s3cret@{place}")
        with pytest.raises(HttpError, match="HTTP_PROXY must start with"):
            HttpClient(Settings()).get("http://ontology.test")
