"""What models have used, and what they may still use."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import Any, TypedDict

_NANO = 10**9
# Tokenizers keep short words whole and break long ones up. At worst each digit, sign and other byte is a token.
_PIECES = re.compile(r"(?<=[a-z])[a-z]{1,2}| ?[A-Z]?[a-z]{1,4}| ?[!-/:-~]| {1,4}|.", re.S)


class Usage(TypedDict):
    role: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    seconds: float
    dollars: float | None  # None where the price is unknown
    estimated: bool  # whether the tokens are our count and not the server's


class OverBudget(Exception):
    """A call was not made, because it could have cost more than is left."""

    usage: Usage | None = None


@dataclass(frozen=True)
class Budget:
    """Limits on the use of models. None is no limit.

    Attributes:
        calls: The most model calls.
        tokens: The most tokens, input and output together.
        dollars: The most cost. Under such a limit, no call is made at an unknown price.
    """

    calls: int | None = None
    tokens: int | None = None
    dollars: float | None = None

    def minus(self, usages: Iterable[Usage]) -> "Budget":
        """The budget that is left after these usages. A call at an unknown price leaves no dollars."""
        spent = _sum(list(usages))
        dollars = math.inf if spent["dollars"] is None else spent["dollars"]
        return Budget(
            None if self.calls is None else max(self.calls - spent["calls"], 0),
            None if self.tokens is None else max(self.tokens - spent["tokens"], 0),
            None if self.dollars is None else max(self.dollars - dollars, 0.0),
        )

    def within(self, cap: "Budget") -> "Budget":
        """A budget with the lower of this one's and the cap's value for each limit."""
        limits = zip(astuple(self), astuple(cap), strict=True)
        return Budget(*(min((limit for limit in pair if limit is not None), default=None) for pair in limits))

    def split(self, weights: Sequence[float]) -> list["Budget"]:
        """One share for each weight. Together they never exceed this budget.

        >>> [share.calls for share in Budget(calls=2).split([1, 5, 3])]
        [0, 1, 1]
        """
        if not any(weights):
            weights = [1] * len(weights)
        unlimited = [None] * len(weights)
        calls = unlimited if self.calls is None else _apportion(self.calls, weights)
        # Tokens and dollars would be stranded in a share that cannot make a call.
        weights = [0 if count == 0 else weight for count, weight in zip(calls, weights, strict=True)]
        tokens = unlimited if self.tokens is None else _apportion(self.tokens, weights)
        dollars = unlimited
        if self.dollars is not None:
            # One billionth stays behind, so that rounding cannot lift the sum above the whole.
            dollars = [part / _NANO for part in _apportion(max(int(self.dollars * _NANO) - 1, 0), weights)]
        return [Budget(*share) for share in zip(calls, tokens, dollars, strict=True)]

    def require(self, tokens: int, dollars: float | None) -> None:
        """Raise OverBudget unless there is room for one call that costs at most this much."""
        if self.calls is not None and self.calls < 1:
            raise OverBudget("the budget has no model calls left.")
        if self.tokens is not None and tokens > self.tokens:
            raise OverBudget(f"the next call could take {tokens:,} tokens, and the budget has {self.tokens:,} left.")
        if self.dollars is not None and (dollars is None or dollars > self.dollars):
            cost = "has an unknown price" if dollars is None else f"could cost ${dollars:.4f}"
            raise OverBudget(f"the next call {cost}, and the budget has ${self.dollars:.4f} left.")


def totals(usages: Iterable[Usage]) -> dict[str, Any]:
    """The sums, and under ``roles`` the same sums for each role."""
    usages = list(usages)
    roles = dict.fromkeys(usage["role"] for usage in usages)
    return _sum(usages) | {"roles": {role: _sum([u for u in usages if u["role"] == role]) for role in roles}}


def estimate_tokens(text: str) -> int:
    """On the high side of what tokenizers count, also for Turtle, numbers and other languages than English."""
    return len(_PIECES.findall(text)) + len(text.encode(errors="replace")) - len(text)


def _sum(usages: Sequence[Usage]) -> dict[str, Any]:
    prices = [usage["dollars"] for usage in usages if usage["dollars"] is not None]
    sent, received = sum(u["input_tokens"] for u in usages), sum(u["output_tokens"] for u in usages)
    return {
        "models": sorted({usage["model"] for usage in usages}),
        "calls": sum(usage["calls"] for usage in usages),
        "tokens": sent + received,
        "input_tokens": sent,
        "output_tokens": received,
        "seconds": round(math.fsum(usage["seconds"] for usage in usages), 3),
        "dollars": math.fsum(prices) if len(prices) == len(usages) else None,
        "estimated": any(usage["estimated"] for usage in usages),
    }


def _apportion(whole: int, weights: Sequence[float]) -> list[int]:
    """One each, heaviest first, while there are any. The rest goes by largest remainder."""
    claimants = sorted((at for at, weight in enumerate(weights) if weight > 0), key=lambda at: -weights[at])[:whole]
    total = sum(Fraction(weights[at]) for at in claimants)
    exact = {at: 1 + (whole - len(claimants)) * Fraction(weights[at]) / total for at in claimants}
    shares = [int(exact.get(at, 0)) for at in range(len(weights))]
    for at in sorted(claimants, key=lambda at: shares[at] - exact[at])[: whole - sum(shares)]:
        shares[at] += 1
    return shares
