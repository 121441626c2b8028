"""Neo4j, through its own driver and one fixed query."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import count
from typing import Any
from urllib.parse import quote, urlsplit

from ...core.errors import InputError
from ...core.graph.lookup_results import Found, entry, one_line
from ..http import check_host
from ..retries import Retries
from .connection import Connection, first, listed

_PAGE = 50
_DESCRIPTIONS = ["definition", "description", "comment", "skos__definition", "rdfs__comment"]
# UNWIND gives a row for each item of a list, one for any other value, and none for null.
_QUERY = """
MATCH (node)
UNWIND $names AS key
UNWIND node[key] AS value
WITH node, toStringOrNull(value) AS name
WHERE toLower(name) CONTAINS toLower($text)
WITH node, min(size(name)) AS shortest
RETURN elementId(node) AS element, [key IN ['uri', 'iri'] | node[key]] AS iris,
       [key IN $names | node[key]] AS names, [key IN $descriptions | node[key]] AS descriptions
ORDER BY shortest, element SKIP $skip LIMIT $size
"""


def check_driver() -> None:
    if not find_spec("neo4j"):
        raise InputError("needs its driver: pip install 'owlsmith[neo4j]'.", "neo4j")


def neo4j(connection: Connection, text: str, limit: int) -> Iterator[list[Found]]:
    size, names = min(limit, _PAGE), [*connection.options.neo4j_names]
    for skip in count(0, size):
        values = {"text": text, "names": names, "descriptions": _DESCRIPTIONS, "skip": skip, "size": size}
        with connection.rate_limited():
            rows = _read(connection, values)
        yield [
            entry(
                connection.name,
                first(_strings(row["iris"])) or f"urn:neo4j:{quote(row['element'], safe=':')}",
                _strings(row["names"]),
                first(_strings(row["descriptions"])),
            )
            for row in rows
        ]
        if len(rows) < size:
            return


def _read(connection: Connection, values: dict[str, Any]) -> list[Any]:
    from neo4j import READ_ACCESS, GraphDatabase, Query
    from neo4j.exceptions import Neo4jError, TransientError

    settings, password = connection.settings, connection.keys.get("NEO4J_PASSWORD")
    address = urlsplit(connection.address)
    check_host(address.hostname or "", settings)
    # With neo4j://, the driver would go on to whichever hosts the server names, past the allow-list.
    direct = f"{address.scheme.replace('neo4j', 'bolt')}://{address.netloc}"
    login = (connection.keys.get("NEO4J_USER", "neo4j"), password) if password else None
    timeout = settings.http_timeout
    try:
        with (
            GraphDatabase.driver(
                direct,
                auth=login,
                connection_timeout=timeout,
                connection_acquisition_timeout=timeout,
                telemetry_disabled=True,
            ) as driver,
            driver.session(database=connection.options.neo4j_database, default_access_mode=READ_ACCESS) as session,
        ):
            query = Query(_QUERY, timeout=settings.http_deadline)
            # The driver's own retries would also wait for a server that cannot be reached.
            return Retries(settings.http_retries).run(
                lambda: [*session.run(query, values)], lambda error: isinstance(error, TransientError)
            )
    except Neo4jError as error:
        raise InputError(f"the server answered {error.code}: {error.message}") from None
    except Exception as error:  # the driver's errors for a broken reply have no public base class
        raise InputError(f"the connection failed ({one_line(str(error))[:300]}).") from None


def _strings(properties: Any) -> list[str]:
    flat = (each for value in listed(properties) for each in (value if isinstance(value, list) else [value]))
    return [str(each) for each in flat if each is not None]
