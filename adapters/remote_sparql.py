"""A client for the SPARQL 1.1 protocol."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from ..core.errors import InputError
from ..core.graph.results import MAX_ROWS, TIMEOUT, Results, check_limits
from ..core.rdf.prefixes import check_prefixes
from ..core.rdf.quads import legal_iri
from ..core.rdf.terms import Term, iri, literal
from ..core.rdf.vocabulary import STANDARD_PREFIXES
from ..core.sparql.parser import check_reads_only
from ..core.sparql.query_text import declared_prefixes, prefix_lines, used_prefixes
from ..state.settings import Settings, load_settings
from .http import HttpClient, HttpError, Response, is_url, without_credentials, without_secrets

_QUOTED_LENGTH = 600
# Virtuoso answers 200 when it cuts a result at its row limit or at its time limit.
_CUT_HEADERS = ("x-sparql-maxrows", "x-sql-state")
_VIRTUOSO_ASK = "__ASK_RETVAL"


@dataclass(frozen=True)
class Auth:
    """The header that carries a credential. Make one with ``basic``, ``bearer`` or ``header``."""

    name: str
    value: str = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def basic(cls, user: str, password: str) -> "Auth":
        token = b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
        return cls("Authorization", f"Basic {token}", (token, password))

    @classmethod
    def bearer(cls, token: str) -> "Auth":
        return cls("Authorization", f"Bearer {token}", (token,))

    @classmethod
    def header(cls, name: str, value: str) -> "Auth":
        return cls(name, value, (value, value.rpartition(" ")[2]))

    def __post_init__(self) -> None:
        if not (re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", self.name, re.ASCII) and re.fullmatch("[ -~]*[!-~]", self.value)):
            raise InputError("the credential is empty, or holds characters that an HTTP header cannot.")


class RemoteSparql:
    """A SPARQL endpoint. Making one sends nothing.

    Args:
        endpoint: The http or https address for queries.
        update_endpoint: The address for updates, if it differs.
        auth: The credential to send. No error message shows it.
        prefixes: Declared in each request that does not declare them itself.
        timeout: The seconds for which the server may stay silent.
        user_agent: Sent in place of owlsmith's own.
        settings: The retries and the network policy. By default, those of the environment and `owlsmith.toml`.

    Raises:
        InputError: An address, a prefix or the timeout is not usable.
    """

    def __init__(
        self,
        endpoint: str,
        *,
        update_endpoint: str | None = None,
        auth: Auth | None = None,
        prefixes: Mapping[str, str] | None = None,
        timeout: float = TIMEOUT,
        user_agent: str | None = None,
        settings: Settings | None = None,
    ) -> None:
        check_limits(1, timeout)
        self._endpoint, self._update_endpoint = endpoint, update_endpoint or endpoint
        if not (is_url(self._endpoint) and is_url(self._update_endpoint)):
            raise InputError("an endpoint's address must start with http:// or https://.")
        self.prefixes = dict(prefixes or {})
        check_prefixes(self.prefixes)
        self._headers = ({"user-agent": user_agent} if user_agent else {}) | ({auth.name: auth.value} if auth else {})
        in_addresses = (secret for address in (endpoint, self._update_endpoint) for secret in _secrets_in(address))
        self._secrets = [*(auth.secrets if auth else ()), *in_addresses]
        settings = settings or load_settings()
        timeouts = {"http_timeout": timeout, "http_deadline": settings.http_deadline + timeout}
        self._http = HttpClient(settings.model_copy(update=timeouts))

    @property
    def name(self) -> str:
        return _public(self._endpoint)

    def __repr__(self) -> str:
        return f"RemoteSparql({self.name!r})"

    def select(self, query: str, max_rows: int = MAX_ROWS) -> Results:
        """Run a SELECT or an ASK, and return at most `max_rows` rows. `truncated` says if there were more.

        Raises:
            InputError: The request failed, or is of another kind. That is not sent, as some servers would run an
                update.
        """
        check_limits(max_rows, TIMEOUT)
        check_reads_only(query)
        response = self._post(self._endpoint, "query", query)
        try:
            return _results(json.loads(response.content), response.headers, max_rows)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            cause = f"did not answer with SPARQL results in JSON. {self._quoted(response)}"
            raise InputError(cause.strip(), self.name) from None

    def update(self, request: str) -> None:
        """Run a SPARQL update. Raises InputError if it fails.

        It is sent again only if the server says that it did nothing: after a lost answer it may have been applied.
        """
        self._post(self._update_endpoint, "update", request)

    def _post(self, address: str, kind: str, request: str) -> Response:
        declared = declared_prefixes(request)
        # Results are shown with the standard prefixes, so the next query must be able to use them.
        offered = used_prefixes(request, STANDARD_PREFIXES) | self.prefixes
        pinned = prefix_lines({name: space for name, space in offered.items() if name not in declared})
        accept = "application/sparql-results+json" if kind == "query" else "*/*"
        headers = self._headers | {"accept": accept}
        try:
            # As a form, which every server takes. Virtuoso 7.2.5 never answers a query that is posted directly.
            return self._http.post(address, {kind: pinned + request}, headers=headers, repeatable=kind == "query")
        except HttpError as error:  # not chained, as a traceback would show the address in full
            said = self._quoted(error.response) if error.response else ""
            cause = f"{without_secrets(error.cause, self._secrets)} {said}"
            raise InputError(cause.strip(), _public(address)) from None

    def _quoted(self, response: Response) -> str:
        said = " ".join(without_secrets(response.excerpt, self._secrets).split())
        return "".join(filter(str.isprintable, said[:_QUOTED_LENGTH]))


def _public(address: str) -> str:
    return without_credentials(address).partition("?")[0]


def _secrets_in(address: str) -> list[str]:
    user, _, password = address.partition("://")[2].partition("/")[0].rpartition("@")[0].partition(":")
    # Short parameters are switches, not keys.
    parameters = re.findall("=([^&#]{8,})", address.partition("?")[2])
    login = Auth.basic(unquote(user), unquote(password)).secrets if user else ()
    return [*login, password, *parameters, *map(unquote, parameters)]


def _results(answer: Any, headers: Mapping[str, str], max_rows: int) -> Results:
    if isinstance(answer.get("boolean"), bool):
        return Results(boolean=answer["boolean"])
    variables, bindings = tuple(answer["head"]["vars"]), answer["results"]["bindings"]
    cut = len(bindings) > max_rows or any(header in headers for header in _CUT_HEADERS)
    if variables == (_VIRTUOSO_ASK,):
        return Results(boolean=any(row[_VIRTUOSO_ASK]["value"] in ("1", "true") for row in bindings), truncated=cut)
    return Results(variables, tuple({name: _term(row[name]) for name in row} for row in bindings[:max_rows]), cut)


def _term(binding: Mapping[str, str]) -> Term:
    value = binding["value"].encode(errors="replace").decode()
    match binding["type"]:
        case "uri":
            return iri(legal_iri(value))
        case "bnode":  # Virtuoso's labels are like nodeID://b1
            return "_:" + re.sub("[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}_", value)
        case "literal" | "typed-literal":
            kind = binding.get("datatype")
            return literal(value, kind and iri(legal_iri(kind)), binding.get("xml:lang"))
    raise ValueError(binding["type"])
