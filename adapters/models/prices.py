"""List prices, and the context sizes that are listed with them."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from ...state.settings import Settings
from .backend import Backend

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_PRICE_PROVIDERS = {"openai": "openai", "anthropic": "anthropic", "claude-code": "anthropic"}


def price(backend: Backend, settings: Settings, sent: int, received: int, cached: int = 0) -> float | None:
    """Dollars for one call, or None if the price is unknown. ``sent`` includes the cached tokens."""
    if rates := settings.prices.get(backend.name):
        return (sent * rates[0] + received * rates[1]) / 1e6
    if backend.provider == "ollama":
        return None if backend.model.endswith((":cloud", "-cloud")) or "ollama.com" in (backend.address or "") else 0.0
    listing = _listing(backend, sent, received, cached)
    return float(listing.total_price) if listing else None


def listed_context(backend: Backend) -> int | None:
    listing = _listing(backend, 0, 0, 0)
    return listing.model.context_window if listing else None


def newest_claude(family: str) -> str | None:
    """The latest listed model of a family such as sonnet."""
    from genai_prices.data import providers

    names = (model.id for provider in providers if provider.id == "anthropic" for model in provider.models)
    versions = (name for name in names if re.fullmatch(rf"claude-{family}(?:-\d+)+", name))
    return max(versions, key=lambda name: [*map(int, name.split("-")[2:])], default=None)


def _listing(backend: Backend, sent: int, received: int, cached: int) -> "PriceCalculation | None":
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=min(cached, sent))
    # DeepSeek, OpenRouter and others speak OpenAI's protocol at prices of their own.
    with suppress(LookupError):
        if backend.address:
            return calc_price(usage, backend.listed_as, provider_api_url=backend.address)
    with suppress(LookupError):
        return calc_price(usage, backend.listed_as, provider_id=_PRICE_PROVIDERS.get(backend.provider))
    return None
