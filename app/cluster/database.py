"""Locks in Aegra's Postgres, by which workers start one at a time and admit runs to the queue."""

# pyright: reportMissingImports=false

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from psycopg import AsyncConnection

from ..server.refusal import Refusal

_STARTING, _ADMITTING = 0x6F776C01, 0x6F776C02  # advisory locks
_WAITING = """
SELECT count(*) FILTER (WHERE status = 'pending'), count(*) FILTER (WHERE thread_id = %s)
FROM runs WHERE status IN ('pending', 'running')
"""


class Database:
    def __init__(self, url: str, max_queued: int) -> None:
        self._url, self._max_queued = url, max_queued
        self._one_connection = asyncio.Lock()

    @asynccontextmanager
    async def starting(self) -> AsyncIterator[None]:
        """Let one worker start at a time, or each would create the same tables."""
        async with await AsyncConnection.connect(self._url, autocommit=True) as connection:
            # A statement that waited for the lock would hold up the other's CREATE INDEX CONCURRENTLY for ever.
            while await (await connection.execute("SELECT pg_try_advisory_lock(%s)", [_STARTING])).fetchone() != (
                True,
            ):
                await asyncio.sleep(0.2)
            yield

    @asynccontextmanager
    async def admission(self, thread: str | None) -> AsyncIterator[None]:
        """Refuse a run if the queue is full or its thread is busy. Aegra checks neither."""
        async with self._one_connection, await AsyncConnection.connect(self._url, autocommit=True) as connection:
            await connection.execute("SELECT pg_advisory_lock(%s)", [_ADMITTING])
            queued, on_thread = await (await connection.execute(_WAITING, [thread])).fetchone() or (0, 0)
            if on_thread:
                raise Refusal(409, "this thread has a run that has not ended. Wait for it, or cancel it.")
            # Every run passes through the queue, however many workers are free.
            if queued >= max(self._max_queued, 1):
                raise Refusal(429, f"{queued:,} runs are waiting, which is serve.max_queued. Try again later.")
            yield
