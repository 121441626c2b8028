"""The one retry policy: how often a failed call is tried again, and how long to wait before it.

Which faults are worth another try is for each client to say.
"""

import random
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from math import inf
from typing import Self, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Retries:
    """Pauses that double, each varied by a quarter so that clients that failed together do not return together."""

    most: float  # further tries after the first
    deadline: float | None = None  # a reading of time.monotonic, which no pause may pass
    first_pause: float = 0.25
    longest_pause: float = 30

    @classmethod
    def for_lock(cls, seconds: float) -> Self:
        """Short pauses for up to `seconds`, to wait for a file that another process has locked."""
        return cls(inf, time.monotonic() + seconds, first_pause=0.01, longest_pause=0.08)

    def pause(self, tries: int, asked: float = 0) -> float | None:
        """The seconds to wait after `tries` failures, and at least those that the server `asked` for, or None to stop.

        >>> Retries(2).pause(1, asked=7), Retries(2).pause(3)
        (7, None)
        """
        doubled = min(self.first_pause * 2 ** min(tries - 1, 30), self.longest_pause)
        seconds = max(asked, doubled * random.uniform(0.75, 1.25))
        too_late = self.deadline is not None and time.monotonic() + seconds >= self.deadline
        return None if tries > self.most or too_late else seconds

    def wait(self, tries: int, asked: float = 0) -> bool:
        """Sleep for the `pause` and return True, or return False at once if there is to be no further try."""
        if (seconds := self.pause(tries, asked)) is not None:
            time.sleep(seconds)
        return seconds is not None

    def run(self, work: Callable[[], T], is_transient: Callable[[Exception], bool]) -> T:
        """What `work` returns. Its error is raised if it is not transient, or if no try is left."""
        tries = count(1)
        while True:
            try:
                return work()
            except Exception as error:
                if not (is_transient(error) and self.wait(next(tries))):
                    raise


def retry_after(headers: Mapping[str, str], throttled: bool = False) -> float:
    """The seconds that a reply asks a client to wait, or 0. The names of the headers are in lower case.

    Retry-After holds seconds or a date (RFC 9110, section 10.2.3), and OpenAI adds milliseconds. The headers that say
    when a rate limit is reset come with every reply, so they count only if this one was `throttled`.

    >>> retry_after({"retry-after": "7"}), retry_after({"ratelimit-reset": "30"})
    (7.0, 0)
    """

    def number(name: str) -> float | None:
        return float(headers[name]) if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", headers.get(name, "")) else None

    if (milliseconds := number("retry-after-ms")) is not None:
        return milliseconds / 1000
    if (seconds := number("retry-after")) is not None:
        return seconds
    with suppress(ValueError, OverflowError):  # a year that no calendar has
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0)
    if not throttled:
        return 0
    # BioPortal gives the seconds that are left, and GitHub the second since 1970.
    if (left := number("ratelimit-reset")) is not None:
        return left
    moment = number("x-ratelimit-reset")
    return max(moment - time.time(), 0) if moment and headers.get("x-ratelimit-remaining") == "0" else 0
