"""List prices."""

from ...state.settings import Settings
from .backend import Backend

_SELLERS = {"openai": "openai", "anthropic": "anthropic", "claude-code": "anthropic"}


def price(backend: Backend, settings: Settings, sent: int, received: int, cached: int = 0) -> float | None:
    """Dollars for one call, or None if the price is unknown. ``sent`` includes the cached tokens."""
    if rates := settings.prices.get(backend.name):
        return (sent * rates[0] + received * rates[1]) / 1e6
    if backend.provider == "ollama":
        return None if backend.model.endswith((":cloud", "-cloud")) or "ollama.com" in (backend.address or "") else 0.0
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=sent, output_tokens=received, cache_read_tokens=min(cached, sent))
    try:
        return float(calc_price(usage, backend.model, provider_id=_SELLERS.get(backend.provider)).total_price)
    except LookupError:
        return None
