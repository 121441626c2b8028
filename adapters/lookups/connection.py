"""Requests to one lookup service: its address, keys and rate limit, and its failures as LookupFailed."""

import json
import logging
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from ...core.errors import InputError
from ...core.graph.lookup_results import LookupFailed, one_line, plain
from ...core.text.decoding import decoded
from ...state.sections.lookups import LookupSettings
from ...state.settings import Settings
from ..http import HttpClient, HttpError, is_throttled, without_secrets

_QUOTED_LENGTH = 300
_MAX_REPLY = 20_000_000
# A shorter secret, such as the password "neo4j", is also an ordinary word of results and messages.
_SHORTEST_SECRET = 8
_SYNTAX = re.compile(r"""[!"#$%&()*+/:;<=>?@\[\\\]^`{|}~“”„]|\.\.+""")
_WIKIMEDIA = re.compile(
    r"https?://(?:[\w-]+\.)*(?:mediawiki|wiktionary|wiki(?:books|data|media|news|pedia|quote|source|versity|voyage))"
    r"\.org/w/"
)
NO_CONTACT = (
    "Wikimedia allows 10 requests a minute to a client that gives no contact, and 200 to one that does. "
    "Set contact (OWLSMITH_CONTACT) to your email address or URL."
)
# By address, and shared by all runs in a process, as a service counts their requests together.
_RATE_WINDOWS: dict[str, tuple[threading.Lock, deque[float]]] = {}


@dataclass(frozen=True)
class Service:
    """What can be known of a lookup or a search provider without opening it."""

    name: str
    summary: str
    variables: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()  # those of the variables that may be unset
    network: bool = True
    rate: tuple[int, float] = (10, 1)  # at most so many requests in so many seconds
    schemes: tuple[str, ...] = ("https", "http")
    address_variable: str = ""
    login_in_address: bool = False

    @property
    def setting(self) -> str:
        return f"{self.name.replace('-', '_')}_url"

    def address(self, settings: Settings) -> str:
        return (getattr(settings.lookups, self.setting, "") or os.environ.get(self.address_variable, "")).strip()

    def hosts(self, settings: Settings) -> tuple[str, ...]:
        try:
            host = urlsplit(self.address(settings)).hostname
        except ValueError:
            return ()
        return (host,) if host else ()


