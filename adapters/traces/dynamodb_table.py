"""Traces in a DynamoDB table, as compressed JSON: its own numbers take no floats, and its items hold 400 KB."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ConnectionClosedError

from ...core.errors import InputError
from ...state.settings import Settings
from ..http import check_host
from ..retries import Retries, retry_after
from .records import Record, key_of, read, written

PIECE = 350_000
_KEYS = {"conversation": "HASH", "part": "RANGE"}
_THROTTLED = (
    "ProvisionedThroughputExceededException",
    "ThrottlingException",
    "RequestLimitExceeded",
    "LimitExceededException",
    "TransactionInProgressException",
)
Item = dict[str, Any]


class DynamoTraces:
    """A turn is a head item, `turn/N`, with the first piece of its record. Further pieces are items named by
    the record's digest and written before the head, so that a save that breaks off leaves the old turn whole."""

    def __init__(self, settings: Settings) -> None:
        self._table = settings.runtime.dynamodb_table
        self._name = f"DynamoDB table {self._table}"
        if settings.offline:
            raise InputError('is not reached, because the run is offline. Set runtime.traces to "json".', self._name)
        config = Config(
            connect_timeout=settings.http_timeout,
            read_timeout=settings.http_timeout,
            retries={"mode": "standard", "total_max_attempts": 1},
        )
        with self._explained():
            self._client: Any = boto3.Session().client(
                "dynamodb", endpoint_url=settings.runtime.dynamodb_url, config=config
            )
        self._client.meta.events.register("needs-retry.dynamodb", partial(_pause, settings))
        check_host(urlsplit(self._client.meta.endpoint_url).hostname or "", settings, self._name)

    def save(self, conversation: str, turn: int, trace: dict[str, Any]) -> None:
        packed = gzip.compress(written(conversation, turn, trace).encode(), mtime=0)
        key, digest = key_of(conversation), hashlib.sha256(packed).hexdigest()[:16]
        first, *rest = (packed[start : start + PIECE] for start in range(0, len(packed), PIECE))
        names = [f"piece/{turn}/{digest}/{number}" for number in range(len(rest))]
        with self._explained():
            for name, piece in zip(names, rest, strict=True):
                self._put(_key(key, name) | {"data": {"B": piece}})
            more = {"L": [{"S": name} for name in names]}
            old = self._put(_key(key, f"turn/{turn}") | {"data": {"B": first}, "more": more})
            for name in set(_further(old)) - set(names):
                self._client.delete_item(TableName=self._table, Key=_key(key, name))

    def load(self, conversation: str) -> list[dict[str, Any]]:
        with self._explained():
            heads = self._items(
                "query",
                KeyConditionExpression="#c = :c AND begins_with(#p, :p)",
                ExpressionAttributeNames={"#c": "conversation", "#p": "part"},
                ExpressionAttributeValues={":c": {"S": key_of(conversation)}, ":p": {"S": "turn/"}},
            )
            return [record.trace for record in sorted(map(self._record, heads), key=lambda record: record.turn)]

    def conversations(self) -> list[str]:
        with self._explained():
            heads = self._items(
                "scan",
                FilterExpression="begins_with(#p, :p)",
                ExpressionAttributeNames={"#p": "part"},
                ExpressionAttributeValues={":p": {"S": "turn/"}},
            )
            one_each = {head["conversation"]["S"]: head for head in heads}
            return sorted(self._record(head).conversation for head in one_each.values())

    def _items(self, operation: str, **request: Any) -> Iterator[Item]:
        """A reply holds at most 1 MB. A table that does not exist yet holds nothing."""
        pages = self._client.get_paginator(operation).paginate(TableName=self._table, ConsistentRead=True, **request)
        with suppress(self._client.exceptions.ResourceNotFoundException):
            for page in pages:
                yield from page["Items"]

    def _record(self, head: Item) -> Record:
        keys = [_key(head["conversation"]["S"], name) for name in _further(head)]
        replies = [self._client.get_item(TableName=self._table, Key=key, ConsistentRead=True) for key in keys]
        try:
            text = gzip.decompress(b"".join(item["data"]["B"] for item in (head, *(r["Item"] for r in replies))))
        except (KeyError, OSError, EOFError, zlib.error) as error:
            place = f"{head['conversation']['S']} {head['part']['S']}"
            raise InputError(f"the trace {place} is damaged. Delete it to read the others.", self._name) from error
        return read(text, self._name)

    def _put(self, item: Item) -> Item:
        """The item that it replaced, if any."""
        request = {"TableName": self._table, "Item": item, "ReturnValues": "ALL_OLD"}
        try:
            return self._client.put_item(**request).get("Attributes", {})
        except self._client.exceptions.ResourceNotFoundException:
            self._create()
            return self._client.put_item(**request).get("Attributes", {})

    def _create(self) -> None:
        with suppress(self._client.exceptions.ResourceInUseException):  # another process was first
            self._client.create_table(
                TableName=self._table,
                KeySchema=[{"AttributeName": name, "KeyType": kind} for name, kind in _KEYS.items()],
                AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in _KEYS],
                BillingMode="PAY_PER_REQUEST",
            )
        self._client.get_waiter("table_exists").wait(
            TableName=self._table, WaiterConfig={"Delay": 1, "MaxAttempts": 60}
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise InputError(f"cannot be used for traces ({error}).", self._name) from error


def _pause(settings: Settings, attempts: int, response: Any, caught_exception: Any, **_: Any) -> float | None:
    """The seconds that botocore is to sleep before it sends a request again, or None if it is not to."""
    retries = Retries(settings.http_retries)
    if response is None:
        return retries.pause(attempts) if isinstance(caught_exception, ConnectionClosedError) else None
    reply, parsed = response
    asked = retry_after(reply.headers)
    transient = reply.status_code in (429, 500, 502, 503, 504) or parsed.get("Error", {}).get("Code") in _THROTTLED
    return retries.pause(attempts, asked) if transient and asked <= settings.http_deadline else None


def _key(conversation: str, part: str) -> Item:
    return {"conversation": {"S": conversation}, "part": {"S": part}}


def _further(head: Item) -> list[str]:
    return [name["S"] for name in head.get("more", {}).get("L", [])]
