"""The one HTTP client. Every request, and every redirect, passes the operator's policy here."""

import ipaddress
import socket
import threading
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib.metadata import version
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from ..core.errors import InputError
from ..core.rdf.content import too_large, unpacked
from ..core.text.decoding import excerpt
from ..state.settings import Settings
from .network import client_options, connection_advice
from .retries import Retries, retry_after

if TYPE_CHECKING:
    import httpx2

MAX_REDIRECTS = 10
_CONNECT_TIMEOUT = 5.0
# Any other header may be a key, so only these follow a redirect to another origin.
_HARMLESS_HEADERS = ("accept", "accept-encoding", "accept-language", "content-type", "user-agent")
_TRANSIENT_FAULTS = (500, 502, 504)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Response:
    url: str  # after redirects, without credentials
    status: int
    headers: Mapping[str, str]  # names in lower case
    content: bytes
    private: bool  # whether it came from a private address

    @property
    def excerpt(self) -> str:
        """The start of the content, for an error message to quote from."""
        return excerpt(self.content, 65_536)


class HttpError(InputError):
    """A request was refused or failed. ``response`` is the server's answer, if it gave one."""

    def __init__(self, cause: str, url: str, response: Response | None = None) -> None:
        super().__init__(cause, without_credentials(url))
        self.response = response


@dataclass(frozen=True)
class _Request:
    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes | None
    repeatable: bool
    allow_private: bool


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def without_credentials(url: str) -> str:
    scheme, slashes, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return f"{scheme}{slashes}{authority.rpartition('@')[2]}{slash}{path}"


def without_secrets(text: str, secrets: Iterable[str], shortest: int = 1) -> str:
    """The text with *** for each secret of at least `shortest` characters. A server may repeat what it was sent."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, "***")
    return text


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast


def is_throttled(response: Response) -> bool:
    """Whether a reply says that a rate limit is reached. GitHub also says it with 403."""
    told_to_wait = "retry-after" in response.headers or response.headers.get("x-ratelimit-remaining") == "0"
    return response.status == 429 or (response.status == 403 and told_to_wait)


def is_allowed(host: str, settings: Settings) -> bool:
    """Whether a host is on the allow-list, which also binds clients of other protocols."""
    return any(fnmatchcase(host.lower().rstrip("."), pattern) for pattern in settings.allowed_hosts)


def check_host(host: str, settings: Settings, source: str | None = None) -> None:
    if not is_allowed(host, settings):
        raise InputError(f"{host} is not among the allowed hosts.", source)


class HttpClient:
    """Safe to share between threads. Anything but a 2xx answer raises HttpError.

    ``allow_private`` overrides the setting for one request: False for an address that an
    untrusted document chose, True for one that the operator configured.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def get(
        self,
        url: str,
        *,
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        allow_private: bool | None = None,
    ) -> Response:
        full = f"{url.partition('#')[0]}{'&' if '?' in url else '?'}{urlencode(params)}" if params else url
        try:
            return self._run(
                _Request("GET", full, self._headers(headers), None, True, self._may_be_private(allow_private))
            )
        except HttpError as error:  # parameters can be long, or hold a key
            raise HttpError(error.cause, url, error.response) from error.__cause__

    def post(
        self,
        url: str,
        body: bytes | str | Mapping[str, str],
        *,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = False,
        allow_private: bool | None = None,
    ) -> Response:
        """A mapping is sent as a form. ``repeatable`` says that sending it twice does no harm, as with a query."""
        sent = self._headers(headers)
        if isinstance(body, Mapping):
            body = urlencode(body)
            sent.setdefault("content-type", "application/x-www-form-urlencoded")
        content = body.encode() if isinstance(body, str) else body
        return self._run(_Request("POST", url, sent, content, repeatable, self._may_be_private(allow_private)))

    def _may_be_private(self, override: bool | None) -> bool:
        return self._settings.allow_private_addresses if override is None else override

    def _headers(self, given: Mapping[str, str] | None) -> dict[str, str]:
        own = {"user-agent": _user_agent(self._settings.contact), "accept-encoding": "gzip"}
        return own | {name.lower(): value for name, value in (given or {}).items()}

    def _run(self, request: _Request) -> Response:
        if self._settings.offline:
            raise HttpError("not fetched, because the run is offline.", request.url)
        allowed, clients = self._settings.http_deadline, ExitStack()
        exchange = _Exchange(clients, self._settings, time.monotonic() + allowed)
        outcome: Future[Response] = Future()

        def work() -> None:
            try:
                outcome.set_result(exchange.follow(request))
            except Exception as error:  # raised again in the caller's thread
                outcome.set_exception(error)

        # httpx times each read, but neither a name look-up nor a server that drips its headers.
        with clients:
            threading.Thread(target=work, daemon=True).start()
            if not wait([outcome], allowed).done:
                raise HttpError(f"no complete answer within {allowed:g} s.", request.url)
        return outcome.result()


