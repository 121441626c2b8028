"""The proxy and the certificate authorities that every HTTP client uses: ours, and those of the model providers."""

import ipaddress
import os
import re
import threading
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..core.errors import InputError

if TYPE_CHECKING:
    import ssl

_UNTRUSTED = re.compile(r"CERTIFICATE_VERIFY_FAILED|certificate.* not trusted|root certificate")
_IF_UNTRUSTED = "If your company signs it, add its authority to the system's trust store, or to REQUESTS_CA_BUNDLE."
_OWN_STORE = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_BUNDLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# Desktops write socks:// for SOCKS 5.
_PROXY_SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5h"}
# Loading the certificates is slow, and every thread of a wave of imports would do it at once.
_TLS_LOCK = threading.Lock()


def client_options(url: str, proxy: str | None = None) -> dict[str, Any]:
    """The arguments of an httpx client for one address. `proxy` wins over the environment's.

    A client that reads the environment itself sets up every proxy in it, so one that it cannot use would also fail
    the hosts that need none. Likewise, a broken certificate variable must not fail plain HTTP.
    """
    tls = tls_context(from_environment=url.lower().startswith("https:"))
    return {"verify": tls, "proxy": proxy or proxy_for(url), "trust_env": False}


def proxy_for(url: str) -> str | None:
    """The proxy that the environment or the system names for an address. This machine is always reached directly."""
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    variable = parts.scheme if parts.scheme in proxies else "all"
    host, port = parts.hostname or "localhost", parts.port or (443 if parts.scheme == "https" else 80)
    exempt = ["localhost", "127.0.0.0/8", "0.0.0.0", "::1", *proxies.get("no", "").replace(",", " ").split()]
    if variable not in proxies or any(_covers(entry, host, port) for entry in exempt) or proxy_bypass(host):
        return None
    scheme, _, rest = proxies[variable].strip().rpartition("://")
    if not (known := _PROXY_SCHEMES.get(scheme.lower() or "http")):
        raise InputError(f"{variable.upper()}_PROXY must start with http://, https:// or socks5://.")
    return f"{known}://{rest}"


def _covers(entry: str, host: str, port: int) -> bool:
    """Whether an entry of NO_PROXY exempts a host. It is *, an address, a range, or a domain with its subdomains.

    >>> _covers("fd00::/8", "fd12::1", 80), _covers("*.corp", "a.corp", 80), _covers("a.corp:81", "a.corp", 80)
    (True, True, False)
    """
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    with suppress(ValueError):
        named = urlsplit(entry if "://" in entry else f"//{entry}")
        domain = (named.hostname or "").lstrip("*.")
        return entry == "*" or (f".{host}".endswith(f".{domain}") and named.port in (None, port))
    return False


def has_own_bundle() -> bool:
    """Whether the environment names authorities that httpx would not load by itself."""
    return any(map(os.environ.get, _BUNDLES))


def tls_context(from_environment: bool = True) -> "ssl.SSLContext":
    """Trusts the system's store and certifi's, or SSL_CERT_FILE in their place, and REQUESTS_CA_BUNDLE as well."""
    names = (*_OWN_STORE, *_BUNDLES) if from_environment else ()
    with _TLS_LOCK:
        return _tls_context(tuple((name, path) for name in names if (path := os.environ.get(name))))


@cache
def _tls_context(variables: tuple[tuple[str, str], ...]) -> "ssl.SSLContext":
    import ssl

    import certifi
    import httpx2

    if dict(variables).keys() & _OWN_STORE:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = httpx2.create_ssl_context(trust_env=False)
        context.load_verify_locations(certifi.where())
    for path, name in {path: name for name, path in variables}.items():
        is_folder = name == "SSL_CERT_DIR" or os.path.isdir(path)  # noqa: PTH112, since Path raises for a long name
        try:
            context.load_verify_locations(**{"capath" if is_folder else "cafile": path})
        except OSError as error:
            raise InputError(f"{name} must name PEM certificates, and {path} holds none: {error.strerror}.") from error
    return context


def connection_advice(failure: str, url: str | None = None) -> str | None:
    """What to change after a failed connection, if a certificate or a proxy may be the cause."""
    if _UNTRUSTED.search(failure):
        return _IF_UNTRUSTED
    with suppress(ValueError):
        if url and (proxy := proxy_for(url)):
            return f"It goes through the proxy {proxy.rpartition('@')[2]}: check that, or add the host to NO_PROXY."
    return None
