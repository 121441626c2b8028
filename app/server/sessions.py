"""The browsers that have signed in. Each holds a cookie of its own in place of the token."""

import hashlib
import secrets

from starlette.requests import Request
from starlette.responses import Response

MOST = 1000


class Sessions:
    """A session ends when its browser signs out, when the server stops, or when MOST later ones have begun."""

    def __init__(self) -> None:
        # Digests, oldest first, so that the time of a look-up says nothing about a cookie.
        self._open: dict[bytes, None] = {}

    def has(self, request: Request) -> bool:
        return _digest(_given(request)) in self._open

    def begin(self, request: Request) -> Response:
        self._open.pop(_digest(_given(request)), None)
        response, secret = Response(status_code=204), secrets.token_urlsafe(32)
        self._open[_digest(secret)] = None
        if len(self._open) > MOST:
            del self._open[next(iter(self._open))]
        response.set_cookie(_name(request), secret, httponly=True, samesite="strict", secure=_is_https(request))
        return response

    def end(self, request: Request) -> Response:
        self._open.pop(_digest(_given(request)), None)
        response = Response(status_code=204)
        response.delete_cookie(_name(request), httponly=True, samesite="strict", secure=_is_https(request))
        return response


def _name(request: Request) -> str:
    """Name the cookie by port, because browsers share cookies among the ports of a host."""
    return f"owlsmith-{(request.scope.get('server') or ('', 0))[1]}"


def _given(request: Request) -> str:
    return request.cookies.get(_name(request), "")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _is_https(request: Request) -> bool:
    """Whether the client came by TLS, to a proxy. A false claim only makes the claimant's own cookie stricter."""
    return any(request.headers.get(name, "").lower().startswith("https") for name in ("origin", "x-forwarded-proto"))