class _Exchange:
    """One request with its retries and redirects. Closing `clients` ends it."""

    def __init__(self, clients: ExitStack, settings: Settings, deadline: float) -> None:
        self._clients, self._settings, self._deadline = clients, settings, deadline

    def follow(self, request: _Request) -> Response:
        import httpx2

        asked = request.url
        try:
            for _ in range(MAX_REDIRECTS + 1):
                response = self._with_retries(request)
                if 200 <= response.status < 300:
                    return response
                if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                    status = f"{response.status} {httpx2.codes.get_reason_phrase(response.status)}".strip()
                    raise HttpError(f"the server answered {status}.", asked, response)
                request = _redirected(request, response)
        except httpx2.LocalProtocolError as error:  # whose message would show the header, and so a key
            raise HttpError("a header of the request holds characters that HTTP forbids.", asked) from error
        except httpx2.TimeoutException as error:
            raise HttpError("the server did not answer in time.", asked) from error
        except (httpx2.TransportError, OSError) as error:
            way_out = connection_advice(str(error), request.url) or ""
            raise HttpError(f"the connection failed ({error}). {way_out}".strip(), asked) from error
        except InputError as error:
            raise HttpError(error.cause, asked, getattr(error, "response", None)) from error
        except (httpx2.InvalidURL, ValueError) as error:
            raise HttpError(f"is not a usable address ({error}).", asked) from error
        raise HttpError(f"redirects more than {MAX_REDIRECTS} times.", asked)

    def _with_retries(self, request: _Request) -> Response:
        """Send a request, again after transient faults. A host that is unreachable or silent is tried once."""
        import httpx2

        retries, tries = Retries(self._settings.http_retries, self._deadline), count(1)
        while True:
            try:
                response = self._send(request)
            except (httpx2.ReadError, httpx2.RemoteProtocolError):
                if not (request.repeatable and retries.wait(next(tries))):
                    raise
            else:
                throttled = is_throttled(response)
                # With these the server says that it did nothing, so that any request may be sent again.
                untouched = response.status == 503 or throttled
                transient = untouched or (request.repeatable and response.status in _TRANSIENT_FAULTS)
                if not (transient and retries.wait(next(tries), retry_after(response.headers, throttled))):
                    return response

    def _send(self, request: _Request) -> Response:
        import httpx2

        if not is_url(request.url):
            raise HttpError("only http and https addresses can be fetched.", request.url)
        url = httpx2.URL(request.url)
        host = url.raw_host.decode()
        check_host(host, self._settings)
        options = client_options(request.url)
        public = _resolve(host, proxied=bool(options["proxy"]))
        refusal = HttpError(f"{host} is a private address, which this request may not reach.", request.url)
        if not request.allow_private and not all(public):
            raise refusal
        direct = False

        def check_peer(event: str, info: dict[str, Any]) -> None:
            # The name may resolve differently the second time. A proxy's own address says nothing.
            nonlocal direct
            if event == "connection.connect_tcp.started":
                direct = info["host"] == host
            elif event == "connection.connect_tcp.complete" and direct:
                public[:] = [is_public(info["return_value"].get_extra_info("server_addr")[0])]
                if not request.allow_private and not all(public):
                    info["return_value"].close()
                    raise refusal

        # A client for each address, which may need another proxy, and must not get the cookies of the last.
        silence = self._settings.http_timeout
        timeout = httpx2.Timeout(silence, connect=min(silence, _CONNECT_TIMEOUT))
        with self._clients.enter_context(httpx2.Client(timeout=timeout, **options)).stream(
            request.method, url, headers=request.headers, content=request.body, extensions={"trace": check_peer}
        ) as answer:
            content = b"" if answer.has_redirect_location else self._read(answer, request.url)
        address = without_credentials(str(url.copy_with(fragment=None)))
        return Response(address, answer.status_code, dict(answer.headers), content, private=not all(public))

    def _read(self, answer: "httpx2.Response", url: str) -> bytes:
        limit, content = self._settings.max_file_size, bytearray()
        if int(answer.headers.get("content-length", 0)) > limit:
            raise too_large(url, limit)
        # Raw, because httpx would unpack each chunk without a limit.
        for chunk in answer.iter_raw():
            content += chunk
            if len(content) > limit:
                raise too_large(url, limit)
            if time.monotonic() > self._deadline:
                raise HttpError(f"no complete answer within {self._settings.http_deadline:g} s.", url)
        zipped = "gzip" in answer.headers.get("content-encoding", "").lower()
        return unpacked(bytes(content), url, limit) if zipped else bytes(content)


def _resolve(host: str, proxied: bool) -> list[bool]:
    """Whether each address of a host is public."""
    try:
        return [is_public(str(entry[4][0])) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except socket.gaierror as error:
        if proxied:  # behind a proxy, outside names often resolve only there
            return []
        raise InputError(f"the host {host} was not found.") from error


def _redirected(request: _Request, response: Response) -> _Request:
    import httpx2

    target = str(httpx2.URL(request.url).join(response.headers["location"]))
    headers = request.headers
    if urlsplit(without_credentials(target))[:2] != urlsplit(response.url)[:2]:
        headers = {name: value for name, value in headers.items() if name in _HARMLESS_HEADERS}
    # A public host must not steer us into the private network.
    request = replace(request, url=target, headers=headers, allow_private=request.allow_private and response.private)
    # Browsers also turn a POST into a GET on 301 and 302, which would drop a query without a word.
    return replace(request, method="GET", body=None, repeatable=True) if response.status == 303 else request


@cache
def _user_agent(contact: str | None) -> str:
    """In the form that Wikimedia's User-Agent policy gives."""
    about = contact or "ontology and knowledge graph toolkit"
    return f"owlsmith/{version('owlsmith')} ({about}) httpx2/{version('httpx2')}"