class Connection:
    """A client for one service. Making one checks the address and the keys, and sends nothing."""

    def __init__(self, service: Service, settings: Settings) -> None:
        self.service, self.name, self.options = service, service.name, settings.lookups
        self.address, self.keys = _address(service, settings), _keys(service)
        # Like a mirror, an address that the operator gave may be a private one.
        own = self.address != LookupSettings.model_fields[service.setting].default
        policy = {
            "allow_private_addresses": own or settings.allow_private_addresses,
            "max_file_size": min(settings.max_file_size, _MAX_REPLY),
        }
        self.settings = settings.model_copy(update=policy)

    def get(self, path: str, params: Mapping[str, str | int], headers: Mapping[str, str] | None = None) -> Any:
        given = {name: str(value) for name, value in params.items() if value != ""}
        sent = {"accept": "application/json", **(headers or {})}
        with self.rate_limited():
            return self._parsed(HttpClient(self.settings).get(self._at(path), params=given, headers=sent).content)

    def post(self, path: str, body: Mapping[str, Any], headers: Mapping[str, str]) -> Any:
        sent = {"accept": "application/json", "content-type": "application/json", **headers}
        with self.rate_limited():
            return self._parsed(HttpClient(self.settings).post(self._at(path), json.dumps(body), headers=sent).content)

    @contextmanager
    def rate_limited(self) -> Iterator[None]:
        """One request at a time, as Wikimedia asks, and no more of them than the service's rate."""
        (most, seconds), counted_as = self.service.rate, f"{self.name} {self.address}"
        if is_wikimedia(self.address):  # which counts the requests to all of its sites together
            (most, seconds), counted_as = (
                (200 if self.settings.contact else 10, 60),
                f"wikimedia {self.settings.contact}",
            )
        lock, ended = _RATE_WINDOWS.setdefault(counted_as, (threading.Lock(), deque(maxlen=most)))
        with lock:
            if len(ended) == most and (wait := ended[0] + seconds - time.monotonic()) > 0:
                if lacks_contact(self.address, self.settings):
                    _ask_for_contact()
                time.sleep(wait)
            try:
                yield
            finally:
                ended.append(time.monotonic())

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong with a request or its reply is a LookupFailed. None is chained: it may hold a key."""
        try:
            yield
        except HttpError as error:
            raise LookupFailed(self._hidden(self._explained(error)), self.name) from None
        except InputError as error:
            raise LookupFailed(self._hidden(error.cause), self.name) from None
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
            cause = f"the reply is not in the service's format. Check the setting lookups.{self.service.setting}."
            raise LookupFailed(cause, self.name) from None

    def _at(self, path: str) -> str:
        return self.address.rstrip("/") + path if path else self.address

    def _parsed(self, content: bytes) -> Any:
        try:
            body = self._hidden(decoded(content, self.name))
        except InputError:
            raise InputError("the reply is not JSON: it is not UTF-8 text.") from None
        try:
            reply = json.loads(body)
        except ValueError:
            raise InputError(f"the reply is not JSON: {_quoted(body) or 'it is empty.'}") from None
        if error := reply.get("error") or reply.get("errors"):
            said = error.get("info") or error.get("message") or error if isinstance(error, dict) else error
            raise InputError(f"the service reported an error: {_quoted(str(said))}")
        return reply

    def _explained(self, error: HttpError) -> str:
        if not (response := error.response):
            return error.cause
        advice = ""
        if is_throttled(response):
            advice = "Its rate limit or quota is used up: try again later."
            advice += f" {NO_CONTACT}" if lacks_contact(self.address, self.settings) else ""
        elif response.status in (401, 403) and self.keys:
            advice = f"Check {' and '.join(self.keys)}."
        said = _quoted(self._hidden(response.excerpt))
        return " ".join(filter(None, (error.cause, advice, said and f"It said: {said}")))

    def _hidden(self, text: str) -> str:
        secrets = (key for name, key in self.keys.items() if name.endswith(("KEY", "TOKEN", "PASSWORD")))
        return without_secrets(text, secrets, _SHORTEST_SECRET)


def is_wikimedia(address: str) -> bool:
    """Whether an address is the API of one of Wikimedia's wikis.

    >>> is_wikimedia("https://de.wikipedia.org/w/api.php"), is_wikimedia("https://wiki.example.org/w/api.php")
    (True, False)
    """
    return bool(_WIKIMEDIA.match(address.lower()))


def lacks_contact(address: str, settings: Settings) -> bool:
    return is_wikimedia(address) and not settings.contact


@cache
def _ask_for_contact() -> None:
    logging.getLogger(__name__).warning("Waiting: %s", NO_CONTACT)


def bare_words(text: str) -> str:
    """The words of a text, with nothing that Solr, CirrusSearch, GitHub or Google would take for an operator.

    Each has its own way of escaping, or none, and all drop punctuation from their indexes.

    >>> bare_words('T-cell NOT repo:x -"y"*')
    'T-cell not repo x y'
    """
    words = (word.strip("-") for word in _SYNTAX.sub(" ", one_line(text)).split())
    return " ".join(word.lower() if word in ("AND", "OR", "NOT", "TO") else word for word in words if word)


def texts(value: Any) -> list[str]:
    """A field that may be missing, one text or a list of them."""
    values = [] if value is None else listed(value) if not isinstance(value, str) else [value]
    if not all(isinstance(each, str) for each in values):
        raise TypeError(value)
    return values


def first(value: Any) -> str:
    return next(iter(texts(value)), "")


def listed(value: Any) -> list[Any]:
    """The value if it is a list, or else TypeError. An empty text or object must not pass for "no hits"."""
    if not isinstance(value, list):
        raise TypeError(value)
    return value


def _quoted(said: str) -> str:
    return plain(said[:65_536])[:_QUOTED_LENGTH]


def _address(service: Service, settings: Settings) -> str:
    address = service.address(settings)
    where = f"lookups.{service.setting} ({service.address_variable or f'OWLSMITH_LOOKUPS__{service.setting.upper()}'})"
    if not service.hosts(settings) or urlsplit(address).scheme not in service.schemes:
        raise InputError(f"set {where} to an address that starts with {service.schemes[0]}://.", service.name)
    if not service.login_in_address and ("@" in urlsplit(address).netloc or "?" in address):
        raise InputError(f"{where} must hold no login and no query. Keys come from the environment.", service.name)
    return address


def _keys(service: Service) -> dict[str, str]:
    keys = {name: value for name in service.variables if (value := os.environ.get(name, "").strip())}
    if missing := [name for name in service.variables if name not in keys and name not in service.optional]:
        raise InputError(f"needs {' and '.join(missing)} in the environment.", service.name)
    for name, key in keys.items():
        if name.endswith(("KEY", "TOKEN")) and not re.fullmatch("[!-~]+", key):
            raise InputError(f"{name} holds a space or a character that no key has. Copy it again.", service.name)
    return keys
