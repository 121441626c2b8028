"""Middleware that checks each request's host, origin, token and body before a route sees it."""

import hashlib
import hmac
import os
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from pydantic_core import from_json
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...state.sections.serve import ServeSettings
from .peers import peer_user
from .refusal import Refusal
from .sessions import Sessions
from .sign_in import sign_in_page

DEEPEST = 32
WIDEST = 1_000_000
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


def is_loopback(host: str) -> bool:
    return host.lower() == "localhost" or bool((address := _address(host)) and address.is_loopback)


def _address(host: str) -> Any:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


class Guard:
    def __init__(self, app: ASGIApp, limits: ServeSettings, token: str | None) -> None:
        self._app, self._limits, self._token = app, limits, token
        self._sessions = Sessions()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request, app = Request(scope, receive), self._app
        try:
            self._check_address(request)
            self._check_token(request)
            receive = replaying(await self._body(request), receive)
            if scope["path"] == "/session":
                app = self._session(request)
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            browsing = request.method == "GET" and "text/html" in request.headers.get("accept", "")
            app = sign_in_page(scope["path"]) if refusal.status == 401 and browsing else refused(refusal)
        return await app(scope, receive, send_with_headers)

    def _check_address(self, request: Request) -> None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = _host_name(host)
        # Only a name can be pointed at us by a stranger's DNS.
        if not (is_loopback(name) or name in map(str.lower, self._limits.hosts) or (self._token and _address(name))):
            raise Refusal(403, "this server does not answer to that host name. The operator lists them in serve.hosts.")
        # A proxy may drop the port from Host, or put ours in its place. Only a browser can set Sec-Fetch-Site.
        is_vouched_for = self._token is not None and request.headers.get("sec-fetch-site") == "same-origin"
        if origin is not None and not is_vouched_for and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, "pages of another origin may not use this server.")
        elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if elsewhere and (request.method, request.headers.get("sec-fetch-mode")) != ("GET", "navigate"):
            raise Refusal(403, "pages of another origin may not use this server.")

    def _check_token(self, request: Request) -> None:
        if self._token is None:
            peer = request.client and _address(request.client.host)
            if peer and not peer.is_loopback:
                raise Refusal(403, "a server without a token answers only its own machine.")
            if peer and request.scope["path"] != "/health" and _is_another_user(request):
                raise Refusal(403, "a server without a token answers only the user who started it. Give it a token.")
            return
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and _same(given.strip(), self._token)
        # Only the token begins a session, or a copied cookie could outlive its signing out.
        has_session = self._sessions.has(request) and (request.method, request.scope["path"]) != ("POST", "/session")
        if not (has_token or has_session or request.scope["path"] == "/health"):
            if scheme.lower() == "bearer":
                raise Refusal(401, "that is not this server's token.")
            raise Refusal(401, "this server needs its token, as the header Authorization: Bearer TOKEN.")

    def _session(self, request: Request) -> Response:
        """POST signs in, DELETE signs out, and GET says whether there is a session to sign out of."""
        if request.method == "POST":
            return self._sessions.begin(request) if self._token else Response(status_code=204)
        if request.method == "DELETE":
            return self._sessions.end(request)
        return JSONResponse({"signed_in": self._sessions.has(request)})

    async def _body(self, request: Request) -> bytes:
        limit, declared = self._limits.max_body_size, request.headers.get("content-length", "")
        too_large = Refusal(413, f"the request is larger than {limit:,} bytes, which is serve.max_body_size.")
        if declared.isdecimal() and int(declared) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            if len(body) + len(chunk) > limit:
                raise too_large
            body += chunk
        # No form, and no script of another origin that has not asked first, can send this type.
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind != "application/json" and (body or (kind and request.method == "POST")):
            raise Refusal(415, "send JSON, with the header Content-Type: application/json.")
        if body:
            await run_in_threadpool(_check_json, body)
        return bytes(body)


def _is_another_user(request: Request) -> bool:
    """Whether the client may be another local user, who must not see the home folder. Root can read it anyway."""
    if "x-forwarded-for" in request.headers:  # uvicorn has put that address in place of the socket's
        return True
    client, server = request.scope["client"], request.scope.get("server")
    user = peer_user(client, server) if server and server[1] else None
    return user is not None and user not in (0, os.geteuid())


def replaying(body: bytes, receive: Receive) -> Receive:
    """Wrap `receive` so that the next application gets a body that has already been read."""
    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    return replay


def refused(refusal: Refusal) -> Response:
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "5"}}.get(refusal.status)
    return JSONResponse({"detail": str(refusal)}, refusal.status, headers)


def _host_name(host: str) -> str:
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == host and "@" not in host else ""


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(*(hashlib.sha256(text.encode()).digest() for text in (given, secret)))


def _check_json(body: bytearray) -> None:
    """Refuse what Python would read, but a checkpoint could not hold: half characters, NaN, depth and huge numbers."""
    try:
        level = [from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)]
    except ValueError as error:
        raise Refusal(400, f"the request is not JSON in UTF-8: {error}.") from error
    for _ in range(DEEPEST + 1):
        if len(level) > WIDEST:
            raise Refusal(400, f"the request's JSON has more than {WIDEST:,} values at one depth.")
        if any(isinstance(value, int | float) and abs(value) >= 2**63 for value in level):
            raise Refusal(400, "the request has a number of 2^63 or more.")
        holders = (value for value in level if isinstance(value, dict | list))
        level = [item for holder in holders for item in (holder.values() if isinstance(holder, dict) else holder)]
    if level:
        raise Refusal(400, f"the request's JSON is nested more than {DEEPEST} deep.")
