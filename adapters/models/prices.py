"""List prices, and the context sizes that are listed with them."""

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


def _listing(backend: Backend, sent: int, received: int, cached: int) -> "PriceCalculation | None":
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=min(cached, sent))
    try:
        return calc_price(usage, backend.model, provider_id=_PRICE_PROVIDERS.get(backend.provider))
    except LookupError:
        return None
